"""Generated kernels and random networks, run."""

from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from typing import Any

lazy from torch import nn

from codegen.checks import learnable, parameter_values
from codegen.emit.kernels import argument_names, kernel_class, kernel_parameters, kernel_source, neuron_source
from codegen.loading import run, run_class
from derive import Error
from derive.kernels.neuron import read_neuron
from derive.kernels.parts import KernelParts
from derive.precision import own_precision
lazy from codegen.gpytorch_adapter import GeneratedKernel
lazy from codegen.runtime.kernels import BaseKernel

type Table = Mapping[str, Any] | None


@own_precision()
def kernel_module(
    kernel: Any,
    *,
    coords: Sequence[str] | None = None,
    params: Table = None,
    learn: Sequence[str] = (),
    width: int = 4096,
    seed: int = 0,
) -> nn.Module:
    """The `Kernel` of `kernel_source`. `params` gives the parameters their values; those in `learn` start there."""
    names = kernel_parameters(kernel, coords)
    learn, values = learnable(learn, names), parameter_values(names, params)
    try:
        module = run(kernel_source(kernel, coords=coords, width=width, seed=seed)).Kernel(**values)
    except ValueError as refusal:
        raise Error(str(refusal)) from None
    _set_free(getattr(module, "network", module).given, [names[symbol] for symbol in names if symbol.name in learn])
    return module


@own_precision()
def gpytorch_kernel(
    kernel: Any, *, coords: Sequence[str] | None = None, params: Table = None, learn: Sequence[str] = ()
) -> Any:
    """`kernel_module` as a `gpytorch.kernels.Kernel`, which holds it as `generated`."""
    if find_spec("gpytorch") is None:
        raise Error('GPyTorch is not installed; install it with: pip install "nullbasis[gpytorch]"')
    return GeneratedKernel(kernel_module(kernel, coords=coords, params=params, learn=learn))


@own_precision()
def activation_module(
    activation: Any,
    *,
    priors: Table = None,
    coords: Sequence[str] | None = None,
    params: Table = None,
    width: int = 64,
    seed: int = 0,
) -> nn.Module:
    """The `Network` of `activation_source`."""
    neuron = read_neuron(activation, priors, coords, params)
    return run(neuron_source(neuron, width, seed)).Network(
        **parameter_values(argument_names(neuron.parameters), params)
    )


def compiled_kernel(parts: KernelParts) -> BaseKernel:
    """For a kernel that has no parameters left, and needs no file of its own."""
    return run_class(kernel_class(parts, {}), "Kernel")()


def _set_free(given: nn.Module, names: Sequence[str]) -> None:

    for name in names:
        setattr(given, name, nn.Parameter(getattr(given, name)))
