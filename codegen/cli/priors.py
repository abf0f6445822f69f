"""The option that gives weights their priors."""

from collections.abc import Sequence
from typing import Annotated

import typer

from codegen.cli.options import items
from derive import Error

Priors = Annotated[
    list[str] | None,
    typer.Option(
        "--prior",
        metavar="WEIGHT=PRIOR",
        help="`w=normal(0,1)`, `b=uniform(0,2pi)`, `w1,w2=sphere(1)` or a fixed value. Repeatable.",
    ),
]


def read_priors(options: Sequence[str] | None) -> dict[str, str]:
    """Names with no `=` of their own share the prior that follows them."""
    priors: dict[str, str] = {}
    waiting: list[str] = []
    for item in items(options):
        name, sign, prior = map(str.strip, item.partition("="))
        waiting.append(name)
        if name and sign and prior:
            if priors.setdefault(", ".join(waiting), prior) != prior:
                raise Error(f"--prior gives {name} twice; keep one")
            waiting = []
    if waiting:
        raise Error(f'cannot read `--prior {",".join(waiting)}`; write it as `--prior w="normal(0, 1)"`')
    return priors
