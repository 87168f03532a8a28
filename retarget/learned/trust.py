"""How far the fit may believe each point that the network has placed, and the user each frame.

A limb that is not in view must rest, whatever the network guesses. Otherwise its errors speak for it.
"""

import numpy as np

from humanoid.arrays import Bools, Floats
from humanoid.observation import CONFIDENCE, GUESSED
from retarget.compiled import entry, kernel
from retarget.learned.estimates import Estimates
from retarget.learned.features import POINTS, TRUNK, U, V, vector_at
from retarget.vectors import Vec, dot, length, unit

_LEGS = tuple(at for at, point in enumerate(POINTS) if point.endswith(("hip", "knee", "ankle", "heel", "toe")))
# A foot is in view with its ankle, as some trackers have no points beyond that.
_WITNESSES = np.array([POINTS.index(point.replace("heel", "ankle").replace("toe", "ankle")) for point in POINTS])
_ARMS = tuple(tuple(POINTS.index(f"{side}_{point}") for point in ("elbow", "wrist", "pinky", "index")) for side in "lr")
_SHOULDERS, _HIPS = tuple(TRUNK[:2]), tuple(TRUNK[2:])
_KNEE, _ANKLE, _SHIN_SHARE = POINTS.index("l_knee"), POINTS.index("l_ankle"), 0.4
_HIDDEN_ERROR_M = 0.13  # A leg that the network cannot place better than this is behind something,
_UPRIGHT_COSINE = 0.6  # unless the trunk is further from upright than this.
_FAR_SIDE_M = 0.05  # An elbow that is this much farther off than the trunk may be behind it.
_JOINTS = np.flatnonzero([point[2:] in ("shoulder", "elbow", "wrist", "hip", "knee", "ankle") for point in POINTS])
_DOUBTED_M = 0.085  # A frame is doubted if their expected error is over this on average.


def confidences_of(found: Estimates, points: Floats, lens_px: Floats) -> Floats:
    """(frames, POINTS). The other arguments are what the network read."""
    confidences = np.ones(found.points_m.shape[:2])
    _fill(confidences, *map(np.ascontiguousarray, (found.points_m, found.errors_m, found.up, points, lens_px)))
    return confidences


def are_doubted(found: Estimates, confidences: Floats) -> Bools:
    """Of each frame, whether the network expects the joints that are in view to be far off."""
    is_shown, errors_m = confidences[:, _JOINTS] > GUESSED, found.errors_m[:, _JOINTS]
    return np.asarray((np.hypot(errors_m[..., 0], errors_m[..., 1]) - _DOUBTED_M).sum(axis=1, where=is_shown) > 0)


@kernel
def _is_inside(points: Floats, lens_px: Floats, at: int, point: int) -> bool:
    is_across, is_down = 0 <= points[at, point, U] <= lens_px[at, 0], 0 <= points[at, point, V] <= lens_px[at, 1]
    return bool(points[at, point, CONFIDENCE] > 0 and is_across and is_down)


@kernel
def _middle(places_m: Floats, at: int, pair: tuple[int, ...]) -> Vec:
    return (vector_at(places_m, at, pair[0]) + vector_at(places_m, at, pair[1])) * 0.5


@kernel
def _shows_shin(points: Floats, lens_px: Floats, at: int, side: int) -> bool:
    """Enough of it for the network to tell where a foot is that the picture's edge cuts off."""
    knee, ankle = _KNEE + side, _ANKLE + side
    down_px = points[at, knee, V] + _SHIN_SHARE * (points[at, ankle, V] - points[at, knee, V])
    is_plain = _is_inside(points, lens_px, at, knee) and points[at, knee, CONFIDENCE] > 0.5
    return bool(is_plain and points[at, ankle, V] > lens_px[at, 1] > down_px)


@entry
def _fill(confidences: Floats, places_m: Floats, errors_m: Floats, up: Floats, points: Floats, lens_px: Floats) -> None:
    for at in range(len(confidences)):
        back = unit(_middle(places_m, at, _SHOULDERS) - _middle(places_m, at, _HIPS))
        is_upright = dot(back, Vec(up[at, 0], up[at, 1], up[at, 2])) > _UPRIGHT_COSINE
        for point in _LEGS:
            witness = _WITNESSES[point]
            is_unsure = errors_m[at, point, 0] > _HIDDEN_ERROR_M and points[at, witness, CONFIDENCE] <= GUESSED
            is_shown = _is_inside(points, lens_px, at, witness) or (
                witness >= _ANKLE and _shows_shin(points, lens_px, at, witness - _ANKLE)
            )
            confidences[at, point] = is_shown * (GUESSED if is_upright and is_unsure else 1.0)
        trunk, sees_hips = (_middle(places_m, at, _SHOULDERS) + _middle(places_m, at, _HIPS)) * 0.5, True
        for point in _HIPS:
            sees_hips = sees_hips and _is_inside(points, lens_px, at, point) and points[at, point, CONFIDENCE] > 0.5
        for arm in _ARMS:
            # At a desk the tracker invents arms. With the hips in view, one on the far side is really there.
            is_seen, is_behind = (
                False,
                sees_hips and length(vector_at(places_m, at, arm[0])) > length(trunk) + _FAR_SIDE_M,
            )
            for point in arm:
                is_seen = is_seen or points[at, point, CONFIDENCE] > GUESSED
                is_behind = is_behind and _is_inside(points, lens_px, at, point)
            for point in arm:
                confidences[at, point] = 1.0 if is_seen or is_behind else GUESSED
