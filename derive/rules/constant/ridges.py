"""Ridge activations h(z·x + b): for a homogeneous symbol, any function of a characteristic direction is a solution."""

from dataclasses import replace

import sympy
from sympy import Expr

from derive.errors import Error
from derive.family import Family
from derive.operator import Operator, symbol
from derive.priors import Normal, Weight
from derive.rules.constant.signs import positive, usual_sign
from derive.rules.proposal import Request
from derive.shapes import Ridges
from derive.syntax import read_expression

ARGUMENT = symbol("s")
_ENTIRE = (sympy.exp, sympy.sin, sympy.cos, sympy.sinh, sympy.cosh, sympy.erf, sympy.erfc, sympy.airyai, sympy.airybi)
_SMOOTH_ON_REALS = (sympy.tanh, sympy.atan, sympy.asinh)


def read_ridge(text: str | None) -> Expr | None:
    """The user's h as an expression in `ARGUMENT`. A bare name such as "tanh" is applied to it."""
    if text is None:
        return None
    shape = read_expression(f"{text}(s)" if text.isidentifier() and len(text) > 1 else text)
    if len(shape.free_symbols) != 1:
        raise Error(f"a ridge activation is a function of one variable, such as tanh(s), not {text!r}")
    shape = shape.xreplace(dict.fromkeys(shape.free_symbols, ARGUMENT))
    if shape.has(sympy.I) or not _is_regular(shape, on_reals=True):
        raise Error(f"the ridge activation {text!r} must be real and smooth for all real arguments, as tanh(s) is")
    return shape


def prefer_ridges(request: Request, families: list[Family]) -> list[Family]:
    """The same families, with the ridges that the user asked for as the primary ones."""
    if not any(family.kind == "ridge" for family in families):
        raise Error(
            f"{request.ridge} cannot be a ridge activation of {request.operator}: that needs a factor whose terms all "
            "have the same order, and along complex directions an entire function such as sin(s)"
        )
    return [replace(family, primary=family.kind == "ridge") for family in families]


def ridge(operator: Operator, sheet: Family, shape: Expr | None = None) -> Family | None:
    """The ridges along a sheet of a homogeneous factor, keeping its profiles as multipliers.

    None if the directions are complex and `shape` has singularities off the real line.
    """
    directions = [sympy.expand_mul(z / sympy.I) for z in sheet.rates or ()]
    is_real = sheet.root is None and all(map(_is_usually_real, directions))
    shape = shape or (sympy.tanh if is_real else sympy.sin)(ARGUMENT)
    if not _is_regular(shape, on_reals=is_real):
        return None
    bias = Weight(operator.fresh("b"), Normal(sympy.S.Zero, sympy.S.One))
    neuron = shape.xreplace(
        {ARGUMENT: sympy.Add(*map(sympy.Mul, directions, sheet.variables, strict=True)) + bias.symbol}
    )
    return replace(
        sheet,
        name="ridges",
        kind="ridge",
        group="ridges" if is_real else "complex ridges",
        primary=False,
        profiles=tuple(tuple(entry * neuron for entry in profile) for profile in sheet.profiles),
        rates=None,
        weights=(*sheet.weights, bias),
        part="whole" if is_real or operator.is_complex else "both",
        conditions=(*sheet.conditions, *positive(_radicands(directions) if is_real else ())),
        closed_kernel=None,
        shape=Ridges(tuple(directions) if is_real else None),
    )


def _radicands(expressions: list[Expr]) -> list[Expr]:
    powers = sorted(set().union(*(e.atoms(sympy.Pow) for e in expressions)), key=str)
    return [p.base for p in powers if not p.exp.is_integer and not p.base.is_nonnegative]


def _is_usually_real(direction: Expr) -> bool:
    """Real for all weights, once the parameters under roots have their usual sign."""
    radicands = _radicands([direction])
    return not direction.has(sympy.I) and all(usual_sign(r) > 0 and not r.has(sympy.Add) for r in radicands)


def _is_regular(shape: Expr, on_reals: bool) -> bool:
    """Whether it is smooth on the real line, or else entire."""
    if not shape.has(ARGUMENT) or shape == ARGUMENT:
        return True
    if shape.is_Pow and not (shape.exp.is_Integer and shape.exp > 0) or isinstance(shape, sympy.log):
        base = shape.args[0]
        allowed = bool(base.is_positive) and (on_reals or base.is_number)
    else:
        allowed = isinstance(
            shape, (sympy.Add, sympy.Mul, sympy.Pow, *_ENTIRE, *(_SMOOTH_ON_REALS if on_reals else ()))
        )
    return allowed and all(_is_regular(part, on_reals) for part in shape.args)
