"""From a derivation to a standalone PyTorch module, and from that to a trained model."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from codegen.emit.fresh import source
    from codegen.emit.kernels import activation_source, kernel_source
    from codegen.kernels import activation_module, gpytorch_kernel, kernel_module
    from codegen.loading import module

__all__ = [
    "activation_module",
    "activation_source",
    "gpytorch_kernel",
    "kernel_module",
    "kernel_source",
    "module",
    "source",
]
_HOMES = {
    "source": "codegen.emit.fresh",
    "activation_source": "codegen.emit.kernels",
    "kernel_source": "codegen.emit.kernels",
    "activation_module": "codegen.kernels",
    "gpytorch_kernel": "codegen.kernels",
    "kernel_module": "codegen.kernels",
    "module": "codegen.loading",
}


def __getattr__(name: str) -> Any:
    """Names are imported on first use, so that the command starts with nothing loaded."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
