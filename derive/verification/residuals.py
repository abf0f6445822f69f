"""O applied to a user's function, on every branch of its kinks: zero by proof, or not zero by a witness."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import sympy
from sympy import Expr, Matrix

from derive.family import Root
from derive.operator import Operator
from derive.proof.regions.domain import ExactDomain
from derive.proof.regions.loci import KINKS
from derive.proof.regions.numerics import ExactPoint, Number, as_sympy, first_nonzero
from derive.proof.regions.points import conjugate
from derive.proof.steps import Step
from derive.proof.zero import annihilates, is_zero
from derive.syntax.printing import expression_text
from derive.verification.verdict import Check, Witness, refuted_or_open

_MOST_OPERATIONS_TO_TIDY = 300


class Branches:
    """A matrix in `basic_form` with a constant of square 1 for the sign in each kink, so that no delta arises."""

    def __init__(self, matrix: Matrix) -> None:
        self._signs: dict[Expr, sympy.Dummy] = {}
        self.matrix = matrix.applyfunc(lambda entry: entry.replace(lambda e: isinstance(e, KINKS), self._branch))

    @property
    def roots(self) -> list[Root]:
        return [Root(sign, sign**2 - 1) for sign in self._signs.values()]

    def restored(self, expression: Expr) -> Expr:
        for argument, sign in reversed(self._signs.items()):
            expression = expression.xreplace({sign: sympy.sign(argument)})
        return expression

    def kinks_at(self, wall: Expr) -> list[Expr]:
        """The arguments of the kinks that have this factor."""
        return [kink for kink in self._signs if not sympy.denom(sympy.cancel(kink / wall)).has(*wall.free_symbols)]

    def jump(self, kink: Expr) -> Matrix:
        """The branch on one side of a kink, less the branch on the other."""
        sign = self._signs.get(kink, self._signs.get(-kink))
        return (self.matrix.xreplace({sign: 1}) - self.matrix.xreplace({sign: -1})).applyfunc(self.restored)

    def residuals(self, operator: Operator) -> Iterable[Expr]:
        """The entries of O times the matrix, of the columns that are not proved to give zero."""
        for column in self.matrix.T.tolist():
            if not annihilates(operator, column, modulo=self.roots):
                yield from (entry for entry in operator.apply(column) if not is_zero(entry, self.roots))

    def _branch(self, kink: Expr) -> Expr:
        argument = kink.args[0]
        if conjugate(argument) != argument or not argument.is_extended_real:
            return kink
        side = -1 if argument.could_extract_minus_sign() else 1
        sign = side * self._signs.setdefault(side * argument, sympy.Dummy(real=True))
        return sign * argument if isinstance(kink, sympy.Abs) else sign


def on_second_point(operator: Operator, matrix: Matrix) -> Matrix:
    """The matrix times the adjoint of O on x', which conjugates its coefficients."""
    mirrored = operator.with_coefficients(sympy.conjugate)
    return Matrix([mirrored.apply(row, operator.primed) for row in matrix.tolist()])


def check_residual(
    claim: str, quantity: str, residual: Expr, points: Sequence[ExactPoint], domain: ExactDomain | None
) -> Check:
    """For a residual that was not proved to be zero."""
    deltas = residual.atoms(sympy.DiracDelta)
    regular = residual.xreplace(dict.fromkeys(deltas, sympy.S.Zero))
    witness = witness_against(quantity, regular, points) or _delta_witness(quantity, residual, points, domain)
    return refuted_or_open(claim, witness, "it did not reduce to zero, yet vanishes at the points tried")


def _delta_witness(
    quantity: str, residual: Expr, points: Sequence[ExactPoint], domain: ExactDomain | None
) -> Witness | None:
    """The weight of the highest derivative of a delta, at a point of its plane at which no other delta stands."""
    deltas = sorted(residual.atoms(sympy.DiracDelta), key=lambda delta: (-sum(delta.args[1:]), str(delta)))
    for k, delta in enumerate(deltas):
        plane, size = delta.args[0], sympy.Dummy()
        weight, others = residual.xreplace({delta: size}).diff(size), {d.args[0] for d in deltas} - {plane}
        if weight.has(size, sympy.DiracDelta, *KINKS) or any(higher.args[0] == plane for higher in deltas[:k]):
            continue
        axes = [x for x in sympy.ordered(plane.free_symbols) if not plane.diff(x).has(x) and x in points[0]]
        for x in (x for x in axes if not domain or x in domain.spans):
            moved = [{**p, x: (-plane.subs(x, 0) / plane.diff(x)).xreplace(p)} for p in points]
            clear = (p for p in moved if p[x].is_Rational and all(other.xreplace(p) != 0 for other in others))
            inside = [p for p in clear if not domain or domain.holds(p)]
            if witness := witness_against(f"the weight of {expression_text(delta)} in {quantity}", weight, inside):
                return witness
    return None


def check_nonzero(claim: str, matrix: Matrix, points: Sequence[ExactPoint]) -> Check:
    if all(map(is_zero, matrix)):
        return refuted_or_open(claim, Witness("it", sympy.S.Zero, {}), "")
    if any(first_nonzero(entry, points) for entry in matrix):
        return Check(Step(claim, True, "it has a value other than zero"))
    return Check(Step(claim, None, "it vanishes, or has no value, at the points tried"))


def witness_against(quantity: str, residual: Expr, points: Sequence[ExactPoint]) -> Witness | None:
    if found := first_nonzero(residual, points):
        tidy = sympy.factor_terms(residual) if sympy.count_ops(residual) < _MOST_OPERATIONS_TO_TIDY else residual
        return replace(witness_at(quantity, *found, residual.free_symbols), residual=tidy)
    return None


def witness_at(quantity: str, point: ExactPoint, value: Number, symbols: set[sympy.Symbol]) -> Witness:
    shown = [s for s in point if s in symbols] or point
    return Witness(quantity, as_sympy(value), {s.name: point[s] for s in shown})
