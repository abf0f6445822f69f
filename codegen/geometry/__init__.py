"""Domains, the pieces of their boundaries, and quadrature on both. It knows no equation."""

from codegen.geometry.domain import Domain
from codegen.geometry.mesh import Focus, Mesh, Nodes
from codegen.geometry.piece import Piece

__all__ = ["Domain", "Focus", "Mesh", "Nodes", "Piece"]
