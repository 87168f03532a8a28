"""X3D geometry as triangles."""

from typing import NamedTuple

import numpy as np

from formats.x3d.scene.node import Node
from humanoid.arrays import Floats, Ints
from humanoid.errors import HanimLiveError

_NO_SURFACE = {"IndexedLineSet", "LineSet", "PointSet", "Text"}
_ROUND_STEPS = 16


class Triangles(NamedTuple):
    points: Floats  # (points, 3)
    corners: Ints  # (triangles, 3) into `points`, counter-clockwise from outside.
    colors: Floats | None = None  # (triangles, 3, 3)
    uvs: Floats | None = None  # (triangles, 3, 2), from the picture's bottom left corner.


def triangles_of(geometry: Node) -> Triangles | None:
    """None for lines, points and text."""
    if geometry.kind in _NO_SURFACE:
        return None
    if geometry.kind in ("IndexedFaceSet", "IndexedTriangleSet", "TriangleSet"):
        return _faces(geometry)
    if geometry.kind in ("Box", "Sphere", "Cylinder", "Cone"):
        return _solid(geometry)
    raise HanimLiveError(f"The figure has a {geometry.kind}, which cannot be written as glTF. Write X3D or HTML.")


def _values(geometry: Node, held_in: str, field: str, width: int) -> Floats:
    nodes = geometry.held(held_in)
    return (
        nodes[0].numbers(field, 4 if nodes[0].kind == "ColorRGBA" else width)[:, :width]
        if nodes
        else np.empty((0, width))
    )


def _faces(geometry: Node) -> Triangles:
    points = _values(geometry, "coord", "point", 3)
    if geometry.kind == "IndexedFaceSet":  # Each polygon becomes a fan. `places` are positions in the index list.
        listed = geometry.indices("coordIndex")
        faces, starts = np.cumsum(listed < 0, dtype=np.int64), np.append(0, np.flatnonzero(listed < 0) + 1)
        lasts = np.flatnonzero((listed >= 0) & (np.arange(len(listed)) >= starts[faces] + 2))
        places, faces = np.column_stack([starts[faces[lasts]], lasts - 1, lasts]), faces[lasts]
    else:
        listed = geometry.indices("index") if geometry.kind == "IndexedTriangleSet" else np.arange(len(points))
        places = np.arange(len(listed) // 3 * 3).reshape(-1, 3)
        faces = np.arange(len(places))
    is_whole = ((listed[places] >= 0) & (listed[places] < len(points))).all(axis=1)
    places, faces = places[is_whole, :: -1 if geometry.fields.get("ccw") == "false" else 1], faces[is_whole]

    def by_corner(values: Floats, index_field: str, is_by_face: bool = False) -> Floats | None:
        own, at = geometry.indices(index_field), np.tile(faces[:, None], 3) if is_by_face else places
        chosen = own.take(at, mode="clip") if len(own) else at if is_by_face else listed[at]
        return values.take(chosen, axis=0, mode="clip") if len(values) else None

    is_by_face = geometry.kind == "IndexedFaceSet" and geometry.fields.get("colorPerVertex") == "false"
    colors = by_corner(_values(geometry, "color", "color", 3), "colorIndex", is_by_face)
    return Triangles(
        points, listed[places], colors, by_corner(_values(geometry, "texCoord", "point", 2), "texCoordIndex")
    )


def _solid(geometry: Node) -> Triangles:
    """An outline of (radius, height) turned about Y. A box is one with four sides."""
    steps, scale = _ROUND_STEPS, np.ones(3)
    if geometry.kind == "Sphere":
        around = np.linspace(0, np.pi, steps // 2 + 1)
        outline, scale = np.column_stack([np.sin(around), -np.cos(around)]), scale * geometry.vector("radius", (1,))
    else:
        outline = np.array(
            [(0, -1), (1, -1), (1, -1), (geometry.kind != "Cone", 1), (geometry.kind != "Cone", 1), (0, 1)], float
        )
        if geometry.kind == "Box":
            steps, scale = 4, geometry.vector("size", (2, 2, 2)) / (np.sqrt(2), 2, np.sqrt(2))
        else:
            (radius,) = geometry.vector("bottomRadius" if geometry.kind == "Cone" else "radius", (1,))
            scale = np.array([radius, geometry.vector("height", (2,))[0] / 2, radius])
    turns = (np.arange(steps) + 0.5) * 2 * np.pi / steps
    radii, heights = outline.T[:, :, None]
    points = np.stack(np.broadcast_arrays(radii * np.sin(turns), heights, radii * np.cos(turns)), axis=-1) * scale
    here = np.arange(len(outline) * steps).reshape(-1, steps)[:-1]
    beside = np.roll(here, -1, axis=1)
    quads = np.stack([here, beside, beside + steps, here, beside + steps, here + steps], axis=-1)
    return Triangles(points.reshape(-1, 3), quads.reshape(-1, 3))
