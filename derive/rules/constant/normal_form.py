"""Second-order factors in normal form, reached by a linear change of variables and an exponential gauge."""

from collections.abc import Sequence
from dataclasses import dataclass

import sympy
from sympy import Expr, Matrix
from sympy.logic.boolalg import Boolean

from derive.complex_parts import is_plainly_real
from derive.priors import length
from derive.rules.constant.factors import Factor
from derive.rules.constant.signs import positive, usual_sign


@dataclass(frozen=True)
class Elliptic:
    """With z = gauge + frame ζ along `axes`, the factor is ζ·ζ + constant: Laplace, Helmholtz or screened Poisson."""

    axes: list[int]
    frame: Matrix
    gauge: Matrix
    constant: Expr
    conditions: tuple[Boolean, ...]

    @property
    def dimension(self) -> int:
        return len(self.axes)

    @property
    def length(self) -> Expr:
        """The one length of the normal coordinates."""
        squares = (
            self.frame[j, k] ** 2 * length(axis) ** 2 for j, axis in enumerate(self.axes) for k in range(self.dimension)
        )
        return sympy.sqrt(sum(squares) / self.dimension)

    def normal(self, point: Sequence[Expr]) -> Matrix:
        """The normal coordinates of a point or displacement."""
        return self.frame.T * Matrix([point[axis] for axis in self.axes])

    def rates(self, normal_rates: Sequence[Expr]) -> dict[int, Expr]:
        rows = zip(self.axes, self.gauge, self.frame.tolist(), strict=True)
        return {
            k: shift + sympy.Add(*(a * z for a, z in zip(row, normal_rates, strict=True) if a != 0))
            for k, shift, row in rows
        }


@dataclass(frozen=True)
class Parabolic:
    """The factor says u_τ = (∇·diffusion ∇ + drift·∇ + growth) u, with τ along `time` and ∇ along `axes`."""

    time: int
    axes: list[int]
    diffusion: Matrix
    drift: Matrix
    growth: Expr
    direction: int
    conditions: tuple[Boolean, ...]


def elliptic(factor: Factor) -> Elliptic | None:
    if factor.degree != 2 or len(factor.axes) < 2:
        return None
    quadratic, linear, constant = _coefficients(factor, factor.axes)
    pivot = quadratic[0, 0]
    if pivot == 0 or not (decomposition := _definite(_tidy(quadratic / pivot))):
        return None
    lower, diagonal = decomposition
    inverse = _tidy(lower.inv())
    frame = inverse.T * sympy.diag(*(1 / sympy.sqrt(d) for d in diagonal))
    gauge = _tidy(-inverse.T * sympy.diag(*(1 / d for d in diagonal)) * inverse * linear / (2 * pivot))
    shifted = sympy.factor((constant + linear.dot(gauge) / 2) / pivot)
    conditions = positive([pivot**2, *diagonal] if is_plainly_real(pivot) else diagonal)
    return Elliptic(factor.axes, frame, gauge, shifted, conditions)


def parabolic(factor: Factor) -> Parabolic | None:
    if factor.degree != 2:
        return None
    quadratic, linear, constant = _coefficients(factor, factor.axes)
    times = [k for k in range(len(factor.axes)) if not any(quadratic[k, :])]
    if len(times) != 1:
        return None
    space, rate = [k for k in range(len(factor.axes)) if k != times[0]], -linear[times[0]]
    diffusion = _tidy(quadratic[space, space] / rate)
    pivot = diffusion[0, 0]
    if pivot == 0 or not (decomposition := _definite(_tidy(diffusion / pivot))):
        return None
    direction = usual_sign(pivot) if is_plainly_real(pivot) else 1
    conditions = positive([direction * pivot if is_plainly_real(pivot) else sympy.Abs(pivot), *decomposition[1]])
    axes, drift = [factor.axes[k] for k in space], linear[space, :] / rate
    return Parabolic(factor.axes[times[0]], axes, diffusion, drift, constant / rate, direction, conditions)


def _coefficients(factor: Factor, axes: Sequence[int]) -> tuple[Matrix, Matrix, Expr]:
    """A, b and c of z·A z + b·z + c."""
    terms = factor.polynomial.as_dict()

    def of(*differentiated: int) -> Expr:
        return terms.get(tuple(map(differentiated.count, range(len(factor.polynomial.gens)))), sympy.S.Zero)

    quadratic = Matrix([[of(j, k) / (1 if j == k else 2) for k in axes] for j in axes])
    return quadratic, Matrix([of(axis) for axis in axes]), of()


def _definite(matrix: Matrix) -> tuple[Matrix, list[Expr]] | None:
    """L and the diagonal of D in L D Lᵀ, if the matrix is real and, for the usual signs, positive definite."""
    lower, diagonal = sympy.eye(matrix.rows), []
    if not all(map(is_plainly_real, matrix)):
        return None
    for k in range(matrix.rows):
        pivot = matrix[k, k]
        if pivot == 0 or usual_sign(pivot) < 0:
            return None
        lower[:, k] = matrix[:, k] / pivot
        diagonal.append(pivot)
        matrix = _tidy(matrix - lower[:, k] * matrix[k, :])
    return lower, diagonal


def _tidy(matrix: Matrix) -> Matrix:
    return matrix.applyfunc(lambda entry: entry if entry.is_Atom else sympy.factor(entry))
