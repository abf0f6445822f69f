"""From a linear differential equation to activations and kernels that provably obey it."""

from derive.errors import Error
from derive.operator import Operator

__all__ = ["Error", "Operator"]
