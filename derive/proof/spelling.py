"""A finite family written out. A rule's spelling is shown only if it is proved."""

import random
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

import mpmath
import sympy
from sympy import Expr

from derive.budget import OverBudget, budget
from derive.family import Family
from derive.functions import power
from derive.kernels import mercer
from derive.operator import Field, Operator
from derive.precision import own_precision
from derive.proof.regions.numerics import Evaluator, NoValue, Number, generic
from derive.proof.steps import Step
from derive.proof.zero import annihilates
from derive.roots import root_of, with_symbolic_roots

_MOST_STEPS = 3_000_000
_AGREEMENT = 1e-6


@dataclass(frozen=True)
class Spelled:
    """A family's neurons written out, with the proof of that form."""

    fields: tuple[Field, ...]
    step: Step | None = None
    """None if the fields are the neurons themselves, or their real and imaginary parts."""


def spelled(operator: Operator, family: Family) -> Spelled:
    """The neurons with real and imaginary parts, and any roots of a finite family, written out."""
    return _spelled(operator.without_sources(), family, family.spelling)


@lru_cache(maxsize=64)
@own_precision()
def _spelled(operator: Operator, family: Family, spelling: Callable[[], tuple[Field, ...]] | None) -> Spelled:
    """Families compare equal whatever their spellings, so that is an argument of its own."""
    if spelling is None or not family.is_finite:
        return Spelled(mercer.explicit_neurons(family))
    fields, claim = tuple(map(tuple, spelling())), f"the {family.name}, as written, obey O φ = 0"
    if _are_multiples(fields, family):
        return Spelled(fields)
    if _is_complete(fields, family) and _obey(operator, fields) and _are_independent(operator, fields):
        return Spelled(
            fields, Step(claim, True, "O φ reduces to the zero polynomial; their independence is checked numerically")
        )
    return Spelled(mercer.explicit_neurons(family))


def _are_multiples(fields: Sequence[Field], family: Family) -> bool:
    """Whether they are the proved neurons or their parts, each times a rational number."""

    def shape(field: Field) -> Field:
        plain = tuple(entry.replace(power, sympy.Pow) for entry in field)
        return (plain[0].as_coeff_Mul()[1],) if len(plain) == 1 and plain[0] != 0 else plain

    known = mercer.at_each_root(family), mercer.explicit_neurons(family)
    return any(list(map(shape, fields)) == list(map(shape, neurons)) for neurons in known)


def _is_complete(fields: Sequence[Field], family: Family) -> bool:
    """As many as the neurons. Real and imaginary parts may span no more than the complex neurons do."""
    return len(fields) in (family.size, len(family.profiles) * family.roots_per_draw)


def _obey(operator: Operator, fields: Sequence[Field]) -> bool:
    with suppress(OverBudget), budget(_MOST_STEPS):
        for field in fields:
            entries, modulo = with_symbolic_roots(field)
            if len(field) != len(operator.unknowns) or not annihilates(operator, entries, modulo=modulo):
                return False
        return True
    return False


def _are_independent(operator: Operator, fields: Sequence[Field]) -> bool:
    """Whether the Gram determinant of their values keeps its digits at twice the precision, as zero would not."""
    generator = random.Random(0)
    setting = generic(generator, operator.parameters, 0.3, 1.7)
    formulas = sympy.Tuple(*(entry for field in fields for entry in field))
    roots = {root: _rounded(root.xreplace(setting)) for root in formulas.atoms(sympy.CRootOf, root_of)}
    entries = [entry.xreplace(roots).replace(power, sympy.Pow) for entry in formulas]
    evaluator = Evaluator(entries)
    scale = sympy.Rational(1, 10**evaluator.longest)  # No exponential outgrows the others over this distance.
    places = (generic(generator, operator.variables, 0.1, 0.9) for _ in range(len(fields) + 1))
    points = [setting | {x: scale * value for x, value in place.items()} for place in places]

    def determinant(digits: int) -> Number:
        values, size = [evaluator(point, digits) for point in points], len(operator.unknowns)
        with mpmath.workdps(digits):
            columns = (
                mpmath.matrix([v for row in values for v in row[k : k + size]]) for k in range(0, len(entries), size)
            )
            units = mpmath.matrix([list(column / (mpmath.norm(column) or 1)) for column in columns])
            return mpmath.det(units * units.H)

    with suppress(NoValue):
        digits = 30 + 4 * len(fields) * (evaluator.longest + 1)
        coarse, fine = determinant(digits), determinant(2 * digits)
        return bool(abs(coarse - fine) < _AGREEMENT * abs(fine))
    return False


def _rounded(root: Expr) -> Expr:
    """An indexed root to six digits, as an exact number. SymPy takes seconds to find it to many."""
    value = complex(root.eval_approx(15) if isinstance(root, sympy.CRootOf) else root.evalf(15, chop=True))
    return sympy.Rational(f"{value.real:.6g}") + sympy.I * sympy.Rational(f"{value.imag:.6g}")
