"""Find a marker file's unit, vertical and floor from the body in it, since files seldom state them rightly."""

import numpy as np

from capture.errors import BadContentError
from capture.files.markers.centers import TRUNK_M, MarkedBody, best
from capture.files.markers.tracks import Tracks
from capture.notes import Say
from humanoid.arrays import Floats
from humanoid.axes import axis_named
from humanoid.joints import JOINTS
from humanoid.rotations import unit
from humanoid.units import UNITS_M

_BODY_SIZES_M = 0.4, 2.8  # Corner to corner of the box around the markers, from a child's legs to a giant's stretch.
_SMALLEST_ARM_M = 0.15
_SHOULDER_HEIGHTS_M = 0.7, 1.9  # Seated or standing.
_LOWEST_SHARE = 10  # Percent of the time for which even a runner has a foot down.
# For each axis that may point up, the rows of a rotation to H-Anim's axes.
_TO_Y_UP = {0: [[0, -1, 0], [1, 0, 0], [0, 0, 1]], 1: np.eye(3).tolist(), 2: [[1, 0, 0], [0, 0, 1], [0, -1, 0]]}
# Heights on a standing adult, which need only be in the right order.
_HEIGHTS_M = {
    **dict.fromkeys(("shoulder", "acromion", "cervicale", "suprasternale"), 1.45),
    **dict.fromkeys(("substernale", "spine_1"), 1.3),
    **dict.fromkeys(("hip", "asis", "psis", "sacrum", "trochanterion"), 1.0),
    **dict.fromkeys(("knee", "femoral"), 0.5),
    **dict.fromkeys(("ankle", "malleolus", "calcaneus"), 0.05),
}


def metres_per_unit(tracks: Tracks, stated: str, say: Say) -> float:
    points = np.stack(list(tracks.values()), axis=1)
    counts = np.isfinite(points[..., 0]).sum(axis=1)
    fullest = points[counts >= 0.8 * counts.max()]
    size = np.median(np.linalg.norm(np.nanmax(fullest, axis=1) - np.nanmin(fullest, axis=1), axis=1))
    least_m, most_m = (_BODY_SIZES_M[0] if _has_legs(tracks) else _SMALLEST_ARM_M), _BODY_SIZES_M[1]
    for name in (stated := stated.strip().lower()), "mm", "cm", "m", "in":
        if least_m < size * UNITS_M.get(name, 0.0) < most_m:
            if name != stated:
                instead = f", as no person fits the {stated} that it states" if stated in UNITS_M else ""
                say(f"Its unit is taken to be {name}{instead}.")
            return UNITS_M[name]
    problem = f"its body measures {size:.3g}, which fits nobody in metres, centimetres or millimetres"
    raise BadContentError(problem, "Export it in one of those, with each subject's name before their labels.")


def _has_legs(tracks: Tracks) -> bool:
    return any(word in name for name in tracks for word, height_m in _HEIGHTS_M.items() if height_m <= 1.0)


def _up_of_body(tracks: Tracks) -> tuple[int, float] | None:
    """The axis and its sign, if there are markers at several heights and some below the chest."""
    known = [(m, track) for name, track in tracks.items() for word, m in _HEIGHTS_M.items() if word in name]
    if not _has_legs(tracks) or len({m for m, _ in known}) < 2:
        return None
    heights_m, places = np.array([m for m, _ in known]), np.ma.masked_invalid([track for _, track in known])
    rise = ((places - places.mean(axis=0)) * (heights_m - heights_m.mean())[:, None, None]).mean(axis=(0, 1)).filled(0)
    # Someone who crouches or leans far still does so over a floor, so their lowest point keeps to one level.
    trailing = (places * np.where(rise >= 0, 1, -1)).min(axis=0).std(axis=0).filled(0)
    axis = int((np.abs(rise) / (trailing + 0.2 * places.std(axis=0).mean() + 1e-12)).argmax())
    return axis, float(rise[axis])


def _up_of_arms(tracks: Tracks, unit_m: float) -> tuple[int, float]:
    """The axis and its sign, with nothing below the chest to go by.

    Shoulders are level and at a person's height above the room's origin, and elbows mostly hang.
    """
    body = MarkedBody(tracks)
    tops = "shoulder", "acromion", "hip", "asis", "elbow", "humeral_lateral_epicondyle"
    left, right = (best(*(body[f"{side}_{name}"] for name in tops)) for side in "lr")
    elbows = [best(body[f"{side}_elbow"], body[f"{side}_humeral_lateral_epicondyle"]) for side in "lr"]

    def mean(*vectors: Floats) -> Floats:
        return np.asarray(np.ma.masked_invalid(np.concatenate(vectors)).mean(axis=0).filled(0.0))

    place_m, hang = mean(left, right) * unit_m, mean(unit(left - elbows[0]), unit(right - elbows[1]))
    sway_m = np.sqrt(mean(*((side * unit_m - mean(side) * unit_m) ** 2 for side in (left, right))))
    is_high = (place_m > _SHOULDER_HEIGHTS_M[0]) & (place_m < _SHOULDER_HEIGHTS_M[1])
    merit = 2.0 * is_high + np.abs(hang) - 2 * mean(np.abs(unit(left - right))) - 5 * sway_m + (0.0, 0.3, 0.4)
    axis = int(merit.argmax())
    return axis, 1.0 if is_high[axis] else float(hang[axis])


def upright(tracks: Tracks, unit_m: float, say: Say, stated: str | None) -> Floats:
    """The matrix that turns the file's axes to Y up, keeping the room's origin. It mirrors left-handed ones."""
    if stated:
        axis, sign = int(np.abs(axis_named(stated)).argmax()), float(axis_named(stated).sum())
    else:
        axis, sign = _up_of_body(tracks) or _up_of_arms(tracks, unit_m)
    if not stated and (axis != 1 or sign < 0):
        say(f"Its {'+' if sign >= 0 else '-'}{'XYZ'[axis]} axis is taken to be up.")
    turn = np.array(_TO_Y_UP[axis], float) * ([[1], [1], [1]] if sign >= 0 else [[1], [-1], [-1]])
    body = MarkedBody({name: track @ turn.T for name, track in tracks.items()})
    left = best(*(body.across(pair) for pair in ("asis", "hip", "acromion", "shoulder")))
    forward = best(
        body.middle("asis") - best(body.middle("psis"), body["sacrum"]),
        best(body.middle("foot"), body.middle("tarsal_distal_phalanx_2")) - body.middle("calcaneus_posterior"),
        body["suprasternale"] - body["cervicale"],
    )
    is_mirrored = np.nansum(np.cross(unit(forward), unit(left))[:, 1]) < -0.5 * np.isfinite(forward + left)[:, 0].sum()
    if is_mirrored:
        say("Its axes are taken to be left-handed, since the body would otherwise be its own mirror image.")
    return np.asarray(turn * [[1], [1], [-1 if is_mirrored else 1]], float)


def floor_height_m(body: MarkedBody) -> float:
    """Where the floor must be for the lower foot to stand on it, or without feet, for the hips to."""
    size = float(np.nanmedian(np.linalg.norm(body.middle("shoulder") - body.middle("hip"), axis=1))) / TRUNK_M
    for point, joint in ("foot", "l_metatarsophalangeal_2"), ("ankle", "l_talocrural"), ("hip", "l_hip"):
        lower_m = np.fmin(body[f"l_{point}"][:, 1], body[f"r_{point}"][:, 1])
        if np.isfinite(lower_m).any():
            return (
                float(np.nanpercentile(lower_m, 50 if point == "hip" else _LOWEST_SHARE))
                - size * JOINTS[joint].center_m[1]
            )
    return 0.0
