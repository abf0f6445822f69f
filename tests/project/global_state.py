"""Imports every module of nullbasis, and prints the names of the libraries' settings that this changed."""

import pkgutil
import random
import sys
from importlib import import_module

import matplotlib
import mpmath
import numpy as np
import sympy
import torch
from sympy.core.parameters import global_parameters
from sympy.printing.printer import Printer


def state():
    classes = (torch.Tensor, torch.nn.Module, sympy.Basic, sympy.Expr, sympy.Function, sympy.Symbol)
    return {
        "torch dtype and device": (torch.get_default_dtype(), torch.get_default_device()),
        "torch seed": torch.get_rng_state().tolist(),
        "torch threads": (torch.get_num_threads(), torch.get_num_interop_threads()),
        "torch modes": (torch.is_grad_enabled(), torch.are_deterministic_algorithms_enabled()),
        "torch precision": torch.get_float32_matmul_precision(),
        "NumPy errors and printing": (np.geterr(), np.get_printoptions()),
        "NumPy seed": [np.asarray(part).tolist() for part in np.random.get_state()],
        "SymPy evaluation and printing": (dict(vars(global_parameters)), dict(Printer._global_settings)),
        "mpmath precision": mpmath.mp.prec,
        "Matplotlib style": {key: matplotlib.rcParams[key] for key in matplotlib.rcParams if key != "backend"},
        "Python": (random.getstate(), sys.getrecursionlimit(), sys.displayhook, sys.excepthook),
        "methods": [{name: id(member) for name, member in vars(kind).items()} for kind in classes],
    }


def import_everything():
    for name in ("derive", "codegen"):
        for module in pkgutil.walk_packages(import_module(name).__path__, f"{name}."):
            if not module.name.endswith("__main__"):
                import_module(module.name)


if __name__ == "__main__":
    import gpytorch  # noqa: F401  It registers its own operators with torch, which is not nullbasis's doing.

    before = state()
    import_everything()
    print([name for name, value in state().items() if value != before[name]])
