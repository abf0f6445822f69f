"""Methods of a generated class, each of which computes a few formulas."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import sympy
from sympy import Basic, Symbol

from codegen.emit.bundle import homes
from codegen.emit.elementary import Code
from codegen.emit.names import identifier, identifiers
from codegen.emit.printer import Printer
from codegen.emit.text import indent, statement
from derive.family import Root
from derive.operator import Operator


def parameter_names(operator: Operator) -> dict[Symbol, str]:
    """What the parameters without a value are called in generated code."""
    names = identifiers([parameter.name for parameter in operator.parameters], homes())
    return {parameter: names[parameter.name] for parameter in operator.parameters}


@dataclass(frozen=True)
class Methods:
    """Writes methods whose last argument, `given`, holds the `parameters`."""

    parameters: Mapping[Symbol, str]
    root: Root | None = None
    assume_real: bool = False

    def write(
        self,
        name: str,
        arguments: Mapping[str, Sequence[Symbol]],
        returns: str,
        expressions: Sequence[Basic],
        result: Callable[[list[Code]], list[str]],
    ) -> list[str]:
        """Each of the `arguments` is a sequence of tensors; `result` turns the printed formulas into the last lines."""
        expressions = [sympy.sympify(expression, strict=True) for expression in expressions]
        used = set().union(*(expression.free_symbols for expression in expressions))
        root = self.root if self.root and self.root.symbol in used else None
        used |= root.polynomial.free_symbols if root else set()
        names = dict(self.parameters)
        for symbol in (*(symbol for group in arguments.values() for symbol in group), *([root.symbol] if root else [])):
            names[symbol] = identifier(symbol.name, [*names.values(), *arguments, *homes()])
        lines = [line for argument, group in arguments.items() for line in _unpack(argument, group, names, used)]
        lines += [f"{text} = given.{text}" for symbol, text in self.parameters.items() if symbol in used]
        printer = Printer(names, self.assume_real, homes())
        if root:
            coefficients = printer.all(sympy.Poly(root.polynomial, root.symbol).all_coeffs())
            listed = ", ".join(code.text for code in coefficients)
            printer.bind(root.symbol, names[root.symbol], f"polynomial_root([{listed}], self.gain[:, 0])")
        last = result(printer.all(expressions))
        signature = ", ".join(["self", *(f"{argument}: Sequence[Tensor]" for argument in arguments), "given: Any"])
        head = f"def {name}({signature}) -> {returns}:"
        heads = [head] if len(head) < 116 else [f"def {name}(", *indent([signature]), f") -> {returns}:"]
        return ["", *heads, *indent([*lines, *printer.statements, *last])]


def returning(codes: list[Code]) -> list[str]:
    return statement("return ", codes[0].text)


def _unpack(argument: str, group: Sequence[Symbol], names: Mapping[Symbol, str], used: set[Symbol]) -> list[str]:
    if not used.intersection(group):
        return []
    targets = [names[symbol] if symbol in used else "_" for symbol in group]
    return [f"{', '.join(targets)} = {argument}" if len(group) > 1 else f"({targets[0]},) = {argument}"]
