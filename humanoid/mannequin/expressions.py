"""How the jaw, lips, cheeks and nose move, as smooth fields over the face. Names are ARKit's and MediaPipe's."""

import numpy as np

from humanoid import rotations
from humanoid.arrays import Floats
from humanoid.easing import ramp
from humanoid.mannequin.mesh import center_m
from humanoid.mannequin.surface import MIRROR

MOUTH_Y, MOUTH_HALF_WIDTH_M = 1.546, 0.026
NOSE_Y = 1.576
JAW_OPEN_RAD = 0.3
_LEAST_MOVE_M = 2e-4  # Smaller moves cannot be seen, and are not worth storing.


def lip_line_y(x: Floats) -> Floats:
    """The corners of the resting mouth turn up a little."""
    return MOUTH_Y + 0.005 * np.minimum((x / MOUTH_HALF_WIDTH_M) ** 2, 1.3)


def _parting(points_m: Floats) -> Floats:
    """1 for what goes with the lower lip, -1 for the upper, and 0 at the corners of the mouth."""
    x, y, _ = points_m.T
    below_m, middle = lip_line_y(x) - y, (1 - (x / MOUTH_HALF_WIDTH_M) ** 2).clip(min=0.0) ** 0.7
    parting: Floats = np.sign(below_m) * (middle + (1 - middle) * ramp(np.abs(below_m), 0.0, 0.035))
    return parting


def jaw_share(points_m: Floats) -> Floats:
    return (1 + _parting(points_m)) / 2 * ramp(points_m[:, 2], -0.01, 0.07)


def jaw_moves(points_m: Floats, share: Floats) -> dict[str, Floats]:
    from_hinge_m = points_m - center_m("temporomandibular")
    opened_m = rotations.rotate(rotations.about((1.0, 0.0, 0.0), JAW_OPEN_RAD), from_hinge_m) - from_hinge_m
    shifts = {"jawForward": (0, 0, 0.008), "jawLeft": (0.009, 0, 0), "jawRight": (-0.009, 0, 0)}
    return {"jawOpen": share[:, None] * opened_m} | {name: np.outer(share, by_m) for name, by_m in shifts.items()}


def face_moves(points_m: Floats, anchors_m: Floats) -> dict[str, Floats]:
    """Each point moves as the skin at its anchor does, so that lips keep their thickness."""
    moves = jaw_moves(points_m, jaw_share(anchors_m))
    parting, mouth = _parting(anchors_m), _near(anchors_m, (0.0, MOUTH_Y, 0.1), (0.045, 0.02, 0.05))
    lower, upper = mouth * parting.clip(min=0.0), mouth * (-parting).clip(min=0.0)
    narrowing = np.outer(mouth * -anchors_m[:, 0], (1.0, 0.0, 0.0))
    cheeks = _near(np.abs(anchors_m), (0.066, MOUTH_Y + 0.008, 0.07), (0.026, 0.02, 0.04))
    moves |= {
        "mouthClose": np.outer(lower, (0, 0.02, 0.007)) + np.outer(upper, (0, -0.004, 0)),  # With the jaw open.
        "mouthFunnel": 0.4 * narrowing + np.outer(lower, (0, -0.007, 0.008)) + np.outer(upper, (0, 0.005, 0.008)),
        "mouthPucker": 0.65 * narrowing + np.outer(mouth, (0, 0, 0.011)),
        "mouthLeft": np.outer(mouth, (0.012, 0, 0)),
        "mouthRight": np.outer(mouth, (-0.012, 0, 0)),
        "mouthRollLower": np.outer(lower, (0, 0.001, -0.005)),
        "mouthRollUpper": np.outer(upper, (0, -0.001, -0.004)),
        "mouthShrugLower": np.outer(lower, (0, 0.004, 0.004)),
        "mouthShrugUpper": np.outer(upper, (0, 0.003, 0.003)),
        "cheekPuff": cheeks[:, None] * np.sign(anchors_m) * (0.011, 0, 0.007),
    }
    for side, flip in ("Left", np.ones(3)), ("Right", MIRROR):
        moves |= {name + side: move * flip for name, move in _left_moves(anchors_m * flip, lower, upper).items()}
    return {name: move * (np.linalg.norm(move, axis=1) > _LEAST_MOVE_M)[:, None] for name, move in moves.items()}


def _left_moves(anchors_m: Floats, lower: Floats, upper: Floats) -> dict[str, Floats]:
    corner = _near(anchors_m, (0.032, MOUTH_Y + 0.003, 0.096), (0.024, 0.021, 0.04))
    cheek = _near(anchors_m, (0.056, MOUTH_Y + 0.024, 0.088), (0.024, 0.012, 0.03))
    half = ramp(anchors_m[:, 0], -0.016, 0.016)
    parted = np.outer(half * upper, (0, 0.0015, 0)) + np.outer(half * lower, (0, -0.0035, 0))
    return {
        "mouthSmile": np.outer(corner, (0.011, 0.011, -0.003)) + np.outer(cheek, (0.002, 0.003, 0.003)) + parted,
        "mouthFrown": np.outer(corner, (0.001, -0.014, -0.002)),
        "mouthDimple": np.outer(corner, (0.004, 0.001, -0.005)),
        "mouthStretch": np.outer(corner, (0.009, -0.004, -0.005)),
        "mouthPress": np.outer(half * lower, (0, 0.002, -0.003)) + np.outer(half * upper, (0, -0.002, -0.003)),
        "mouthLowerDown": np.outer(half * lower, (0, -0.008, 0.001)),
        "mouthUpperUp": np.outer(half * upper, (0, 0.007, 0.001)),
        "cheekSquint": np.outer(cheek, (0.001, 0.005, 0.003)),
        "noseSneer": np.outer(_near(anchors_m, (0.01, NOSE_Y, 0.108), (0.013, 0.012, 0.03)), (0.001, 0.005, 0)),
    }


def _near(points_m: Floats, middle_m: tuple[float, float, float], reach_m: tuple[float, float, float]) -> Floats:
    nearness: Floats = np.exp(-(((points_m - middle_m) / reach_m) ** 2).sum(axis=1))
    return nearness
