"""Which function of `codegen.runtime` stands for each special function of SymPy."""

from typing import Any

import sympy

from derive.functions import damped_limit, hyperu, ultraspherical, whole_power

SPECIAL: dict[type[sympy.Function], str] = {
    sympy.besselj: "besselj",
    sympy.bessely: "bessely",
    sympy.besseli: "besseli",
    sympy.besselk: "besselk",
    sympy.hankel1: "hankel1",
    sympy.hankel2: "hankel2",
    sympy.airyai: "airyai",
    sympy.airybi: "airybi",
    sympy.airyaiprime: "airyaiprime",
    sympy.airybiprime: "airybiprime",
    sympy.hyper: "hyper",
    hyperu: "hyperu",
    damped_limit: "damped_limit",
    whole_power: "whole_power",
    ultraspherical: "gegenbauer",
    sympy.erf: "error_function",
    sympy.erfc: "complementary_error_function",
    sympy.erfi: "imaginary_error_function",
    sympy.fresnels: "fresnel_sine",
    sympy.fresnelc: "fresnel_cosine",
    sympy.sinc: "cardinal_sine",
    sympy.Ei: "exponential_integral",
    sympy.expint: "generalised_exponential_integral",
    sympy.li: "logarithmic_integral",
    sympy.Si: "sine_integral",
    sympy.Ci: "cosine_integral",
    sympy.Shi: "hyperbolic_sine_integral",
    sympy.Chi: "hyperbolic_cosine_integral",
    sympy.LambertW: "lambert_w",
    sympy.gamma: "gamma_function",
    sympy.loggamma: "log_gamma",
    sympy.polygamma: "polygamma_function",
    sympy.lowergamma: "lower_gamma",
    sympy.uppergamma: "upper_gamma",
}
"""Each takes SymPy's arguments in SymPy's order, and is complex if any of them is. Hankel functions always are."""

REAL_FOR_POSITIVE = {
    *(sympy.besselj, sympy.besseli),  # Unless the order is an integer.
    *(sympy.bessely, sympy.besselk, sympy.Ci, sympy.Chi, sympy.li, sympy.expint),
    *(sympy.loggamma, sympy.lowergamma, sympy.uppergamma, hyperu),
}
"""Those that are real only where their last argument is positive."""

_BESSEL = (sympy.besselj, sympy.bessely, sympy.besseli, sympy.besselk, sympy.hankel1, sympy.hankel2)


def special_call(function: sympy.Function) -> tuple[str, tuple[Any, ...]]:
    """The runtime function and its arguments. The common cases have short ones, which keeps generated files short."""
    name = SPECIAL[type(function)]
    if isinstance(function, _BESSEL) and not function.order.is_real:
        return f"{name}_any_order", function.args
    if isinstance(function, sympy.hyper) and not function.ap and len(function.bq) == 1:
        (b,) = function.bq
        if b.is_Rational and sympy.S.Half <= b < 40:
            return "hyp0f1", (b, function.argument)
    return name, function.args
