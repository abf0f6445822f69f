"""The mean of φ(x) ψ(x')ᵀ over a family's weights, worked out by the prover."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import product

import sympy
from sympy import Expr, Matrix, S, Symbol

from derive.chain_rule import derivative
from derive.kernels.averages.terms import NoClosedForm, coefficients, terms_of
from derive.operator import Field, Orders
from derive.proof.kernels.laws import Law, gaussian

type ExponentialTerms = dict[Expr, dict[Orders, Expr]]
"""For each exponent, the polynomial in the weights that multiplies its exponential."""


class Means:
    """Computes means over the weights in closed form.

    For fields that are polynomials times exponentials in standard `normals` and in the weights of `laws`.
    """

    def __init__(self, normals: Sequence[Symbol], laws: Sequence[Law]) -> None:
        self.normals, self.laws = tuple(normals), tuple(laws)
        self.weights = (*normals, *(weight for law in laws for weight in law.weights))
        self._moments: dict[Expr, _Moments] = {}

    @property
    def pivots(self) -> list[Expr]:
        """The means that were taken exist where these have positive real parts."""
        return [pivot for moments in self._moments.values() for pivot in moments.pivots]

    def of_product(self, first: Field, second: Field) -> Matrix:
        rows, columns = ([self._waves(entry) for entry in field] for field in (first, second))
        return Matrix([[self._entry(row, column) for column in columns] for row in rows])

    def _waves(self, entry: Expr) -> ExponentialTerms:
        terms = terms_of(entry, self.weights)
        if any(term.steps for term in terms):
            raise NoClosedForm
        return {term.exponent: coefficients(term.factor, self.weights) for term in terms if term.factor != 0}

    def _entry(self, first: ExponentialTerms, second: ExponentialTerms) -> Expr:
        parts = defaultdict(list)
        for (a, left), (b, right) in product(first.items(), second.items()):
            for (m, p), (n, q) in product(left.items(), right.items()):
                parts[a + b, tuple(map(sum, zip(m, n, strict=True)))].append(p * q)
        for exponent, _ in parts:
            if exponent not in self._moments:
                self._moments[exponent] = _Moments(self, exponent)
        return sympy.Add(
            *(sympy.Add(*some) * self._moments[exponent][powers] for (exponent, powers), some in parts.items())
        )


class _Moments:
    """E[monomial exp(exponent)], as derivatives of the generating function along the slopes of the exponent."""

    def __init__(self, means: Means, exponent: Expr) -> None:
        count, size = len(means.weights), len(means.normals)
        table = coefficients(exponent, means.weights, most=2)
        if any(sum(powers) == 2 and any(powers[size:]) for powers in table):
            raise NoClosedForm

        def of(*axes: int) -> Expr:
            return table.get(tuple(map(axes.count, range(count))), S.Zero)

        self._slopes = [sympy.Dummy() for _ in means.weights]
        self._values = {slope: of(k) for k, slope in enumerate(self._slopes)}
        precision = sympy.eye(size) - Matrix(size, size, lambda j, k: of(j, k) * (1 + (j == k)))
        function, self.pivots = gaussian(precision, self._slopes[:size])
        named = dict(zip(means.weights, self._slopes, strict=True))
        others = (law.generating([named[weight] for weight in law.weights]) for law in means.laws)
        self._derivatives = {(0,) * count: sympy.Mul(sympy.exp(of()), function, *others)}
        self._found: dict[Orders, Expr] = {}
        self._known: list[dict[Expr, Expr]] = [{} for _ in self._slopes]

    def __getitem__(self, powers: Orders) -> Expr:
        if powers not in self._found:
            self._found[powers] = self._derivative(powers).xreplace(self._values)
        return self._found[powers]

    def _derivative(self, powers: Orders) -> Expr:
        if powers not in self._derivatives:
            axis = max(k for k, n in enumerate(powers) if n)
            lower = self._derivative(tuple(n - (k == axis) for k, n in enumerate(powers)))
            self._derivatives[powers] = derivative(lower, self._slopes[axis], self._known[axis])
        return self._derivatives[powers]
