"""The constructions for rational coefficients, from the most elementary solutions to the least."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from derive.rules.ode.algebra.equation import Ode
from derive.rules.ode.algebra.rational_integral import NoAntiderivative
from derive.rules.ode.basis import OdeBasis
from derive.rules.ode.constructions.euler import by_characteristic_roots
from derive.rules.ode.constructions.kovacic import by_conjugate_pair
from derive.rules.ode.constructions.pullbacks import by_bessel_functions, by_hypergeometric_series
from derive.rules.ode.constructions.reduction import by_first_integral, by_reduction
from derive.rules.ode.constructions.symmetric import by_symmetric_power


def rational_bases(ode: Ode) -> Iterator[OdeBasis]:
    """Every basis that is found, in T. Later ones are for an interval that the earlier cannot serve."""
    for construction in _constructions(ode.order):
        with suppress(NoAntiderivative):
            yield from (basis for basis in construction(ode) if basis.is_possible)


def _constructions(order: int) -> list[Callable[[Ode], Iterator[OdeBasis]]]:
    if order == 2:
        return [by_characteristic_roots, by_reduction, by_bessel_functions, by_conjugate_pair, by_hypergeometric_series]
    return [
        by_characteristic_roots,
        by_reduction,
        partial(by_symmetric_power, solve=rational_bases),
        by_bessel_functions,
        partial(by_first_integral, solve=rational_bases),
        by_hypergeometric_series,
    ]
