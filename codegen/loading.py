"""Running generated source. The module in memory is the generated text, executed."""

import hashlib
from collections.abc import Mapping, Sequence
from functools import lru_cache
from types import ModuleType
from typing import Any

lazy from torch import nn

from codegen.checks import checked_seed, parameter_values
from codegen.emit.bundle import linked
from codegen.emit.fresh import source
from codegen.emit.methods import parameter_names
from derive import Derivation, Error, activations
from derive.precision import own_precision

KEPT_MODULES = 16


@own_precision()
def module(
    derivation: Derivation | Any,
    *,
    width: int = 64,
    domain: Mapping[str, Any] | None = None,
    seed: int = 0,
    families: str | Sequence[str] | None = None,
    params: Mapping[str, Any] | None = None,
    learn: Sequence[str] = (),
) -> nn.Module:
    """The `Network` of `source`. `params` gives the parameters their values; those in `learn` start there."""
    if not isinstance(derivation, Derivation):
        derivation = activations(derivation, domain=domain)
    values, seed = parameter_values(parameter_names(derivation.operator), params), checked_seed(seed)
    text = source(derivation, width=width, domain=domain, seed=0, families=families, learn=learn)
    try:
        return run(text).Network(seed=seed, **values)
    except ValueError as refusal:
        raise Error(str(refusal)) from None


@lru_cache(maxsize=KEPT_MODULES)
def run(text: str) -> Any:
    """Execute generated source as a module, whose networks can be pickled into another process."""
    name = "nullbasis_" + hashlib.sha256(text.encode()).hexdigest()[:16]
    namespace = ModuleType(name)
    exec(compile(text, f"<{name}>", "exec"), vars(namespace))  # noqa: S102
    del namespace.__name__  # Or torch.compile would try to import the module by that name.

    def reduce(instance: Any, protocol: int) -> tuple[Any, ...]:
        return _revive, (text, type(instance).__name__), instance.__getstate__()

    for value in list(vars(namespace).values()):
        if isinstance(value, type) and value.__module__ == name and hasattr(value, "state_dict"):
            value.__reduce_ex__ = reduce  # type: ignore[assignment]
    return namespace


def run_class(text: str, name: str) -> Any:
    """Execute one generated class on the installed runtime, which saves compiling a copy of that."""
    namespace: dict[str, Any] = {}
    exec(linked(text), namespace)  # noqa: S102
    return namespace[name]


def _revive(text: str, class_name: str) -> Any:
    return object.__new__(getattr(run(text), class_name))
