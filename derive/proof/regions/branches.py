"""One analytic branch of an expression: kinks resolved, and roots split into factors that stay positive."""

import sympy
from sympy import Expr

from derive.proof.regions.loci import KINKS, cuts_of
from derive.proof.regions.points import conjugate, is_real
from derive.proof.regions.region import NoCertificate, Region, factors
from derive.proof.zero import is_zero

_UNITS = (sympy.S.One, sympy.S.NegativeOne, sympy.I, -sympy.I)


def on_region(expression: Expr, region: Region) -> Expr:
    """An expression in `basic_form` as it reads on `region`, which shrinks to keep one-point singularities out.

    Singularities that couple both points stay in the result, for the catalogue of kernels to account for.
    """
    if not isinstance(expression, Expr):
        return expression.func(*(on_region(part, region) for part in expression.args))
    if expression.is_Atom or expression.is_number:
        return expression
    arguments = tuple(on_region(part, region) for part in expression.args)
    if expression.is_Pow:
        return power_on(arguments[0], arguments[1], region)
    node = expression if arguments == expression.args else expression.func(*arguments)
    if not expression.is_Function:
        return node
    if node.func != expression.func:
        return on_region(node, region)
    if isinstance(node, sympy.conjugate):
        return _conjugated(node.args[0], region)
    if isinstance(node, KINKS):
        return _without_kink(node, region)
    for cut in cuts_of(node) or ():
        if not region.pair.couples(cut):
            region.keep_off_cut(cut)
    return node


def power_on(base: Expr, exponent: Expr, region: Region) -> Expr:
    pair = region.pair
    if exponent.is_integer and (exponent.is_nonnegative or not pair.couples(base)):
        if not exponent.is_nonnegative:
            region.keep_nonzero(base)
        return base**exponent
    if base.is_number or pair.vanishes_on_diagonal(base):
        return base**exponent
    parts = [(_upright(factor, region), n) for factor, n in factors(base) if not factor.is_number]
    if exponent.is_integer:
        for factor, _ in parts:
            if not pair.couples(factor):
                region.keep_nonzero(factor)
        return sympy.Mul(*(f ** (n * exponent) for f, n in parts)) * _quotient(base, parts) ** exponent
    positive = [(modulus, n) for f, n in parts if (modulus := _modulus(f, n, region)) is not None]
    rest = [(f, n) for f, n in parts if _modulus(f, n, region) is None]
    constant = _quotient(base, parts)
    return sympy.Mul(*(f ** (n * exponent) for f, n in positive)) * _root_of_rest(constant, rest, exponent, region)


def _quotient(base: Expr, parts: list[tuple[Expr, int]]) -> Expr:
    """The number that is left of `base` beside its upright factors."""
    number = sympy.Mul(*(f**n for f, n in factors(base) if f.is_number))
    originals = [(f, n) for f, n in factors(base) if not f.is_number]
    for (original, n), (upright, _) in zip(originals, parts, strict=True):
        number *= next(u for u in _UNITS if sympy.expand(original - u * upright) == 0) ** n
    return number


def _upright(factor: Expr, region: Region) -> Expr:
    """Turned by a power of i to be positive at the sample, if one does that."""
    units = _UNITS if region.pair.couples(factor) else _UNITS[:2]
    return next((sympy.expand_mul(unit * factor) for unit in units if region.sign(unit * factor) > 0), factor)


def _modulus(factor: Expr, power: int, region: Region) -> Expr | None:
    """|factor|, if factor ** power can be kept positive at every pair of points of the region."""
    pair = region.pair
    if not is_real(factor):
        return None
    if not pair.varies(factor) and power % 2 == 0:
        return sympy.Abs(factor)
    if pair.couples(factor) and not (_is_hermitian_sum(factor, region) or region.is_nonnegative(factor)):
        return None
    region.keep_sign(factor)
    return factor


def _is_hermitian_sum(factor: Expr, region: Region) -> bool:
    """Whether it is a(x) + conj a(x'), whose real part is the mean of its two values on the diagonal."""
    return region.pair.halves(factor) is not None and is_zero(factor - region.pair.mirrored(factor))


def _root_of_rest(constant: Expr, rest: list[tuple[Expr, int]], exponent: Expr, region: Region) -> Expr:
    if not rest and constant.is_negative:
        return sympy.exp(sympy.I * sympy.pi * exponent) * (-constant) ** exponent
    if not rest or (constant.is_positive and _stay_off_cut(rest, region)):
        return constant**exponent * sympy.Mul(*(f ** (n * exponent) for f, n in rest))
    whole = constant * sympy.Mul(*(f**n for f, n in rest))
    if not region.pair.couples(whole):
        region.keep_off_cut(whole)
    return whole**exponent


def _stay_off_cut(parts: list[tuple[Expr, int]], region: Region) -> bool:
    """Two factors from the right half plane never turn their product across the cut."""
    is_pair = sum(abs(n) for _, n in parts) <= 2 and all(_is_hermitian_sum(f, region) for f, _ in parts)
    return is_pair and all(region.keep_sign(f) > 0 for f, _ in parts)


def _without_kink(node: Expr, region: Region) -> Expr:
    argument, pair = node.args[0], region.pair
    if not pair.varies(argument) or pair.vanishes_on_diagonal(argument):
        return node
    if not is_real(argument) or (pair.couples(argument) and not _is_hermitian_sum(argument, region)):
        raise NoCertificate(f"{node} may have a kink between two points of the region")
    return region.keep_sign(argument) * (argument if isinstance(node, sympy.Abs) else sympy.S.One)


def _conjugated(expression: Expr, region: Region) -> Expr:
    if region.pair.couples(expression):
        raise NoCertificate(f"the conjugate of {expression} may lie on a branch cut")
    return conjugate(expression)
