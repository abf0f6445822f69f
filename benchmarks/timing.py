"""Timing and reporting shared by the benchmarks."""

import os
import platform
import statistics
import sys
import time

from sympy.core.cache import clear_cache


def forget_answers():
    """Empty SymPy's cache and the product's bounded ones. The others hold only the grammar and the runtime."""
    clear_cache()
    for name, module in list(sys.modules.items()):
        if name.startswith(("derive.", "codegen.")) and name != "codegen.emit.bundle":
            for value in vars(module).values():
                if hasattr(value, "cache_clear") and value.cache_info().maxsize:
                    value.cache_clear()


def timed(work, repeats=3, forget=True):
    """The median seconds of `work()` after one warm-up call, and its last result. Caches are emptied each time."""
    seconds = []
    for _ in range(repeats + 1):
        if forget:
            forget_answers()
        start = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds[1:] or seconds), result


def show(label, seconds, target=None, remark=""):
    """Print one line, and return whether the target is met."""
    met = target is None or seconds <= target
    verdict = "" if target is None else f"target {target:g} s{'' if met else ', MISSED'}"
    print(f"{label:44} {seconds:9.3f} s  {verdict:22} {remark}".rstrip(), flush=True)
    return met


def show_machine():
    threads = os.environ.get("OMP_NUM_THREADS", "all")
    print(f"Python {platform.python_version()} on {platform.machine()}, {os.cpu_count()} cores, threads: {threads}")
