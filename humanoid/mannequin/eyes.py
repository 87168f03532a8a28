"""The left eye, its lids and its brow, each on its own joint and with its own expressions."""

import numpy as np

from humanoid import rotations
from humanoid.arrays import Floats
from humanoid.easing import ramp
from humanoid.mannequin import palette
from humanoid.mannequin.mesh import Mesh, center_m, ellipsoid, joined, sheet
from humanoid.mannequin.skull import on_face
from humanoid.mannequin.surface import Surface, merged, painted

EYE_M = center_m("l_eyeball_joint")
_RADIUS_M = 0.026  # Larger than life, so that the part that shows is nearly flat and a blink can be a straight move.
_UPPER_RAD, _LOWER_RAD = 0.36, -0.33  # The lids' edges, above the line of sight.
_GAZE_RAD = {"Up": (-0.26, 0.0), "Down": (0.3, 0.0), "In": (0.0, -0.38), "Out": (0.0, 0.38)}


def left_eye() -> Surface:
    return merged([_eyeball(), _upper_lid(), _lower_lid(), _brow()])


def _eyeball() -> Surface:
    bands = [
        (0.0, palette.INK), (0.21, palette.INK), (0.225, palette.IRIS), (0.36, palette.IRIS), (0.405, palette.INK),
        (0.42, palette.WHITE), (0.62, palette.WHITE), (0.9, palette.WHITE), (1.25, palette.WHITE),
    ]  # fmt: skip
    off_axis, around = np.array([[angle] for angle, _ in bands]), np.linspace(0, 2 * np.pi, 14, endpoint=False)
    rays = np.broadcast_arrays(np.sin(off_axis) * np.cos(around), np.sin(off_axis) * np.sin(around), np.cos(off_axis))
    ball = sheet(_RADIUS_M * np.stack(rays, axis=-1), is_closed=True)
    glint = ellipsoid((0.0019, 0.0019, 0.0006), sides=6).moved((0.0, 0.0035, _RADIUS_M - 0.0002))
    colors = np.vstack([np.repeat([color for _, color in bands], len(around), axis=0), np.ones_like(glint.points_m)])
    mesh = joined([ball, glint])
    gazes = {
        f"eyeLook{way}Left": mesh.turned(rotations.about((abs(np.sign(x)), abs(np.sign(y)), 0.0), x + y)).points_m
        - mesh.points_m
        for way, (x, y) in _GAZE_RAD.items()
    }
    return painted(mesh.moved(EYE_M), colors, {"l_eyeball_joint": 1.0}).expressing(gazes)


_ACROSS = np.array([-0.98, -0.8, -0.68, -0.56, -0.4, -0.2, 0.0, 0.2, 0.4, 0.56, 0.68, 0.8, 0.98])  # Of the radius.
_ALMOND = (1 - (_ACROSS / 0.69) ** 2).clip(min=0.0) ** 0.65


def _lid(edge_rad: float, far_rad: float, rows: list[tuple[float, float]]) -> Mesh:
    """A shell from the almond's edge back into the head. A row is its share of that way, and its clearance."""
    shares, clearances_m = np.array(rows).T[:, :, None]
    edge = edge_rad * _ALMOND - 0.06 * np.sign(far_rad) * (1 - _ALMOND)  # The lids cross at the corners.
    pitch, radius_m = edge + (far_rad - edge) * shares, _RADIUS_M + clearances_m
    reach_m = radius_m * np.sqrt(1 - _ACROSS**2)
    grid = np.stack([radius_m * _ACROSS, reach_m * np.sin(pitch), reach_m * np.cos(pitch)], axis=-1) + EYE_M
    return sheet(grid[::-1] if far_rad > 0 else grid)


def _upper_lid() -> Surface:
    rows = [
        (0.0, -0.001),
        (0.0, 0.0030),
        (0.04, 0.0032),
        (0.055, 0.0028),
        (0.2, 0.0028),
        (0.38, 0.0028),
        (0.6, 0.002),
        (1, 0.001),
    ]
    mesh, is_lash = _lid(_UPPER_RAD, 1.9, rows), (np.arange(len(rows))[::-1, None] < 3) & (np.abs(_ACROSS) < 0.7)
    edges_rad = {
        "eyeBlink": _LOWER_RAD + 0.03,
        "eyeWide": 0.58,
        "eyeLookUp": 0.47,
        "eyeLookDown": 0.2,
    }
    moves = {f"{name}Left": _lid(edge, 1.9, rows).points_m - mesh.points_m for name, edge in edges_rad.items()}
    colors = np.where(is_lash.reshape(-1, 1), palette.INK, palette.MAPLE)
    return painted(mesh, colors, {"l_eyelid_joint": 1.0}).expressing(moves)


def _lower_lid() -> Surface:
    rows = [(0.0, -0.001), (0.02, 0.0013), (0.25, 0.0014), (0.55, 0.001), (1.0, 0.0)]
    mesh, edges_rad = _lid(_LOWER_RAD, -1.4, rows), {"eyeSquint": -0.1, "cheekSquint": -0.22, "eyeWide": -0.4}
    moves = {f"{name}Left": _lid(edge, -1.4, rows).points_m - mesh.points_m for name, edge in edges_rad.items()}
    return painted(mesh, palette.MAPLE, {"skullbase": 1.0}).expressing(moves)


def _brow() -> Surface:
    x = np.array([0.0125, 0.014, 0.022, 0.032, 0.042, 0.050, 0.056])
    y = np.array([1.6645, 1.6650, 1.6675, 1.6692, 1.6688, 1.6662, 1.6625])
    half_m, outer = np.array([0.0004, 0.003, 0.0035, 0.0033, 0.0028, 0.002, 0.0003]), ramp(x, 0.012, 0.056)

    def brow(lift_m: Floats | float = 0.0, inwards_m: float = 0.0) -> Mesh:
        section = (1.1, -0.001), (0.7, 0.0026), (-0.7, 0.0026), (-1.1, -0.003)
        rows = [on_face(x - inwards_m, y + lift_m + up * half_m) + np.array([0, 0, out]) for up, out in section]
        return sheet(np.array(rows))

    mesh = brow()
    shapes = {
        "browDownLeft": brow(-0.010 + 0.008 * outer, 0.004),
        "browInnerUp": brow(0.013 * (1 - outer)),
        "browOuterUpLeft": brow(0.003 + 0.009 * outer),
    }
    moves = {name: shape.points_m - mesh.points_m for name, shape in shapes.items()}
    return painted(mesh, palette.HAIR, {"l_eyebrow_joint": 1.0}).expressing(moves)
