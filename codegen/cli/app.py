"""The list of commands, and what happens around every one of them."""

import io
import os
import re
import sys
from collections.abc import Sequence
from typing import Annotated
lazy from importlib.metadata import version

import typer

from codegen.cli import output
from codegen.cli.commands.compare import compare
from codegen.cli.commands.derive import derive
from codegen.cli.commands.diagnose import diagnose
from codegen.cli.commands.example import example
from codegen.cli.commands.fit import fit
from codegen.cli.commands.generate import generate
from codegen.cli.commands.kernel import kernel
from codegen.cli.commands.predict import predict
from codegen.cli.commands.solve import solve
from codegen.cli.commands.verify import verify
from derive import Error

COMMANDS = (
    example,
    derive,
    generate,
    fit,
    solve,
    predict,
    compare,
    verify,
    kernel,
    diagnose,
)

REFUSED, FAULT = 2, 70
_OPTION = re.compile(r"--[a-z][-a-z]*(=.*)?|--|-[a-zA-Z]", re.DOTALL)


def run(arguments: Sequence[str] | None) -> int:
    arguments = [_shielded(argument) for argument in (sys.argv[1:] if arguments is None else arguments)]
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        typer.main.get_command(_app(arguments)).main(arguments or ["--help"], prog_name="nullbasis")
    except SystemExit as end:
        return int(end.code or 0)
    except Exception as error:
        if os.environ.get("NULLBASIS_TRACEBACK"):
            raise
        message, status = _explained(error)
        output.complain(message, as_json="--json" in arguments)
        return status
    return 0


def _shielded(argument: str) -> str:
    """A space in front keeps an equation such as `-u_xx = 1` from being taken for an option."""
    return f" {argument}" if argument.startswith("-") and not _OPTION.fullmatch(argument) else argument


def _explained(error: Exception) -> tuple[str, int]:
    if isinstance(error, Error):
        return str(error), REFUSED
    if isinstance(error, OSError):
        return f"cannot use {error.filename or 'a file'}: {error.strerror or error}", REFUSED
    if isinstance(error, MemoryError):
        return "out of memory; use fewer rows or a smaller width", FAULT
    advice = "This is a fault in nullbasis; run it again with NULLBASIS_TRACEBACK=1 to see where."
    return f"{type(error).__name__}: {error}\n{advice}", FAULT


def _app(arguments: Sequence[str]) -> typer.Typer:
    """With only the command that is called for, since Typer takes a while over each."""
    app = typer.Typer(
        add_completion=False,
        rich_markup_mode="markdown",
        context_settings={"help_option_names": ["-h", "--help"]},
        epilog="Exit status: 0 for success or proved, 1 for refuted or undecided, 2 for refused input.",
    )
    app.callback()(_overview)
    for command in [command for command in COMMANDS if command.__name__ in arguments[:1]] or COMMANDS:
        app.command()(command)
    return app


def _show_version(is_wanted: bool) -> None:
    if is_wanted:
        output.say(f"nullbasis {version('nullbasis')}")
        raise typer.Exit


def _overview(
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """From a linear differential equation to a proved, trained PyTorch network that obeys it exactly.

    Start with `nullbasis example`, or `nullbasis derive "u_t = a u_xx"`.
    """
