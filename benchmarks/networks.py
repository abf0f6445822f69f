"""Generated networks: the time of a training step, and the memory that ten million points take.

Each measurement of memory runs in a process of its own. Give a smaller number of points for a quick look.
"""

import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

import torch
from rivals.expressions import training_step, unit_points
from timing import show, show_machine, timed

import codegen
import derive

MOST_BYTES = 1e9
NETWORKS = {
    "heat waves": ("u_t = u_xx", None),
    "Stokes waves": ("u_xx + u_yy = p_x; v_xx + v_yy = p_y; u_x + v_y = 0", None),
    "Laplace sources": ("u_xx + u_yy", "sources"),
    "waves and ridges": ("u_tt = u_xx + u_yy", ["waves", "ridges"]),
}


def build(name, width):
    equation, families = NETWORKS[name]
    domain = dict.fromkeys(derive.parse(equation).coords, (0, 1))
    return codegen.module(equation, width=width, domain=domain, families=families)


def peak_bytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def measure_memory(name, count):
    """For each task, its seconds and the peak so far beyond the points, the values and their gradients."""
    network = build(name, 32)
    points = unit_points(network, count)
    before, size = peak_bytes(), 8 * count * len(network.unknowns)
    tasks = {
        "values": (torch.no_grad()(lambda: network(points)), size),
        "gradients": (lambda: network(points.requires_grad_()).sum().backward(), size + points.nbytes),
    }
    results = {}
    for task, (work, needed) in tasks.items():
        start = time.perf_counter()
        work()
        results[task] = time.perf_counter() - start, peak_bytes() - before - needed
    return results


def main(count=10_000_000):
    show_machine()
    excesses = []
    for name in NETWORKS:  # First, since a new process inherits this one's peak.
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            for task, (seconds, excess) in pool.submit(measure_memory, name, count).result().items():
                excesses.append(excess)
                remark = f"{max(excess, 0) / 1e6:.0f} MB beyond input and output{', MISSED' * (excess > MOST_BYTES)}"
                show(f"{name}, {task}, {count:.0e} points", seconds, remark=remark)
    for name in NETWORKS:
        network = build(name, 256)
        points = unit_points(network, 20_000)
        show(f"{name}, step, 20,000 points", timed(partial(training_step, network, points), forget=False)[0])
        show(f"{name}, u_xx, 20,000 points", timed(partial(network.derivative, points, "x", "x"), forget=False)[0])
    return max(excesses) > MOST_BYTES


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
