"""Writes catalogue.md beside this file: `python docs/catalogue.py`. Only the equations are given here."""

from collections.abc import Iterator
from itertools import combinations_with_replacement
from pathlib import Path

import sympy

import derive
from derive.display.neurons import abbreviated, prior_at_unit_length, readable_neurons
from derive.syntax.printing import expression_text

INTRODUCTION = """\
# Catalogue of equations, kernels and activations

Section 5 of Ranftl (2022) proposes a catalogue of physical laws with their kernels and activations. Here it is for the
usual equations, as `nullbasis derive` finds and proves them. Nothing is looked up: an equation that is not listed goes
through the same rules. `python docs/catalogue.py` writes this page.

- Each activation φ obeys its equation for every value of its weights, so a network of any width does.
- The kernel is the covariance of an infinitely wide network: the sum of E[φ(x) φ(x')*] over the activations, doubled
  for those with a random phase b. The second point's coordinates carry a prime.
- Priors are `normal(mean, standard deviation)` or `uniform(low, high)`, at unit length. A domain rescales them.
- These are the families of the default network. `nullbasis derive EQUATION --all` adds the sources, ridges and
  polynomials, and writes out the kernels that are left as a mean here.
"""

SYSTEMS_HEADING = """\
## Systems

An activation has one entry for each unknown. The kernel is a matrix with k(x, x') = k(x', x)ᵀ; its upper half is shown.
"""

SCALAR = {
    "Ordinary equations": {
        "Helmholtz, the paper's example": "u_xx + nu^2 u = 0",
        "growth and decay": "u_xx = m^2 u",
        "damped oscillator": "u_tt + 2 g u_t + (g^2 + w^2) u = 0",
        "critical damping": "u_tt + 2 g u_t + g^2 u = 0",
        "modes of a beam": "u_xxxx = k^4 u",
        "Airy": "u_xx = x u",
        "Bessel": "x^2 u_xx + x u_x + (x^2 - n^2) u = 0",
        "Euler": "x^2 u_xx + x u_x + u = 0",
    },
    "Steady fields": {
        "Laplace": "u_xx + u_yy = 0",
        "Laplace, 3-D": "u_xx + u_yy + u_zz = 0",
        "Helmholtz": "u_xx + u_yy + k^2 u = 0",
        "Helmholtz, 3-D": "u_xx + u_yy + u_zz + k^2 u = 0",
        "screened Poisson": "u_xx + u_yy = m^2 u",
        "screened Poisson, 3-D": "u_xx + u_yy + u_zz = m^2 u",
        "anisotropic conduction": "u_xx + 4 u_yy = 0",
        "biharmonic": "u_xxxx + 2 u_xxyy + u_yyyy = 0",
    },
    "Evolution": {
        "transport": "u_t + c u_x = 0",
        "heat": "u_t = a u_xx",
        "heat, 2-D": "u_t = a (u_xx + u_yy)",
        "advection and diffusion": "u_t + v u_x = a u_xx",
        "Schrödinger": "i u_t + u_xx/2 = 0",
        "waves": "u_tt = c^2 u_xx",
        "waves, 2-D": "u_tt = c^2 (u_xx + u_yy)",
        "Klein–Gordon": "u_tt = u_xx - m^2 u",
        "linear Korteweg–de Vries": "u_t + u_xxx = 0",
        "vibrating beam": "u_tt + u_xxxx = 0",
        "transport in a stretching flow": "u_t + x u_x = 0",
        "heat in a cylinder": "u_t = u_rr + u_r/r",
    },
}

SYSTEMS = {
    "Divergence-free fields": "u_x + v_y = 0",
    "Curl-free fields": "u_y = v_x",
    "Cauchy–Riemann": "u_x = v_y; u_y = -v_x",
    "Sound in a pipe": "p_t + v_x = 0; v_t + p_x = 0",
    "Stokes flow": "u_xx + u_yy = p_x; v_xx + v_yy = p_y; u_x + v_y = 0",
    "Plane elasticity, Poisson's ratio 1/4": "3 u_xx + u_yy + 2 v_xy = 0; v_xx + 3 v_yy + 2 u_xy = 0",
    "Divergence-free fields, 3-D": "div B = 0 for B(x, y, z)",
    "Maxwell": "div E = 0; div B = 0; curl E = -B_t; curl B = E_t for E(x, y, z, t), B(x, y, z, t)",
}

LONGEST_LINE = 160
MEAN = "the mean over the prior"


def catalogue() -> str:
    tables = [table(title, equations) for title, equations in SCALAR.items()]
    return "\n".join([INTRODUCTION, *tables, SYSTEMS_HEADING, *(system(*entry) for entry in SYSTEMS.items())])


def table(title: str, equations: dict[str, str]) -> str:
    head = [f"## {title}", "", "| equation | kernel | activations, and their prior |", "|---|---|---|"]
    return "\n".join([*head, *(row(*entry) for entry in equations.items()), ""])


def row(name: str, equation: str) -> str:
    derivation = derive.activations(equation)
    kernel = f"`{expression_text(derivation.kernel)}`" if has_closed_kernel(derivation) else MEAN
    formulas = [f"`{line}`" for line in activations(derivation)]
    return f"| {name}<br>`{equation}` | {kernel} | {'<br>'.join([*formulas, *small_print(derivation)])} |"


def system(name: str, equation: str) -> str:
    derivation = derive.activations(equation)
    lines = [equation, "", *activations(derivation), *small_print(derivation), "", *matrix_kernel(derivation)]
    heading = [f"### {name}", "", f"The unknowns are ({', '.join(derivation.operator.unknowns)}).", ""]
    return "\n".join([*heading, "```text", *lines, "```", ""])


def has_closed_kernel(derivation: derive.Derivation) -> bool:
    return all(family.closed_kernel or family.is_finite for family in derivation.primary)


def activations(derivation: derive.Derivation) -> Iterator[str]:
    operator = derivation.operator
    fields = [field for family in derivation.primary for field in readable_neurons(operator, family).fields]
    shown, names = abbreviated(operator, fields)
    for field in shown:
        entries = ", ".join(map(expression_text, field))
        yield f"φ = {entries}" if len(field) == 1 else f"φ = ({entries})"
    yield from (f"{name} = {expression_text(part)}" for name, part in names.items())


def small_print(derivation: derive.Derivation) -> Iterator[str]:
    """The weights that share each prior, and where the activations hold."""
    sharing: dict[str, dict[str, None]] = {}
    for family in derivation.primary:
        for weight in readable_neurons(derivation.operator, family).weights:
            law, numbers = prior_at_unit_length(weight.prior)
            sharing.setdefault(f"{law}({', '.join(map(expression_text, numbers))})", {})[weight.symbol.name] = None
    yield from (f"{', '.join(names)} ~ {prior}" for prior, names in sharing.items())
    if derivation.conditions:
        yield "if " + ", ".join(map(expression_text, derivation.conditions))
    yield from sorted({family.region for family in derivation.primary} - {"everywhere"})


def matrix_kernel(derivation: derive.Derivation) -> list[str]:
    if not has_closed_kernel(derivation):
        return [f"k = {MEAN}"]
    pairs = combinations_with_replacement(enumerate(derivation.operator.unknowns), 2)
    kernel = derivation.kernel.applyfunc(sympy.signsimp)
    lines = [f"k[{first}, {second}] = {expression_text(kernel[i, j])}" for (i, first), (j, second) in pairs]
    return lines if max(map(len, lines)) <= LONGEST_LINE else [f"k = {MEAN}, which has a long closed form"]


if __name__ == "__main__":
    Path(__file__).with_suffix(".md").write_text(catalogue(), encoding="utf-8")
