"""Deriving and proving systems from their text, and fitting plane waves to Maxwell's equations."""

import sys

import numpy as np
from timing import show, show_machine, timed

import derive
from codegen import harness

MAXWELL = "div E = 0; div B = 0; curl E = -B_t; curl B = E_t"
STOKES = "mu laplace(u) = grad p; div u = 0"
ELASTICITY = "mu laplace(u) + (lam + mu) grad(div u)"
DERIVATIONS = [
    ("Maxwell", MAXWELL, "xyzt", 2),
    ("Stokes in 3-D", STOKES, "xyz", 2),
    ("elasticity in 3-D", f"{ELASTICITY} = 0", "xyz", 2),
    ("Stokes in 2-D", STOKES, "xy", None),
    ("elastic waves in 3-D", f"{ELASTICITY} = rho u_tt", "xyzt", None),
]
# Wave vectors, and electric fields at right angles to them.
WAVES = [
    ((0, 0, 1), (1, 1, 0)),
    ((0, 3, -2), (-7, 2, 3)),
    ((0, -1, 1), (1, -1, -1)),
    ((1, 0, 2), (-2, 0, 1)),
    ((-1, 1, 1), (3, 2, 1)),
]


def plane_waves(points):
    field = np.zeros((len(points), 6))
    for k, electric in np.array(WAVES, float):
        frequency = np.linalg.norm(k)
        phase = points[:, :3] @ k - frequency * points[:, 3]
        field += np.outer(np.cos(phase), [*electric, *np.cross(k, electric) / frequency])
    return field


def fit_maxwell():
    points, fresh = np.split(np.random.default_rng(0).uniform([-1, -1, -1, 0], [1, 1, 1, 2], (1100, 4)), [100])
    unknowns = [field + axis for field in "EB" for axis in "xyz"]
    data = dict(zip([*"xyzt", *unknowns], np.hstack([points, plane_waves(points)]).T, strict=True))
    seconds, fit = timed(lambda: harness.fit(MAXWELL, data, coords=list("xyzt")))
    order = [fit.operator.unknowns.index(name) for name in unknowns]
    error = np.linalg.norm(fit.predict(fresh)[:, order] - plane_waves(fresh)) / np.linalg.norm(plane_waves(fresh))
    return show("fit five Maxwell waves to 100 points", seconds, 3, f"error {error:.1e}") and error < 1e-8


def derive_system(name, text, coords, target):
    seconds, derivation = timed(lambda: derive.activations(text, coords=list(coords)))
    return show(f"derive and prove {name}", seconds, target, f"{len(derivation.families)} families")


if __name__ == "__main__":
    show_machine()
    sys.exit(not all([*(derive_system(*case) for case in DERIVATIONS), fit_maxwell()]))
