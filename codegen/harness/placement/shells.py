"""Sources around a domain in three or more coordinates: on an enclosing shell, and inside holes and notches."""

import math
from collections.abc import Sequence

import numpy as np

from codegen.geometry import Nodes
from codegen.geometry.sampling import in_equal_steps, on_sphere
from codegen.harness.placement.frames import Frame, at_positions, clearance, monopoles, within
from codegen.harness.placement.lattices import widths
from codegen.harness.placement.layers import PlacedLayer
from codegen.harness.placement.layout import Placement
from codegen.harness.placement.trial import Placer
from codegen.harness.policy import Policy
from codegen.harness.problem import Problem
from derive.family import Family

_SURFACE_POINTS = 1500


def shells(problem: Problem, families: Sequence[Family], fixed: tuple[PlacedLayer, ...]) -> Placer:
    domain, generator = problem.domain, np.random.default_rng(problem.seed)
    frame = Frame(families[0], problem.operator.variables, domain)
    faces = [face.sample(_SURFACE_POINTS // len(domain.faces) + 8, generator) for face in domain.faces]
    surface = np.concatenate([frame.rounded(Nodes.joined(faces).points), frame.rounded(domain.corners)])
    centre, half = (surface.max(axis=0) + surface.min(axis=0)) / 2, np.ptp(surface, axis=0) / 2
    half *= np.linalg.norm((surface - centre) / half, axis=1).max()
    hollow = [face for face in domain.faces if _is_hollow(frame, face.sample(32, generator), surface)]
    for width in widths(problem):
        count = 2 * width // sum(family.neurons_per_draw for family in monopoles(families)) // (2 if hollow else 1)
        directions = on_sphere(in_equal_steps(count, len(half) - 1)[:, ::-1], len(half))
        points = [centre + directions * (half + half.min() * math.expm1(_gap(count, len(half))))]
        for face in hollow:
            feet, normals = frame.surface(face.sample(math.ceil(count / len(hollow)), generator))
            reach = np.linalg.norm(np.ptp(feet, axis=0)) / (2 * math.sqrt(len(half)))
            offsets = within(reach * _gap(len(feet), len(half)), 0.98 * clearance(feet, normals, surface))
            points.append(feet + offsets[:, None] * normals)
        positions = frame.positions(np.concatenate(points))
        layers = tuple(PlacedLayer.of(family, at_positions(family, positions)) for family in monopoles(families))
        yield Placement((*fixed, *layers), 4 / problem.scales.lengths)


def _is_hollow(frame: Frame, nodes: Nodes, surface: np.ndarray) -> bool:
    """Whether a face looks out on more of the boundary, so that the shell cannot reach it."""
    feet, normals = frame.surface(nodes)
    return bool(np.isfinite(clearance(feet, normals, surface)).any())


def _gap(count: int, dimension: int) -> float:
    """The logarithm of the ratio of radii."""
    degree = (count * math.factorial(dimension - 1) / 2) ** (1 / (dimension - 1))
    return min(Policy.shell_decay / degree, 2.5)
