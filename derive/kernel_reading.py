"""A kernel in any of the forms in which users hold one."""

from collections.abc import Mapping, Sequence
from typing import Any

import sympy

from derive.derivation import Derivation
from derive.errors import Error
from derive.kernels.neuron import names_in
from derive.operator import symbol
from derive.syntax import read_matrix, read_values
from derive.syntax.names import in_customary_order
from derive.verification.verdict import Verdict

_DERIVED_ONLY = (sympy.Integral, sympy.re, sympy.hyper, sympy.CRootOf)
"""What the kernels of derivations hold, and would not survive being read as a user's."""


def read_kernel(
    kernel: Any, coords: Sequence[str] | None = None, params: Mapping[str, Any] | None = None
) -> tuple[sympy.Matrix, tuple[str, ...]]:
    """A derivation, a verdict, text or SymPy as a square matrix, with its coordinates: by default those with primes."""
    if isinstance(kernel, Derivation | Verdict):
        kernel, coords = _kernel_in(kernel), coords or kernel.operator.coords
    declared = names_in(coords) if coords else ()
    if isinstance(kernel, sympy.Basic | sympy.MatrixBase) and kernel.has(*_DERIVED_ONLY):
        matrix = _by_name(sympy.Matrix(kernel if kernel.is_Matrix else [kernel]), params)
    else:
        matrix = read_matrix(kernel, names=declared, params=params)
    if not matrix.is_square:
        raise Error(f"a kernel is one expression or a square matrix, not {matrix.rows} by {matrix.cols}")
    return matrix, _coordinates(matrix, declared)


def _coordinates(matrix: sympy.Matrix, declared: tuple[str, ...]) -> tuple[str, ...]:
    primed = {s.name.removesuffix("'") for s in matrix.free_symbols if s.name.endswith("'")}
    if not (declared or primed):
        raise Error("the kernel has no second point; write its coordinates with a prime, as in exp(-(x - x')^2)")
    if declared and (unexpected := sorted(primed - set(declared))):
        raise Error(f"the kernel has {unexpected[0]}', but the coordinates are {', '.join(declared)}")
    return declared or in_customary_order(primed)


def has_formula(derivation: Derivation) -> bool:
    """Not if the basis is computed, or if the neurons follow roots that are found numerically."""
    kernel_of_sources = any(family.has_positions for family in derivation.primary)
    return derivation.status == "proved" and not kernel_of_sources and not derivation.kernel.has(sympy.RootSum)


def _kernel_in(result: Derivation | Verdict) -> sympy.Expr | sympy.Matrix:
    if isinstance(result, Derivation):
        if not has_formula(result):
            raise Error(f"the kernel of {result.operator} has no formula; to diagnose it, give the kernel as 'exact'")
        return result.kernel if result.operator.is_complex else sympy.Matrix([result.kernel]).applyfunc(_real)
    if result.kind != "kernel":
        raise Error("this verdict is on an activation; `kernel_of` gives its kernel")
    if result.status != "proved":
        raise Error(f"this kernel is {result.status} ({result.reason}); to use it even so, pass the kernel itself")
    return result.subject


def _real(entry: sympy.Expr) -> sympy.Expr:
    """A sum of conjugate terms is real, but would be computed in complex numbers."""
    is_paired = entry.has(sympy.CRootOf, sympy.I) and not entry.has(sympy.Integral)
    return sympy.re(entry, evaluate=False) if is_paired else entry


def _by_name(matrix: sympy.Matrix, params: Mapping[str, Any] | None) -> sympy.Matrix:
    """Derived kernels pass by the reader of text. Their symbols are matched to ours by their names alone."""
    values = read_values(params)
    ours = {s: values.get(s.name, symbol(s.name)) for s in matrix.free_symbols}
    return matrix.xreplace({theirs: ours[theirs] for theirs in ours if ours[theirs] != theirs})
