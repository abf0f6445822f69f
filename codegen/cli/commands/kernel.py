"""nullbasis kernel"""

from pathlib import Path
from typing import Annotated, Any

import typer
lazy import sympy

from codegen.cli import options, output
from codegen.cli.priors import Priors, read_priors
from codegen.destinations import KERNEL, check_destinations
from derive import Error
lazy from codegen.diagnostics.widths import errors_by_width
lazy from codegen.emit.kernels import kernel_source
lazy from codegen.files import write_atomically
lazy from derive.kernels.neuron import Neuron, read_neuron
lazy from derive.kernels.of_activation import neuron_kernel
lazy from derive.syntax.names import spelled_out
lazy from derive.syntax.printing import expression_text

Activation = Annotated[
    str,
    typer.Argument(metavar="ACTIVATION", help="One neuron, such as `relu(w*x + b)`.", show_default=False),
]
Coords = Annotated[
    list[str] | None, typer.Option("--coords", metavar="x,y,t", help="The coordinates. By default x, y, z and t.")
]
Output = Annotated[
    Path | None, typer.Option("-o", "--output", metavar="KERNEL.py", help="Save the kernel as a PyTorch module.")
]
Check = Annotated[bool, typer.Option("--check", help="Compare with random networks of growing width.")]


def kernel(
    activation: Activation,
    priors: Priors = None,
    destination: Output = None,
    check: Check = False,
    latex: Annotated[bool, typer.Option("--latex", help="Print LaTeX.")] = False,
    settings: options.Settings = None,
    coords: Coords = None,
    as_json: options.Json = False,
) -> None:
    """Find the kernel of an infinitely wide network, from its activation and the prior on its weights.

    Example: `nullbasis kernel "cos(w*x)" --prior w="normal(0, 1/l)"`
    """

    check_destinations((destination, KERNEL))
    values, laws = options.read_assignments(settings), read_priors(priors)
    if idle := [name for name in values if name not in spelled_out(" ".join([activation, *laws.values()]))]:
        raise Error(f"neither the activation nor a prior has a parameter {idle[0]}")
    neuron = read_neuron(activation.strip(), laws, options.read_names(coords), values)
    found = neuron_kernel(neuron)
    method = "quadrature" if found.has(sympy.Integral) else "closed form"
    errors = _errors_by_width(neuron, found) if check else {}
    if destination:
        write_atomically(destination, kernel_source(found, coords=neuron.coords))
    record = {"kernel": expression_text(found), "latex": sympy.latex(found), "method": method}
    if as_json:
        output.say_json(record | {"coords": neuron.coords, "errors_by_width": errors, "written": destination})
        return
    output.say(record["latex"] if latex else f"k = {record['kernel']}")
    if method == "quadrature":
        output.remark("There is no closed form; generated code evaluates this integral by quadrature.")
    if not neuron.priors:
        output.remark("No weight is random, so this is the kernel of one neuron; give each weight a --prior.")
    if errors:
        output.say(output.aligned([("width", "relative error"), *((str(n), f"{e:.2g}") for n, e in errors.items())]))
    if destination:
        output.remark(f"wrote {destination}")


def _errors_by_width(neuron: Neuron, found: Any) -> dict[int, float]:

    return errors_by_width(neuron, found)
