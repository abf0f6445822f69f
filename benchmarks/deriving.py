"""Deriving and proving scalar equations with constant coefficients, from their text."""

import sys

from timing import show, show_machine, timed

import derive

EQUATIONS = [
    "u_xx + nu^2 u",
    "u_xxxxxx - u_xx - u_x",
    "u_xx + u_yy",
    "u_xx + u_yy + u_zz + k^2 u",
    "3 u_xx + 2 u_xy + u_yy + u_x - 4 u",
    "u_t + v u_x = D (u_xx + u_yy)",
    "u_tt = c^2 (u_xx + u_yy + u_zz)",
    "i u_t + u_xx / 2",
    "u_xxxx + 2 u_xxyy + u_yyyy",
    "u_xxxxx + u_yyyyy + u_xy - 3 u",
]

if __name__ == "__main__":
    show_machine()
    sys.exit(not all([show(text, timed(lambda text=text: derive.activations(text))[0], 0.2) for text in EQUATIONS]))  # noqa: C419
