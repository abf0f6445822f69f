"""True against reported errors on manufactured problems: `python benchmarks/honesty.py [COUNT [FIRST]]`."""

import sys
import time
from collections import Counter
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from manufactured import manufacture, outcome  # noqa: E402
from timing import show_machine  # noqa: E402


def verdict(found):
    if found is None:
        return "refused"
    if not found.is_honest:
        return "DISHONEST"
    return "flagged" if found.is_flagged else "six digits" if found.error < 1e-6 else "fewer digits"


def main(count=216, first=0):
    show_machine()
    tally, worst = Counter(), 0.0
    for seed in range(first, first + count):
        case, start = manufacture(seed), time.process_time()
        found = outcome(case)
        tally[verdict(found)] += 1
        figures = f"true {found.error:8.1e}  reported {found.reported:8.1e}" if found else ""
        worst = max(worst, min(found.error, 1) / max(found.reported, 1e-13)) if found else worst
        print(
            f"{seed:4} {case.kind:20} {time.process_time() - start:5.1f} s  {figures:34} {verdict(found)}", flush=True
        )
    print(", ".join(f"{number} {name}" for name, number in tally.most_common()))
    print(f"The true error is at most {worst:.2g} times the reported one.")
    return tally["DISHONEST"] > 0


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
