"""The functions that text may call, and powers, both guarded against numbers that SymPy would choke on."""

import math
from collections.abc import Callable, Sequence

import sympy
from sympy import Expr

from derive.functions import hyperu
from derive.syntax import limits
from derive.syntax.places import Mistake

_PLAIN = """
    sin cos tan cot sec csc sinc asin acos atan acot asec acsc atan2 sinh cosh tanh coth sech csch asinh acosh atanh
    acoth asech acsch log Abs sign Min Max floor ceiling re im arg conjugate Heaviside erf erfc erfi erfinv Ei Si Ci
    Shi Chi li fresnels fresnelc LambertW airyai airybi airyaiprime airybiprime besselj bessely besseli besselk hankel1
    hankel2 jn yn elliptic_k elliptic_e elliptic_f mathieuc mathieus mathieucprime mathieusprime erfcinv Mod
    DiracDelta
"""
_INDEXED = """
    gamma loggamma digamma polygamma lowergamma uppergamma beta expint factorial binomial legendre assoc_legendre
    hermite laguerre assoc_laguerre chebyshevt chebyshevu gegenbauer jacobi
"""
_ALIASES = {"ln": "log", "abs": "Abs", "min": "Min", "max": "Max", "sgn": "sign", "heaviside": "Heaviside"}
_ALIASES |= {"conj": "conjugate", "ceil": "ceiling", "cosec": "csc"}
_ALIASES |= {f"arc{name}": f"a{name}" for name in ("sin", "cos", "tan", "cot", "sinh", "cosh", "tanh")}
_ALIASES |= {f"ar{name}": f"a{name}" for name in ("sinh", "cosh", "tanh")}


def power(base: Expr, exponent: Expr) -> Expr:
    if base is sympy.E:
        return _exp(exponent)
    _check_power(base, exponent)
    result = base**exponent
    for factor in sympy.Mul.make_args(result):
        if factor.is_Pow:  # SymPy has multiplied the exponents of a power of a power
            _check_power(*factor.args)
    return result


def _exp(exponent: Expr) -> Expr:
    for term in sympy.Add.make_args(exponent):
        for logarithm in term.atoms(sympy.log):  # SymPy turns exp(n log a) into a**n
            _check_power(logarithm.args[0], term.as_coeff_Mul()[0])
    return sympy.exp(exponent)


def _check_power(base: Expr, exponent: Expr) -> None:
    size, number = exponent.as_coeff_Add()[0], base.as_coeff_Mul()[0]
    if not (size.is_Rational and number.is_Rational):
        return
    if abs(size.p) > limits.POWER * size.q:
        raise Mistake(f"the power in `{{}}` is too large; an exponent may be at most {limits.POWER}")
    digits = math.log10(max(abs(number.p), number.q))
    if digits * (abs(size.p) / size.q) > limits.DIGITS:
        raise Mistake(f"`{{}}` is too large; a number may have at most {limits.DIGITS} digits")
    if digits and size.q > limits.POWER**2:
        raise Mistake("the exponent in `{}` has too many decimals to be exact; write it as a fraction or round it")


FUNCTIONS: dict[str, Callable[..., Expr]] = {name: getattr(sympy, name) for name in (_PLAIN + _INDEXED).split()}
FUNCTIONS |= {alias: FUNCTIONS[name] for alias, name in _ALIASES.items()}
FUNCTIONS |= {
    "exp": _exp,
    "hyperu": hyperu,
    "pow": power,
    "sqrt": lambda x: power(x, sympy.S.Half),
    "cbrt": lambda x: power(x, sympy.Rational(1, 3)),
    "root": lambda x, n: power(x, 1 / n),
    "log10": lambda x: sympy.log(x, 10),
    "log2": lambda x: sympy.log(x, 2),
    "Rational": lambda p, q=1: p / q,
    "relu": lambda x: sympy.Max(0, x),
    "elu": lambda x: sympy.Max(0, x) + sympy.exp(sympy.Min(0, x)) - 1,
    "gelu": lambda x: x * (1 + sympy.erf(x / sympy.sqrt(2))) / 2,
    "sigmoid": lambda x: (1 + sympy.tanh(x / 2)) / 2,
    "silu": lambda x: x * (1 + sympy.tanh(x / 2)) / 2,
    "softplus": lambda x: sympy.log(1 + _exp(x)),
}

ALSO_NAMES = frozenset(
    {"gamma", "beta", "re", "im", "arg", "Ei", "Si", "Ci", "Chi", "li", "jn", "yn", "root", "sign", "min", "max"}
)
"""Functions that are ordinary names unless a bracket follows."""


def call(name: str, arguments: Sequence[Expr]) -> Expr:
    if name in _INDEXED.split() and any(a.is_Rational and abs(a) > limits.INDEX for a in arguments):
        raise Mistake(f"a number in `{{}}` is too large; {name} takes numbers up to {limits.INDEX}")
    try:
        return FUNCTIONS[name](*arguments)
    except Mistake:
        raise
    except TypeError, ValueError:
        raise Mistake(f"{name} cannot take the arguments in `{{}}`; it takes those of SymPy's function") from None


def exact(decimal: str) -> Expr:
    """The rational number that a decimal such as 1.5e-3 spells."""
    mantissa, _, exponent = decimal.lower().partition("e")
    if len(decimal) > limits.DIGITS or abs(int(exponent or 0)) > limits.DIGITS:
        raise Mistake(f"`{{}}` has too many digits; a number may have at most {limits.DIGITS}")
    whole, _, fraction = mantissa.partition(".")
    return sympy.Integer(int(whole + fraction)) * sympy.Integer(10) ** (int(exponent or 0) - len(fraction))
