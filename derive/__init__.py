"""From a linear differential equation to activations and kernels that provably obey it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from derive.derivation import Derivation
from derive.driver import activations
from derive.errors import Error
from derive.family import Family
from derive.operator import Operator
from derive.syntax import parse

if TYPE_CHECKING:
    from derive.kernels.of_activation import kernel_of
    from derive.proof.verification.verdict import Verdict
    from derive.proof.verification.verify import verify

__all__ = ["Derivation", "Error", "Family", "Operator", "Verdict", "activations", "kernel_of", "parse", "verify"]
_HOMES = {
    "kernel_of": "derive.kernels.of_activation",
    "Verdict": "derive.proof.verification.verdict",
    "verify": "derive.proof.verification.verify",
}


def __getattr__(name: str) -> Any:
    """The verifier and the kernel integrals are imported on first use, since a derivation needs neither."""
    if home := _HOMES.get(name):
        return getattr(import_module(home), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
