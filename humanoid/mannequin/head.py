"""The head: skin with a real opening for the mouth, lips, teeth, tongue, nose, ears and hair."""

import numpy as np

from humanoid import rotations
from humanoid.arrays import Floats
from humanoid.easing import ramp
from humanoid.mannequin import palette
from humanoid.mannequin.expressions import MOUTH_HALF_WIDTH_M, MOUTH_Y, face_moves, jaw_moves, jaw_share, lip_line_y
from humanoid.mannequin.eyes import EYE_M, left_eye
from humanoid.mannequin.mesh import Mesh, ellipsoid, sheet
from humanoid.mannequin.skull import CHIN_Y, CROWN_Y, around, azimuth_of, on_face
from humanoid.mannequin.surface import CARRIERS, Color, Surface, merged, painted

_HALF_TURN = [0.0, 0.08, 0.16, 0.24, 0.32, 0.40, 0.50, 0.61, 0.73, 0.87, 1.04, 1.25, 1.5, 1.85, 2.4]
_AZIMUTHS_RAD = np.array([*(-angle for angle in _HALF_TURN[:0:-1]), *_HALF_TURN, np.pi])
_ABOVE_LIPS_Y = [
    1.730, 1.712, 1.696, 1.682, 1.671, 1.663, 1.656, 1.650, 1.644, 1.638,
    1.632, 1.626, 1.620, 1.614, 1.608, 1.602, 1.596, 1.589, 1.581,
]  # fmt: skip
_BELOW_LIPS_Y = [1.567, 1.560, 1.552, 1.544, 1.537, 1.531, 1.5275, CHIN_Y]
_LIP_GAP_M = 1e-4
_LIP_X = MOUTH_HALF_WIDTH_M * np.linspace(-1.0, 1.0, 11)


def head() -> Surface:
    paired = merged([left_eye(), _ear()]).with_mirror_image()
    return merged([_face(), _lip(1), _lip(-1), _mouth(), _teeth(), _tongue(), _hair(), paired])


def puppet_head() -> Surface:
    """Rigid cheeks cannot stretch, so the chin is cut loose below the corners of the mouth."""
    whole, jaw = head(), CARRIERS.index("temporomandibular")
    is_chin = (whole.weights[:, jaw] > 0.45) & (azimuth_of(whole.points_m) < 0.41)
    is_chin |= (whole.colors == palette.TONGUE).all(axis=1)
    in_chin = is_chin[whole.triangles].all(axis=1) & (whole.points_m[whole.triangles, 1].mean(axis=1) < MOUTH_Y + 0.004)
    chin, rest = whole.only(whole.triangles[in_chin]), whole.only(whole.triangles[~in_chin])
    rest.weights[:, CARRIERS.index("skullbase")] += rest.weights[:, jaw]
    rest.weights[:, jaw] = 0.0
    hollow = painted(ellipsoid((0.048, 0.036, 0.040)).moved((0.0, 1.574, 0.036)), palette.MOUTH, {"skullbase": 1.0})
    return merged([rest, hollow, painted(Mesh(chin.points_m, chin.triangles), chin.colors, {"temporomandibular": 1.0})])


def _flesh(mesh: Mesh, color: Color | Floats, anchors_m: Floats) -> Surface:
    jaw = jaw_share(anchors_m)
    surface = painted(mesh, color, {"skullbase": 1 - jaw, "temporomandibular": jaw})
    return surface.expressing(face_moves(mesh.points_m, anchors_m))


def _face() -> Surface:
    heights = np.array([*_ABOVE_LIPS_Y, MOUTH_Y + _LIP_GAP_M, MOUTH_Y - _LIP_GAP_M, *_BELOW_LIPS_Y])[:, None]
    x = around(_AZIMUTHS_RAD, heights)[..., 0]
    grid = around(_AZIMUTHS_RAD, heights + (lip_line_y(x) - MOUTH_Y) * ramp(np.abs(heights - MOUTH_Y), 0.03, 0.001))
    grid = np.concatenate([grid, np.broadcast_to(grid[-1].mean(axis=0), grid[-1:].shape)])
    points_m, triangles = sheet(grid, is_closed=True)
    x, y, z = points_m.T
    is_front = z > 0.03

    def blob(at_x: float, at_y: float, width: float, height: float | Floats, power: float = 1.0) -> Floats:
        nearness: Floats = is_front * np.exp(
            -((((np.abs(x) - at_x) / width) ** 2 + ((y - at_y) / height) ** 2) ** power)
        )
        return nearness

    z += (0.073 - z).clip(max=0.0) * blob(EYE_M[0], EYE_M[1] + 0.002, 0.024, 0.0155, 1.8)  # The eye sockets.
    z += 0.014 * blob(0.0, 1.605, 0.0115, np.where(y > 1.605, 0.017, 0.008)) + 0.004 * blob(0.011, 1.602, 0.006, 0.006)
    blush = 0.55 * blob(0.047, 1.602, 0.02, 0.015)[:, None] + 0.4 * blob(0.0, 1.603, 0.012, 0.01)[:, None]

    # The two rows along the lips are one, but for the width of the mouth.
    upper = len(_ABOVE_LIPS_Y) * len(_AZIMUTHS_RAD) + np.arange(len(_AZIMUTHS_RAD))
    lower, is_cheek = upper + len(upper), (np.abs(x[upper]) > MOUTH_HALF_WIDTH_M - 0.002) | ~is_front[upper]
    triangles = triangles[~np.isin(triangles, [upper, lower]).all(axis=1)]
    joined_to = np.arange(len(points_m))
    joined_to[lower[is_cheek]] = upper[is_cheek]
    colors = (1 - blush) * palette.MAPLE + blush * palette.BLUSH
    return _flesh(Mesh(points_m, triangles), colors, points_m).only(joined_to[triangles])


def _lip_edge(up: int) -> Floats:
    return on_face(_LIP_X, lip_line_y(_LIP_X) + up * _LIP_GAP_M)


def _lip(up: int) -> Surface:
    edge_m, fullness = _lip_edge(up), (1.02 - (_LIP_X / MOUTH_HALF_WIDTH_M) ** 2)[:, None] ** 0.6
    height_m = 0.0046 if up > 0 else -0.0062
    section = [(1.0, -0.0008), (0.7, 0.002), (0.25, 0.0028), (0.0, 0.0012), (0.0, -0.003)]
    grid = np.array([edge_m + fullness * (0, share * height_m, out_m) + (0, 0, 0.0004) for share, out_m in section])
    colors = np.repeat([palette.LIP] * 3 + [palette.MOUTH] * 2, len(_LIP_X), axis=0).reshape(grid.shape)
    return _flesh(sheet(grid[::up]), colors[::up].reshape(-1, 3), np.tile(edge_m, (len(section), 1)))


def _mouth() -> Surface:
    """A bag behind the lips, seen from inside."""
    rim_m = np.vstack([_lip_edge(1)[::-1], _lip_edge(-1)])
    roomy_m = rim_m * (0.9, 1, 1) + np.outer(np.repeat([1, -1], len(_LIP_X)), (0, 0.006, 0)) - (0, 0, 0.013)
    throat_m = np.broadcast_to((0.0, MOUTH_Y, 0.03), rim_m.shape)
    grid = np.array([throat_m, roomy_m - (0, 0, 0.02), roomy_m, rim_m - (0, 0, 0.001)])
    return _flesh(sheet(grid, is_closed=True), palette.MOUTH, np.tile(rim_m, (len(grid), 1)))


def _teeth() -> Surface:
    arch_m = _lip_edge(1) * (0.9, 1, 1) - np.outer(0.0062 + 7 * _LIP_X**2, (0, 0, 1))
    grid = np.array([arch_m + np.array([0, 0.008, 0]), arch_m - (0, 0.0045, 0.0005)])
    return painted(sheet(grid), palette.WHITE, {"skullbase": 1.0})


def _tongue() -> Surface:
    mesh = ellipsoid((0.015, 0.004, 0.02), sides=10).moved((0.0, MOUTH_Y - 0.002, 0.064))
    moves = jaw_moves(mesh.points_m, np.ones(len(mesh.points_m)))
    moves["tongueOut"] = np.outer(ramp(mesh.points_m[:, 2], 0.03, 0.07), (0, -0.001, 0.03))
    return painted(mesh, palette.TONGUE, {"temporomandibular": 1.0}).expressing(moves)


def _ear() -> Surface:
    mesh = ellipsoid((0.006, 0.022, 0.014), sides=10).turned(rotations.about((0.0, 1.0, 0.0), -0.5))
    return painted(mesh.moved((0.082, 1.624, -0.004)), palette.MAPLE, {"skullbase": 1.0})


def _hair() -> Surface:
    """A short cut, parted on the left, with a fringe that sweeps to the right."""
    azimuths = np.linspace(-np.pi, np.pi, 40, endpoint=False)
    hairline = {
        -3.15: 1.578, -2.3: 1.590, -1.85: 1.640, -1.5: 1.650, -1.3: 1.628, -1.15: 1.660, -0.75: 1.684, -0.1: 1.696,
        0.42: 1.713, 0.65: 1.700, 1.1: 1.668, 1.3: 1.628, 1.5: 1.650, 1.85: 1.640, 2.3: 1.590, 3.15: 1.578,
    }  # fmt: skip
    edge_y = np.interp(azimuths, list(hairline), list(hairline.values()))
    shares = np.array([1.0, 1.0, 0.96, 0.86, 0.7, 0.5, 0.3, 0.14, 0.03, 0.0])[:, None]
    grid = around(azimuths, edge_y + (CROWN_Y - edge_y) * shares)
    grid[0] = grid[1].mean(axis=0) + np.array([0, 0.002, 0])
    outwards = grid - (0.0, 1.65, 0.0)
    parting = np.exp(-(((azimuths - 0.47) / 0.14) ** 2))
    thickness_m = (
        0.005 + 0.007 * ramp(grid[..., 1], 1.62, 1.70) + 0.005 * np.exp(-((azimuths + 0.3) ** 2) * 2) * (shares < 0.8)
    )
    thickness_m = thickness_m * (1 - 0.45 * parting * (shares < 0.9)) * np.array([1] * 8 + [0.75, -0.2])[:, None]
    grid = grid + outwards / np.linalg.norm(outwards, axis=-1, keepdims=True) * thickness_m[..., None]
    return painted(sheet(grid, is_closed=True), palette.HAIR, {"skullbase": 1.0})
