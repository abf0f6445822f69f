"""Features for a kernel that is a sum, product or pull-back of known ones. Every step is an exact identity."""

import sympy
from sympy import Expr, Matrix, Symbol

from derive.proof.algebra.elements import Unsupported
from derive.proof.regions.branches import on_region
from derive.proof.regions.loci import unknown_functions
from derive.proof.regions.region import NoCertificate, Region
from derive.proof.zero import is_zero
from derive.verification.inverse.catalogue import ENTRIES
from derive.verification.inverse.combinations import partial_fractions
from derive.verification.inverse.features import Atom, Draw, Feature
from derive.verification.inverse.finite import finite_features
from derive.verification.inverse.radial import HalfIntegerMatern, with_radials, written_out
from derive.verification.inverse.separation import Core, by_core
from derive.verification.inverse.spectral import spectral_features

_MOST_FACTORS = 8


def certify(kernel: Matrix, region: Region) -> list[Feature]:
    """Features of a kernel in `basic_form`. On `region` it is then a covariance, as smooth as their atoms."""
    pair = region.pair
    if unanalysed := [function for entry in kernel for function in unknown_functions(entry, pair.symbols)]:
        raise NoCertificate(f"nothing is known of where {unanalysed[0].func} is smooth")
    if roots := kernel.atoms(sympy.CRootOf):
        return _for_any_roots(kernel, roots, region)
    try:
        kernel = kernel.applyfunc(lambda entry: on_region(with_radials(entry, pair), region))
        for method in (_term_by_term, _features, _by_images, _pinned, _by_partial_fractions):
            with region.attempt():
                return method(kernel, region)
        raise NoCertificate
    except Unsupported as reason:
        raise NoCertificate(str(reason)) from None


def _for_any_roots(kernel: Matrix, roots: set[Expr], region: Region) -> list[Feature]:
    """With symbols in place of indexed roots, on which SymPy is slow to decide anything."""
    generic: dict[Expr, Expr] = {}
    draws = []
    for root in sympy.ordered(roots):
        a, b = (
            Draw((sympy.Dummy("r", real=True),), "fixed", (part(root, evaluate=False),))
            for part in (sympy.re, sympy.im)
        )
        imaginary = 0 if root.is_real else sympy.I * b.symbol
        generic |= {root: a.symbol + imaginary, sympy.conjugate(root, evaluate=False): a.symbol - imaginary}
        draws += [a, b]
    names = [draw.symbol for draw in draws]
    region.sample = {**region.sample, **dict.fromkeys(names, sympy.S.One)}
    features = certify(kernel.xreplace(generic), region)
    if any(part.has(*names) for part in (*region.conditions, *region.needs)):
        raise NoCertificate
    return [feature.times(Atom("modes", sympy.S.One, sympy.S.Zero, tuple(draws))) for feature in features]


def _term_by_term(kernel: Matrix, region: Region) -> list[Feature]:
    """As it was written, since merging terms can hide the signs of symbolic weights."""
    if len(kernel) > 1 or not kernel[0].is_Add or kernel.free_symbols <= region.pair.symbols:
        raise NoCertificate
    features = [feature for term in kernel[0].args for feature in _features(Matrix([term]), region)]
    if region.needs:
        raise NoCertificate
    return features


def _by_images(kernel: Matrix, region: Region) -> list[Feature]:
    """K(x, x') ± K(-x, x'), the kernel of the odd or even part of a field whose law is symmetric."""
    mirrors = [x for x in region.pair.first if len(kernel) == 1 and _is_unbounded(x, region)]
    parities = {x: sign for x in mirrors for sign in (1, -1) if _is_image(kernel[0], sign, x)}
    if not parities:
        raise NoCertificate
    direct, features = _certified_terms(kernel, region)
    for x, parity in parities.items():
        is_symmetric = _is_unbounded(x, region) and _is_image(direct, 1, x, region.pair.swapped(x))
        if is_symmetric and not _is_image(direct, parity, x):
            direct += parity * direct.xreplace({x: -x})
            features = [feature.with_image(x, parity) for feature in features]
    if not features or not is_zero(kernel[0] - direct):
        raise NoCertificate
    return features


def _is_unbounded(x: Symbol, region: Region) -> bool:
    return not any(condition.has(x) for condition in region.conditions)


def _certified_terms(kernel: Matrix, region: Region) -> tuple[Expr, list[Feature]]:
    """The sum of those terms of a scalar kernel that have features of their own, and the features."""
    total, features = sympy.S.Zero, []
    for core, matrix in by_core(kernel, region.pair).items():
        with region.attempt():
            features += _of_core(core, matrix, region, depth=1)
            total += matrix[0] * core.expression
    return total, features


def _pinned(kernel: Matrix, region: Region) -> list[Feature]:
    """K(x, x') - K(x, 0) K(0, x') / K(0, 0), the kernel of a field that is zero at the origin, plus a finite rank."""
    pair, origin = region.pair, dict.fromkeys(region.pair.first, sympy.S.Zero)
    groups = by_core(kernel, pair)
    free = sympy.Add(*(matrix[0] * core.expression for core, matrix in groups.items() if core.expression != 1))
    if len(kernel) > 1 or free == 0 or len(groups) < 2 or free.has(HalfIntegerMatern):
        raise NoCertificate
    features = _features(Matrix([free]), region)
    edge = pair.swapped(pair.swapped(written_out(free)).xreplace(origin))
    if not region.contains(origin) or region.keep_sign(corner := edge.xreplace(origin)) < 0:
        raise NoCertificate
    rest = finite_features(Matrix([kernel[0] - free + edge * pair.mirrored(edge) / corner]), region)
    return [feature.less_its_value(origin, edge / corner) for feature in features] + rest


def _by_partial_fractions(kernel: Matrix, region: Region) -> list[Feature]:
    """The real part of a complex kernel, such as Szegő's, hides it in a denominator |B|^2."""
    if (split := partial_fractions(kernel, region.pair)) is None:
        raise NoCertificate
    split = Matrix([on_region(split, region)])
    with region.attempt():
        return _features(split, region)
    return _pinned(split, region)


def _is_image(expression: Expr, parity: int, *flipped: Symbol) -> bool:
    return is_zero(expression - parity * expression.xreplace({x: -x for x in flipped}))


def _features(kernel: Matrix, region: Region, depth: int = 0) -> list[Feature]:
    if depth > _MOST_FACTORS:
        raise NoCertificate(f"it has more than {_MOST_FACTORS} factors")
    families: dict[tuple, dict[Core, Matrix]] = {}
    for core, matrix in by_core(kernel, region.pair).items():
        families.setdefault(core.family, {})[core] = matrix
    return [feature for groups in families.values() for feature in _of_family(groups, region, depth)]


def _of_family(groups: dict[Core, Matrix], region: Region, depth: int) -> list[Feature]:
    if [core.expression for core in groups] == [1]:
        return finite_features(next(iter(groups.values())), region)
    with region.attempt():
        return [feature for core, matrix in groups.items() for feature in _of_core(core, matrix, region, depth)]
    if depth:
        raise NoCertificate
    return spectral_features(groups, region)


def _of_core(core: Core, matrix: Matrix, region: Region, depth: int) -> list[Feature]:
    for entry in ENTRIES:
        with region.attempt():
            atom, rest = entry(core, matrix, region)
            return [feature.times(atom) for feature in _features(rest, region, depth + 1)]
    raise NoCertificate
