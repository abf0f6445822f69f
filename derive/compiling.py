"""`sympy.lambdify`, safe to call from any thread."""

import threading
from collections.abc import Callable
from typing import Any

import sympy

_lock = threading.RLock()


def lambdified(arguments: Any, expression: Any, modules: list[Any], dummify: bool = False) -> Callable:
    """On first use SymPy fills one namespace for each module, and another thread would take it while half full."""
    with _lock:
        return sympy.lambdify(arguments, expression, modules, dummify=dummify, docstring_limit=0)
