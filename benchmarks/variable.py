"""Variable coefficients: deriving families, computing a basis, and evaluating special functions."""

import sys
from functools import partial

import torch
from timing import show, show_machine, timed

import derive
from codegen.runtime.special_bessel import bessely
from codegen.runtime.special_hyper import hyper
from codegen.runtime.special_limit import hyp0f1

EQUATIONS = {
    "Black-Scholes": ("V_t + sigma^2 S^2 V_SS/2 + r S V_S - r V", {"S": [60, 160], "t": [0, 1]}),
    "rotation": ("x u_y - y u_x", {"x": [-1, 1], "y": [-1, 1]}),
    "radial heat": ("u_t = u_rr + u_r/r", {"r": [0, 2], "t": [0, 1]}),
    "Tricomi": ("u_yy = y u_xx", {"x": [-1, 1], "y": [-1, 1]}),
    "Mathieu, computed": ("u_xx + (2 - 1.4 cos(2x)) u", {"x": [0, 20]}),
    "boundary layer, computed": ("1e-8 u_xx + (2 + sin(x)) u_x + u", {"x": [0, 1]}),
}


def main():
    show_machine()
    met = [
        show(f"derive {name}", timed(partial(derive.activations, equation, domain=domain))[0], 1)
        for name, (equation, domain) in EQUATIONS.items()
    ]
    points = torch.linspace(0.01, 30, 1_000_000, dtype=torch.float64)
    show("Y0 at a million points", timed(lambda: bessely(0, points))[0])
    show("0F1(1; -r^2/4) at a million points", timed(lambda: hyp0f1(1, -(points**2) / 4))[0])
    show("1F1(-10.25; 1/2; x) at a million points", timed(lambda: hyper([-10.25], [0.5], points))[0])
    return not all(met)


if __name__ == "__main__":
    sys.exit(main())
