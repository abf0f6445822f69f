"""nullbasis predict"""

import inspect
import re
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Annotated, Any, BinaryIO

import typer
lazy import numpy as np
lazy import torch

from codegen.cli import options, output
from codegen.destinations import Kind, check_destinations
from codegen.files import read_text, write_atomically
from derive import Error
from derive.box import real_number
lazy from codegen.harness.tables import read_table
lazy from codegen.loading import run

Model = Annotated[Path, typer.Argument(metavar="MODEL.py", help="A file from `fit`, `solve` or `generate`.")]
Points = Annotated[Path, typer.Argument(metavar="POINTS.csv", help="A table with a column for each coordinate.")]
Destination = Annotated[
    Path | None,
    typer.Option("-o", "--output", metavar="VALUES.csv", help="The file to write. By default it is printed."),
]
Std = Annotated[bool, typer.Option("--std", help="Add the standard deviation of a fitted field, without the noise.")]

LARGEST_MODEL = 500_000_000
"""Bytes in a model file."""
_BLOCK = 50_000
_LONGEST_HEADER = 2**16
_EVERY_DIGIT = re.compile(r"[1-9]\d{13}")
_ROUNDING = 1e-12


def predict(
    model: Model,
    points: Points,
    std: Std = False,
    destination: Destination = None,
    settings: options.Settings = None,
    as_json: options.Json = False,
) -> None:
    """Evaluate a saved model at the points of a table. The model file is run as Python: use only files you trust.

    Example: `nullbasis predict model.py points.csv --std -o values.csv`
    """
    module = _module(model)
    network = _built(module.Network, options.read_assignments(settings))
    if std and not hasattr(network, "uncertainty"):
        raise Error(f"{model} holds no uncertainty, since it was not fitted to data; leave out --std")
    table = read_table(points, network.coords, origins=getattr(module, "TIME_ORIGINS", {}))
    earlier = Kind("a table of predictions at these points", partial(_holds_predictions, network, table))
    check_destinations((destination, earlier), inputs=[model, points])
    for note in table.notes:
        output.remark(f"note: {note}")
    columns = table | _evaluated(network, table, std)
    if destination:
        write_atomically(destination, _csv(columns))
        output.remark(f"wrote {destination}")
    if as_json:
        output.say_json({"written": [destination], "notes": table.notes} if destination else columns)
    elif not destination:
        output.say(_csv(columns).rstrip("\n"))


def _module(path: Path) -> Any:
    source = read_text(path, LARGEST_MODEL, "that is more than any model, so check the file's name")
    if "class Network(" not in source:
        raise Error(f"{path} is not a model; name a file that `fit`, `solve` or `generate` wrote, and then the points")
    try:
        module = run(source)
        module.Network.coords, module.Network.unknowns  # noqa: B018
    except Exception as error:
        raise Error(f"cannot run {path}, which may be damaged; write it again ({error!r})") from None
    return module


def _built(network: Any, settings: Mapping[str, str]) -> Any:
    """Generated code calls `lambda` `lambda_`."""
    required = [name for name, p in inspect.signature(network).parameters.items() if p.default is p.empty]
    arguments = {name.rstrip("_"): name for name in required}
    if strangers := [name for name in settings if name not in arguments]:
        raise Error(
            f"the model has no free parameter {strangers[0]}; its free ones are: {', '.join(arguments) or 'none'}"
        )
    if missing := [name for name in arguments if name not in settings]:
        raise Error(f"the model needs a value for {missing[0]}; give one with --set {missing[0]}=...")
    try:
        return network(**{arguments[name]: real_number(value) for name, value in settings.items()})
    except (ValueError, RuntimeError) as refusal:
        raise Error(f"cannot build the model: {refusal}") from None


def _evaluated(network: Any, table: Mapping[str, Any], std: bool) -> dict[str, Any]:
    blocks = torch.tensor(np.column_stack(list(table.values()))).split(_BLOCK)
    values, spreads = [], []
    with torch.no_grad(), output.progress("predicting") as advance:
        for k, block in enumerate(blocks):
            advance("predicting", k / len(blocks))
            values.append(network(block))
            spreads += [network.std(block)] if std else []
    columns = dict(zip(network.unknowns, torch.cat(values).numpy().T, strict=True))
    if undefined := int((~torch.cat(values).isfinite()).any(1).sum()):
        output.remark(f"note: the model is not finite at {undefined} of the points, which lie outside its region")
    if std:
        columns |= {f"{name}_std": s for name, s in zip(network.unknowns, torch.cat(spreads).numpy().T, strict=True)}
    return columns


def _csv(columns: Mapping[str, Any]) -> str:
    """No cell can act as a spreadsheet formula: numbers are numbers, and the rest starts with a bracket or letter."""
    header = ",".join(name if name.isidentifier() else "\"'" + name.replace('"', '""') + '"' for name in columns)
    cells = [map(_complex if column.dtype.kind == "c" else repr, column.tolist()) for column in columns.values()]
    return "\n".join([header, *map(",".join, zip(*cells, strict=True)), ""])


def _holds_predictions(network: Any, points: Mapping[str, Any], file: BinaryIO) -> bool:
    """Whether a file has the columns and points that would be written, and values with every digit, or the same ones.

    Measurements may have those columns and points too, but an instrument gives fewer digits.
    """
    names, split = [*points, *network.unknowns], len(points)
    header = file.readline(_LONGEST_HEADER).decode(errors="replace").rstrip().split(",")
    if header not in (names, [*names, *(f"{name}_std" for name in network.unknowns)]):
        return False
    try:
        cells = [line.decode().rstrip().split(",") for line in file]
        old = np.array(cells, complex).reshape(-1, len(header))
    except ValueError:
        return False
    if not np.array_equal(old[:, :split], np.column_stack(list(points.values()))):
        return False
    if np.mean([bool(_EVERY_DIGIT.search(cell.replace(".", ""))) for row in cells for cell in row[split:]]) >= 0.5:
        return True
    new = np.column_stack(list(_evaluated(network, points, std=False).values()))
    size = abs(new[np.isfinite(new)]).max(initial=0)
    return np.allclose(old[:, split : len(names)], new, rtol=0, atol=_ROUNDING * size, equal_nan=True)


def _complex(value: complex) -> str:
    return f"({value.real!r}{value.imag:+}j)"
