"""Sources around a plane domain: a ring along the boundary, and rays that crowd towards its singular points."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from codegen.geometry import Piece
from codegen.geometry.mesh import Focus
from codegen.harness.placement.frames import Frame, at_positions, clearance, monopoles, within
from codegen.harness.placement.layers import PlacedLayer
from codegen.harness.placement.layout import Placement
from codegen.harness.placement.trial import Misses, Placer
from codegen.harness.policy import Policy
from codegen.harness.problem import Problem
from derive.family import Family

_NEAREST = 1e-13
_TRACE = np.linspace(0, 1, 129)


@dataclass
class _Side:
    piece: Piece
    trace: np.ndarray
    normals: np.ndarray
    spacing: float = math.inf

    @property
    def is_closed(self) -> bool:
        return bool(self.piece.line and self.piece.line.is_closed)

    @property
    def arclength(self) -> np.ndarray:
        return np.concatenate([[0], np.cumsum(np.linalg.norm(np.diff(self.trace, axis=0), axis=1))])

    def nodes(self, frame: Frame) -> tuple[np.ndarray, np.ndarray]:
        count = math.ceil(self.arclength[-1] / self.spacing)
        places = np.interp((np.arange(count) + 0.5) / count * self.arclength[-1], self.arclength, _TRACE)
        return frame.surface(self.piece.at(places))


@dataclass
class _Tip:
    """A corner, or a kink in the data, with the outward normals on its two sides."""

    point: np.ndarray
    image: np.ndarray
    normals: np.ndarray
    sides: list[_Side]
    convex: bool
    count: int = 0

    @property
    def spacing(self) -> float:
        return min(side.spacing for side in self.sides)

    @property
    def depths(self) -> np.ndarray:
        shares = np.exp(-Policy.ray_taper * (math.sqrt(self.count) - np.sqrt(np.arange(1, self.count + 1))))
        return shares[shares > _NEAREST]

    def fan(self) -> np.ndarray:
        """Directions that close the ring around a convex corner."""
        first, second = self.normals @ [1, 1j]
        turn = np.angle(second / first)
        count = round(Policy.ring_offset * abs(turn)) if self.convex else 0
        rays = first * np.exp(1j * turn * (np.arange(count) + 0.5) / max(count, 1))
        return np.column_stack([rays.real, rays.imag])

    def ray(self, boundary: KDTree, slant: float) -> np.ndarray:
        """Turned from the outer bisector by the share `slant` of the way to a side."""
        first, second = self.normals @ [1, 1j]
        opening = (math.pi + abs(np.angle(second / first)) * (1 if self.convex else -1)) / 2
        distances = self.depths * min(side.arclength[-1] for side in self.sides) / 2
        steps = distances * np.exp(1j * (np.angle(first + second) + slant * opening))
        points = self.image + np.column_stack([steps.real, steps.imag])
        room = math.sin(min((1 - abs(slant)) * opening, math.pi / 2)) * distances
        return points[np.minimum.accumulate(boundary.query(points)[0] > 0.7 * room)]


def rings(problem: Problem, families: Sequence[Family], fixed: tuple[PlacedLayer, ...]) -> Placer:
    """Sources along each side and towards each corner or kink. Each gets more while it holds much of the misfit."""
    domain = problem.domain
    frame = Frame(families[0], problem.operator.variables, domain)
    sides = [_Side(face, *frame.surface(face.at(_TRACE))) for face in domain.faces]
    tips = [tip for point in (*domain.corners, *problem.kinks.points) if (tip := _tip(point, sides, frame))]
    outline = np.concatenate([side.trace for side in sides])
    boundary, size = KDTree(outline), np.ptp(outline, axis=0)
    wavelength = math.tau * np.max(size / (2 * problem.spans))
    for side in sides:
        evenly = min(2 * size.sum() / Policy.first_ring, side.arclength[-1] / (16 if side.is_closed else 2))
        side.spacing = max(min(evenly, wavelength / Policy.sources_per_wavelength), size.sum() / 400)
    on_ring = monopoles(families)
    # A singularity is a jump of value and of slope across a ray. Without dipoles, it takes two rays to make both.
    slants = (0.0,) if len(on_ring) < len(families) else (-Policy.ray_slant, Policy.ray_slant)
    previous = math.inf
    while True:
        ring = frame.positions(np.concatenate(list(_ring(sides, tips, frame, outline))))
        rays = frame.positions(
            np.concatenate([np.empty((0, 2)), *(tip.ray(boundary, s) for tip in tips for s in slants)])
        )
        places = {family: np.concatenate([ring, rays]) if family in on_ring else rays for family in families}
        layers = [
            PlacedLayer.of(family, at_positions(family, points)) for family, points in places.items() if len(points)
        ]
        per_ray = (
            len(slants) * sum(family.neurons_per_draw for family in families) / max(1, len(problem.places) / len(sides))
        )
        foci = [Focus(t.point, t.depths[0] / 4, 5 + round(0.4 * per_ray * t.count**0.5)) for t in tips if t.count]
        density = 2.5 * np.ptp(outline, axis=0) / domain.extent / np.median([side.spacing for side in sides])
        misses = (yield Placement((*fixed, *layers), density, tuple(foci))).misses
        _refine(sides, tips, misses, frame, boundary, is_slow=misses.norm > previous / Policy.rapid_fall)
        previous = misses.norm


def _tip(point: np.ndarray, sides: Sequence[_Side], frame: Frame) -> _Tip | None:
    touching = [(side, place) for side in sides if (place := side.piece.locate(point)) is not None]
    if not touching:
        return None
    (first, _), (second, end) = touching[0], touching[-1]
    normals = np.concatenate([frame.surface(s.piece.at(np.array([p])))[1] for s, p in (touching[0], touching[-1])])
    image = frame.rounded(point[None])[0]
    onward = second.trace[1 if end < 0.5 else -2] - image
    return _Tip(point, image, normals, [first, second], first is second or bool(onward @ normals[0] <= 0))


def _ring(sides: Sequence[_Side], tips: Sequence[_Tip], frame: Frame, outline: np.ndarray) -> Iterator[np.ndarray]:
    feet = [(*side.nodes(frame), side.spacing) for side in sides]
    feet += [(np.tile(tip.image, (len(fan), 1)), fan, tip.spacing) for tip in tips if len(fan := tip.fan())]
    for points, normals, spacing in feet:
        offsets = within(Policy.ring_offset * spacing, clearance(points, normals, outline))
        yield (points + offsets[:, None] * normals)[offsets > 0.7 * spacing]


def _refine(
    sides: Sequence[_Side], tips: Sequence[_Tip], misses: Misses, frame: Frame, boundary: KDTree, is_slow: bool
) -> None:
    points = frame.rounded(misses.points)
    owners = boundary.query(points)[1] // len(_TRACE)
    for k, tip in enumerate(tips if is_slow or any(tip.count for tip in tips) else (), len(sides)):
        owners[np.linalg.norm(points - tip.image, axis=1) < tip.spacing] = k
    shares = np.sqrt(np.bincount(owners, misses.weighted**2, len(sides) + len(tips)))
    large = shares >= shares.max() / Policy.refined_within[any(tip.count for tip in tips)]
    for side, grows in zip(sides, large, strict=False):
        side.spacing /= Policy.ring_growth if grows else 1
    for tip, grows in zip(tips, large[len(sides) :], strict=True):
        tip.count = round((max(math.sqrt(tip.count), 1.5) + Policy.ray_growth) ** 2) if grows else tip.count
