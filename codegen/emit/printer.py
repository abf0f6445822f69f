"""SymPy expressions as torch statements. The one road from formulas to tensors."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import count

import sympy
from sympy import Basic, Expr, Symbol

from codegen.emit import elementary
from codegen.emit.elementary import ATOM, POWER, PRODUCT, SUM, Code
from codegen.emit.names import identifier
from codegen.emit.text import statement


@dataclass(frozen=True)
class Printed:
    statements: list[str]
    """Assignments of the shared subexpressions."""
    results: list[str]


def print_expressions(
    expressions: Sequence[Basic], names: Mapping[Symbol, str], assume_real: bool = False, taken: Iterable[str] = ()
) -> Printed:
    """Every symbol is a tensor called `names[symbol]`, complex unless the symbol is real. Constants stay numbers.

    A root or logarithm of what might be negative is computed in complex numbers, unless `assume_real`.
    """
    printer = Printer(names, assume_real, taken)
    results = printer.all(expressions)
    return Printed(printer.statements, [code.text for code in results])


class Printer:
    """Prints each repeated subexpression once, under a name that says what it is."""

    def __init__(self, names: Mapping[Symbol, str], assume_real: bool = False, taken: Iterable[str] = ()) -> None:
        self.statements: list[str] = []
        self.assume_real = assume_real
        self._taken = {*names.values(), *taken}
        self._uses: Counter[Basic] = Counter()
        self._known = {s: Code(name, ATOM, not s.is_real, bool(s.is_nonnegative)) for s, name in names.items()}

    def all(self, expressions: Sequence[Basic]) -> list[Code]:
        expressions = [sympy.sympify(expression, strict=True) for expression in expressions]
        pending = list(expressions)
        while pending:
            expression = pending.pop()
            self._uses[expression] += 1
            if self._uses[expression] == 1:
                pending.extend(expression.args)
        return [self(expression) for expression in expressions]

    def __call__(self, expression: Basic) -> Code:
        if expression not in self._known:
            self._known[expression] = self._fresh(expression)
        return self._known[expression]

    def bind(self, symbol: Symbol, name: str, text: str) -> None:
        """Define a complex symbol by a statement."""
        self.statements += statement(f"{name} = ", text)
        self._known[symbol] = Code(name, ATOM, is_complex=True)

    def _fresh(self, expression: Basic) -> Code:
        if isinstance(expression, Expr) and expression.is_number:
            return elementary.number(expression)
        if isinstance(expression, sympy.Tuple):
            parts = [self(part) for part in expression]
            text = "".join(f"{part.text}, " for part in parts).removesuffix(" ")
            return Code(f"({text})", ATOM, any(part.is_complex for part in parts))
        code = self._compound(expression)
        if self._uses[expression] < 2 or (expression.is_Mul and len(code.text) < 12):
            return code
        stem = identifier(self._describe(expression))
        name = next(n for n in (f"{stem}_{k}" if k > 1 else stem for k in count(1)) if n not in self._taken)
        self._taken.add(name)
        self.statements += statement(f"{name} = ", code.text)
        return Code(name, ATOM, code.is_complex, code.is_nonnegative)

    def _compound(self, expression: Basic) -> Code:
        if expression.is_Add:
            return self._sum(expression)
        if expression.is_Mul:
            return self._product(expression)
        if expression.is_Pow:
            return self._power(*expression.args)
        return elementary.call(expression, self, self.assume_real)

    def _sum(self, expression: Expr) -> Code:
        constant = sympy.Add(*(term for term in expression.args if term.is_number))
        terms = [self(term) for term in expression.args if not term.is_number] + [self(constant)] * (constant != 0)
        terms.sort(key=lambda term: term.text.startswith("-"))
        text = terms[0].text + "".join(f" - {t.text[1:]}" if t.text[0] == "-" else f" + {t.text}" for t in terms[1:])
        return Code(text, SUM, any(t.is_complex for t in terms), all(t.is_nonnegative for t in terms))

    def _product(self, expression: Expr) -> Code:
        constant = sympy.Mul(*(factor for factor in expression.args if factor.is_number))
        above, below = [], []
        for factor in expression.args:
            if factor.is_Pow and factor.exp.is_negative and factor.exp.is_Rational and not factor.is_number:
                below.append(self._power(factor.base, -factor.exp))
            elif not factor.is_number:
                above.append(self(factor))
        scale = elementary.number(constant)
        factors = [scale, *above, *below]
        leading = [] if above and constant in (1, -1) else [scale.text]
        text = " * ".join([*leading, *(code.within(PRODUCT + 1) for code in above)])
        text = "-" * (constant == -1 and bool(above)) + text + "".join(f" / {c.within(PRODUCT + 1)}" for c in below)
        return Code(text, PRODUCT, any(f.is_complex for f in factors), all(f.is_nonnegative for f in factors))

    def _power(self, base: Expr, exponent: Expr) -> Code:
        code, power = self(base), self(exponent)
        if exponent == 1:
            return code
        if exponent.is_Integer:
            nonnegative = code.is_nonnegative or (exponent.is_even and not code.is_complex)
            if code.is_complex and 1 < exponent <= 4:  # Complex powers go through a logarithm, which fails at zero.
                return Code(" * ".join([code.within(ATOM)] * int(exponent)), PRODUCT, True)
            return Code(f"{code.within(ATOM)} ** {exponent}", POWER, code.is_complex, nonnegative)
        if base.is_number:
            return self(sympy.exp(sympy.log(base) * exponent, evaluate=False))
        if power.is_complex or not (code.is_nonnegative or self.assume_real):
            code = code.as_complex()
        if exponent == sympy.S.Half:
            return Code(f"torch.sqrt({code.text})", ATOM, code.is_complex, not code.is_complex)
        return Code(f"{code.within(ATOM)} ** {power.within(ATOM)}", POWER, code.is_complex, not code.is_complex)

    def _describe(self, expression: Basic) -> str:
        inner = self._known.get(expression.args[0])
        operand = inner.text if inner and inner.text.isidentifier() and len(inner.text) < 16 else ""
        if expression.is_Pow:
            word = {2: "squared", 3: "cubed", sympy.S.Half: "root", -1: "inverse"}.get(expression.exp, "power")
            return f"{operand}_{word}" if operand else word
        if expression.is_Add:
            symbols = [term for term in expression.args if term.is_Symbol]
            if len(expression.args) == 2 and len(symbols) == 1 and len(expression.free_symbols) == 2:
                return f"delta_{self(symbols[0]).text}"
            return "norm" if all(self(term).is_nonnegative for term in expression.args) else "combination"
        if expression.is_Mul:
            return "term"
        return f"{type(expression).__name__.lower()}_{operand or 'value'}"
