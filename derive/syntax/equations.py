"""Equations and conditions, from text or SymPy to an `Operator`'s rows."""

import re
from collections.abc import Iterable, Mapping, Sequence

import sympy
from sympy import Expr, Symbol

from derive.errors import Error
from derive.operator import Equation, Operator, repeated, symbol
from derive.precision import own_precision
from derive.syntax import objects, run_ins, slips, vectors
from derive.syntax.expressions import Params, check_defined, read_values
from derive.syntax.inference import Inference, primed_among
from derive.syntax.linear import OPERAND, Linear, Value, leaves
from derive.syntax.names import declared_names
from derive.syntax.nodes import Node
from derive.syntax.places import Mistake, reading
from derive.syntax.scope import Scope
from derive.syntax.tree import statements

Names = Iterable[object] | str | None

_NO_DERIVATIVE = "`{}` has no derivative of an unknown; write one as u_xx, u'', d^2u/dx^2 or Dx^2 u"
_DECLARATION = re.compile(
    r"\sfor (?P<unknowns>\w+\((?P<coords>[\w, ]+)\)(?:, ?\w+\((?P=coords)\))*)(?P<names>(?:, ?\w+)*)\s*$"
)
"""`... for u(x, y), v(x, y), e` declares the unknowns, the coordinates, and parameters with a reserved name."""


@own_precision()
def parse(
    equation: object, *, coords: Names = None, unknowns: Names = None, params: Params = None, names: Names = None
) -> Operator:
    """Read linear differential equations from text, from a SymPy expression or `Eq`, or from a list of either.

    `names` are parameters that have no value, and are meant as they stand in the text: T2 is then no lost T^2.
    """
    axes, fields = declared_names(coords, "coords"), declared_names(unknowns, "unknowns")
    values = read_values(params)
    items = list(equation) if isinstance(equation, list | tuple) else [equation]
    if isinstance(equation, Operator):
        return _revised(equation, axes, fields, values)
    if all(isinstance(item, str) for item in items):
        with reading(text := "\n; ".join(map(str, items))):  # The line feed ends a comment.
            return _from_text(text, axes, fields, _as_symbols(names, "names") | values)
    sides = objects.sides(items)
    scope = objects.scope_of(sides, axes, fields, values)
    _check_roles(scope)
    with reading("; ".join(map(str, sides))):
        return _operator([row for side in sides for row in _rows(objects.value_of(side, scope), scope)], scope)


def parse_printed(text: str, coords: Names, unknowns: Names) -> Operator:
    """Read what an operator printed, whose names are all meant as they stand."""
    with reading(text):
        return _from_text(text, declared_names(coords, "coords"), declared_names(unknowns, "unknowns"), {}, True)


def read_condition(text: str, operator: Operator) -> tuple[Equation, ...]:
    """Linear equations in the operator's unknowns. u_n is the sum of n_x u_x over `normal_symbols`."""
    space = [name for name in operator.coords if name != "t"]
    normal = dict(zip(space, normal_symbols(operator), strict=True))
    parameters = frozenset(map(str, operator.parameters))
    taken = {*parameters, *operator.coords, *operator.unknowns}
    spelled = {name: part for axis, part in normal.items() for name in (f"n_{axis}", f"n{axis}") if name not in taken}
    values, primed = {**spelled, **operator.values}, primed_among(operator.coords)
    scope = Scope(operator.coords, operator.unknowns, values, parameters, primed=primed, normal=normal)
    with reading(text):
        rows, _ = _rows_of_trees(statements(text, {*taken, *operator.values}, operator.coords), scope)
        if any(part.has(sympy.DiracDelta) for row in rows for part in row.parts):
            raise Mistake("`{}` holds a Dirac delta, which a condition cannot; write a narrow pulse in its place")
        return tuple(rows)


def normal_symbols(operator: Operator) -> tuple[Symbol, ...]:
    """The components of the outward normal in a condition, along each coordinate but t."""
    return tuple(operator.fresh(f"n_{name}") for name in operator.coords if name != "t")


def _as_symbols(names: Names, keyword: str) -> dict[str, Expr]:
    return {name: symbol(name) for name in declared_names(names, keyword) or ()}


def _from_text(
    text: str,
    coords: tuple[str, ...] | None,
    unknowns: tuple[str, ...] | None,
    values: Mapping[str, Expr],
    is_printed: bool = False,
) -> Operator:
    if clause := _DECLARATION.search(text):
        text, axes = text[: clause.start()], declared_names(clause["coords"], "for")
        fields = declared_names(re.findall(r"(\w+)\(", clause["unknowns"]), "for")
        coords, unknowns = coords or axes, unknowns or fields
        values = {**_as_symbols(clause["names"], "for"), **values}
    trees = statements(text, {*(coords or ()), *(unknowns or ()), *values}, coords or ())
    scope = Inference(trees, coords, unknowns, values).scope()
    _check_roles(scope)
    if not unknowns:
        slips.check_unknowns(trees, scope)
    if not coords:
        slips.check_coordinates(trees, scope, unknowns)
    slips.check_orders(trees, scope)
    rows, scope = _rows_of_trees(trees, scope)
    if not is_printed:
        run_ins.check(trees, rows, scope)
    return _operator(rows, scope)


def _rows_of_trees(trees: Sequence[Node], scope: Scope) -> tuple[list[Equation], Scope]:
    trees = [part for tree in trees for part in _listed(tree)]
    differences, scope = vectors.evaluated(trees, scope)
    rows: list[Equation] = []
    for tree, difference in zip(trees, differences, strict=True):
        try:
            rows += _rows(difference, scope)
        except Mistake as mistake:
            raise Mistake(str(mistake), tree) from None
    slips.check_parameters(trees, rows, scope)
    return rows, scope


def _listed(tree: Node) -> Sequence[Node]:
    """The equations in brackets: TeX's {a = b}, or a printed list."""
    inner = tree.bare.joined("")
    is_list = inner.kind == "group" and any(child.kind == "equation" for child in inner.children)
    return inner.children if is_list else [inner]


def _rows(difference: Value, scope: Scope) -> list[Equation]:
    """One row for each component that is not 0 = 0."""
    check_defined(difference)
    components = list(leaves(difference))
    if not scope.coords:
        raise Mistake(_NO_DERIVATIVE)
    if not any(isinstance(component, Linear) for component in components):
        raise Mistake(f"`{{}}` has none of the unknowns ({', '.join(scope.unknowns)}); write derivatives as in u_xx")
    rows = [_row(part if isinstance(part, Linear) else Linear({}, part), scope) for part in components]
    if not any(row.terms for row in rows) or any(row.source != 0 and not row.terms for row in rows):
        raise Mistake("the terms with unknowns in `{}` all cancel; check its signs and the parameters' values")
    return [row for row in rows if row.terms]


def _row(form: Linear, scope: Scope) -> Equation:
    unknowns = scope.scalar_unknowns
    if form.is_operator and len(unknowns) > 1:
        raise Mistake("the operator `{}` may act on any of the unknowns; write its operand after it")
    coefficients = {
        (0 if name == OPERAND else unknowns.index(name), tuple(map(along.count, scope.coords))): coefficient
        for (name, along), coefficient in form.terms.items()
        if not _cancels(coefficient)
    }
    return Equation.of(coefficients, -form.rest)


def _cancels(coefficient: Expr) -> bool:
    """Whether a sum is zero in disguise, as a (x + 1) - a x - a is. One sample spares most sums the algebra."""
    if not coefficient.is_Add or not any(part.has(sympy.Add) for part in coefficient.args):
        return False
    powers = {power for power in coefficient.atoms(sympy.Pow) if not power.exp.is_Integer}
    atoms = coefficient.atoms(Symbol, sympy.Function, sympy.NumberSymbol)
    sample = {atom: sympy.Float(1 / (k + 1.37)) for k, atom in enumerate(atoms)}
    # Roots keep their meaning, so that sqrt(x) sqrt(x) and x agree.
    sample |= {power: sympy.Float(0.7) for power in powers if not power.exp.is_Rational}
    total, first = (abs(part.xreplace(sample).evalf()) for part in (coefficient, coefficient.args[0]))
    return bool(total.is_Number and first.is_Number and total <= 1e-9 * first) and sympy.cancel(coefficient) == 0


def _operator(rows: Sequence[Equation], scope: Scope) -> Operator:
    values = {name: value for name, value in scope.values.items() if not value.free_symbols}
    operator = Operator(scope.coords, scope.scalar_unknowns, tuple(rows), values)
    if not operator.order:
        raise Mistake(_NO_DERIVATIVE)
    return operator


def _check_roles(scope: Scope) -> None:
    for name in scope.unknowns:
        if name in scope.coords:
            raise Error(f"{name} is both an unknown and a coordinate; check the derivatives, or rename one of them")
    for name in scope.values:
        if name in scope.coords or name in scope.unknowns:
            role = "a coordinate" if name in scope.coords else "an unknown"
            raise Error(f"{name} is {role}, so it cannot be given a value or learnt; rename the parameter")


def _revised(
    operator: Operator, coords: tuple[str, ...] | None, unknowns: tuple[str, ...] | None, values: Mapping[str, Expr]
) -> Operator:
    """An operator with values put in, and its coordinates and unknowns in another order."""
    if not values and coords in (None, operator.coords) and unknowns in (None, operator.unknowns):
        return operator
    if changed := [name for name, value in values.items() if operator.values.get(name, value) != value]:
        raise Error(f"{changed[0]} already has the value {operator.values[changed[0]]}; parse the equation again")
    scope = Scope(coords or operator.coords, unknowns or operator.unknowns, {**operator.values, **values})
    if missing := {*operator.coords} - {*scope.coords} or {*operator.unknowns} - {*scope.unknowns}:
        raise Error(f"the operator uses {', '.join(sorted(missing))}, which coords and unknowns must list")
    _check_roles(scope)
    substitutions = {symbol(name): value for name, value in values.items()}
    with reading(str(operator)):
        forms = [_form(row.substitute(substitutions), operator) for row in operator.rows]
        return _operator([row for form in forms for row in _rows(form, scope)], scope)


def _form(row: Equation, operator: Operator) -> Linear:
    keys = ((operator.unknowns[term.unknown], tuple(repeated(operator.coords, term.orders))) for term in row.terms)
    return Linear({key: term.coefficient for key, term in zip(keys, row.terms, strict=True)}, -row.source)
