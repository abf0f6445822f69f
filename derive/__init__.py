"""From a linear differential equation to activations and kernels that provably obey it."""

from derive.derivation import Derivation
from derive.driver import activations
from derive.errors import Error
from derive.family import Family
from derive.kernels.of_activation import kernel_of
from derive.operator import Operator
from derive.proof.verification.verdict import Verdict
from derive.proof.verification.verify import verify
from derive.syntax import parse

__all__ = ["Derivation", "Error", "Family", "Operator", "Verdict", "activations", "kernel_of", "parse", "verify"]
