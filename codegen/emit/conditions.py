"""The statements by which a generated class refuses parameters for which it was not proved."""

import textwrap
from collections.abc import Iterable, Mapping

import sympy
from sympy import Symbol
from sympy.logic.boolalg import Boolean

from codegen.emit.names import identifier
from codegen.emit.printer import print_expressions
from codegen.emit.text import indent, statement, string
from derive.family import Family
from derive.proof.conditions import condition_text
from derive.syntax.printing import expression_text

_CANCELLATION = sympy.Rational(1, 10**14)


def condition_checks(
    subject: str, names: Mapping[Symbol, str], conditions: Iterable[Boolean], families: Iterable[Family] = ()
) -> list[str]:
    """For the `conditions` that are in the parameters, which have these `names` in `self.given`, and for provisos."""
    shown = [condition for condition in conditions if set() < condition.free_symbols <= names.keys()]
    attributes = {symbol: f"self.given.{name}" for symbol, name in names.items()}
    taken = ["layers", "domain", "point", *names.values()]
    printed = print_expressions(list(map(_with_tolerance, shown)), attributes, taken=taken)
    lines = list(printed.statements)
    for condition, test in zip(shown, printed.results, strict=True):
        lines += statement("holds = ", test[1:-1] if condition.is_Relational and test[0] == "(" else test)
        lines += _refusal(subject, condition_text(condition), condition.free_symbols)
    for k, proviso in enumerate(dict.fromkeys(p for family in families for p in family.provisos), 1):
        point = {x: f"point[{axis}]" for axis, (x, _, _) in enumerate(proviso.spans)}
        printed = print_expressions([proviso.where], attributes | point, taken=taken)
        name = identifier(f"locus_{k}", taken)
        lines += ["", f"def {name}(point: Sequence[Tensor]) -> Tensor:"]
        lines += [*indent([*printed.statements, *statement("return ", printed.results[0])]), ""]
        lines += statement("holds = ", f"not has_zero({name}, {[span[1:] for span in proviso.spans]})")
        claim = f"{expression_text(proviso.where)} has no zero in the domain"
        lines += _refusal(subject, claim, proviso.where.free_symbols & names.keys())
    return lines


def _refusal(subject: str, claim: str, parameters: Iterable[Symbol]) -> list[str]:
    first, *_ = involved = sorted(map(str, parameters))
    message = (
        f"this {subject} holds only if {claim}; for other values of {', '.join(involved)}, "
        f"give them to the equation and derive it again: derive.activations(equation, params={{'{first}': ...}}), "
        f"or --set {first}=... on the command line"
    )
    pieces = map(string, textwrap.wrap(message, 80, drop_whitespace=False))
    return ["if not holds:", *indent(["raise ValueError(", *indent(pieces), ")"])]


def _with_tolerance(condition: Boolean) -> Boolean:
    """A sum that differs from zero only by rounding, as 0.2**2 - 4*0.01 does, counts as zero."""
    if isinstance(condition, sympy.Or):
        return sympy.Or(*map(_with_tolerance, condition.args), evaluate=False)
    if not isinstance(condition, sympy.Ne | sympy.Gt) or not (difference := condition.lhs - condition.rhs).is_Add:
        return condition
    size = sympy.Add(*(sympy.Abs(term, evaluate=False) for term in difference.args))
    margin = sympy.Abs(difference, evaluate=False) if isinstance(condition, sympy.Ne) else difference
    return sympy.Gt(margin, _CANCELLATION * size, evaluate=False)
