"""From the features of a certificate to what a user is shown: a Mercer basis, and an activation with its priors."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import count

import sympy
from sympy import Expr, I, Symbol

from derive.operator import symbol
from derive.proof.regions.points import Pair, conjugate, real_and_imaginary
from derive.proof.zero import is_zero
from derive.syntax.printing import expression_text
from derive.verification.inverse.features import Draw, Feature, square_root


@dataclass(frozen=True)
class Mercer:
    """k(x, x') is the sum over `basis` of E[φ(x) φ(x')*], and also E[h(x) h(x')*] for the `activation` h.

    `priors` gives the law of each weight, as `kernel_of` reads it. Several unknowns make each function a column.
    """

    basis: tuple[Expr | sympy.Matrix, ...]
    activation: Expr | sympy.Matrix
    priors: dict[str, str]

    @classmethod
    def of(cls, features: Sequence[Feature], pair: Pair, is_real: bool, taken: Iterable[str]) -> Mercer:
        """A real kernel gets real functions, with a random phase in place of each complex exponential."""
        phase = Draw((sympy.Dummy("b", real=True),), "uniform", (sympy.S.Zero, 2 * sympy.pi))
        features = _without_conjugates(features, pair) if is_real else features
        basis = [column for feature in features for column in _columns(feature, phase.symbol if is_real else None)]
        activation, mixing = _mixed(basis)
        draws = [*dict.fromkeys(draw for feature in features for draw in feature.draws), phase, *mixing]
        names, priors = _named_priors([draw for draw in draws if activation.has(*draw.symbols)], set(taken))
        return cls(tuple(_shown(column, names) for column in basis), _shown(activation, names), priors)


def _mixed(basis: Sequence[sympy.Matrix]) -> tuple[sympy.Matrix, list[Draw]]:
    """One function with the covariance of them all, and the normal weights that mix them."""
    if len(basis) == 1:
        return basis[0], []
    mixing = [Draw.normal("c") for _ in basis]
    first, *others = (c.symbol * column for c, column in zip(mixing, basis, strict=True))
    return sum(others, first), mixing


def _named_priors(draws: Sequence[Draw], taken: set[str]) -> tuple[dict[Symbol, Symbol], dict[str, str]]:
    names = _names([weight for draw in draws for weight in draw.symbols], taken)
    return names, {", ".join(names[weight].name for weight in draw.symbols): _law_text(draw) for draw in draws}


def _shown(column: sympy.Matrix, names: dict[Symbol, Symbol]) -> Expr | sympy.Matrix:
    named = column.xreplace(names)
    return named[0] if len(named) == 1 else named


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
