"""The left eye: the shape of its opening in the face, the ball behind that, its lashes and its brow."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from humanoid import rotations
from humanoid.arrays import Floats
from humanoid.easing import ramp
from humanoid.mannequin import palette
from humanoid.mannequin.look import Look, rgb
from humanoid.mannequin.mesh import Mesh, center_m, ellipsoid, joined, sheet
from humanoid.mannequin.skull import on_face
from humanoid.mannequin.surface import Surface, merged, painted

EYE_M = center_m("l_eyeball_joint")
INNER_X, OUTER_X = 0.021, 0.0712  # The corners of the opening.
_RADIUS_M = 0.043  # Far larger than the opening, so that what shows is nearly flat.
_GAZE_RAD = {"Up": (-0.16, 0.0), "Down": (0.16, 0.0), "In": (0.0, -0.22), "Out": (0.0, 0.3)}
_ACROSS_X = (INNER_X + OUTER_X) / 2 - (OUTER_X - INNER_X) / 2 * np.cos(np.linspace(0, np.pi, 15))


class Lids(NamedTuple):
    """How far the middle of each lid's edge is above the eye's centre."""

    upper_m: float = 0.0165
    lower_m: float = -0.0155


OPEN = Lids()
# A tracker reports half a blink for lowered eyes. So looking down opens the lids further, and they still meet.
LIDS = {
    "eyeBlink": Lids(-0.0125, -0.0115),
    "eyeWide": Lids(0.023, -0.018),
    "eyeSquint": Lids(0.0145, -0.0095),
    "eyeLookUp": Lids(0.019, -0.0145),
    "eyeLookDown": Lids(0.0175, -0.0165),
}


def openness(x: Floats) -> Floats:
    """1 in the middle of the opening, and 0 from its corners on."""
    across: Floats = (2 * np.abs(x) - INNER_X - OUTER_X) / (OUTER_X - INNER_X)
    share: Floats = (1 - across**2).clip(min=0.0) ** 0.575
    return share


def left_eye(look: Look) -> Surface:
    return merged([_eyeball(rgb(look.eye_color)), _upper_rim(), _lower_rim(rgb(look.skin_color)), _brow(look)])


def hidden_lid(look: Look) -> Surface:
    """For a face that cannot stretch: a shell behind the brow, which its joint brings down."""
    pitch, yaw = np.linspace(1.2, 0.36, 8)[:, None], np.linspace(-0.75, 0.75, 9)
    rays = np.broadcast_arrays(np.sin(yaw), np.cos(yaw) * np.sin(pitch), np.cos(yaw) * np.cos(pitch))
    shell = sheet(EYE_M + (_RADIUS_M + 0.0012) * np.stack(rays, axis=-1))
    return painted(shell, rgb(look.skin_color), {"l_eyelid_joint": 1.0})


def _eyeball(iris: Floats) -> Surface:
    off_axis = np.array([0.0, 0.17, 0.185, 0.32, 0.355, 0.375, 0.39, 0.6, 0.85, 1.1])[:, None]
    around = np.linspace(0, 2 * np.pi, 20, endpoint=False)
    rays = np.broadcast_arrays(np.sin(off_axis) * np.cos(around), np.sin(off_axis) * np.sin(around), np.cos(off_axis))
    ball = sheet(_RADIUS_M * np.stack(rays, axis=-1), is_closed=True)
    lit = (iris * (1 - 0.55 * np.sin(around))[:, None]).clip(max=1.0)  # Light gathers at the bottom of an iris.
    bands = palette.INK, palette.INK, 0.8 * lit, lit, 0.35 * iris, 0.35 * iris, *[(1.0, 1.0, 1.0)] * 4
    glint = ellipsoid((0.0036, 0.0036, 0.0005), sides=9).moved((0.0, 0.0, _RADIUS_M))
    glint = glint.turned(rotations.from_vector(np.array([-0.15, -0.08, 0.0])))
    colors = np.vstack([*(np.broadcast_to(band, lit.shape) for band in bands), np.ones_like(glint.points_m)])
    mesh = joined([ball, glint]).turned(rotations.about((0.0, 1.0, 0.0), 0.045))
    gazes = {
        f"eyeLook{way}Left": mesh.turned(rotations.from_vector(np.array([x, y, 0.0]))).points_m - mesh.points_m
        for way, (x, y) in _GAZE_RAD.items()
    }
    return painted(mesh.moved(EYE_M), colors, {"l_eyeball_joint": 1.0}).expressing(gazes)


def _with_lids(shape: Callable[[Lids], Mesh]) -> tuple[Mesh, dict[str, Floats]]:
    mesh = shape(OPEN)
    return mesh, {f"{name}Left": shape(lids).points_m - mesh.points_m for name, lids in LIDS.items()}


def _upper_rim() -> Surface:
    """The lashes, as one stroke that thickens outwards. Its last row goes back to the ball, and closes the gap."""
    outward = ramp(_ACROSS_X, INNER_X, OUTER_X)
    thickness_m, spread_m = 0.0012 + 0.0034 * outward**0.6, 0.0045 * outward**4 - 0.001 * (1 - outward) ** 4

    def shape(lids: Lids) -> Mesh:
        edge_y = EYE_M[1] + lids.upper_m * openness(_ACROSS_X)
        section = (1.0, -0.0004), (0.8, 0.0012), (-0.15, 0.0012), (-0.15, -0.002), (-0.1, -0.016)
        rows = [on_face(_ACROSS_X + max(up, 0) * spread_m, edge_y + up * thickness_m) for up, _ in section]
        return sheet(np.array(rows) + np.outer([out for _, out in section], (0, 0, 1))[:, None])

    mesh, moves = _with_lids(shape)
    lid = openness(np.tile(_ACROSS_X, 5))
    return painted(mesh, palette.INK, {"l_eyelid_joint": lid, "skullbase": 1 - lid}).expressing(moves)


def _lower_rim(skin: Floats) -> Surface:
    def shape(lids: Lids) -> Mesh:
        edge_m = on_face(_ACROSS_X, EYE_M[1] + lids.lower_m * openness(_ACROSS_X))
        section = (0, 0.0002, -0.016), (0, 0.0004, -0.001), (0, 0.0003, 0.0004), (0, -0.0012, 0.0001)
        return sheet(edge_m + np.array(section)[:, None])

    mesh, moves = _with_lids(shape)
    colors = np.repeat([palette.WHITE, palette.WHITE, skin * (0.8, 0.68, 0.66), skin], len(_ACROSS_X), axis=0)
    return painted(mesh, colors, {"skullbase": 1.0}).expressing(moves)


def _brow(look: Look) -> Surface:
    x = np.array([0.022, 0.024, 0.033, 0.045, 0.057, 0.067, 0.074])
    y = np.array([1.6465, 1.6470, 1.6498, 1.6514, 1.6508, 1.6480, 1.6440])
    half_m, outer = np.array([0.0004, 0.0026, 0.0031, 0.003, 0.0025, 0.0017, 0.0003]), ramp(x, x[0], x[-1])

    def brow(lift_m: Floats | float = 0.0, inwards_m: float = 0.0) -> Mesh:
        section = (1.1, -0.001), (0.7, 0.002), (-0.7, 0.002), (-1.1, -0.001)
        rows = [on_face(x - inwards_m, y + lift_m + up * half_m) + np.array([0, 0, out]) for up, out in section]
        return sheet(np.array(rows))

    mesh = brow()
    shapes = {
        "browDownLeft": brow(-0.013 + 0.012 * outer, 0.004),
        "browInnerUp": brow(0.013 * (1 - outer)),
        "browOuterUpLeft": brow(0.003 + 0.009 * outer),
    }
    moves = {name: shape.points_m - mesh.points_m for name, shape in shapes.items()}
    return painted(mesh, 0.75 * rgb(look.hair_color), {"l_eyebrow_joint": 1.0}).expressing(moves)
