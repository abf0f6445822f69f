"""The known kernels. Each entry takes one factor out of a core, and gives the kernel and what remains."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import sympy
from sympy import Expr, I, Matrix, exp, sqrt

from derive.proof.regions.branches import power_on
from derive.proof.regions.points import Pair, conjugate, is_real
from derive.proof.regions.region import NoCertificate, Region
from derive.proof.zero import is_zero
from derive.verification.inverse.features import Atom, Draw, square_root
from derive.verification.inverse.finite import squares
from derive.verification.inverse.forms import completed_squares, cross_features, hermitian_squares, linearised
from derive.verification.inverse.radial import HalfIntegerMatern, Radial
from derive.verification.inverse.separation import Core, divided

type Recogniser = Callable[[Core, Matrix, Region], tuple[Atom, Matrix]]
"""From a core and its matrix, an atom and the matrix that multiplies its kernel."""

_HALF = sympy.S.Half


def gaussian(core: Core, matrix: Matrix, region: Region) -> tuple[Atom, Matrix]:
    """exp(f conj f'). For a real f that is a Gaussian in f - f', and for a complex one Bargmann's kernel."""
    _demand(core.exponent != 0)
    features, own = cross_features(core.exponent, region)
    draws, exponent, logarithm = [], sympy.S.Zero, sympy.S.Zero
    for feature in features:
        (f,), scale = feature.field, sqrt(feature.weight)
        if is_real(f):
            draws.append(w := Draw.normal("w", scale))
            exponent += I * w.symbol * f
            logarithm -= feature.weight * (f - region.pair.swapped(f)) ** 2 / 2
            own += feature.weight * (f**2 + region.pair.swapped(f) ** 2) / 2
        else:
            draws += (pair := [Draw.normal("w", scale / sqrt(2)) for _ in range(2)])
            exponent += (pair[0].symbol + I * pair[1].symbol) * f
            logarithm += feature.weight * f * region.pair.mirrored(f)
    name = "Gaussian" if all(is_real(feature.field[0]) for feature in features) else "exp(z conj z')"
    return Atom(name, exp(logarithm), exponent, tuple(draws)), _beside(core, matrix, exponent=own)


def heat(core: Core, matrix: Matrix, region: Region) -> tuple[Atom, Matrix]:
    """E[e^(i w·(ξ - conj ξ') - w·A w / 2)] over all w, for a matrix A = a(x) + conj a(x') with positive real part."""
    pair = region.pair
    times = {s for p in core.exponent.atoms(sympy.Pow) if p.exp.is_negative and pair.couples(p) for s in p.free_symbols}
    _demand(bool(times))
    exponent, space, back = linearised(core.exponent, pair, [x for x in pair.first if x not in times])
    slopes, width = _width(exponent, space)
    centre = Matrix([_odd_half(sympy.cancel(entry).xreplace(back), pair) for entry in -width * slopes])
    gap = centre - centre.applyfunc(pair.mirrored)
    logarithm = -gap.dot(width.inv() * gap) / 2
    volume = _volume(width, region)
    # A normal prior stands in for the flat one, and the exponent makes up for its density.
    draws = tuple(Draw.normal("w", 1 / sqrt(_floor(width[k, k], pair))) for k in range(width.rows))
    w = Matrix([draw.symbol for draw in draws])
    growth = width.applyfunc(lambda entry: _even_half(entry, pair)) - sympy.diag(
        *(d.arguments[1] ** -2 / 2 for d in draws)
    )
    scale = sympy.Mul(*(1 / draw.arguments[1] for draw in draws))
    atom = Atom(
        "heat", scale * volume * exp(logarithm), I * w.dot(centre) - sympy.factor_terms(w.dot(growth * w)) / 2, draws
    )
    return atom, _beside(core, matrix / (scale * volume), exponent=sympy.cancel(core.exponent - logarithm))


def spherical(core: Core, matrix: Matrix, region: Region) -> tuple[Atom, Matrix]:
    """The mean of e^(n·(f + conj f')) over unit vectors n: cos, J0, sinc, their hyperbolic twins, and so on."""
    _demand(core.radials and isinstance(core.radials[0], Radial))
    radial = core.radials[0]
    direction, projection = _projection(hermitian_squares(4 * radial.args[1], region), 2 * radial.args[0])
    atom = Atom(f"spherical mean in {2 * radial.args[0]}-D", radial, projection, (direction,))
    return atom, _beside(core, matrix, radials=core.radials[1:])


def matern(core: Core, matrix: Matrix, region: Region) -> tuple[Atom, Matrix]:
    """Half-integer Matérn kernels, as gamma mixtures of Gaussians."""
    _demand(core.radials and isinstance(core.radials[0], HalfIntegerMatern))
    degree, distance = core.radials[0].args
    rate, root = distance.as_independent(*region.pair.symbols, as_Add=False)
    _demand(isinstance(root, sympy.Abs) or (root.is_Pow and root.exp == _HALF))
    f = hermitian_squares(-(root**2), region)
    _demand(all(is_real(I * part) for part in f))
    region.require_nonnegative(rate, shapes=True)
    s, draws = Draw.gamma(degree + _HALF), [Draw.normal("w", rate) for _ in f]
    exponent = _dot([draw.symbol for draw in draws], f) / sqrt(2 * s.symbol)
    atom = Atom("Matérn", core.radials[0], exponent, (s, *draws), derivatives=2 * degree)
    return atom, _beside(core, matrix, radials=core.radials[1:])


def harmonic(core: Core, matrix: Matrix, region: Region) -> tuple[Atom, Matrix]:
    """e^(f·f') times the spherical mean of the area |f ∧ f'|: the sum of zonal harmonics over n!."""
    _demand(core.exponent != 0 and len(core.radials) == 1 and isinstance(core.radials[0], Radial))
    (radial,), pair = core.radials, region.pair
    features, own = cross_features(core.exponent, region)
    f, dimension = [square_root(k.weight) * k.field[0] for k in features], 2 * radial.args[0] + 1
    product, norm = sum(a * pair.swapped(a) for a in f), sum(a**2 for a in f)
    _demand(dimension.is_Integer and dimension >= len(f) and all(map(is_real, f)))
    _demand(is_zero(4 * radial.args[1] + norm * pair.swapped(norm) - product**2))
    draws = [Draw.normal(stem, sqrt(_HALF)) for stem in "gh" for _ in range(dimension)]
    g, h = (Matrix([draw.symbol for draw in draws[k : k + dimension]]) for k in (0, int(dimension)))
    across = h * g.dot(g) - g * g.dot(h)
    null = g + I * across / sqrt(g.dot(g) * h.dot(h) - g.dot(h) ** 2)
    atom = Atom("harmonic", exp(product) * radial, _dot(null, f), tuple(draws))
    return atom, _beside(core, matrix, exponent=own, radials=())


def cauchy(core: Core, matrix: Matrix, region: Region) -> tuple[Atom, Matrix]:
    """B^(-p) as a gamma mixture of e^(-s B), for B = a(x) + conj a(x') - a kernel of finite rank."""
    base, power = _negative_power(core, region)
    floor, s = _floor(base, region.pair), Draw.gamma(power)
    inner, own = gaussian(Core(-base, (), ()), Matrix([1]), region)
    scaled = {draw.symbol: sqrt(s.symbol / floor) * draw.symbol for draw in inner.draws}
    decay = _even_half(sympy.expand(own[0].as_base_exp()[1] if own[0] != 1 else sympy.S.Zero), region.pair)
    exponent = inner.exponent.xreplace(scaled) + s.symbol * sympy.expand(decay / floor + _HALF)
    atom = Atom("Cauchy", floor**power * base**-power, exponent, (s, *inner.draws))
    return atom, matrix * core.without_power(base).expression / floor**power


def half_space(core: Core, matrix: Matrix, region: Region) -> tuple[Atom, Matrix]:
    """B^(-p) and H B^(-p) for B = H^2 + |f - f'|^2 and H = h + h' > 0, as mixtures of e^(s (i n·f - h))."""
    base, power = _negative_power(core, region)
    roots = list(completed_squares(base, region))
    _demand(all(map(is_real, roots)))
    lifts = (k for k in range(len(roots)) if is_zero(base - _mirror_distance(roots, k, region.pair)))
    _demand((k := next(lifts, -1)) >= 0)
    h, others = roots[k] * region.keep_sign(roots[k]), [I * f for f in roots[:k] + roots[k + 1 :]]
    height, kernel, shape, dimension = h + region.pair.swapped(h), base**-power, 2 * power, 2 * power + 1
    if (quotient := divided(matrix, height, region.pair)) is not None:
        matrix, kernel, shape, dimension = quotient, height * kernel, shape - 1, dimension - 2
    (direction, projection), s = _projection(others, dimension), Draw.gamma(shape)
    atom = Atom("half-space", kernel, s.symbol * (projection - h + _HALF), (s, direction))
    return atom, matrix * core.without_power(base).expression


ENTRIES: tuple[Recogniser, ...] = (harmonic, spherical, matern, heat, gaussian, cauchy, half_space)


def _demand(condition: object) -> None:
    if not condition:
        raise NoCertificate("it is not a known kernel")


def _beside(core: Core, matrix: Matrix, **changes: object) -> Matrix:
    return matrix * replace(core, **changes).expression  # type: ignore[arg-type]


def _dot(left: Sequence[Expr], right: Sequence[Expr]) -> Expr:
    """The shorter vector is padded with zeros."""
    return sympy.Add(*(a * b for a, b in zip(left, right, strict=False)))


def _projection(roots: Sequence[Expr], dimension: Expr) -> tuple[Draw, Expr]:
    _demand(dimension.is_Integer and dimension >= max(len(roots), 1))
    direction = Draw.direction(int(dimension))
    return direction, _dot(direction.symbols, roots)


def _mirror_distance(f: Sequence[Expr], axis: int, pair: Pair) -> Expr:
    """The squared distance from f(x) to the mirror image of f(x')."""
    return sum((a + (1 if k == axis else -1) * pair.swapped(a)) ** 2 for k, a in enumerate(f))


def _negative_power(core: Core, region: Region) -> tuple[Expr, Expr]:
    """B and p of a factor B^(-p). The region is kept to where B is positive on the diagonal."""
    _demand(core.powers)
    base, power = core.powers[0]
    _demand(is_zero(base - region.pair.mirrored(base)) and region.keep_sign(base) > 0)
    region.require_nonnegative(-power, shapes=True)
    return base, -power


def _floor(width: Expr, pair: Pair) -> Expr:
    """A positive constant to measure a width in: its value at the origin if that will do. Any other is as exact."""
    origin = width.xreplace(dict.fromkeys(pair.symbols, sympy.S.Zero))
    return origin if origin.is_finite and origin.is_nonnegative and origin != 0 else sympy.S.One


def _even_half(expression: Expr, pair: Pair) -> Expr:
    """a(x), for a(x) + conj a(x')."""
    halves = pair.halves(expression)
    if not halves or not is_zero(halves[1] - pair.mirrored(halves[0])):
        raise NoCertificate(f"{expression} is not a Hermitian sum")
    return halves[0]


def _odd_half(expression: Expr, pair: Pair) -> Expr:
    """ξ(x), for ξ(x) - conj ξ(x') plus a Hermitian sum."""
    halves = pair.halves(expression)
    if not halves:
        raise NoCertificate(f"{expression} is not a difference")
    return sympy.expand((halves[0] - pair.mirrored(halves[1])) / 2)


def _width(exponent: Expr, space: Pair) -> tuple[Matrix, Matrix]:
    """The exponent's slopes along independent directions ξ, and the inverse of its mixed Hessian in them."""
    slopes = [exponent.diff(x) for x in space.first]
    hessian = Matrix([[sympy.cancel(slope.diff(y)) for y in space.second] for slope in slopes])
    _demand(len(hessian) and any(hessian) and not space.varies(hessian))
    places = list(hessian.rref(simplify=sympy.cancel)[1])
    # Where the exponent grows with x + x', ξ is i x.
    turns = sympy.diag(*(-I if is_zero(slopes[k].diff(space.first[k]) - hessian[k, k]) else 1 for k in places))
    block = turns * hessian[places, places] * turns.H
    _demand(block == block.T and not is_zero(block.det(method="berkowitz")))
    return turns * Matrix([slopes[k] for k in places]), block.inv().applyfunc(lambda e: sympy.expand(sympy.cancel(e)))


def _volume(width: Matrix, region: Region) -> Expr:
    """det(A)^(-1/2), where the real part of A is positive definite."""
    at_one_point = {(i, j): region.pair.diagonal(width[i, j]) for i in range(width.rows) for j in range(width.rows)}
    pivots = [pivot for pivot, _ in squares(at_one_point, lambda column: column)]
    _demand(len(pivots) == width.rows and all(region.keep_sign(pivot) > 0 for pivot in pivots))
    if width.is_diagonal():
        return sympy.Mul(*(power_on(entry, -_HALF, region) for entry in width.diagonal()))
    # Past two dimensions the principal root of a complex determinant is the wrong one at some points.
    _demand(width.rows == 2 or all(conjugate(entry) == entry for entry in width))
    return power_on(sympy.expand(width.det(method="berkowitz")), -_HALF, region)
