"""Sources around a domain in three or more coordinates: on an enclosing shell, and inside holes and notches."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.special import ndtri

from codegen.harness.problems import Nodes
from codegen.harness.solving.layers import Layer
from codegen.harness.solving.layout import Layout, Strategy
from codegen.harness.solving.strategies.frames import Frame, at_positions, clearance, within
from codegen.harness.solving.strategies.lattices import even_shares, widths
from codegen.harness.solving.task import Task
from derive.family import Family

_DECAY = 30.0
"""The highest harmonic that a shell can tell apart fades by exp(-_DECAY) on its way to the boundary."""
_SURFACE_POINTS = 1500


def shells(task: Task, families: Sequence[Family], fixed: tuple[Layer, ...]) -> Strategy:
    domain, generator = task.problem.domain, np.random.default_rng(task.seed)
    frame = Frame(families[0], task.problem.operator.variables, domain)
    faces = [face.sample(_SURFACE_POINTS // len(domain.faces) + 8, generator) for face in domain.faces]
    surface = np.concatenate([frame.rounded(Nodes.joined(faces).points), frame.rounded(domain.corners)])
    centre, half = (surface.max(axis=0) + surface.min(axis=0)) / 2, np.ptp(surface, axis=0) / 2
    half *= np.linalg.norm((surface - centre) / half, axis=1).max()
    hollow = [face for face in domain.faces if _is_hollow(frame, face.sample(32, generator), surface)]
    monopoles = [family for family in families if family.group == families[0].group]
    for width in widths(task):
        count = 2 * width // sum(family.neurons_per_draw for family in monopoles) // (2 if hollow else 1)
        points = [centre + _directions(count, len(half)) * (half + half.min() * math.expm1(_gap(count, len(half))))]
        for face in hollow:
            feet, normals = frame.surface(face.sample(math.ceil(count / len(hollow)), generator))
            reach = np.linalg.norm(np.ptp(feet, axis=0)) / (2 * math.sqrt(len(half)))
            offsets = within(reach * _gap(len(feet), len(half)), 0.98 * clearance(feet, normals, surface))
            points.append(feet + offsets[:, None] * normals)
        positions = frame.positions(np.concatenate(points))
        layers = tuple(Layer.of(family, at_positions(family, positions)) for family in monopoles)
        yield Layout((*fixed, *layers), 4 / task.scales.lengths)


def _is_hollow(frame: Frame, nodes: Nodes, surface: np.ndarray) -> bool:
    """Whether a face looks out on more of the boundary, so that the shell cannot reach it."""
    feet, normals = frame.surface(nodes)
    return bool(np.isfinite(clearance(feet, normals, surface)).any())


def _gap(count: int, dimension: int) -> float:
    """The logarithm of the ratio of radii."""
    degree = (count * math.factorial(dimension - 1) / 2) ** (1 / (dimension - 1))
    return min(_DECAY / degree, 2.5)


def _directions(count: int, dimension: int) -> np.ndarray:
    if dimension == 3:
        heights, turns = even_shares(count, 2).T
        radii = 2 * np.sqrt(heights * (1 - heights))
        return np.column_stack([radii * np.cos(math.tau * turns), radii * np.sin(math.tau * turns), 2 * heights - 1])
    rays = ndtri(even_shares(count, dimension))
    return rays / np.linalg.norm(rays, axis=1, keepdims=True)
