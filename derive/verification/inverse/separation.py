"""A kernel as a sum of cores, which tie the two points together, each times a matrix of finite rank."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import sympy
from sympy import Expr, Matrix

from derive.proof.algebra.elements import Element, Monomial
from derive.proof.algebra.ring import Ring
from derive.proof.regions.loci import KNOWN
from derive.proof.regions.points import Pair
from derive.proof.regions.region import NoCertificate
from derive.verification.inverse.radial import HalfIntegerMatern, Radial


@dataclass(frozen=True)
class Core:
    """e^exponent * the product of base ** power * the product of the radial functions."""

    exponent: Expr
    powers: tuple[tuple[Expr, Expr], ...]
    radials: tuple[Radial | HalfIntegerMatern, ...]

    @property
    def expression(self) -> Expr:
        return sympy.Mul(sympy.exp(self.exponent), *(base**power for base, power in self.powers), *self.radials)

    @property
    def family(self) -> tuple:
        """What derivatives of one kernel have in common."""
        arguments = frozenset(sympy.expand(radial.args[1]) for radial in self.radials)
        return (self.exponent, arguments) if self.exponent or arguments else tuple(base for base, _ in self.powers)

    def without_power(self, base: Expr) -> Core:
        return replace(self, powers=tuple(pair for pair in self.powers if pair[0] != base))


def by_core(kernel: Matrix, pair: Pair) -> dict[Core, Matrix]:
    ring = Ring(keep=KNOWN)
    couples = cache(lambda index: pair.couples(ring.generators[index].expression))
    groups: dict[Monomial, Matrix] = {}
    for place, entry in enumerate(kernel):
        for monomial, part in ring.expanded(ring.read(entry)).collected(couples).items():
            groups.setdefault(monomial, sympy.zeros(*kernel.shape))[place] = ring.expression(part)
    cores: dict[Core, Matrix] = {}
    for monomial, matrix in groups.items():
        core, matrix = _cancelled(_core(ring.factors(monomial), pair), matrix, pair)
        cores[core] = cores[core] + matrix if core in cores else matrix
    return cores


def divided(matrix: Matrix, divisor: Expr, pair: Pair) -> Matrix | None:
    """The quotient, if it has finite rank too."""
    quotient = matrix.applyfunc(lambda entry: sympy.cancel(entry / divisor))
    return None if any(pair.couples(sympy.denom(entry)) for entry in quotient) else quotient


def bilinear(kernel: Matrix, pair: Pair) -> tuple[list[Expr], dict[tuple[int, int, int, int], Expr]]:
    """Functions m of the first point, and c such that entry (i, j) is the sum of c[a, i, b, j] m_a(x) m_b(x')."""
    ring = Ring(keep=KNOWN)
    coefficients: dict[tuple[int, int, int, int], Expr] = {}
    index: dict[frozenset, int] = {}
    functions: list[Expr] = []

    def number(function: Expr) -> int:
        key = frozenset(ring.expanded(ring.read(function)).terms.items())
        if key not in index:
            index[key] = len(functions)
            functions.append(function)
        return index[key]

    on_first, on_second = (
        cache(lambda g, point=point: not ring.generators[g].expression.free_symbols.isdisjoint(point))
        for point in (pair.first, pair.second)
    )
    for place, entry in enumerate(kernel):
        for left, rest in ring.expanded(ring.read(entry)).collected(on_first).items():
            if pair.couples(function := ring.expression(Element({left: 1}))):
                raise NoCertificate(f"{function} is not a known kernel")
            for right, constant in rest.collected(on_second).items():
                twin = pair.swapped(ring.expression(Element({right: 1})))
                key = (number(function), place // kernel.cols, number(twin), place % kernel.cols)
                coefficients[key] = coefficients.get(key, 0) + _with_moduli(ring.expression(constant))
    return functions, coefficients


def _with_moduli(constant: Expr) -> Expr:
    """The ring writes |a| as a sign(a), which hides that it is positive."""
    return constant.replace(sympy.sign, lambda a: sympy.Abs(a) / a)


def _core(factors: Sequence[Expr], pair: Pair) -> Core:
    exponent, radials = sympy.S.Zero, []
    powers: dict[Expr, Expr] = {}
    for factor in factors:
        base, power = factor.as_base_exp()
        if base is sympy.E:
            constant, logarithm = power.as_independent(*pair.symbols, as_Add=False)
            base, power = (logarithm.args[0], constant) if isinstance(logarithm, sympy.log) else (base, power)
        if base is sympy.E:
            exponent += power
        elif isinstance(base, Radial | HalfIntegerMatern) and power.is_Integer and power > 0:
            radials += [base] * int(power)
        elif base.is_Function or pair.varies(power):
            raise NoCertificate(f"{base} is not a known kernel")
        else:
            powers[base] = powers.get(base, 0) + power
    return Core(exponent, tuple(sympy.ordered(powers.items())), tuple(sympy.ordered(radials)))


def _cancelled(core: Core, matrix: Matrix, pair: Pair) -> tuple[Core, Matrix]:
    """Without the denominators that vanish on the diagonal together with the matrix."""
    for base, power in core.powers:
        is_pole = power.is_Integer and pair.vanishes_on_diagonal(base)
        if is_pole and (quotient := divided(matrix, base**-power, pair)) is not None:
            core, matrix = core.without_power(base), quotient
    return core, matrix
