"""The head: skin with real openings for the eyes and the mouth, and the lips, teeth, tongue, nose and ears."""

import numpy as np

from humanoid import rotations
from humanoid.arrays import Floats
from humanoid.easing import ramp
from humanoid.mannequin import palette
from humanoid.mannequin.expressions import (
    MOUTH_HALF_WIDTH_M,
    MOUTH_Y,
    NOSE_Y,
    face_moves,
    jaw_moves,
    jaw_share,
    lip_line_y,
)
from humanoid.mannequin.eyes import EYE_M, LIDS, OPEN, Lids, hidden_lid, left_eye, openness
from humanoid.mannequin.hair import hair
from humanoid.mannequin.look import Look, rgb
from humanoid.mannequin.mesh import Mesh, ellipsoid, sheet
from humanoid.mannequin.skull import CHIN_Y, CROWN_Y, around, azimuth_of, on_face
from humanoid.mannequin.surface import CARRIERS, Color, Surface, merged, painted

_HALF_TURN = [0.0, 0.05, 0.1, 0.15, 0.2, 0.225, 0.255, 0.285, 0.312, 0.39, 0.46, 0.53, 0.6, 0.67, 0.72, 0.76]
_HALF_TURN += [0.86, 1.0, 1.2, 1.45, 1.75, 2.1, 2.6]
_AZIMUTHS_RAD = np.array([*(-angle for angle in _HALF_TURN[:0:-1]), *_HALF_TURN, np.pi])
_ABOVE_EYES_Y = [CROWN_Y, 1.722, 1.711, 1.697, 1.680, 1.662, 1.646, 1.632, 1.620]
_BELOW_EYES_Y = [1.604, 1.595, 1.587, 1.581, 1.576, 1.571, 1.566, 1.559, 1.552]
_BELOW_LIPS_Y = [1.539, 1.531, 1.522, 1.514, 1.507, 1.502, CHIN_Y]
_LID_REACH_M = 0.036  # How far above and below an eye the skin gives way to its opening.
_LIP_GAP_M = 1e-4
_BLUSH = np.array([0.0, 0.2, 0.16])  # What is taken from the skin's red, green and blue.
_LIP_X = MOUTH_HALF_WIDTH_M * np.array([-1, -0.92, -0.72, -0.48, -0.24, 0, 0.24, 0.48, 0.72, 0.92, 1])


def head(look: Look) -> Surface:
    skin = rgb(look.skin_color)
    paired = merged([left_eye(look), _ear(skin)]).with_mirror_image()
    return merged([_face(skin), _lip(1, skin), _lip(-1, skin), _mouth(), _teeth(), _tongue(), *hair(look), paired])


def puppet_head(look: Look) -> Surface:
    """Rigid cheeks cannot stretch, so the chin is cut loose below the corners of the mouth, and the lids are shells."""
    whole, jaw = head(look), CARRIERS.index("temporomandibular")
    lids = [CARRIERS.index(f"{side}_eyelid_joint") for side in "lr"]
    whole.weights[:, CARRIERS.index("skullbase")] += whole.weights[:, lids].sum(axis=1)
    whole.weights[:, lids] = 0.0
    is_chin = (whole.weights[:, jaw] > 0.45) & (azimuth_of(whole.points_m) < 0.36)
    is_chin |= (whole.colors == palette.TONGUE).all(axis=1)
    in_chin = is_chin[whole.triangles].all(axis=1) & (whole.points_m[whole.triangles, 1].mean(axis=1) < MOUTH_Y + 0.004)
    chin, rest = whole.only(whole.triangles[in_chin]), whole.only(whole.triangles[~in_chin])
    rest.weights[:, CARRIERS.index("skullbase")] += rest.weights[:, jaw]
    rest.weights[:, jaw] = 0.0
    hollow = painted(ellipsoid((0.048, 0.026, 0.04)).moved((0.0, MOUTH_Y, 0.048)), palette.MOUTH, {"skullbase": 1.0})
    loose = painted(Mesh(chin.points_m, chin.triangles), chin.colors, {"temporomandibular": 1.0})
    return merged([rest, hollow, loose, hidden_lid(look).with_mirror_image()])


def _flesh(mesh: Mesh, color: Color, anchors_m: Floats) -> Surface:
    jaw = jaw_share(anchors_m)
    surface = painted(mesh, color, {"skullbase": 1 - jaw, "temporomandibular": jaw})
    return surface.expressing(face_moves(mesh.points_m, anchors_m))


def _face_grid(lids: Lids) -> Floats:
    """Rows from the crown down. Two lie along the eyes and two along the lips, and each pair parts for its opening."""
    eyes_y, lips_y = [EYE_M[1] + 1e-9, EYE_M[1] - 1e-9], [MOUTH_Y + _LIP_GAP_M, MOUTH_Y - _LIP_GAP_M]
    heights = np.array([*_ABOVE_EYES_Y, *eyes_y, *_BELOW_EYES_Y, *lips_y, *_BELOW_LIPS_Y])[:, None]
    grid, is_front = around(_AZIMUTHS_RAD, heights), np.abs(_AZIMUTHS_RAD) < np.pi / 2
    lid_m = np.where(heights > EYE_M[1], *lids) * (1 - np.abs(heights - EYE_M[1]) / _LID_REACH_M).clip(min=0.0)
    for _ in range(3):  # A point that is raised also moves outwards, and must still end on its line.
        smile_m = (lip_line_y(grid[..., 0]) - MOUTH_Y) * ramp(np.abs(heights - MOUTH_Y), 0.03, 0.001)
        grid = around(_AZIMUTHS_RAD, heights + is_front * (smile_m + lid_m * openness(grid[..., 0])))
    grid[0] = grid[0].mean(axis=0)
    return np.concatenate([grid, np.broadcast_to(grid[-1].mean(axis=0), grid[-1:].shape)])


def _face(skin: Floats) -> Surface:
    grid = _face_grid(OPEN)
    points_m, triangles = sheet(grid.copy(), is_closed=True)
    x, y, z = points_m.T
    is_front = z > 0.03

    def blob(at_x: float, at_y: float, width: float, height: float | Floats) -> Floats:
        nearness: Floats = is_front * np.exp(-(((np.abs(x) - at_x) / width) ** 2 + ((y - at_y) / height) ** 2))
        return nearness

    z += 0.0085 * blob(0.0, NOSE_Y, 0.0095, np.where(y > NOSE_Y, 0.011, 0.006))
    blush = 0.7 * blob(0.062, 1.574, 0.022, 0.014)[:, None] + 0.6 * blob(0.0, NOSE_Y - 0.002, 0.009, 0.007)[:, None]

    joined_to, columns = np.arange(len(points_m)), grid.shape[1]
    for row, is_open in (
        (len(_ABOVE_EYES_Y), openness(x) > 0),
        (len(_ABOVE_EYES_Y) + 2 + len(_BELOW_EYES_Y), np.abs(x) < MOUTH_HALF_WIDTH_M - 0.001),
    ):
        upper = row * columns + np.arange(columns)
        triangles = triangles[~np.isin(triangles, [upper, upper + columns]).all(axis=1)]
        closed = upper[~(is_open & is_front)[upper]]
        joined_to[closed + columns] = closed

    face = _flesh(Mesh(points_m, triangles), skin * (1 - blush * _BLUSH), points_m)
    moves = dict(face.expressions)
    lid = is_front * openness(x) * ramp(y, EYE_M[1] + _LID_REACH_M, EYE_M[1] + OPEN.upper_m) * (y > EYE_M[1])
    for side, is_own in ("Left", x > 0), ("Right", x < 0):
        moves |= {
            name + side: (_face_grid(lids) - grid).reshape(-1, 3) * is_own[:, None] for name, lids in LIDS.items()
        }
        face.weights[:, CARRIERS.index(f"{side[0].lower()}_eyelid_joint")] = lid * is_own
    face.weights[:, CARRIERS.index("skullbase")] -= lid
    return face.expressing(moves).only(joined_to[triangles])


def _lip_edge(up: int) -> Floats:
    return on_face(_LIP_X, lip_line_y(_LIP_X) + up * _LIP_GAP_M)


def _lip(up: int, skin: Floats) -> Surface:
    """Mostly a dark line, which shows a closed mouth's shape from afar."""
    edge_m, fullness = _lip_edge(up), (1.15 - (_LIP_X / MOUTH_HALF_WIDTH_M) ** 2)[:, None] ** 0.5
    height_m = 0.0028 if up > 0 else -0.005
    section = [(1.0, -0.0005), (0.6, 0.0008), (0.3 if up > 0 else 0.16, 0.001), (0.0, 0.0006), (0.0, -0.003)]
    grid = np.array([edge_m + fullness * (0, share * height_m, out_m) + (0, 0, 0.0004) for share, out_m in section])
    colors = np.repeat([skin, skin * (1 - _BLUSH), *[palette.MOUTH] * 3], len(_LIP_X), axis=0).reshape(grid.shape)
    return _flesh(sheet(grid[::up]), colors[::up].reshape(-1, 3), np.tile(edge_m, (len(section), 1)))


def _mouth() -> Surface:
    """A bag behind the lips, seen from inside."""
    rim_m = np.vstack([_lip_edge(1)[::-1], _lip_edge(-1)])
    roomy_m = rim_m * (0.9, 1, 1) + np.outer(np.repeat([1, -1], len(_LIP_X)), (0, 0.006, 0)) - (0, 0, 0.013)
    throat_m = np.broadcast_to((0.0, MOUTH_Y, 0.05), rim_m.shape)
    grid = np.array([throat_m, roomy_m - (0, 0, 0.02), roomy_m, rim_m - (0, 0, 0.001)])
    return _flesh(sheet(grid, is_closed=True), palette.MOUTH, np.tile(rim_m, (len(grid), 1)))


def _teeth() -> Surface:
    arch_m = _lip_edge(1) * (0.95, 1, 1) - np.outer(0.005 + 14 * _LIP_X**2, (0, 0, 1))
    grid = np.array([arch_m + np.array([0, 0.008, 0]), arch_m - (0, 0.003, 0.0005)])
    return painted(sheet(grid), palette.WHITE, {"skullbase": 1.0})


def _tongue() -> Surface:
    mesh = ellipsoid((0.015, 0.004, 0.02), sides=10).moved((0.0, MOUTH_Y - 0.002, 0.078))
    moves = jaw_moves(mesh.points_m, np.ones(len(mesh.points_m)))
    moves["tongueOut"] = np.outer(ramp(mesh.points_m[:, 2], 0.045, 0.085), (0, -0.001, 0.03))
    return painted(mesh, palette.TONGUE, {"temporomandibular": 1.0}).expressing(moves)


def _ear(skin: Floats) -> Surface:
    mesh = ellipsoid((0.008, 0.021, 0.016), sides=12).turned(rotations.about((0.0, 1.0, 0.0), -0.6))
    return painted(mesh.moved((0.106, 1.598, -0.002)), skin * (1 - 0.3 * _BLUSH), {"skullbase": 1.0})
