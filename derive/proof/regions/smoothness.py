"""Where formulas are smooth: each pole, cut and kink is proved to miss a domain, or is named."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product

import sympy
from sympy import Expr, Symbol
from sympy.logic.boolalg import Boolean

from derive.functions import in_limit_form
from derive.proof.regions.domain import ROUNDING, ExactDomain, cell_at
from derive.proof.regions.extremes import clear_if
from derive.proof.regions.intervals import Encloser
from derive.proof.regions.loci import Locus, singularities
from derive.proof.regions.region import factors
from derive.proof.regions.subdivision import MOST_CELLS, Subdivision, is_nonzero, is_off_cut
from derive.syntax.printing import expression_text

_CELLS_WITHOUT_BOUNDS = 12
"""Over an endless range few cells help, and there is seldom anything to prove."""
_FINEST = {True: ROUNDING, False: ROUNDING**2 / 1024}
"""The smallest cell, as a share of the domain: with its edge, and without it."""
_MOST_CORNER_AXES = 3
_EVEN_OR_ODD = (sympy.sin, sympy.cos, sympy.sinh, sympy.cosh, sympy.besselj, sympy.besseli)


@dataclass(frozen=True)
class Findings:
    """The formulas are smooth on the domain, if it avoids `obstacles` and the parameters satisfy `conditions`."""

    obstacles: tuple[Locus, ...] = ()
    unanalysed: tuple[Expr, ...] = ()
    """Functions whose singularities are not known."""
    edges: tuple[Locus, ...] = ()
    """Those that may touch the domain's edge, where the formulas stay finite."""
    conditions: tuple[Boolean, ...] = ()

    def __bool__(self) -> bool:
        return not (self.obstacles or self.unanalysed)

    @property
    def fault(self) -> str:
        """The first thing in the way."""
        if self.unanalysed:
            return f"nothing is known of where {self.unanalysed[0].func} is smooth"
        locus = self.obstacles[0]
        kind = {"cut": "branch point or cut", "kink": "kink" if locus.power else "jump"}.get(locus.kind, "pole")
        return f"it may have a {kind} in the domain, where {expression_text(locus.where)} = 0"


@dataclass(frozen=True)
class SmoothnessProver:
    """Proves that formulas in `variables` are smooth on a domain, wherever their other symbols satisfy the `facts`.

    Only `parameters` may be given further conditions. A factor without any variable is taken to be finite and not
    zero, since where it fails the formula is undefined throughout, and not singular at a place.
    """

    variables: frozenset[Symbol]
    domain: ExactDomain = field(default_factory=ExactDomain)
    parameters: frozenset[Symbol] = frozenset()
    facts: tuple[Boolean, ...] = ()

    def __call__(self, formulas: Iterable[Expr]) -> Findings:
        formulas = tuple(formulas)
        if (plain := self.findings(*self.singularities(formulas))) and not plain.edges:
            return plain
        entire = self.in_limit_form(formulas)
        if entire != formulas and (better := self.findings(*self.singularities(entire))):
            return plain if plain and better.edges else better
        return plain

    def in_limit_form(self, formulas: Iterable[Expr]) -> tuple[Expr, ...]:
        """The same functions, in which a singularity that is only apparent may have cancelled."""
        return tuple(formula.replace(self._hides_a_power, in_limit_form) for formula in formulas)

    def singularities(self, formulas: Iterable[Expr]) -> tuple[list[Locus], list[Expr]]:
        return singularities(formulas, self.variables)

    def sign(self, expression: Expr) -> int:
        """The sign that it is proved to have inside the domain, or 0."""
        if not self.bounds(expression).is_real:
            return 0
        if not (sign := Encloser(cell_at(self.domain.point), self._nonnegative)(expression).sign):
            return 0
        if (radial := self.radial(expression)) and radial[1].sign(radial[0]) == sign:
            return sign
        parts = (part for part, _ in factors(expression) if self._varies(part) and not self.is_nonzero(part))
        if not all(self._misses(Locus("pole", part), edge=False) for part in parts):
            return 0
        # A hole may part the domain, and a jump may change a sign without a zero.
        if not self.domain.outlines and (found := self([expression])) and not found.conditions:
            return sign
        division = Subdivision(expression, self.domain, self._nonnegative)
        return sign * division.decide(lambda value: value.sign == sign, edge=False).holds

    def is_positive(self, e: Expr) -> bool:
        """Whether that is evident. A bound over an endless range reaches 0 for exp(x), which never does."""
        if (size := e.as_coeff_Mul()[0]) not in (0, 1, -1):
            return self.is_positive(e / abs(size))
        if (value := self.bounds(e)).sign or not value.is_nonnegative:
            return value.sign > 0
        if e.is_Add:
            return e in self._nonzero or (
                all(self.bounds(term).is_nonnegative for term in e.args) and any(map(self.is_positive, e.args))
            )
        return self.is_nonzero(e)

    def is_nonzero(self, e: Expr) -> bool:
        """Whether that is evident."""
        if e in self._nonzero or isinstance(e, sympy.exp) or self.bounds(e).is_nonzero:
            return True
        if e.is_Mul or e.is_Pow or isinstance(e, sympy.Abs):
            return all(map(self.is_nonzero, e.args if e.is_Mul else e.args[:1]))
        return bool(self.is_positive(e) or self.is_positive(-e) if e.is_Add else e.is_Symbol and e.is_nonzero)

    @cached_property
    def bounds(self) -> Encloser:
        return Encloser(self.domain.spans, self._nonnegative)

    @cached_property
    def _nonnegative(self) -> frozenset[Expr]:
        orders = (fact for fact in self.facts if isinstance(fact, sympy.Gt | sympy.Ge | sympy.Lt | sympy.Le))
        return frozenset(form for fact in orders for form in _spellings(fact.gts - fact.lts))

    @cached_property
    def _nonzero(self) -> set[Expr]:
        gaps = [fact.lhs - fact.rhs for fact in self.facts if isinstance(fact, sympy.Gt | sympy.Lt | sympy.Ne)]
        parts = [part for gap in gaps for form in _spellings(gap) for part in (form, *sympy.Mul.make_args(form))]
        return {
            sign * (part.base if part.is_Pow and part.exp.is_Rational else part) for part in parts for sign in (1, -1)
        }

    def _varies(self, expression: Expr) -> bool:
        return not self.variables.isdisjoint(expression.free_symbols)

    def _hides_a_power(self, node: Expr) -> bool:
        """As sin(r) does in sin(r) / r, and J0 does in J0(sqrt(x^2 + y^2))."""
        is_whole = isinstance(node, _EVEN_OR_ODD) and all(order.is_nonnegative for order in node.args[:-1])
        return is_whole and self._varies(node)

    def findings(self, found: Iterable[Locus], unanalysed: Sequence[Expr] = ()) -> Findings:
        obstacles, edges = [], []
        conditions: list[Boolean] = []
        for locus in (part for whole in found for part in self._parts(whole)):
            if (radial := self._radial_findings(locus)) is not None:
                edges += [locus] * bool(radial.edges)
                conditions += radial.conditions
                continue
            if self._misses(locus):
                continue
            if not self.domain.spans:
                obstacles.append(locus)
            elif (finite := self._finite_if(locus)) is not None and self._misses(locus, edge=False):
                edges.append(locus)
                conditions += finite
            elif clear := self.is_adjustable(locus.where) and clear_if(
                locus.where, self.variables, self.bounds, finite != []
            ):
                conditions += clear
                edges += [locus] * (finite == [])
            else:
                obstacles.append(locus)
        unique = tuple(dict.fromkeys(conditions))
        return Findings(tuple(obstacles), tuple(unanalysed), tuple(edges), unique)

    def radial(self, expression: Expr) -> tuple[Expr, SmoothnessProver] | None:
        """A simpler question about a set that holds the domain, if the expression has a ball's symmetry."""
        if not (found := self.domain.radial(expression)):
            return None
        return found[0], replace(self, variables=frozenset(found[1].spans), domain=found[1])

    def _radial_findings(self, locus: Locus) -> Findings | None:
        """None unless they clear it. The centre is no edge, so a zero there is never excused."""
        if not (radial := self.radial(locus.where)):
            return None
        where, prover = radial
        is_off_centre = self.is_nonzero(where.xreplace(dict.fromkeys(prover.variables, sympy.S.Zero)))
        return prover.findings([replace(locus, where=where, power=locus.power if is_off_centre else None)]) or None

    def _parts(self, locus: Locus, split: bool = True) -> Iterator[Locus]:
        """Simpler loci that cover it. What keeps to one ray from the origin crosses no cut, so only its zeros count."""
        where = locus.where
        if self.is_across_a_cut(locus):
            if self._is_on_a_ray(common := sympy.factor_terms(where)):
                yield from self._parts(replace(locus, where=common), split)
            elif not self._is_root(where):
                yield locus
        elif not self._varies(where) or self.is_nonzero(where):
            return
        elif where.is_Mul or isinstance(where, sympy.Abs) or (where.is_Pow and not self._varies(where.exp)):
            for part in where.args:
                # A power that is not evidently positive may turn a zero into a pole.
                is_finite = not where.is_Pow or self.bounds(where.exp).real.is_nonnegative
                yield from self._parts(replace(locus, where=part, power=locus.power if is_finite else None), split)
        elif split and where.is_Add and len(found := factors(where)) + abs(found[0][1]) > 2:
            for part, power in found:
                yield from self._parts(replace(locus, where=part, power=locus.power if power > 0 else None), False)
        else:
            yield locus

    def is_adjustable(self, e: Expr) -> bool:
        """Whether it is real, and rests on parameters but on no weight."""
        free = e.free_symbols - self.variables
        return bool(free) and free <= self.parameters and self.bounds(e).is_real

    def is_across_a_cut(self, locus: Locus) -> bool:
        """Whether it must keep off the whole negative axis, and not just off zero."""
        return locus.kind == "cut" and not self._is_on_a_ray(locus.where)

    def _is_on_a_ray(self, e: Expr) -> bool:
        if not self._varies(e) or self.bounds(e).is_real:
            return True
        if e.is_Pow and not self._varies(e.exp) and self.bounds(e.exp).is_real:
            return self._is_on_a_ray(e.base)
        return bool(e.is_Mul) and all(map(self._is_on_a_ray, e.args))

    def _is_root(self, e: Expr) -> bool:
        """A positive multiple of a principal root meets the cut only where the root's own locus does."""
        fixed, root = e.as_independent(*self.variables, as_Add=False)
        return bool(root.is_Pow and root.exp.is_Rational and 0 < root.exp < 1 and self.bounds(fixed).is_nonnegative)

    def misses_at_once(self, locus: Locus) -> bool:
        """Whether a single bound over the whole domain clears the locus."""
        return all(self._misses(part, cells=1) for part in self._parts(locus))

    def _misses(self, locus: Locus, edge: bool = True, cells: int = MOST_CELLS) -> bool:
        where = locus.where
        test = is_off_cut if self.is_across_a_cut(locus) else is_nonzero
        if not where.free_symbols <= set(self.domain.spans):
            cells = min(cells, _CELLS_WITHOUT_BOUNDS)
        elif cells > 1 and self._fails_at_the_corners(where, self.domain if edge else self.domain.interior):
            return False
        if _has_no_real_root(where):
            return True
        division = Subdivision(where, self.domain, self._nonnegative)
        return division.decide(test, edge=edge, cells=cells, finest=_FINEST[edge]).holds

    def _fails_at_the_corners(self, where: Expr, domain: ExactDomain) -> bool:
        """Whether it may vanish at one, or changes sign between two. That spares the search in the common cases."""
        if domain.outlines or len(spans := {x: domain.spans[x] for x in where.free_symbols}) > _MOST_CORNER_AXES:
            return False
        corners = ({x: (end, end) for x, end in zip(spans, ends, strict=True)} for ends in product(*spans.values()))
        values = [Encloser(corner)(where) for corner in corners]
        is_crossed = self.bounds(where).is_real and {value.sign for value in values} >= {1, -1}
        return is_crossed or not all(value.is_nonzero for value in values)

    def _finite_if(self, locus: Locus) -> list[Boolean] | None:
        """The conditions under which the formula is finite on the locus."""
        if (power := locus.power) is None or self._varies(power):
            return None
        if power.is_imaginary:
            return None
        if self.bounds(power).real.is_nonnegative or power.is_nonnegative:
            return []
        return (
            [sympy.Ge(power, 0, evaluate=False)]
            if power.free_symbols and power.free_symbols <= self.parameters
            else None
        )


def _spellings(expression: Expr) -> set[Expr]:
    """Expressions of the same sign, as SymPy may have rewritten it under a root or a fraction bar."""
    size, rest = expression.as_coeff_Mul()
    return {expression, sympy.sign(size) * rest, sympy.sign(size) / rest}


def _has_no_real_root(where: Expr) -> bool:
    """By Sturm's theorem, for a polynomial in one real symbol with rational coefficients."""
    if len(symbols := where.free_symbols) != 1 or not where.is_Add or not where.is_polynomial():
        return False
    polynomial = where.as_poly(*symbols)
    is_rational = polynomial is not None and (polynomial.domain.is_ZZ or polynomial.domain.is_QQ)
    return bool(
        is_rational and polynomial.gen.is_real and polynomial.degree() % 2 == 0 and not polynomial.count_roots()
    )
