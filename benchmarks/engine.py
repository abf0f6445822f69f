"""The engine against its frozen corpus: `python benchmarks/engine.py [--freeze] [CASE ...]`."""

import json
import sys
import time
from pathlib import Path

from corpus.case import figures
from corpus.fits import FITS
from corpus.solves import SOLVES
from timing import show_machine

CASES = SOLVES | FITS
FROZEN = Path(__file__).with_name("corpus") / "frozen.json"
SLACK = {"error": 2, "reported": 2, "width": 1.25, "work": 1.25}
"""Another order of the same sums moves an error by such factors, and may change a search by one step."""
ROUNDING = 1e-13


def changes(found, frozen):
    """The figures that are worse beyond their slack, and those that are better. A report must stay honest."""
    floors = {"error": ROUNDING, "reported": max(ROUNDING, found["error"]), "width": 1, "work": 1e4}
    ratios = {key: max(found[key], floor) / max(frozen[key], floor) for key, floor in floors.items()}
    worse = [key for key, ratio in ratios.items() if not ratio <= SLACK[key]]
    understated = [max(f["error"], ROUNDING) / max(f["reported"], ROUNDING) for f in (found, frozen)]
    worse += ["honesty"] * (understated[0] > max(10, understated[1]))
    return worse, [key for key, ratio in ratios.items() if ratio < 1 / SLACK[key]]


def main(*arguments):
    show_machine()
    frozen, count = json.loads(FROZEN.read_text()) if FROZEN.exists() else {}, 0
    for name in [name for name in arguments if name != "--freeze"] or CASES:
        start, found = time.process_time(), figures(CASES[name])
        worse, better = changes(found, frozen.get(name, found))
        count += bool(worse)
        remarks = [f"WORSE {key} ({frozen[name].get(key)})" for key in worse] + [f"better {key}" for key in better]
        line = "error {error:7.1e}  reported {reported:7.1e}  width {width:4}  work {work:7.1e}".format(**found)
        print(f"{name:22} {time.process_time() - start:5.2f} s  {line}  {', '.join(remarks)}", flush=True)
        if "--freeze" in arguments:
            frozen[name] = found
            rows = ",\n".join(f" {json.dumps(key)}: {json.dumps(value)}" for key, value in frozen.items())
            FROZEN.write_text(f"{{\n{rows}\n}}\n")
    print(f"{count} got worse")
    return count > 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
