"""Fits of manufactured solutions: exact, noisy, with unknown coefficients, and with a million rows."""

import resource
import sys

import numpy as np
from scipy.special import j0, y0
from timing import show, show_machine, timed

from codegen import harness


def wave(x, y, t):
    return np.cos(2 * (x - t)) + np.cos(3 * (y + t)) + np.exp(-2 * (0.6 * x + 0.8 * y - t) ** 2)


def ring(k):
    return lambda x, y: y0(k * np.hypot(x + 0.5, y - 0.3))


def cooling(x, t):
    return np.sin(3 * x) * np.exp(-1.8 * t) + np.cos(7 * x) * np.exp(-9.8 * t)


def swing(t):
    return np.exp(-t) * np.cos(np.sqrt(48) * t)


def pulses(x, t):
    return np.exp(-30 * (x - 0.8 * t) ** 2) + np.sin(9 * (x + 0.8 * t))


def drum(x, y):
    return j0(10 * np.hypot(x, y))


# label, equation, coordinates, field, rows, noise, coefficients to learn, target in seconds
CASES = [
    ("Helmholtz, 1,000 exact", "u_xx + u_yy + 400 u", "xy", ring(20), 1000, 0, (), 2),
    ("heat, 1,000 exact", "u_t = 0.2 u_xx", "xt", cooling, 1000, 0, (), 2),
    ("2-D wave, 1,000 exact", "u_tt = u_xx + u_yy", "xyt", wave, 1000, 0, (), 2),
    ("Helmholtz, 1,000 noisy", "u_xx + u_yy + 225 u", "xy", ring(15), 1000, 0.01, (), 2),
    ("damping and stiffness, 10 exact", "u_tt + b u_t + k u", "t", swing, 10, 0, ("b", "k"), 2),
    ("wavenumber, 200 noisy", "u_xx + u_yy + k^2 u", "xy", ring(12), 200, 0.002, ("k",), 2),
    ("diffusivity, 300 noisy", "u_t = a u_xx", "xt", cooling, 300, 0.002, ("a",), 2),
    ("wave speed, 400 noisy", "u_tt = c^2 u_xx", "xt", pulses, 400, 0.01, ("c",), 2),
    ("Helmholtz, 100,000 noisy", "u_xx + u_yy + 100 u", "xy", drum, 100_000, 0.01, (), None),
    ("Helmholtz, 1,000,000 noisy", "u_xx + u_yy + 100 u", "xy", drum, 1_000_000, 0.01, (), 10),
]


def samples(coords, field, rows, noise, seed=0):
    generator = np.random.default_rng(seed)
    points = generator.random((len(coords), rows))
    return dict(zip(coords, points, strict=True)) | {"u": field(*points) + noise * generator.normal(size=rows)}


def measure(label, equation, coords, field, rows, noise, learn, target):
    data, fresh = samples(coords, field, rows, noise), samples(coords, field, 2000, 0, seed=1)
    seconds, fit = timed(lambda: harness.fit(equation, data, learn=learn), repeats=1)
    error = np.linalg.norm(fit.predict(fresh)[:, 0] - fresh["u"]) / np.linalg.norm(fresh["u"])
    return show(label, seconds, target, f"error {error:.0e}, reported {fit.report.error:.0e}")


def coverage(label, equation, coords, field, seeds=20):
    """The share of points in the 95% band: among the data, and half an extent beyond them."""
    inside = np.random.default_rng(99).random((500, len(coords)))
    regions, hits = (inside, inside + 0.5 * np.eye(len(coords))[-1]), []
    for seed in range(seeds):
        fit = harness.fit(equation, samples(coords, field, 200, 0.01, seed))
        hits.append([np.mean(abs(fit.predict(p)[:, 0] - field(*p.T)) < 1.96 * fit.std(p)[:, 0]) for p in regions])
    print("{:44} 95% band covers {:.0%} inside, {:.0%} shifted".format(label, *np.mean(hits, axis=0)), flush=True)


if __name__ == "__main__":
    show_machine()
    met = [measure(*case) for case in CASES]
    print(f"peak memory of the whole process: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.2f} GB")
    if "--coverage" in sys.argv:
        coverage("oscillator", "u_tt + 2 u_t + 49 u", "t", swing, seeds=400)  # Two amplitudes miss together.
        coverage("Helmholtz", "u_xx + u_yy + 225 u", "xy", ring(15))
        coverage("heat", "u_t = 0.2 u_xx", "xt", cooling)
        coverage("waves", "u_tt = 0.64 u_xx", "xt", pulses)
    sys.exit(not all(met))
