"""Which constants of the policy matter: `python benchmarks/ablation.py [NAME ...]`.

Each is removed, or doubled where removal has no meaning. The corpus's cases that read it are run again, the quick ones
first, until one changes. A constant that changes none is a candidate for deletion.
"""

import math
import sys
import time
from collections import defaultdict
from contextlib import ExitStack
from unittest.mock import patch

from corpus.case import figures
from engine import CASES, changes

from codegen.harness.policy import Policy

NEVER = math.inf
REMOVED = {
    **dict.fromkeys(["patience", "outclassed", "steep_decay", "largest_amplitude", "cancellation"], NEVER),
    **dict.fromkeys(["many_rows", "large_gain", "poor_error", "gap_dominance"], NEVER),
    **dict.fromkeys(["rapid_fall", "converging_misfit", "hard_misfit", "confounded", "used_up_share"], NEVER),
    **dict.fromkeys(["plausible_roughness", "covered_reach", "ascent_budget", "race_budget"], 1e30),
    **dict.fromkeys(["lead", "price_of_width", "sparse_caution", "rival_margin"], 0),
    **dict.fromkeys(["chance_evidence", "crowded_share", "settled_share", "merging_share"], 0),
    **dict.fromkeys(["negative_guesses", "most_hollows", "reweightings", "reuse_slack"], 0),
    **dict.fromkeys(["nodes_on_a_piece", "least_promise", "least_unit", "handful", "noiseless_misfit"], 0),
    **dict.fromkeys(["special_cost", "complex_cost", "assisting_share", "trend_decay"], 1),
    **dict.fromkeys(["radial_crowding", "slight_gain", "audit_slack", "decisive_error", "gap_caution"], 1),
    "idle_steps": 10**6,
    "refined_within": (30, 30),
    "collocation_periods": (1.5,),
    "dampings": (1,),
    "step_lengths": (1,),
}
NAMES = [name for name in vars(Policy) if not name.startswith("_")]


class Watcher:
    """Stands in for a constant, and notes that it was read."""

    def __init__(self, name, read):
        self.name, self.value, self.read = name, getattr(Policy, name), read

    def __get__(self, *_):
        self.read.add(self.name)
        return self.value


def readers():
    """For each constant, the cases that read it, the quick ones first; and each case's figures."""
    seconds, cases, baseline = {}, defaultdict(list), {}
    for case in CASES:
        read, start = set(), time.process_time()
        with ExitStack() as stack:
            for name in NAMES:
                stack.enter_context(patch.object(Policy, name, Watcher(name, read)))
            baseline[case] = figures(CASES[case])
        seconds[case] = time.process_time() - start
        for name in read:
            cases[name].append(case)
    return {name: sorted(cases[name], key=seconds.get) for name in NAMES}, baseline


def effect(name, cases, baseline):
    value = getattr(Policy, name)
    doubled = tuple(2 * entry for entry in value) if isinstance(value, tuple) else 2 * value
    with patch.object(Policy, name, REMOVED.get(name, doubled)):
        for case in cases:
            try:
                worse, better = changes(figures(CASES[case]), baseline[case])
            except Exception as failure:
                return f"{case} fails: {str(failure)[:60]}"
            if worse or better:
                return f"{case}: " + ", ".join([f"worse {key}" for key in worse] + [f"better {key}" for key in better])
    return f"NO EFFECT on the {len(cases)} cases that read it"


if __name__ == "__main__":
    cases, baseline = readers()
    for name in sys.argv[1:] or NAMES:
        print(
            f"{name:24} {'removed' if name in REMOVED else 'doubled':8} {effect(name, cases[name], baseline)}",
            flush=True,
        )
