"""The body of the layer class for a computed basis: the equation's coefficients, from which it finds its solutions."""

from codegen.emit.elementary import Code
from codegen.emit.methods import Methods
from codegen.emit.text import listing, string
from derive.family import Computed
from derive.operator import Operator


def computed_body(operator: Operator, problem: Computed, methods: Methods) -> list[str]:
    terms = {(k, t.unknown, t.orders[0]): t.coefficient for k, row in enumerate(operator.rows) for t in row.terms}
    used = [name for symbol, name in methods.parameters.items() if any(c.has(symbol) for c in terms.values())]

    def table(codes: list[Code]) -> list[str]:
        return listing("return ", [f"{key}: {code.text}" for key, code in zip(terms, codes, strict=True)], "{}")

    lines = listing("parameter_names = ", list(map(string, used)), "()") if used else []
    lines += [f"orders = {problem.orders}", f"span = {problem.span}", f"singular = {problem.singular}"]
    lines += listing("breaks = ", list(map(repr, problem.breaks)), "()") if problem.breaks else []
    lines += ["solver = (LinearOde, fundamental_solutions, continued_solutions)"]
    returns = "dict[tuple[int, int, int], Value]"
    return lines + methods.write("coefficients", {"coords": operator.variables}, returns, list(terms.values()), table)
