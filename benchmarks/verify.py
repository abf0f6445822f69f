"""Verdicts on kernels, and the same question put to `sympy.simplify`."""

import time

import sympy
from timing import show, show_machine, timed

import derive
from derive.deadline import OutOfTime, time_limit
from derive.syntax import read_expression

VERDICT_SECONDS, SPEED_UP = 0.5, 100
SIMPLIFY_SECONDS = 60

R2, R3 = "((x - x')^2 + (y - y')^2)", "((x - x')^2 + (y - y')^2 + (z - z')^2)"
HELMHOLTZ = ("u_xx + u_yy + k^2 u", f"besselj(0, k sqrt{R2})")
GAUSSIAN = f"exp(-{R2}/2)"
CASES = {
    "cosine": ("u_xx + nu^2 u", "cos(nu (x - x'))"),
    "cosine, other frequency": ("u_xx + nu^2 u", "cos(alpha (x - x'))"),
    "barely indefinite": ("u_xxxx + 5 u_xx + 4 u", "cos(x - x') - cos(2 (x - x'))/10^30"),
    "kink": ("u_xx - u", "exp(-abs(x - x'))"),
    "J0 in 2-D": HELMHOLTZ,
    "J0 in 3-D": ("u_xx + u_yy + u_zz + k^2 u", f"besselj(0, k sqrt{R3})"),
    "Y0 in 2-D": (HELMHOLTZ[0], f"bessely(0, k sqrt{R2})"),
    "sinc in 3-D": ("u_xx + u_yy + u_zz + k^2 u", f"sin(k sqrt{R3})/(k sqrt{R3})"),
    "heat": ("u_t = u_xx", "exp(-(x - x')^2/(2 + 4 (t + t')))/sqrt(1 + 2 (t + t'))"),
    "Schrödinger": ("i u_t + u_xx", "exp(-(x - x')^2/(2 + 4 i (t - t')))/sqrt(1 + 2 i (t - t'))"),
    "harmonic": ("u_xx + u_yy", "exp(x x' + y y') cos(x y' - y x')"),
    "divergence-free": (
        "u_x + v_y",
        f"[[1 - (y - y')^2, (x - x') (y - y')], [(x - x') (y - y'), 1 - (x - x')^2]] * {GAUSSIAN}",
    ),
}


def simplify_seconds():
    """For van den Boogaart's condition alone, which is less than a verdict; and how it ended."""
    operator, kernel = derive.parse(HELMHOLTZ[0]), read_expression(HELMHOLTZ[1])
    twice = operator.apply(operator.apply([kernel]), operator.primed)[0]
    start = time.perf_counter()
    try:
        with time_limit(SIMPLIFY_SECONDS):
            outcome = "zero" if sympy.simplify(twice) == 0 else "zero not found"
    except OutOfTime:
        outcome = "stopped without an answer"
    return time.perf_counter() - start, outcome


def main():
    show_machine()
    met, times = [], {}
    for name, (equation, kernel) in CASES.items():
        times[name], verdict = timed(lambda equation=equation, kernel=kernel: derive.verify(equation, kernel=kernel))
        met.append(show(name, times[name], VERDICT_SECONDS, verdict.status))
    seconds, outcome = simplify_seconds()
    show("sympy.simplify on O O' J0", seconds, remark=outcome)
    ratio = f"{seconds / times['J0 in 2-D']:.0f} times faster"
    met.append(show("the verdict on J0 against that", times["J0 in 2-D"], round(seconds / SPEED_UP, 3), ratio))
    return 0 if all(met) else 1


if __name__ == "__main__":
    raise SystemExit(main())
