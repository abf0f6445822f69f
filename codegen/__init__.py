"""From a derivation to a standalone PyTorch module, and from that to a trained model."""

from codegen.emit.fresh import source
from codegen.loading import module

__all__ = ["module", "source"]
