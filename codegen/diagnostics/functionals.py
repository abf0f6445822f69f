"""A probe as a symbolic functional. Its coefficients become further coordinates, so one printed block serves every
probe with the same derivatives: variable coefficients, normals and all."""

from dataclasses import dataclass, replace

import numpy as np
import sympy
import torch
from sympy import Expr, Symbol
from torch import Tensor

from codegen.harness.rows import Probe
from derive.kernels.parts import KernelParts
from derive.operator import Equation, Orders, Term


@dataclass(frozen=True)
class Signature:
    keys: tuple[tuple[int, Orders], ...]
    """The unknown and the derivative in each term."""
    is_complex: bool

    @classmethod
    def of(cls, probe: Probe) -> Signature:
        return cls(tuple(probe.terms), any(map(np.iscomplexobj, probe.terms.values())))

    def functional(self, imaginary_unit: Expr) -> tuple[Equation, tuple[Symbol, ...]]:
        """The functional, and the symbols that stand for the columns after the coordinates in `table`."""
        real = [sympy.Dummy("c", real=True) for _ in self.keys]
        imaginary = [sympy.Dummy("s", real=True) for _ in self.keys if self.is_complex]
        factors = [a + imaginary_unit * b for a, b in zip(real, imaginary, strict=True)] if imaginary else real
        terms = (Term(*key, factor) for key, factor in zip(self.keys, factors, strict=True))
        return Equation(tuple(terms)), (*real, *imaginary)


def table(probe: Probe) -> Tensor:
    factors = np.stack([np.broadcast_to(c, len(probe.points)) for c in probe.terms.values()], axis=1)
    parts = [factors.real, factors.imag] if np.iscomplexobj(factors) else [factors]
    return torch.from_numpy(np.hstack([probe.points, *parts], dtype=float))


def block(kernel: KernelParts, first: Signature, second: Signature) -> KernelParts:
    """L K M^H, where the second functional is conjugated."""
    (left, left_columns), (right, right_columns) = first.functional(sympy.I), second.functional(-sympy.I)
    return replace(kernel.under(left, right), first=kernel.first + left_columns, second=kernel.second + right_columns)
