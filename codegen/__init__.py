"""From a derivation to a standalone PyTorch module, and from that to a trained model."""

lazy from codegen.emit.fresh import source
lazy from codegen.emit.kernels import activation_source, kernel_source
lazy from codegen.kernels import activation_module, gpytorch_kernel, kernel_module
lazy from codegen.loading import module

__all__ = [
    "activation_module",
    "activation_source",
    "gpytorch_kernel",
    "kernel_module",
    "kernel_source",
    "module",
    "source",
]
