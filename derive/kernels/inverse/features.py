"""Random features: k(x, x') is the sum of weight * E[φ(x) φ(x')*] over a basis of functions φ."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Literal

import sympy
from sympy import Expr, I, Symbol

from derive.operator import Field, symbol
from derive.proof.regions.points import Pair, conjugate, real_and_imaginary
from derive.proof.zero import is_zero
from derive.syntax.printing import expression_text


@dataclass(frozen=True)
class Draw:
    """The prior of one weight, or of several that lie on a sphere together. "gamma" has a shape and unit scale."""

    symbols: tuple[Symbol, ...]
    law: Literal["normal", "uniform", "sphere", "gamma", "fixed"]
    arguments: tuple[Expr, ...]

    @classmethod
    def normal(cls, stem: str, std: Expr = sympy.S.One) -> "Draw":
        return cls((sympy.Dummy(stem, real=True),), "normal", (sympy.S.Zero, std))

    @classmethod
    def gamma(cls, shape: Expr) -> "Draw":
        return cls((sympy.Dummy("s", positive=True),), "gamma", (shape,))

    @classmethod
    def direction(cls, dimension: int) -> "Draw":
        return cls(tuple(sympy.Dummy("n", real=True) for _ in range(dimension)), "sphere", (sympy.S.One,))

    @property
    def symbol(self) -> Symbol:
        return self.symbols[0]


@dataclass(frozen=True)
class Atom:
    """A known kernel, E[e^(exponent(x) + conj exponent(x'))] over the weights in `draws`."""

    name: str
    kernel: Expr
    exponent: Expr
    draws: tuple[Draw, ...]
    derivatives: float = float("inf")
    """How many continuous derivatives the kernel has on the diagonal."""


@dataclass(frozen=True)
class Feature:
    """φ = field * the atoms' exponentials, with a weight that is not negative."""

    weight: Expr
    field: Field
    atoms: tuple[Atom, ...] = ()

    def times(self, atom: Atom) -> "Feature":
        return replace(self, atoms=(atom, *self.atoms))

    def with_image(self, x: Symbol, parity: int) -> "Feature":
        """(φ(x) ± φ(-x)) / sqrt(2)."""
        return replace(self._plus(sympy.Integer(parity), {x: -x}), weight=self.weight / 2)

    def less_its_value(self, point: dict[Symbol, Expr], share: Expr) -> "Feature":
        """φ(x) - share * φ(point)."""
        return self._plus(-share, point)

    def _plus(self, factor: Expr, moved: dict[Symbol, Expr]) -> "Feature":
        exponent = sympy.Add(*(atom.exponent for atom in self.atoms))
        shift = sympy.exp(exponent.xreplace(moved) - exponent)
        return replace(self, field=tuple(entry + factor * entry.xreplace(moved) * shift for entry in self.field))

    @property
    def draws(self) -> tuple[Draw, ...]:
        return tuple(draw for atom in self.atoms for draw in atom.draws)

    def covariance(self, pair: Pair) -> sympy.Matrix:
        """Averaged over the weights, unless `field` depends on them."""
        column = sympy.Matrix(self.field)
        scale = self.weight * sympy.Mul(*(atom.kernel for atom in self.atoms))
        return scale * column * column.applyfunc(pair.mirrored).T


@dataclass(frozen=True)
class Mercer:
    """k(x, x') is the sum over `basis` of E[φ(x) φ(x')*], and also E[h(x) h(x')*] for the `activation` h.

    `priors` gives the law of each weight, as `kernel_of` reads it. Several unknowns make each function a column.
    """

    basis: tuple[Expr | sympy.Matrix, ...]
    activation: Expr | sympy.Matrix
    priors: dict[str, str]
    made_of: tuple[str, ...]
    """The known kernels in the certificate. There are none if the rank is finite."""

    @classmethod
    def of(cls, features: Sequence[Feature], pair: Pair, is_real: bool, taken: Iterable[str]) -> "Mercer":
        """A real kernel gets real functions, with a random phase in place of each complex exponential."""
        phase = Draw((sympy.Dummy("b", real=True),), "uniform", (sympy.S.Zero, 2 * sympy.pi))
        features = _without_conjugates(features, pair) if is_real else features
        basis = [column for feature in features for column in _columns(feature, phase.symbol if is_real else None)]
        mixing = [Draw.normal("c") for _ in basis] if len(basis) > 1 else []
        terms = [c.symbol * column for c, column in zip(mixing, basis, strict=False)] or basis
        activation = sum(terms[1:], terms[0])
        draws = [*dict.fromkeys(draw for feature in features for draw in feature.draws), phase, *mixing]
        draws = [draw for draw in draws if activation.has(*draw.symbols)]
        names = _names([weight for draw in draws for weight in draw.symbols], set(taken))
        *basis, activation = (m.xreplace(names)[0] if len(m) == 1 else m.xreplace(names) for m in (*basis, activation))
        priors = {", ".join(names[weight].name for weight in draw.symbols): _law_text(draw) for draw in draws}
        return cls(tuple(basis), activation, priors, tuple(dict.fromkeys(a.name for f in features for a in f.atoms)))


def square_root(square: Expr) -> Expr:
    """Of a nonnegative quantity, up to a sign."""
    powers = (factor.as_base_exp() for factor in sympy.Mul.make_args(sympy.sqrt(sympy.factor(square))))
    return sympy.Mul(*((b.args[0] if isinstance(b, sympy.Abs) and n.is_Integer else b) ** n for b, n in powers))


def _columns(feature: Feature, phase: Symbol | None) -> list[sympy.Matrix]:
    """The feature as one function, or as real ones if there is a `phase`."""
    exponent, scale = sympy.Add(*(atom.exponent for atom in feature.atoms)), square_root(feature.weight)
    column = sympy.Matrix([scale * _times_exp(entry, exponent) for entry in feature.field])
    if phase is None or all(conjugate(entry) == entry for entry in column):
        return [column]
    if feature.atoms:
        turned = sympy.Matrix([_times_exp(entry, exponent + I * phase) for entry in feature.field])
        return [sympy.sqrt(2) * scale * turned.applyfunc(lambda entry: real_and_imaginary(entry)[0])]
    parts = zip(*map(real_and_imaginary, column), strict=True)
    return [sympy.Matrix(part) for part in parts if any(part)]


def _times_exp(entry: Expr, exponent: Expr) -> Expr:
    """With a single exponential in each term."""
    if exponent == 0:
        return entry
    terms = sympy.Add.make_args(entry) if entry.has(sympy.exp) else (entry,)
    return sympy.Add(*(sympy.powsimp(term * sympy.exp(exponent), combine="exp") for term in terms))


def _without_conjugates(features: Sequence[Feature], pair: Pair) -> list[Feature]:
    """Two features with conjugate covariances have the same real part."""
    kept: list[Feature] = []
    for feature in features:
        twin = next((k for k, other in enumerate(kept) if _are_conjugate(feature, other, pair)), None)
        if twin is None:
            kept.append(feature)
        else:
            kept[twin] = replace(kept[twin], weight=2 * kept[twin].weight)
    return kept


def _are_conjugate(left: Feature, right: Feature, pair: Pair) -> bool:
    weights = [weight for feature in (left, right) for draw in feature.draws for weight in draw.symbols]
    if any(entry.has(*weights) for entry in (*left.field, *right.field)):
        return False
    if not (left.atoms and right.atoms) or not any(atom.kernel.has(I) for atom in left.atoms):
        return False
    return all(is_zero(conjugate(a) - b) for a, b in zip(left.covariance(pair), right.covariance(pair), strict=True))


def _names(weights: Sequence[Symbol], taken: set[str]) -> dict[Symbol, Symbol]:
    stems, names = Counter(weight.name for weight in weights), {}
    for weight in weights:
        stem = weight.name
        spellings = (f"{stem}{k or ''}" for k in count(0 if stems[stem] == 1 else 1))
        names[weight] = symbol(next(name for name in spellings if name not in taken))
        taken.add(names[weight].name)
    return names


def _law_text(draw: Draw) -> str:
    return f"{draw.law}({', '.join(map(expression_text, draw.arguments))})"
