"""The source of the layer class for one family."""

from collections.abc import Sequence
from itertools import product

import sympy
from sympy import Expr

from codegen.emit.computed import computed_body
from codegen.emit.elementary import Code
from codegen.emit.methods import Methods, parameter_names, returning
from codegen.emit.text import docstring, indent, listing, string
from derive.complex_parts import real_and_imaginary
from derive.family import Family
from derive.operator import Operator, Orders
from derive.priors import Normal, Uniform, length
from derive.shapes import ParticularSolution, Ridges, Sources


def layer_class(name: str, operator: Operator, family: Family) -> str:
    shifts = not (isinstance(family.shape, ParticularSolution) or family.anchored)  # Both are tied to their place.
    shifted = tuple(
        shifts and free for free in ([True] * len(family.variables) if family.chart else operator.invariant)
    )
    is_real = isinstance(family.shape, Sources | Ridges) and family.part == "whole" and not operator.is_complex
    methods = Methods(parameter_names(operator), family.root, is_real and not _holds_i(family))
    terms = _polynomial_terms(family) if all(shifted) else None
    attributes = {
        "dimension": len(family.variables),
        "outputs": len(operator.unknowns),
        "per_draw": family.neurons_per_draw,
        "part": string("complex" if operator.is_complex and family.part == "whole" else family.part),
    }
    lines = [*docstring(f"The {family.name}, valid {family.region}."), ""]
    lines += [f"{key} = {value}" for key, value in attributes.items()]
    lines += listing("laws = ", [string(type(weight.prior).__name__.lower()) for weight in family.weights], "()")
    if family.computed:
        lines += computed_body(operator, family.computed, methods)
        return "\n".join([f"class {name}(ComputedLayer):", *indent(lines)])
    lines += _formula_body(operator, family, methods, shifted) if terms is None else _wave_body(family, methods, terms)
    lines += _prior(family, methods)
    return "\n".join([f"class {name}({'FormulaLayer' if terms is None else 'WaveLayer'}):", *indent(lines)])


def _holds_i(family: Family) -> bool:
    return any(entry.has(sympy.I) for entries in (*family.profiles, family.rates or ()) for entry in entries)


def _polynomial_terms(family: Family) -> dict[tuple[int, int, Orders], Expr] | None:
    """The coefficients by profile, unknown and monomial, if the neurons are polynomials times exponentials."""
    if family.rates is None or family.chart:
        return None
    terms: dict[tuple[int, int, Orders], Expr] = {}
    for (p, profile), u in product(enumerate(family.profiles), range(len(family.profiles[0]))):
        if not profile[u].is_polynomial(*family.variables):
            return None
        terms |= {(p, u, powers): c for powers, c in _by_monomial(profile[u], family.variables).items() if c != 0}
    return terms


def _by_monomial(polynomial: Expr, variables: Sequence[sympy.Symbol]) -> dict[Orders, Expr]:
    """Expands in the variables alone, so that the coefficients keep their compact form."""
    zero = (0,) * len(variables)
    if not polynomial.has_free(*variables):
        return {zero: polynomial}
    if polynomial in variables:
        return {tuple(int(x == polynomial) for x in variables): sympy.S.One}
    parts = [polynomial.base] * int(polynomial.exp) if polynomial.is_Pow else polynomial.args
    total = {} if polynomial.is_Add else {zero: sympy.S.One}
    for part in (_by_monomial(part, variables) for part in parts):
        if polynomial.is_Add:
            pairs = [*total.items(), *part.items()]
        else:
            pairs = [
                (tuple(map(sum, zip(m, n, strict=True))), a * b) for m, a in total.items() for n, b in part.items()
            ]
        total = {}
        for powers, coefficient in pairs:
            total[powers] = total.get(powers, 0) + coefficient
    return total


def _wave_body(family: Family, methods: Methods, terms: dict[tuple[int, int, Orders], Expr]) -> list[str]:
    divisors = {divisor for *_, powers in terms for divisor in product(*(range(n + 1) for n in powers))}
    powers = sorted(divisors, key=lambda power: (sum(power), power))
    arguments = {"weights": [weight.symbol for weight in family.weights]}
    is_bare = family.profiles == ((1,),)
    lines = listing("powers = ", list(map(str, powers)), "()") + ["plain = True"] * (is_bare and family.part == "both")
    real, imaginary = zip(*map(real_and_imaginary, family.rates or ()), strict=True)

    def rates(codes: list[Code]) -> list[str]:
        texts = [code.real().text for code in codes]
        growth = listing("real_parts: list[Value] = ", texts[: len(real)]) if any(real) else []
        return [*growth, *listing(f"return {'real_parts' if growth else None}, ", texts[len(real) :])]

    def multipliers(codes: list[Code]) -> list[str]:
        keys = [(p, u, powers.index(power)) for p, u, power in terms]
        return listing("return ", [f"{key}: {code.text}" for key, code in zip(keys, codes, strict=True)], "{}")

    lines += methods.write(
        "rates", arguments, "tuple[Sequence[Value] | None, Sequence[Value]]", real + imaginary, rates
    )
    if not is_bare:
        returns = "Mapping[tuple[int, int, int], Value]"
        lines += methods.write("multipliers", arguments, returns, list(terms.values()), multipliers)
    return lines


def _formula_body(operator: Operator, family: Family, methods: Methods, shifted: tuple[bool, ...]) -> list[str]:
    weights, outputs = {"weights": [weight.symbol for weight in family.weights]}, len(operator.unknowns)

    def profiles(codes: list[Code]) -> list[str]:
        rows = [codes[k : k + outputs] for k in range(0, len(codes), outputs)]
        return listing("return ", ["[" + ", ".join(code.text for code in row) + "]" for row in rows])

    entries = [entry for profile in family.profiles for entry in profile]
    lines = [f"shifted = {shifted}"]
    lines += methods.write(
        "profiles", {"variables": family.variables, **weights}, "Sequence[Sequence[Value]]", entries, profiles
    )
    if family.rates and any(family.rates):
        lines += methods.write("rates", weights, "Sequence[Value]", family.rates, _returning_all)
    if family.chart:
        coords = {"coords": operator.variables}
        lines += Methods(methods.parameters).write(
            "chart", coords, "Sequence[Tensor]", family.chart.maps, _returning_real
        )
        if family.chart.gauge.free_symbols:
            lines += Methods(methods.parameters).write("gauge", coords, "Tensor", [family.chart.gauge], returning)
    return lines


def _prior(family: Family, methods: Methods) -> list[str]:
    if family.causal:
        axis, direction = family.causal.axis, family.causal.direction
        return methods.write("earlier", {}, "tuple[int, Value]", [direction], lambda c: [f"return {axis}, {c[0].text}"])
    if family.has_positions or family.is_finite:
        return []
    moments = []
    for weight in family.weights:
        match weight.prior:
            case Normal(mean, std):
                moments += [mean, std]
            case Uniform(low, high):
                moments += [low, high - low]

    def pairs(codes: list[Code]) -> list[str]:
        return listing("return ", [f"({a.text}, {b.text})" for a, b in zip(codes[::2], codes[1::2], strict=True)])

    named = {length(k): sympy.Symbol(f"length_{x.name}", positive=True) for k, x in enumerate(family.variables)}
    moments = [sympy.sympify(moment, strict=True).xreplace(named) for moment in moments]
    return methods.write("prior", {"lengths": list(named.values())}, "Sequence[tuple[Value, Value]]", moments, pairs)


def _returning_all(codes: list[Code]) -> list[str]:
    return listing("return ", [code.text for code in codes])


def _returning_real(codes: list[Code]) -> list[str]:
    return _returning_all([code.real() for code in codes])
