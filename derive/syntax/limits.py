"""Limits on what is read. They lie above real use, and keep a slip of the keyboard from stalling SymPy."""

LENGTH = 20_000
"""Characters in one text."""

NESTING = 40
"""Brackets, powers and derivatives within each other."""

ORDER = 32
"""The order of a derivative."""

POWER = 1000
"""The size of a numerical exponent."""

DIGITS = 1000
"""Digits in the numerator or denominator of a number."""

INDEX = 200
"""The size of a number that SymPy would expand a function for, as in factorial(n) or legendre(n, x)."""

TERMS = 2000
"""Different derivatives in one equation."""

STEPS = 800_000
"""Counted work for carrying out the derivatives in one text, which is a few seconds of SymPy."""

SECONDS = 10
"""The outer limit on reading one text, for constants such as floor(exp(exp(13))), whose work nothing counts."""
