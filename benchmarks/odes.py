"""How long ODEs with variable coefficients take to derive and prove: python benchmarks/odes.py [kamke.jsonl]

The optional file has one JSON object a line: `id`, `coeffs` (of y, y', y'', ... as text) and `params` (their names).
"""

import json
import statistics
import sys
import time
from collections import Counter
from pathlib import Path

import sympy
from timing import show, show_machine

import derive
from derive.operator import symbol
from derive.syntax import read_expression

TARGET = 10.0
"""Seconds for any one equation, solved or not."""

EQUATIONS = {
    "Airy": ("u'' = x u", [-10, 2]),
    "Bessel, with the axis": ("u'' + u'/x + (9 - 4/x^2) u", [0, 3]),
    "Legendre": ("(1 - x^2) u'' - 2 x u' + 6 u", [-0.9, 0.9]),
    "quantum oscillator": ("u'' + (5 - x^2) u", [-3, 3]),
    "Morse potential": ("u'' + (3 - 8 (1 - exp(-x))^2) u", [-1, 4]),
    "circular plate": ("u'''' + 2 u'''/x - u''/x^2 + u'/x^3 = 16 u", [0, 1]),
    "Gauss, symbolic": ("x (1 - x) u'' + (c - (a + b + 1) x) u' = a b u", None),
    "Mathieu, which is declined": ("u'' + (a - 2 q cos(2 x)) u", None),
}


def attempt(equation, interval=None):
    """The seconds taken, and whether a closed form was proved. The rule has caches, so only a first call counts."""
    start = time.perf_counter()
    try:
        is_proved = derive.activations(equation, domain=interval and {"x": interval}).status == "proved"
    except derive.Error:
        is_proved = False
    return time.perf_counter() - start, is_proved


def equation_of(row):
    y = sympy.Function("y")(x := symbol("x"))
    return sum(read_expression(c, names=["x", *row["params"]]) * y.diff(x, k) for k, c in enumerate(row["coeffs"]))


def sweep(path):
    rows = [json.loads(line) for line in Path(path).read_text(encoding="utf-8").splitlines()]
    results = [(*attempt(equation_of(row)), len(row["coeffs"]) - 1, row["id"]) for row in rows]
    totals, solved = Counter(r[2] for r in results), Counter(r[2] for r in results if r[1])
    for order, total in sorted(totals.items()):
        print(f"order {order}: {solved[order]} of {total} proved")
    show("median", statistics.median(r[0] for r in results), remark=f"{solved.total()} of {len(rows)} proved")
    return show(f"slowest ({max(results)[3]})", max(results)[0], TARGET)


def main():
    show_machine()
    met = [show(name, attempt(*case)[0], TARGET) for name, case in EQUATIONS.items()]
    met += [sweep(path) for path in sys.argv[1:]]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
