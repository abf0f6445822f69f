"""Derivatives of a known kernel, as curl-free and divergence-free kernels are: a polynomial under its average."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import combinations_with_replacement

import sympy
from sympy import Expr, Matrix, Symbol

from derive.proof.algebra.elements import Element
from derive.proof.algebra.ring import Ring
from derive.proof.regions.points import Pair
from derive.proof.regions.region import NoCertificate, Region
from derive.verification.inverse.catalogue import ENTRIES
from derive.verification.inverse.combinations import combinations
from derive.verification.inverse.features import Atom, Feature
from derive.verification.inverse.finite import squares
from derive.verification.inverse.radial import Radial, written_out
from derive.verification.inverse.separation import Core

_HIGHEST_ORDER = 8


def spectral_features(groups: dict[Core, Matrix], region: Region) -> list[Feature]:
    """For cores of one family. The kernel is E[q(w) e^(z·x + conj z·x')] with a semidefinite matrix q."""
    first, *others = (matrix * core.expression for core, matrix in groups.items())
    kernel = sum(others, first)
    degree = max(_degree(entry, region.pair) for matrix in groups.values() for entry in matrix)
    orders = range(2, min(max(degree, 1) + 1, _HIGHEST_ORDER) + 1, 2)
    for core in _parents(list(groups)):
        for entry in ENTRIES:
            with region.attempt():
                atom, _ = entry(core, Matrix([1]), region)
                spectrum = _spectrum(kernel, atom, orders, region.pair)
                return [Feature(weight, field, (atom,)) for weight, field in _roots(spectrum, atom, region)]
    raise NoCertificate("it is not a semidefinite combination of the derivatives of a known kernel")


def _degree(entry: Expr, pair: Pair) -> int:
    """Of the polynomial in front of a core. Each derivative of the core raises it by one."""
    powers = (term.as_powers_dict() for term in sympy.Add.make_args(entry))
    return max(
        int(sum(power.get(x, 0) for x in pair.symbols if sympy.S(power.get(x, 0)).is_Integer)) for power in powers
    )


def _parents(cores: Sequence[Core]) -> Iterator[Core]:
    """Kernels that differentiation could have turned into these cores."""
    core, steps = cores[0], (2, 1, 0)
    if core.radials:
        lowest = min(
            (radial for other in cores for radial in other.radials), key=lambda radial: radial.args[0].sort_key()
        )
        shifts = (k for k in (*steps, -1) if (lowest.args[0] - k).is_positive)
        yield from (Core(core.exponent, (), (Radial(lowest.args[0] - k, lowest.args[1]),)) for k in shifts)
    elif core.exponent != 0:
        yield replace(core, powers=())
    elif len(core.powers) == 1:
        base, power = max((other.powers[0] for other in cores), key=lambda pair: pair[1].as_coeff_Add()[0])
        yield from (replace(core, powers=((base, power + k),)) for k in steps if not (power + k).is_nonnegative)


def _spectrum(kernel: Matrix, atom: Atom, orders: range, pair: Pair) -> Matrix:
    """q, from the lowest of `orders` at which the derivatives of the atom's kernel suffice."""
    rates = {x: rate for x in pair.first if (rate := atom.exponent.diff(x)) != 0 and not pair.varies(rate)}
    twins = {pair.swapped(x): pair.mirrored(z) for x, z in rates.items()}
    rates |= {x: z for x, z in twins.items() if sympy.expand(z**2 - rates[pair.swapped(x)] ** 2) != 0}
    ring = Ring()
    base, *targets = (ring.read(written_out(e)) for e in (atom.kernel, *kernel))

    @cache
    def derivative(along: tuple[Symbol, ...]) -> Element:
        return ring.derivative(derivative(along[:-1]), along[-1]) if along else base

    for order in orders:
        words = [word for n in range(order + 1) for word in combinations_with_replacement(rates, n)]
        if (solution := combinations(ring, [*map(derivative, words)], targets, pair)) is not None:
            monomials = Matrix([[sympy.Mul(*(rates[x] for x in word)) for word in words]])
            return (monomials * solution).applyfunc(sympy.expand).reshape(*kernel.shape)
    raise NoCertificate


def _roots(spectrum: Matrix, atom: Atom, region: Region) -> Iterator[tuple[Expr, tuple[Expr, ...]]]:
    """The spectrum as a sum of d v v*."""
    weights = {weight for draw in atom.draws for weight in draw.symbols}
    for draw in atom.draws:
        if draw.law == "sphere":
            spectrum = _homogeneous(spectrum, draw.symbols)
    entries = {(i, j): spectrum[i, j] for i in range(spectrum.rows) for j in range(spectrum.cols)}
    for weight, vector in squares(entries, _primitive):
        region.require_nonnegative(weight)
        if any(need.free_symbols & weights for need in region.needs):
            raise NoCertificate
        yield weight, tuple(vector.get(i, sympy.S.Zero) for i in range(spectrum.rows))


def _primitive(vector: dict[int, Expr]) -> dict[int, Expr]:
    """Without denominators. If the spectrum is v v* for a polynomial v, this finds v."""
    common = sympy.lcm_list([sympy.denom(entry) for entry in vector.values()])
    return {i: sympy.cancel(entry * common) for i, entry in vector.items()}


def _homogeneous(spectrum: Matrix, direction: Sequence[Symbol]) -> Matrix:
    """The same on the unit sphere, with powers of |n|^2 that make it semidefinite off the sphere too."""
    polynomials = [sympy.Poly(entry, *direction) for entry in spectrum]
    top, norm = max(p.total_degree() for p in polynomials), sum(n**2 for n in direction)

    def raised(powers: tuple[int, ...]) -> Expr:
        return sympy.prod(map(pow, direction, powers, strict=True)) * norm ** ((top - sum(powers)) // 2)

    return Matrix(*spectrum.shape, [sympy.expand(sum(c * raised(m) for m, c in p.terms())) for p in polynomials])
