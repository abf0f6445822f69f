"""Averages over normal weights.

A neuron sees its weights through a few linear forms, such as w.x + b, and those are jointly Gaussian. Working with
the forms keeps the cost and the length of the result independent of the number of coordinates.
"""

from collections.abc import Callable, Mapping, Sequence
from itertools import combinations

import sympy
from sympy import Expr, Matrix, S, Symbol

from derive.kernels.averages.gaussian import JointNormal
from derive.kernels.averages.terms import IntegrandTerm, NoClosedForm, affine, coefficients, terms_of
from derive.priors import Normal

type WeightSlopes = tuple[Expr, ...]


def normal_average(expression: Expr, priors: Mapping[Symbol, Normal]) -> Expr:
    standard = expression.xreplace({weight: p.mean + p.std * weight for weight, p in priors.items()})
    return sympy.Add(*(standard_average(term, tuple(priors)) for term in terms_of(standard, priors)))


def standard_average(
    term: IntegrandTerm, weights: Sequence[Symbol], scale: Callable[[int], Expr] = lambda degree: S.One
) -> Expr:
    """The average of one term over independent standard normal weights, with each monomial times its `scale`."""
    forms = _Forms(weights)
    offsets = dict(forms.of_step(step) for step in term.steps)
    factor, exponent = forms.abstract(term.factor), forms.abstract(term.exponent)
    if not forms.variables:
        return factor * sympy.exp(exponent)
    size, tilted = _tilted(exponent, forms)
    law = JointNormal(tilted.mean + Matrix([offsets.get(u, 0) for u in forms.variables]), tilted.covariance)
    signs = tuple(map(forms.variables.index, offsets))
    monomials = coefficients(factor.xreplace({u: u - offset for u, offset in offsets.items()}), forms.variables)
    moments = sympy.Add(*(c * scale(sum(powers)) * law.moment(powers, signs) for powers, c in monomials.items()))
    return forms.concrete(size * (_by_function(moments) if signs else moments))


def _tilted(exponent: Expr, forms: _Forms) -> tuple[Expr, JointNormal]:
    """E[exp(exponent)], and the law of the forms once that factor is taken into their density."""
    variables = forms.variables
    constant = coefficients(exponent, variables, most=2).get((0,) * len(variables), S.Zero)
    gradient = Matrix([exponent.diff(u) for u in variables])
    prior = JointNormal(sympy.zeros(len(variables), 1), forms.covariance())
    size, law = prior.tilted(gradient.xreplace(dict.fromkeys(variables, S.Zero)), -gradient.jacobian(variables))
    return sympy.powsimp(size * sympy.exp(constant)), law


def _by_function(moments: Expr) -> Expr:
    """One factored coefficient for each function, in which the roots that Stein's lemma divides by cancel."""
    calls = {call: sympy.Dummy() for call in moments.atoms(sympy.Function)}
    grouped = sympy.collect(sympy.expand_mul(moments.xreplace(calls)), list(calls.values()), sympy.factor)
    return grouped.xreplace({dummy: call for call, dummy in calls.items()})


class _Forms:
    """The linear forms met so far, each under a symbol of its own."""

    def __init__(self, weights: Sequence[Symbol]) -> None:
        self.weights = weights
        self.variables: list[Symbol] = []
        self.slopes: list[WeightSlopes] = []
        self.noises: list[Expr] = []
        self.entries: dict[Symbol, Expr] = {}
        self.minors: dict[Expr, Expr] = {}

    def of_step(self, step: Expr) -> tuple[Symbol, Expr]:
        """A variable u and a constant c such that the step is sign(u + c) on average.

        erf(z) is the average of sign(z + noise), where the noise is normal with variance 1/2.
        """
        constant, slopes = affine(step.args[0], self.weights)
        if any(slope.has(sympy.I) for slope in slopes):
            raise NoClosedForm
        return self._new(slopes, S.Half if isinstance(step, sympy.erf) else S.Zero), constant

    def abstract(self, expression: Expr) -> Expr:
        """The polynomial with a symbol in place of each of its largest linear parts."""
        if not expression.has_free(*self.weights):
            return expression
        if self._is_affine(expression):
            return self._named(*affine(expression, self.weights))
        if expression.is_Add:
            linear, others = sympy.sift(expression.args, self._is_affine, binary=True)
            return sympy.Add(self.abstract(sympy.Add(*linear)), *map(self.abstract, others))
        return expression.func(*map(self.abstract, expression.args))

    def covariance(self) -> Matrix:
        """With a symbol for each entry that is not a number, to keep the algebra short."""
        count = len(self.variables)
        matrix = sympy.zeros(count)
        for j in range(count):
            for k in range(j + 1):
                entry = _dot(self.slopes[j], self.slopes[k])
                matrix[j, k] = matrix[k, j] = self._entry(entry, is_variance=self.slopes[j] == self.slopes[k])
        for j, k in combinations(range(count), 2):
            if self.noises[j] == self.noises[k] == 0:
                self.minors[matrix[j, j] * matrix[k, k] - matrix[j, k] ** 2] = _wedge(self.slopes[j], self.slopes[k])
        return matrix + sympy.diag(*self.noises)

    def concrete(self, expression: Expr) -> Expr:
        """The entries put back. A Gram determinant becomes a sum of squares, which rounding cannot make negative."""
        minors = {minor: squares for minor, squares in self.minors.items() if minor.is_Add}
        expression = expression.replace(sympy.asin, lambda ratio: _arcsine(ratio, minors))
        return expression.xreplace(minors | {-minor: -squares for minor, squares in minors.items()} | self.entries)

    def _entry(self, value: Expr, is_variance: bool) -> Expr:
        if value.is_number:
            return value
        known = {entry: name for name, entry in self.entries.items()}
        positive = is_variance and not value.has(sympy.I) and not value.is_nonpositive
        name = known.get(value) or (sympy.Dummy(positive=True) if positive else sympy.Dummy(real=value.is_real))
        self.entries[name] = value
        return name

    def _is_affine(self, expression: Expr) -> bool:
        if expression.is_Atom or not expression.has_free(*self.weights):
            return True
        if expression.is_Mul and sum(part.has_free(*self.weights) for part in expression.args) > 1:
            return False
        return (expression.is_Add or expression.is_Mul) and all(map(self._is_affine, expression.args))

    def _named(self, constant: Expr, slopes: WeightSlopes) -> Expr:
        used = [slope for slope in slopes if slope != 0]
        if not used:
            return constant
        scale = used[0] if len(used) == 1 else sympy.I if all(s.has(sympy.I) for s in used) else S.One
        unit = tuple(sympy.factor_terms(sympy.expand_mul(s / scale)) if len(used) > 1 else s / scale for s in slopes)
        for variable, known, noise in zip(self.variables, self.slopes, self.noises, strict=True):
            ratios = {sympy.cancel(a / b) if b != 0 else S.NaN for a, b in zip(unit, known, strict=True) if a or b}
            if noise == 0 and len(ratios) == 1 and (ratio := ratios.pop()).is_number and ratio is not S.NaN:
                return constant + scale * ratio * variable
        return constant + scale * self._new(unit, S.Zero)

    def _new(self, slopes: WeightSlopes, noise: Expr) -> Symbol:
        self.variables.append(sympy.Dummy(real=True))
        self.slopes.append(slopes)
        self.noises.append(noise)
        return self.variables[-1]


def _dot(first: WeightSlopes, second: WeightSlopes) -> Expr:
    return sympy.Add(*(a * b for a, b in zip(first, second, strict=True)))


def _wedge(first: WeightSlopes, second: WeightSlopes) -> Expr:
    """|a|^2 |b|^2 - (a.b)^2, by Lagrange's identity."""
    pairs = combinations(zip(first, second, strict=True), 2)
    return sympy.Add(*(sympy.factor(a * d - b * c) ** 2 for (a, b), (c, d) in pairs))


def _arcsine(ratio: Expr, minors: Mapping[Expr, Expr]) -> Expr:
    """The arcsine of a correlation that reaches 1 loses half its digits there; the angle from both legs does not."""
    leg, hypotenuse = sympy.fraction(ratio)
    other = sympy.expand(hypotenuse**2 - leg**2)
    return sympy.atan2(leg, sympy.sqrt(other), evaluate=False) if other in minors else sympy.asin(ratio)
