"""Special functions whose derivatives shift their parameters, and the recurrences that bring them back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import sympy
from sympy import Expr, exp

from derive.budget import spend
from derive.functions import hyperu

type Recurrence = Callable[..., Sequence[Expr]]
"""From the parameters and the argument, (c, c_0, ..., c_m) such that c + sum of c_k f(parameters + k step) = 0."""

_PARAMETER_STEPS = 150
"""What SymPy spends on each parameter when it builds a special function."""

_LADDERS: dict[type, tuple[tuple[int, ...], Recurrence]] = {
    sympy.besselj: ((1,), lambda n, z: (0, 1, -2 * (n + 1) / z, 1)),
    sympy.bessely: ((1,), lambda n, z: (0, 1, -2 * (n + 1) / z, 1)),
    sympy.besseli: ((1,), lambda n, z: (0, 1, -2 * (n + 1) / z, -1)),
    sympy.besselk: ((1,), lambda n, z: (0, 1, 2 * (n + 1) / z, -1)),
    sympy.uppergamma: ((1,), lambda a, z: (z**a * exp(-z), a, -1)),
    sympy.expint: ((1,), lambda n, z: (-exp(-z), z, n)),
    hyperu: ((1, 1), lambda a, b, z: (0, -1, z - b, (a + 1) * z)),
    sympy.legendre: ((1,), lambda n, z: (0, n + 1, -(2 * n + 3) * z, n + 2)),
    sympy.assoc_legendre: ((1, 0), lambda n, m, z: (0, n + m + 1, -(2 * n + 3) * z, n - m + 2)),
    sympy.hermite: ((1,), lambda n, z: (0, 2 * (n + 1), -2 * z, 1)),
    sympy.hermite_prob: ((1,), lambda n, z: (0, n + 1, -z, 1)),
    sympy.chebyshevu: ((1,), lambda n, z: (0, 1, -2 * z, 1)),
    sympy.assoc_laguerre: ((-1, 1), lambda n, a, z: (0, n, z - a - 1, z)),
    sympy.gegenbauer: (
        (-1, 1),
        lambda n, a, z: (0, n * (n + 2 * a), -2 * a * (2 * a + 1) * z, 4 * a * (a + 1) * (1 - z**2)),
    ),
    sympy.jacobi: (
        (-1, 1, 1),
        lambda n, a, b, z: (0, 4 * n, 2 * (b - a - (a + b + 2) * z), (n + a + b + 2) * (1 - z**2)),
    ),
}


@dataclass(frozen=True)
class Ladder:
    """The functions f(parameters + k step, argument) for whole k. Rung 0 is the one that was met first."""

    kind: tuple[type, int]
    """The function, and how many of the parameters are a hypergeometric function's upper ones."""
    parameters: tuple[Expr, ...]
    argument: Expr
    step: tuple[int, ...]

    @classmethod
    def of(cls, function: Expr) -> Ladder | None:
        if isinstance(function, sympy.hyper):
            parameters = (*sorted(function.ap, key=_shift_free_order), *sorted(function.bq, key=_shift_free_order))
            return cls((sympy.hyper, len(function.ap)), parameters, function.argument, (1,) * len(parameters))
        if isinstance(function, sympy.gamma):
            return cls((sympy.gamma, 0), function.args, sympy.S.Zero, (1,))
        if type(function) in _LADDERS:
            return cls((type(function), 0), function.args[:-1], function.args[-1], _LADDERS[type(function)][0])
        return None

    def height_of(self, other: Ladder) -> int | None:
        """The rung that has the parameters of `other`."""
        if other.kind != self.kind or other.step != self.step:
            return None
        gaps = [sympy.expand(new - old) for new, old in zip(other.parameters, self.parameters, strict=True)]
        height = gaps[0] * self.step[0]
        return int(height) if height.is_Integer and gaps == [height * s for s in self.step] else None

    def rung(self, height: int) -> Expr:
        (function, count), parameters = self.kind, self._parameters_at(height)
        spend(_PARAMETER_STEPS * len(parameters))
        if function is sympy.hyper:
            return sympy.hyper(parameters[:count], parameters[count:], self.argument)
        return function(*parameters, *([] if function is sympy.gamma else [self.argument]), evaluate=False)

    def recurrence(self, height: int) -> list[Expr]:
        """The relation between the rungs from `height` up."""
        (function, count), parameters = self.kind, self._parameters_at(height)
        if function is sympy.hyper:
            upper, lower = parameters[:count], parameters[count:]
            return _integral_relation(upper, lower, self.argument) or _hypergeometric_equation(
                upper, lower, self.argument
            )
        if function is sympy.gamma:
            return [sympy.S.Zero, parameters[0], sympy.S.NegativeOne]
        return [sympy.S.One * c for c in _LADDERS[function][1](*parameters, self.argument)]

    @cached_property
    def depth(self) -> int:
        """How many rungs the recurrence leaves independent."""
        return len(self.recurrence(0)) - 2

    def rise(self, height: int) -> Expr | None:
        """c, if the rung's derivative is c times the next rung. SymPy is slow to build that of a long series."""
        (function, count), parameters = self.kind, self._parameters_at(height)
        return sympy.Mul(*parameters[:count]) / sympy.Mul(*parameters[count:]) if function is sympy.hyper else None

    def _parameters_at(self, height: int) -> list[Expr]:
        return [p + height * s for p, s in zip(self.parameters, self.step, strict=True)]


def _shift_free_order(parameter: Expr) -> tuple:
    constant, rest = sympy.expand(parameter).as_coeff_Add()
    return sympy.default_sort_key(rest), constant


def _integral_relation(upper: list[Expr], lower: list[Expr], z: Expr) -> list[Expr] | None:
    """If b = a + 1 for some pair, (theta + a) F / a is the function without that pair."""
    for (i, a), (j, b) in product(enumerate(upper), enumerate(lower)):
        if sympy.expand(b - a) == 1:
            above, below = upper[:i] + upper[i + 1 :], lower[:j] + lower[j + 1 :]
            return [-sympy.hyper(above, below, z), sympy.S.One, z * sympy.prod(above) / sympy.prod(lower)]
    return None


def _hypergeometric_equation(upper: list[Expr], lower: list[Expr], z: Expr) -> list[Expr]:
    """theta prod(theta + b - 1) F = z prod(theta + a) F, over z prod(a). The kth derivative is a multiple of rung k."""
    left, right = _in_derivatives([0, *(b - 1 for b in lower)]), _in_derivatives(upper)
    coefficients, factor = [sympy.S.Zero, sympy.S.NegativeOne], 1 / sympy.prod(lower, sympy.S.One)
    for k in range(1, max(len(left), len(right))):
        coefficients.append((left.get(k, 0) * z ** (k - 1) - right.get(k, 0) * z**k) * factor)
        factor *= sympy.prod(a + k for a in upper) / sympy.prod((b + k for b in lower), sympy.S.One)
    return coefficients


def _in_derivatives(shifts: Sequence[Expr]) -> dict[int, Expr]:
    """prod(theta + shift) as the sum of c_k z^k D^k, where theta = z D."""
    coefficients = {0: sympy.S.One}
    for shift in shifts:
        coefficients = {
            k: (k + shift) * coefficients.get(k, 0) + coefficients.get(k - 1, 0) for k in range(len(coefficients) + 1)
        }
    return coefficients
