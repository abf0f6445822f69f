"""From the `domain` table of a problem to a `Domain`."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from codegen.checks import check_size
from codegen.geometry.domain import TIME, Domain
from codegen.geometry.section import Section
from codegen.geometry.shapes import Ball, Cuboid, Polygon, Solid
from derive.box import bounding_box, real_number
from derive.errors import Error

MAX_COORDINATES = 12
MAX_VERTICES = 200
MAX_HOLES = 100
_SHAPE_HELP = "a shape is `polygon = [[x, y], ...]` or `ball = { center = [x, y], radius = r }`"


def read_domain(table: Mapping[str, Any], coords: Sequence[str], params: Mapping[str, Any]) -> Domain:
    if len(coords) > MAX_COORDINATES:
        raise Error(f"a problem may have {MAX_COORDINATES} coordinates, and this one has {len(coords)}")
    outline = read_outline(table, params)
    box = bounding_box({key: value for key, value in table.items() if key != "ball"} | _spelt(outline), coords, params)
    if flat := [name for name, (low, high) in zip(coords, box, strict=True) if low == high]:
        raise Error(f"the domain has no extent along {flat[0]}; give it two different ends")
    for name, (low, high) in zip(coords, box, strict=True):
        check_size(high - low, f"the domain along {name}")
    holes = _holes(table.get("holes", []), params)
    axes = tuple(k for k, name in enumerate(coords) if name not in table)
    if outline is None and holes:
        axes = tuple(k for k, name in enumerate(coords) if name != TIME)[: len(holes[0].low)]
        outline = Cuboid(*np.array(box)[list(axes)].T)
    if outline is None or (len(axes) == 1 and not holes):
        return Domain(tuple(coords), box)
    section = Section(axes, outline, holes)
    _check_holes(section)
    return Domain(tuple(coords), box, section, {**table, **_spelt(outline)})


def read_outline(table: Mapping[str, Any], params: Mapping[str, Any]) -> Solid | None:
    given = {key: table[key] for key in ("polygon", "ball") if key in table}
    if len(given) > 1:
        raise Error("the domain has both a polygon and a ball; keep one, or list the inner one under `holes`")
    return _shape(given, params) if given else None


def _spelt(outline: Solid | None) -> dict[str, Any]:
    """A ball as `bounding_box` reads it, whichever way the user spelt its centre."""
    return {"ball": {"center": list(outline.centre), "radius": outline.radius}} if isinstance(outline, Ball) else {}


def _holes(listed: Any, params: Mapping[str, Any]) -> tuple[Solid, ...]:
    if not isinstance(listed, list | tuple):
        raise Error("`holes` is a list of shapes, such as holes = [{ ball = { center = [0, 0], radius = 1 } }]")
    if len(listed) > MAX_HOLES:
        raise Error(f"a domain may have {MAX_HOLES} holes, and this one has {len(listed)}")
    return tuple(_shape(hole, params) for hole in listed)


def _shape(table: Any, params: Mapping[str, Any]) -> Solid:
    match table:
        case {"polygon": [*_] | np.ndarray() as vertices} if len(table) == 1:
            return _polygon([_point(vertex, params) for vertex in vertices])
        case {"ball": {"radius": radius, **rest}} if len(table) == 1 and set(rest) in ({"center"}, {"centre"}):
            if (size := real_number(radius, params)) <= 0:
                raise Error(f"a ball's radius must be positive, not {radius}")
            check_size(size, "a ball")
            return Ball(_point(next(iter(rest.values())), params), size)
    raise Error(f"{_SHAPE_HELP}, not {table!r:.200}")


def _point(values: Any, params: Mapping[str, Any]) -> np.ndarray:
    if not isinstance(values, list | tuple | np.ndarray) or not len(values):
        raise Error(f"a point is a list of numbers, such as [0, 1], not {values!r}")
    return np.array([real_number(value, params) for value in values])


def _polygon(vertices: list[np.ndarray]) -> Polygon:
    if any(len(vertex) != 2 for vertex in vertices):
        raise Error("each vertex of a polygon has two coordinates; give further coordinates an interval")
    if len(vertices) > 1 and np.array_equal(vertices[0], vertices[-1]):
        vertices = vertices[:-1]
    if not 3 <= len(vertices) <= MAX_VERTICES:
        raise Error(f"a polygon has from 3 to {MAX_VERTICES} vertices, and this one has {len(vertices)}")
    polygon = Polygon(np.array(vertices))
    check_size(float(np.max(polygon.high - polygon.low)), "the polygon")
    if len(np.unique(polygon.vertices, axis=0)) < len(vertices):
        raise Error("the polygon passes twice through one vertex; list each vertex once")
    if polygon.crosses_itself or not polygon.signed_area:
        raise Error("the polygon crosses itself or has no area; list its vertices in order around the outline")
    return polygon


def _check_holes(section: Section) -> None:
    if section.dimension < 2:
        raise Error("a hole would cut an interval in two; solve each part as a problem of its own")
    for k, hole in enumerate(section.holes, 1):
        if len(hole.low) != section.dimension:
            raise Error(f"hole {k} spans {len(hole.low)} coordinates, but the outline spans {section.dimension}")
    for k, hole in enumerate(section.holes, 1):
        if not any(face.hole == k for face in section.faces):
            raise Error(f"hole {k} lies outside the domain or covers it; check its position and size")
        others = Section(section.axes, section.outline, section.holes[: k - 1])
        if section.dimension > 2 and isinstance(hole, Ball) and others.depth(hole.centre[None]) <= hole.radius:
            raise Error(f"hole {k} touches the outline or another hole, which only holes in a plane may do")
