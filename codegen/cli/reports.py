"""A trained model's report, for people and as JSON."""

import math
import textwrap
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from codegen.cli import output
from derive.display.records import operator_record
lazy from codegen.harness.report.result import Fit

WRONG_LAW = (
    "The equation does not explain the data: what is left after the fit has structure that noise cannot account for. "
    "Check the equation's terms, coefficients and units, or find a coefficient with --learn."
)
FALLS_SHORT = "The problem is not solved: the result falls short, and should not be relied on."
_WIDTH = 100


def show_fit(fit: Fit, written: Sequence[Path | None], as_json: bool, verbose: bool = False) -> None:
    files = [path for path in written if path]
    if as_json:
        found = {"params": fit.params, "params_std": fit.params_std, **asdict(fit.report), "written": files}
        if not verbose:
            del found["trace"]
        output.say_json({"explains_data": fit.report.explains_data} | operator_record(fit.operator) | found)
        return
    if verbose:
        output.say(output.aligned(_trace(fit)) + "\n")
    if not fit.report.explains_data:
        output.say(textwrap.fill(FALLS_SHORT if fit.report.falls_short else WRONG_LAW, _WIDTH) + "\n")
    output.say(output.aligned([*_rows(fit), *(("wrote", str(path)) for path in files)]))
    for note in fit.report.notes:
        output.say(textwrap.fill(f"note: {note}", _WIDTH, subsequent_indent="  ", break_on_hyphens=False))


def _rows(fit: Fit) -> list[tuple[str, str]]:
    report = fit.report
    neurons = ", ".join(f"{count} {name}" for name, count in report.families.items())
    guarantee = "each is proved to obey the equation" if report.exact else "not all are proved to obey the equation"
    noise = ", ".join(f"{level:.2g} in {name}" for name, level in report.noise.items())
    proviso = "" if report.explains_data or report.falls_short else "; only if the equation held"
    return [
        ("equation", str(fit.operator)),
        *(("learnt", f"{name} {with_error(value, fit.params_std.get(name))}") for name, value in fit.params.items()),
        ("neurons", f"{neurons}; {guarantee}"),
        *([("noise", noise)] if noise else []),
        ("error", f"{report.error:.1e} (of the field, estimated, relative L2{proviso})"),
        ("residual", f"{report.residual:.1e} (of the equation, measured by autograd, relative)"),
    ]


def _trace(fit: Fit) -> list[tuple[str, ...]]:
    steps = (
        (s.proposer, str(s.width), str(s.rows), f"{s.misfit:.1e}", f"{s.score:.1f}", s.remark) for s in fit.report.trace
    )
    return [("tried", "neurons", "rows", "misfit", "score", ""), *steps]


def with_error(value: float, std: float | None) -> str:
    """With the digits that the standard error supports."""
    if std is None or not math.isfinite(value + std):
        return "is not determined by the data"
    digits = math.floor(math.log10(abs(value))) - math.floor(math.log10(std)) + 2 if value and std else 15
    return f"= {value:#.{min(max(digits, 1), 15)}g}".rstrip(".") + f" ± {std:.2g}"
