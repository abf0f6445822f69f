"""Arguments and options that several commands share, and their reading."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from derive import Error, Operator
from derive.syntax import parse
from derive.syntax.names import declared_name, spelled_out

Equation = Annotated[
    str,
    typer.Argument(
        metavar="EQUATION",
        help="In quotes, as plain text, Unicode or LaTeX: `u_t = a u_xx`. Separate several with `;`.",
        show_default=False,
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Settings = Annotated[
    list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="Give a parameter a value. Repeatable.")
]
Coords = Annotated[
    list[str] | None,
    typer.Option("--coords", metavar="x,y,t", help="The coordinates, in order. By default those of the derivatives."),
]
Unknowns = Annotated[
    list[str] | None,
    typer.Option("--unknowns", metavar="u,v", help="The unknowns, in order. By default what is differentiated."),
]
Domain = Annotated[
    list[str] | None,
    typer.Option("--domain", metavar="x=LOW:HIGH", help="The interval of a coordinate, such as `x=0:2pi`. Repeatable."),
]
Ridge = Annotated[
    str | None,
    typer.Option("--ridge", metavar="H", help="An activation h(s) for characteristic directions, such as `tanh(s)`."),
]
ModelOutput = Annotated[
    Path | None, typer.Option("-o", "--output", metavar="MODEL.py", help="Save the trained model as one Python file.")
]
Plot = Annotated[Path | None, typer.Option("--plot", metavar="FILE", help="Draw the result, as PNG, PDF or SVG.")]
Verbose = Annotated[bool, typer.Option("--verbose", "-v", help="Show what the search tried, and why it stopped.")]
Seed = Annotated[int, typer.Option("--seed", metavar="N", min=0, help="The seed of the random draws.")]


def items(options: Sequence[str] | None) -> list[str]:
    """The entries of a repeatable option, each of which may list several with commas outside brackets."""
    found: list[str] = []
    for option in options or ():
        depth, start = 0, 0
        for k, character in enumerate(option + ","):
            depth += (character in "([{") - (character in ")]}")
            is_decimal_comma = option[k - 1 : k].isdigit() and option[k + 1 : k + 2].isdigit()
            if k == len(option) or (character == "," and not depth and not is_decimal_comma):
                found.append(option[start:k].strip())
                start = k + 1
    return [item for item in found if item]


def read_names(options: Sequence[str] | None) -> list[str] | None:
    return [name for item in items(options) for name in item.split()] or None


def read_assignments(options: Sequence[str] | None, flag: str = "--set", example: str = "k=2") -> dict[str, str]:
    """From `name=value` entries."""
    found: dict[str, str] = {}
    for item in items(options):
        name, sign, value = map(str.strip, item.partition("="))
        if not (name and sign and value):
            raise Error(f"cannot read `{flag} {item}`; write it as `{flag} {example}`")
        if found.setdefault(declared_name(name), value) != value:
            raise Error(f"{flag} gives {name} twice; keep one")
    return found


def read_interval(name: str, text: str, flag: str) -> list[str]:
    if len(ends := text.split(":")) != 2:
        raise Error(f"cannot read `{flag} {name}={text}`; write both ends, as in `{flag} {name}=0:1`")
    return ends


def read_domain(options: Sequence[str] | None) -> dict[str, Any] | None:
    spans = read_assignments(options, "--domain", "x=0:1")
    return {name: read_interval(name, text, "--domain") for name, text in spans.items()} or None


def read_operator(
    equation: str,
    coords: Sequence[str] | None,
    unknowns: Sequence[str] | None,
    settings: Sequence[str] | None,
    elsewhere: Sequence[str] | None = None,
    learn: Collection[str] = (),
) -> Operator:
    """A `--set` that changes nothing is refused as a slip, unless one of the texts `elsewhere` holds its name."""
    params = read_assignments(settings)

    def read(without: str | None = None) -> Operator:
        others = {name: value for name, value in params.items() if name != without}
        return parse(
            equation.strip(), coords=read_names(coords), unknowns=read_names(unknowns), params=others, names=learn
        )

    def is_used(name: str) -> bool:
        try:
            return name in spelled_out("".join(elsewhere or ())) or read(without=name) != operator
        except Error:
            return True

    operator = read()
    if idle := [name for name in params if not is_used(name)]:
        names = sorted({*map(str, operator.parameters), *params} - set(idle))
        raise Error(f"the equation has no parameter {idle[0]}; its parameters are: {', '.join(names) or 'none'}")
    return operator
