"""Writing a kernel as a combination of given functions, with constant coefficients."""

from functools import cache

import sympy
from sympy import Expr, Matrix
from sympy.polys.matrices import DomainMatrix

from derive.proof.algebra.elements import Element
from derive.proof.algebra.ring import Ring
from derive.proof.regions.points import Pair, conjugate
from derive.proof.zero import is_zero


def combinations(ring: Ring, given: list[Element], targets: list[Element], pair: Pair) -> Matrix | None:
    """Constant coefficients that make each target from the given elements, one column for each."""
    tags = [ring.read(sympy.Dummy()) for _ in (*given, *targets)]
    columns = {next(iter(tag.terms)): k for k, tag in enumerate(tags)}
    is_tag = {index for tag in tags for index in tag.generators()}.__contains__
    varies = cache(lambda index: pair.varies(ring.generators[index].expression))
    rows = {
        tuple(sorted((columns[tag], ring.expression(c)) for tag, c in row.collected(is_tag).items()))
        for remainder in ring.remainders(Element.sum(map(Element.__mul__, tags, (*given, *targets), strict=True)))
        for row in remainder.collected(varies).values()
    }
    system = DomainMatrix.from_dict_sympy(len(rows), len(tags), dict(enumerate(map(dict, rows))))
    reduced, pivots = system.to_field().rref()
    if any(pivot >= len(given) for pivot in pivots):
        return None
    solution, reduced = sympy.zeros(len(given), len(targets)), reduced[: len(pivots), len(given) :].to_Matrix()
    for row, pivot in enumerate(pivots):
        solution[pivot, :] = reduced[row, :]
    made = (
        Element.sum(ring.read(c) * g for c, g in zip(solution[:, k], given, strict=True)) for k in range(len(targets))
    )
    return solution if all(map(ring.vanishes, map(Element.__sub__, made, targets, strict=True))) else None


def partial_fractions(kernel: Matrix, pair: Pair) -> Expr | None:
    """A rational kernel over a power of |B|^2, as a combination of 1 and the powers of 1/B and 1/conj B."""
    poles = {p for p in kernel.atoms(sympy.Pow) if p.exp.is_Integer and p.exp < 0 and pair.couples(p)}
    bases = {pole.base for pole in poles}
    if len(kernel) > 1 or len(bases) != 1 or (half := _complex_half(bases.pop(), pair)) is None:
        return None
    order = max(-int(p.exp) for p in poles)
    given = [sympy.S.One, *(b**-n for b in (half, conjugate(half)) for n in range(1, order + 1))]
    ring = Ring()
    solution = combinations(ring, list(map(ring.read, given)), [ring.read(kernel[0])], pair)
    return None if solution is None else solution.dot(Matrix(given))


def _complex_half(square: Expr, pair: Pair) -> Expr | None:
    """B, for a multiple of |B|^2 with B linear in each coordinate. Factoring over the Gaussian integers is slower."""
    for x in pair.first:
        if (polynomial := square.as_poly(x)) is None or polynomial.degree() != 2:
            continue
        a, b, c = polynomial.all_coeffs()
        root = sympy.sqrt(sympy.factor(4 * a * c - b**2)).replace(sympy.Abs, lambda inside: inside)
        if root.is_polynomial() and root != 0:
            half = sympy.expand(sympy.numer(sympy.cancel((2 * a * x + b + sympy.I * root) / (2 * a))))
            if is_zero((square / (half * conjugate(half))).diff(x)):
                return half
    return None
