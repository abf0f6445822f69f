"""The speed of a diagnosis, and its agreement with real training.

python benchmarks/diagnostics.py [--langevin PICTURE.png]
"""

import argparse
import sys

import numpy as np
from timing import show, show_machine, timed

from codegen import diagnostics
from codegen.diagnostics.plots import plot_training
from codegen.harness.plots.figures import save_figure

COSINES = {"activation": "cos(w*x)", "priors": {"w": "normal(0, 1)"}}
RAMP = {"equation": "u_x = sin(2 x)", "domain": {"x": [0, 4]}, "conditions": ["u = 1 at x = 0"]}
HALF_LINE = {"equation": "u_x = 0", "domain": {"x": [0, 80]}, "conditions": ["u = 1 at x = 0"]}
STRING = {"equation": "u_xx = sin(12 x)", "domain": {"x": [0, 2]}, "conditions": ["u = 0 on boundary"]}
POISSON = {
    "equation": "u_xx + u_yy = -2 pi^2 sin(pi x) sin(pi y)",
    "domain": {"x": [0, 1], "y": [0, 1]},
    "conditions": ["u = 0 on boundary"],
}
L_SHAPE = {
    "equation": "u_xx + u_yy = 0",
    "domain": {"polygon": [[0, 0], [2, 0], [2, 1], [1, 1], [1, 2], [0, 2]]},
    "conditions": ["u = x^2 on boundary"],
}
HEAT = {
    "equation": "u_t = 0.4 u_xx",
    "domain": {"x": [0, 1], "t": [0, 1]},
    "conditions": ["u = sin(pi x) at t = 0", "u = 0 on boundary"],
}
BELL = {"kernel": "exp(-5 (x - x')^2 - 5 (y - y')^2)"}
CASES = [
    ("1-D, cosine network", RAMP, COSINES, 1),
    ("1-D, toy model on 80 length scales", HALF_LINE, COSINES, 1),
    ("1-D, second order, tanh by quadrature", STRING, {"activation": "tanh"}, 1),
    ("1-D, ReLU", RAMP, {"activation": "relu"}, 1),
    ("2-D, Poisson, Gaussian kernel", POISSON, BELL, 10),
    ("2-D, Poisson, erf", POISSON, {"activation": "erf"}, 10),
    ("2-D, L-shape, Gaussian kernel", L_SHAPE, BELL, 10),
    ("2-D, heat, tanh by quadrature", HEAT, {"activation": "tanh"}, 10),
]


def speed(label, problem, prior, target):
    seconds, diagnosis = timed(lambda: diagnostics.diagnose(problem, **prior, eta=100, eta_boundary=1000))
    remark = f"{len(diagnosis.regression)} rows, quadrature error {diagnosis.quadrature_error:.0e}"
    return show(label, seconds, target, remark)


def agreement(picture):
    """Finite networks differ from the limit by a term in 1/width, which shows until the sampling error hides it."""
    points = np.linspace(0, 4, 33)
    for width, networks in ((8, 1024), (32, 512), (128, 128), (512, 64)):
        training = diagnostics.langevin(
            RAMP, points, **COSINES, eta=10, eta_boundary=100, width=width, networks=networks
        )
        distance, chance = training.disagreement, training.sampling_error
        print(f"Langevin, width {width:3}: {distance:.1%} apart, sampling error {chance:.1%}")
    save_figure(plot_training(training), picture)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--langevin", metavar="PICTURE.png", help="also train finite networks, and draw the widest")
    picture = parser.parse_args().langevin
    show_machine()
    met = [speed(*case) for case in CASES]
    if picture:
        agreement(picture)
    sys.exit(not all(met))
