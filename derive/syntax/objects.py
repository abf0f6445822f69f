"""SymPy objects as input: the same names, exact numbers and linearity as text has."""

from collections.abc import Mapping, Sequence

import sympy
from sympy import Basic, Expr
from sympy.core.function import AppliedUndef

from derive.errors import Error
from derive.operator import symbol
from derive.syntax import functions, linear
from derive.syntax.linear import OPERAND, Linear, Value
from derive.syntax.names import declared_name, in_customary_order
from derive.syntax.places import Mistake, shortened
from derive.syntax.scope import Scope


def normalised(expression: Basic, values: Mapping[str, Expr]) -> Basic:
    """With real symbols under their one spelling, exact decimals, and `values` put in."""
    changes: dict[Basic, Basic] = {number: _exact(number) for number in expression.atoms(sympy.Float)}
    for old in expression.free_symbols:
        name = declared_name(old.name.removesuffix("'")) + "'" * old.name.endswith("'")
        changes[old] = values.get(name, symbol(name))
    return expression.xreplace({old: new for old, new in changes.items() if old != new})


def _exact(number: sympy.Float) -> Expr:
    return functions.exact(repr(float(number)) if number._prec <= 53 else str(number))


def sides(equations: Sequence[object]) -> list[Expr]:
    """Left minus right of each scalar equation."""
    found: list[Expr] = []
    for equation in equations:
        whole = equation.lhs - equation.rhs if isinstance(equation, sympy.Equality) else equation
        if not isinstance(whole, Expr | sympy.MatrixBase):
            raise Error(f"an equation is text, a SymPy expression or Eq, or a list, not {shortened(repr(equation))}")
        found += list(whole) if isinstance(whole, sympy.MatrixBase) else [whole]
    return found


def scope_of(
    sides: Sequence[Expr], coords: tuple[str, ...] | None, unknowns: tuple[str, ...] | None, values: Mapping[str, Expr]
) -> Scope:
    applied = [part for side in sides for part in sympy.preorder_traversal(side) if isinstance(part, AppliedUndef)]
    if not applied:
        raise Error("the equation has no unknown; in SymPy, make one with u = Function('u')(x)")
    derivatives = set().union(*(side.atoms(sympy.Derivative) for side in sides))
    differentiated = {f for derivative in derivatives for f in derivative.atoms(AppliedUndef)}
    arguments = (a for function in applied for a in function.args if a.is_Symbol)
    found = tuple(sorted({declared_name(function) for function in differentiated or applied}))
    return Scope(coords or in_customary_order(map(declared_name, arguments)), unknowns or found, values)


def value_of(expression: Expr, scope: Scope) -> Value:
    try:
        return _value(expression, scope)
    except Mistake as mistake:
        raise Error(str(mistake).replace("{}", shortened(str(expression)))) from None


def _value(expression: Expr, scope: Scope) -> Value:
    if not expression.has(AppliedUndef, sympy.Derivative):
        return normalised(expression, scope.values)
    if isinstance(expression, AppliedUndef):
        return _unknown(expression, scope)
    if isinstance(expression, sympy.Derivative):
        if not all(v.is_Symbol and n.is_Integer for v, n in expression.variable_count):
            raise Mistake("`{}` is not a derivative of whole order along coordinates")
        along = (declared_name(v) for v, count in expression.variable_count for _ in range(min(count, 1000)))
        return linear.act(Linear.derivative(OPERAND, along), value_of(expression.expr, scope))
    if not (expression.is_Add or expression.is_Mul):
        raise linear.Nonlinear("an unknown is inside a power or a function")
    first, *others = parts = [value_of(part, scope) for part in expression.args]
    if expression.is_Add:
        return linear.total(parts)
    for other in others:
        first = linear.times(first, other)
    return first


def _unknown(function: AppliedUndef, scope: Scope) -> Linear:
    if (name := declared_name(function)) not in scope.unknowns:
        raise Mistake("`{}` is not a known function; write out its formula, or list it in unknowns")
    if not all(argument.is_Symbol and declared_name(argument) in scope.coords for argument in function.args):
        raise Mistake(f"the arguments of `{{}}` are not the coordinates, which are {', '.join(scope.coords)}")
    return Linear.derivative(name)
