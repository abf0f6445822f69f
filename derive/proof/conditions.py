"""What a formula asks of the parameters, read from its denominators, roots and special functions."""

from collections.abc import Collection, Iterable, Iterator

import sympy
from sympy import Expr, Symbol
from sympy.logic.boolalg import Boolean

from derive.complex_parts import is_plainly_nonnegative
from derive.family import Family
from derive.operator import Operator
from derive.proof.regions.loci import basic_form, cuts_of
from derive.proof.regions.region import factors
from derive.proof.zero import is_zero
from derive.syntax.printing import expression_text


def family_conditions(operator: Operator, family: Family) -> tuple[Boolean, ...]:
    """Those that its rule states, and those under which its neurons are finite, and real where they are taken to be."""
    parameters = set(operator.parameters)
    if not parameters:
        return family.conditions
    neurons = [] if family.computed else [entry for neuron in family.neurons for entry in neuron]
    given = [*operator.coefficients, *(operator.sources if family.kind == "particular" else ())]
    implicit = [1 / sympy.Poly(family.root.polynomial, family.root.symbol).LC()] if family.root else []
    is_real = not (operator if family.kind == "particular" else operator.without_sources()).is_complex
    taken_as_real = [*given, *(neurons if family.part == "whole" else ())] * is_real
    found = [*finite([*given, *neurons, *implicit], parameters), *_real(taken_as_real, parameters)]
    return merged([*family.conditions, *found])


def finite(formulas: Iterable[Expr], parameters: Collection[Symbol]) -> Iterator[Boolean]:
    """No denominator vanishes everywhere, and no function stands on its branch point or on a pole of its index."""
    for node in _nodes(formulas, parameters):
        if node.is_Pow:
            singular = () if node.exp.is_Rational and node.exp > 0 else (node.base,)
        else:
            singular = cuts_of(node) or ()
        for factor in (factor for where in singular for factor in _vanishing(where, parameters)):
            yield sympy.Ne(factor, 0, evaluate=False)
        indices = node.bq if isinstance(node, sympy.hyper) else node.args * isinstance(node, sympy.gamma)
        for index in indices:
            if index.free_symbols and index.free_symbols.issubset(parameters) and not index.is_positive:
                yield sympy.Or(sympy.Gt(index, 0, evaluate=False), sympy.Ne(index, sympy.floor(index), evaluate=False))


def nonnegative(where: Expr) -> Boolean:
    """`where` >= 0, without a factor that is a positive number."""
    shortest = min(sympy.expand(where), where, key=sympy.count_ops)
    return sympy.Ge(shortest.as_content_primitive()[1], 0, evaluate=False)


def merged(conditions: Iterable[Boolean]) -> tuple[Boolean, ...]:
    """In their order, with a >= 0 and a != 0 as a > 0, and without those that repeat or follow from another."""
    listed = list(dict.fromkeys(conditions))
    kept_from_zero = {z for c in listed if _is_sign(c, sympy.Ne, sympy.Gt) for z in _zeros(c)}
    listed = [
        sympy.Gt(c.lhs, 0, evaluate=False) if _is_sign(c, sympy.Ge) and _zeros(c) <= kept_from_zero else c
        for c in listed
    ]
    kept: list[Boolean] = []
    for condition in listed:
        if not any(_implies(earlier, condition) for earlier in kept):
            kept = [*(earlier for earlier in kept if not _implies(condition, earlier)), condition]
    return tuple(kept)


def condition_text(condition: Boolean) -> str:
    if isinstance(condition, sympy.Or):
        return f"({' or '.join(map(condition_text, condition.args))})"
    if is_fraction(condition):
        return f"{expression_text(condition.lhs)} is not an integer"
    return expression_text(condition)


def _implies(given: Boolean, wanted: Boolean) -> bool:
    if given == wanted:
        return True
    if _is_sign(wanted, sympy.Ne) and _is_sign(given, sympy.Ne, sympy.Gt):
        return _zeros(wanted) <= _zeros(given)
    if _is_sign(wanted, sympy.Ge, sympy.Gt) and _is_sign(given, sympy.Gt, type(wanted)):
        ratio = sympy.cancel(given.lhs / wanted.lhs) if _zeros(given) == _zeros(wanted) else sympy.S.Zero
        return bool(ratio.is_number and ratio.is_positive)
    if isinstance(wanted, sympy.Or):
        return any(_implies(given, part) for part in wanted.args)
    if is_fraction(wanted) and is_fraction(given):  # If 2 n is no integer, nor is 1 - n.
        slope = sympy.cancel(given.lhs.as_coeff_Add()[1] / wanted.lhs.as_coeff_Add()[1])
        return bool(slope.is_Integer and sympy.expand(given.lhs - slope * wanted.lhs).is_Integer)
    return False


def _is_sign(condition: Boolean, *kinds: type) -> bool:
    return issubclass(condition.func, kinds) and condition.rhs == 0


def is_fraction(condition: Boolean) -> bool:
    return isinstance(condition, sympy.Ne) and condition.rhs == sympy.floor(condition.lhs)


def _zeros(condition: Boolean) -> set[Expr]:
    return set(_vanishing(condition.lhs, condition.free_symbols))


def _vanishing(where: Expr, parameters: Collection[Symbol]) -> Iterator[Expr]:
    """The factors in the parameters alone that can be zero."""
    if where.free_symbols.isdisjoint(parameters) or isinstance(where, sympy.exp | sympy.gamma):
        return
    if where.is_Pow and where.exp.is_negative:
        return
    if where.is_Mul or where.is_Pow or isinstance(where, sympy.Abs | sympy.conjugate):
        for part in where.args[: None if where.is_Mul else 1]:
            yield from _vanishing(part, parameters)
    elif not where.free_symbols.issubset(parameters):
        for part in sympy.Mul.make_args(sympy.factor_terms(where)) if where.is_Add else ():
            if not part.is_Add or part.free_symbols.issubset(parameters):
                yield from _vanishing(part, parameters)
    else:
        for factor in (factor for factor, power in factors(where) if power > 0):
            if not factor.is_Add and factor != where:
                yield from _vanishing(factor, parameters)
            elif factor.free_symbols and factor.is_zero is not False:
                yield factor


def _real(formulas: Iterable[Expr], parameters: Collection[Symbol]) -> Iterator[Boolean]:
    """Each root and logarithm of the parameters is real, unless the formula is even in it, as cos(sqrt(a) x) is."""
    for formula in formulas:
        for node in _nodes([formula], parameters):
            for where in cuts_of(node) or ():
                if where.is_number or not where.free_symbols.issubset(parameters) or where.has(sympy.I):
                    continue
                if not is_plainly_nonnegative(where) and not _is_even_in_root(formula, where):
                    yield nonnegative(where)


def _is_even_in_root(formula: Expr, base: Expr) -> bool:
    powers = [p for p in formula.atoms(sympy.Pow) if p.base == base and not p.exp.is_integer]
    are_square_roots = bool(powers) and all((2 * p.exp).is_Integer for p in powers)
    return are_square_roots and is_zero(formula - formula.xreplace({p: -p for p in powers}))


def _nodes(formulas: Iterable[Expr], parameters: Collection[Symbol]) -> Iterator[Expr]:
    """The powers and functions that hold a parameter, each once, in an order that does not vary."""
    held = (basic_form(f) for f in dict.fromkeys(formulas) if not f.free_symbols.isdisjoint(parameters))
    nodes = {node for formula in held for node in formula.atoms(sympy.Pow, sympy.Function)}
    return sympy.ordered(node for node in nodes if not node.free_symbols.isdisjoint(parameters))
