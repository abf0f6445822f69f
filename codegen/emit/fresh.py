"""From a derivation to the source of an untrained network."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from codegen.checks import checked_seed, learnable, whole_number
from codegen.emit.networks import LayerPlan, fresh_source
from derive import Derivation, Error, Family, activations
from derive.box import bounding_box
from derive.particular import particular_family
from derive.precision import own_precision
from derive.proof.regions.domain import as_text

MOST_NEURONS = 1_000_000


@own_precision()
def source(
    derivation: Derivation | Any,
    *,
    width: int = 64,
    domain: Mapping[str, Any] | None = None,
    seed: int = 0,
    families: str | Sequence[str] | None = None,
    learn: Sequence[str] = (),
) -> str:
    """A standalone Python file that defines `Network`, with `width` neurons drawn from the prior.

    `families` picks families or groups by name, in place of the primary ones. The parameters in `learn` are trained
    with the weights, and the network obeys the equation at their current values.
    """
    derivation = on_domain(derivation, domain)
    operator, box = derivation.operator, derivation.box
    chosen = derivation.select(families)
    learn = learnable(learn, operator.parameters)
    if box is None and any(family.has_positions for family in chosen):
        raise Error("sources lie outside the domain, so this network needs one: give a domain")
    plans = [LayerPlan(family, count) for family, count in zip(chosen, _shares(chosen, width), strict=True) if count]
    if not operator.is_homogeneous:
        if derivation.particular is None:
            raise Error("no exact particular solution is known for this source term; `fit` and `solve` can expand it")
        plans.append(LayerPlan(particular_family(operator, derivation.particular), 1, trainable=False))
    if not plans:
        raise Error(f"{operator} has only the zero solution, so there is no network to write")
    return fresh_source(operator, plans, box, checked_seed(seed), learn)


def on_domain(derivation: Derivation | Any, domain: Mapping[str, Any] | None) -> Derivation:
    """With the domain's box. Variable coefficients are derived again: branches and regularity depend on it."""
    if not isinstance(derivation, Derivation):
        return activations(derivation, domain=domain)
    operator = derivation.operator
    if domain is None:
        return derivation
    box = bounding_box(domain, operator.coords, operator.values)
    if box == derivation.box and (not derivation.domain or derivation.domain == as_text(domain, operator.values)):
        return derivation
    is_movable = operator.has_constant_coefficients and not any(family.anchored for family in derivation.families)
    if is_movable:
        return replace(derivation, box=box, domain=None)
    return activations(operator, domain=domain, ridge=derivation.ridge)


def _shares(families: Sequence[Family], width: int) -> list[int]:
    """Finite families are whole, whatever the width; the others share what is left, at least one neuron each."""
    open_ended = sum(not family.is_finite for family in families)
    left = whole_number("width", width, 1, MOST_NEURONS) - sum(family.size or 0 for family in families)
    each, extra = divmod(max(left, open_ended), open_ended or 1)
    shares = iter([each + 1] * extra + [each] * open_ended)
    return [next(shares) if family.size is None else family.size for family in families]
