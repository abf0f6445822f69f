"""The exact kernel of a problem's equation: that of a wide generated network, around a particular solution."""

import numpy as np
import sympy

from codegen.diagnostics.priors import FieldPrior
from codegen.harness.problem import Problem
from codegen.harness.rows import Rows
from codegen.harness.space import Basis, Block, Space
from derive import Error, Family
from derive.errors import NoFamily
from derive.particular import particular_solution
from derive.priors import Uniform

EXACT = "exact"
_LENGTHS = (1.0, 1 / 4, 1 / 16)
"""As shares of the domain's half extent. The equation sets no length for its data, so the prior mixes several."""
_DRAWS = 96
_OUTLINE = 512


class ExactPrior(FieldPrior):
    label = EXACT
    is_exact = True

    def __init__(self, problem: Problem) -> None:
        operator, domain, generator = problem.operator, problem.domain, np.random.default_rng(0)
        try:
            derivation = problem.derivation()
        except NoFamily:
            raise Error("no rule gives solutions of this equation") from None
        particular = particular_solution(operator, [sympy.Rational(f"{(a + b) / 2:.12g}") for a, b in domain.box])
        if particular is None:
            raise Error("this source has no particular solution in closed form")
        space = Space(operator, np.vstack([domain.sample(_OUTLINE, generator), domain.corners]))
        self.basis = Basis(tuple(b for family in derivation.primary for b in _blocks(space, family, generator)))
        self.particular = None if operator.is_homogeneous else space.particular(particular)
        self.flops = 2.0 * len(self.basis)

    def between(self, first: Rows, second: Rows) -> np.ndarray:
        return first.apply(self.basis.jets) @ second.apply(self.basis.jets).conj().T

    def variance(self, rows: Rows) -> np.ndarray:
        return (abs(rows.apply(self.basis.jets)) ** 2).sum(axis=1)

    def mean(self, rows: Rows) -> np.ndarray:
        return rows.apply(self.particular.jets)[:, 0] if self.particular else super().mean(rows)


def _blocks(space: Space, family: Family, generator: np.random.Generator) -> list[Block]:
    """Scaled so that the family's field has about unit variance."""
    if family.is_finite:
        return [space.finite(family)]
    is_uniform = [isinstance(weight.prior, Uniform) for weight in family.weights]
    shape, reach = (_DRAWS, len(is_uniform)), space.frame(family)[1]
    draws = (np.where(is_uniform, generator.random(shape), generator.normal(size=shape)) for _ in _LENGTHS)
    blocks = [space.drawn(family, standard, share * reach) for standard, share in zip(draws, _LENGTHS, strict=True)]
    for block in blocks:
        block.rescale(np.full(_DRAWS, (len(blocks) * len(block)) ** -0.5))
    return blocks
