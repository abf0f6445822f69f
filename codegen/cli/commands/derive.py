"""nullbasis derive"""

from typing import Annotated

import typer

from codegen.cli import options, output
lazy from derive import display
lazy from derive.driver import activations


def derive(
    equation: options.Equation,
    latex: Annotated[bool, typer.Option("--latex", help="Print LaTeX.")] = False,
    every: Annotated[bool, typer.Option("--all", help="Write out every family, and long formulas in full.")] = False,
    ridge: options.Ridge = None,
    domain: options.Domain = None,
    settings: options.Settings = None,
    coords: options.Coords = None,
    unknowns: options.Unknowns = None,
    as_json: options.Json = False,
) -> None:
    """Derive the activations and the kernel of an equation, and prove that they obey it.

    Example: `nullbasis derive "u_xx + u_yy + k^2 u = 0"`
    """

    operator = options.read_operator(equation, coords, unknowns, settings, elsewhere=domain)
    derivation = activations(operator, domain=options.read_domain(domain), ridge=ridge)
    if as_json:
        output.say_json(display.record(derivation) | ({"latex": display.latex(derivation, every)} if latex else {}))
    else:
        output.say((display.latex if latex else display.text)(derivation, every))
