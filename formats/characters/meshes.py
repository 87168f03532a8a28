"""A character's meshes as one skin. A mesh that has no skin is carried whole by its node."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from formats.characters.limits import MAX_MOVES, MAX_POINTS, refuse_over
from formats.characters.materials import Paint
from formats.characters.rig import Rig
from formats.gltf.character import Target
from formats.gltf.document import Json
from formats.gltf.pieces import JOINTS_PER_POINT
from humanoid import rotations
from humanoid.arrays import Floats, Ints

_TRIANGLES, _STRIP, _FAN = 4, 5, 6
Moves = tuple[Ints, Floats]  # The points that a morph target moves, and their (points, 3) moves.


@dataclass(eq=False)
class Piece:
    """One primitive, with only the points that it uses."""

    paint: Paint
    corners: Ints  # (triangles, 3)
    points: Floats  # (points, 3)
    normals: Floats
    uvs: Floats  # (points, 2), from the picture's top left corner.
    colors: Floats | None  # (points, 3), linear.
    carriers: Ints  # (points, JOINTS_PER_POINT) nodes.
    weights: Floats
    morphs: dict[Target, Moves]
    skin: int | None
    slots: Ints  # The carriers, as places in the skin's list of joints.

    def moved(self, matrices: Floats) -> "Piece":
        """Skinned by (points, JOINTS_PER_POINT, 4, 4) matrices."""
        blends = np.einsum("pj,pjab->pab", self.weights, matrices)
        linear = blends[:, :3, :3]
        x, y, z = linear.transpose(2, 0, 1)
        cofactors = np.stack([np.cross(y, z), np.cross(z, x), np.cross(x, y)], axis=-1)
        side = -1 if np.median((cofactors[..., 0] * x).sum(axis=1)) < 0 else 1  # A mirror turns it inside out.
        return replace(
            self,
            corners=self.corners[:, ::side],
            points=np.matvec(linear, self.points) + blends[:, :3, 3],
            normals=rotations.unit(side * np.matvec(cofactors, self.normals)),
            morphs={target: (at, np.matvec(linear[at], moves)) for target, (at, moves) in self.morphs.items()},
        )

    def in_world(self, rig: Rig) -> "Piece":
        if self.skin is None:
            return self.moved(rig.worlds[self.carriers])
        joints, unbinds = rig.skins[self.skin]
        return self.moved((rig.worlds[joints] @ unbinds)[self.slots])


def read_pieces(rig: Rig, paints: list[Paint]) -> Iterator[Piece]:
    """In their meshes' own spaces. The last of `paints` is for a primitive that names none."""
    document, points, moves = rig.document, 0, 0

    @cache  # The primitives of a VRM's mesh often share their accessors.
    def moves_in(accessor: int) -> Moves:
        rows = document.values(accessor).reshape(-1, 3)
        return (at := np.flatnonzero(rows.any(axis=1))), rows[at]

    for index in rig.parents:
        node = rig.nodes[index]
        mesh = document.json["meshes"][node["mesh"]] if "mesh" in node else {}
        for primitive in mesh.get("primitives", ()):
            columns, indices = document.vertices(primitive)
            count = len(columns["POSITION"])
            corners = _triangles(np.arange(count) if indices is None else indices, primitive.get("mode", _TRIANGLES))
            if not len(corners):
                continue
            used, corners = np.unique(corners, return_inverse=True)
            place_of = np.full(count, -1)
            place_of[used] = np.arange(len(used))
            columns = {name: rows[used] for name, rows in columns.items()}
            piece = _piece(rig, index, columns, corners.reshape(-1, 3), paints[primitive.get("material", -1)])
            settings = dict(enumerate(node.get("weights") or mesh.get("weights") or ()))
            for number, target in enumerate(primitive.get("targets", ())):
                if target.get("POSITION", -1) >= 0:
                    at, rows = moves_in(target["POSITION"])
                    at, rows = place_of[at][place_of[at] >= 0], rows[place_of[at] >= 0]
                    piece.morphs[node["mesh"], number] = at, rows
                    piece.points[at] += settings.get(number, 0) * rows
                    refuse_over(moves := moves + len(at), MAX_MOVES, "moves of points by morph targets")
            refuse_over(points := points + len(used), MAX_POINTS, "points")
            yield piece


def _triangles(listed: Ints, mode: int) -> Ints:
    if mode == _TRIANGLES:
        return listed[: len(listed) // 3 * 3].reshape(-1, 3)
    last = np.arange(2, len(listed) if mode in (_STRIP, _FAN) else 0)
    places = (0 * last, last - 1, last) if mode == _FAN else (last - 2 + last % 2, last - 1 - last % 2, last)
    return listed[np.column_stack(places)]


def _piece(rig: Rig, node: int, columns: dict[str, Floats], corners: Ints, paint: Paint) -> Piece:
    points = columns["POSITION"].reshape(-1, 3)
    if (normals := columns.get("NORMAL")) is None:
        normals, (a, b, c) = np.zeros_like(points), points[corners].swapaxes(0, 1)
        np.add.at(normals, corners, np.cross(b - a, c - a)[:, None])
    skin = rig.nodes[node].get("skin") if "JOINTS_0" in columns else None
    slots, weights = _influences(columns if skin is not None else {}, len(points))
    carriers = np.array([node] if skin is None else rig.skins[skin][0])[slots]
    uvs = paint.placed(columns.get(f"TEXCOORD_{paint.uv_set}", np.zeros((len(points), 2))))
    colors = columns["COLOR_0"][:, [0, 1, 2]] if "COLOR_0" in columns and not paint.toon else None
    return Piece(paint, corners, points, normals, uvs, colors, carriers, weights, {}, skin, slots)


def _influences(columns: dict[str, Floats], count: int) -> tuple[Ints, Floats]:
    """The heaviest joints of each point. One that has no weight follows the first that it lists."""
    sets = [name.removeprefix("JOINTS") for name in columns if name.startswith("JOINTS_")]
    none = np.zeros((count, JOINTS_PER_POINT))
    slots, weights = (np.hstack([*(columns[kind + own] for own in sets), none]) for kind in ("JOINTS", "WEIGHTS"))
    weights = weights.clip(0)
    weights[:, 0] += ~weights.any(axis=1)
    heaviest = np.argsort(-weights, axis=1, kind="stable")[:, :JOINTS_PER_POINT]
    slots, weights = (np.take_along_axis(rows, heaviest, axis=1) for rows in (slots, weights))
    return np.where(weights > 0, slots, slots[:, :1]).astype(np.int64), weights / weights.sum(axis=1, keepdims=True)


def target_names(mesh: Json) -> list[str]:
    count = max((len(primitive.get("targets", ())) for primitive in mesh["primitives"]), default=0)
    extras = (own for owner in (mesh, *mesh["primitives"]) if isinstance(own := owner.get("extras"), dict))
    names = dict(enumerate(next(filter(None, (own.get("targetNames") for own in extras)), ())))
    return [str(names.get(number) or f"{mesh.get('name') or 'morph'}_{number}") for number in range(count)]
