"""From a linear differential equation to activations and kernels that provably obey it."""

from derive.derivation import Derivation
from derive.driver import activations
from derive.errors import Error
from derive.family import Family
from derive.operator import Operator
from derive.syntax import parse
lazy from derive.kernels.of_activation import kernel_of
lazy from derive.verification.verdict import Verdict
lazy from derive.verification.verify import verify

__all__ = ["Derivation", "Error", "Family", "Operator", "Verdict", "activations", "kernel_of", "parse", "verify"]
