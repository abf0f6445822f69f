"""Linear algebra for values = matrix @ amplitudes. Values are (rows,), or (rows, cases) for many right-hand sides."""

from codegen.harness.linear.damped_qr import DampedQr
from codegen.harness.linear.householder import compressed
from codegen.harness.linear.interface import Factorisation, Gaussian, Posterior
from codegen.harness.linear.norms import ratio, realified, relative_size, root_mean_square
from codegen.harness.linear.svd import Svd, SvdPosterior

__all__ = [
    "DampedQr",
    "Factorisation",
    "Gaussian",
    "Posterior",
    "SvdPosterior",
    "Svd",
    "compressed",
    "ratio",
    "realified",
    "relative_size",
    "root_mean_square",
]
