"""Numbers and function calls in torch, with what is known of their values."""

import cmath
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce

import sympy
from sympy import Basic, Expr
from sympy.core.relational import Relational

from codegen.emit.functions import REAL_FOR_POSITIVE, SPECIAL, special_call
from derive.errors import Error

SUM, PRODUCT, POWER, ATOM = 0, 1, 2, 3
"""How tightly an expression binds."""

_ANYWHERE = (sympy.exp, sympy.sin, sympy.cos, sympy.tan, sympy.sinh, sympy.cosh, sympy.tanh, sympy.atan, sympy.asinh)
_PARTLY_REAL = (sympy.log, sympy.asin, sympy.acos, sympy.acosh, sympy.atanh)
_RECIPROCALS = {
    sympy.cot: sympy.tan,
    sympy.sec: sympy.cos,
    sympy.csc: sympy.sin,
    sympy.coth: sympy.tanh,
    sympy.sech: sympy.cosh,
    sympy.csch: sympy.sinh,
}
_OF_REAL_PART = {sympy.sign: "sign", sympy.floor: "floor", sympy.ceiling: "ceil"}


@dataclass(frozen=True)
class Code:
    text: str
    binding: int
    is_complex: bool = False
    """Whether its dtype is complex."""
    is_nonnegative: bool = False

    def within(self, binding: int) -> str:
        return self.text if self.binding >= binding else f"({self.text})"

    def as_complex(self) -> Code:
        return self if self.is_complex else Code(f"to_complex({self.text})", ATOM, True)

    def real(self) -> Code:
        return Code(f"{self.within(ATOM)}.real", ATOM) if self.is_complex else self


def number(constant: Expr) -> Code:
    """A constant, rounded once."""
    value = complex(constant) if constant.is_Rational else complex(constant.evalf(20))
    if not cmath.isfinite(value):
        raise Error(f"the constant {sympy.N(constant, 3)} is beyond floating point; rescale the equation")
    if value.imag:
        return Code(
            repr(value) if value.real else f"{value.imag:.17g}j",
            ATOM if value.imag > 0 or value.real else PRODUCT,
            True,
        )
    text = str(constant) if constant.is_Integer and abs(constant) < 10**9 else repr(value.real)
    return Code(text, ATOM if value.real >= 0 else PRODUCT, False, value.real >= 0)


def call(function: Basic, code: Callable[[Basic], Code], assume_real: bool) -> Code:
    """A function of arguments that `code` prints. A function may bring its own text, as `torch_template`."""
    kind = type(function)
    if kind in (sympy.erf, sympy.erfc) and not code(function.args[0]).is_complex:
        return Code(f"torch.{kind.__name__}({code(function.args[0]).text})", ATOM)
    if kind in SPECIAL:
        return _special(function, code, assume_real)
    if kind is sympy.Piecewise:
        return _piecewise(function, code)
    arguments = [code(argument) for argument in function.args]
    if not arguments:
        raise Error(f"generated code has no value for {function}")
    first, is_complex = arguments[0], any(argument.is_complex for argument in arguments)
    if template := getattr(function, "torch_template", None):
        return Code(template.format(*(argument.text for argument in arguments)), ATOM, is_complex)
    if kind in _ANYWHERE:
        return Code(
            f"torch.{kind.__name__}({first.text})", ATOM, is_complex, kind in (sympy.exp, sympy.cosh) and not is_complex
        )
    if kind in _PARTLY_REAL:
        safe = first if assume_real or (kind is sympy.log and first.is_nonnegative) else first.as_complex()
        return Code(f"torch.{kind.__name__}({safe.text})", ATOM, safe.is_complex)
    if kind in _RECIPROCALS:
        return Code(f"1 / torch.{_RECIPROCALS[kind].__name__}({first.text})", PRODUCT, is_complex)
    return _not_analytic(function, arguments)


def _not_analytic(function: Basic, arguments: list[Code]) -> Code:
    kind, first = type(function), arguments[0]
    if kind in _OF_REAL_PART:
        return Code(f"torch.{_OF_REAL_PART[kind]}({first.real().text})", ATOM)
    if isinstance(function, Relational):
        left, right = (a if function.rel_op in ("==", "!=") else a.real() for a in arguments)
        return Code(f"({left.text} {function.rel_op} {right.text})", ATOM)
    match function:
        case sympy.Abs():
            return Code(f"torch.abs({first.text})", ATOM, False, True)
        case sympy.re():
            return first.real()
        case sympy.im():
            return Code(f"{first.as_complex().within(ATOM)}.imag", ATOM)
        case sympy.arg():
            return Code(f"torch.angle({first.text})", ATOM)
        case sympy.conjugate():
            return Code(f"{first.within(ATOM)}.conj()", ATOM, first.is_complex)
        case sympy.Heaviside():
            return Code(f"(1 + torch.sign({first.real().text})) / 2", PRODUCT, False, True)
        case sympy.atan2():
            return Code(f"torch.angle({arguments[1].text} + 1j * {first.within(ATOM)})", ATOM)
        case sympy.Max() | sympy.Min():
            bound = "min" if kind is sympy.Max else "max"
            texts = [argument.real().text for argument in reversed(arguments)]  # SymPy puts a number first.
            return Code(reduce(lambda a, b: f"torch.clamp({a}, {bound}={b})", texts), ATOM)
        case sympy.And() | sympy.Or():
            return Code("(" + (" & " if kind is sympy.And else " | ").join(a.text for a in arguments) + ")", ATOM)
    raise Error(f"generated code cannot evaluate the function {kind.__name__}")


def _special(function: sympy.Function, code: Callable[[Basic], Code], assume_real: bool) -> Code:
    name, values = special_call(function)
    *others, last = (code(sympy.Tuple(*value) if isinstance(value, tuple) else value) for value in values)
    kind = type(function)
    is_entire = kind in (sympy.besselj, sympy.besseli) and function.order.is_integer
    has_cut = (kind in REAL_FOR_POSITIVE and not is_entire and not last.is_nonnegative) or (
        kind is sympy.hyper and len(function.ap) > len(function.bq)
    )
    if has_cut and not assume_real and not values[-1].is_number:
        last = last.as_complex()
    is_complex = kind in (sympy.hankel1, sympy.hankel2) or any(part.is_complex for part in (*others, last))
    return Code(f"{name}({', '.join(part.text for part in (*others, last))})", ATOM, is_complex)


def _piecewise(function: sympy.Piecewise, code: Callable[[Basic], Code]) -> Code:
    text, is_complex = "torch.nan", False
    for value, condition in reversed(function.args):
        piece = code(value)
        is_complex |= piece.is_complex
        constant = f"torch.tensor({piece.text} + 0.0, dtype=torch.{'cdouble' if piece.is_complex else 'double'})"
        chosen = constant if value.is_number else piece.text
        text = chosen if condition is sympy.true else f"torch.where({code(condition).text}, {chosen}, {text})"
    return Code(text, ATOM, is_complex)
