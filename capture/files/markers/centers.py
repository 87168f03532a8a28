"""From markers on the skin to the centres of joints. Of several recipes, the best that the set allows wins."""

import numpy as np

from capture.files.markers.rigid import carry, pivot
from capture.files.markers.tracks import Tracks
from humanoid.arrays import Floats
from humanoid.joints import SIDES, opposite
from humanoid.rotations import unit
from humanoid.sites import SITES

UP = np.array([0.0, 1.0, 0.0])
_PELVIC_TILT_RAD = 0.17  # In someone standing, the front iliac spines are this much below the back ones.
_SHOULDER_DROP = 0.14  # Of the distance between the acromia.
TRUNK_M, _SHOULDERS_M, _HIPS_M, _HIP_TO_HEEL_M = 0.51, 0.38, 0.18, 0.88  # Of the standard figure.
_UPPER_ARM_M = 0.29
# From the middle of a marker to the centre of the joint that it is beside.
_KNEE_IN_M, _ANKLE_IN_M, _ELBOW_IN_M = 0.06, 0.043, 0.042
# The standard figure's head, with places for the markers that are on no site.
_HEAD_M = {name: SITES[name].place_m for name in ("skull_vertex", "glabella", "opisthocranion", "l_tragion")}
_HEAD_M |= {"l_forehead": (0.06, 1.69, 0.07), "l_back_of_head": (0.06, 1.68, -0.075), "l_temple": (0.075, 1.665, 0.04)}
_HEAD_M |= {"nose": (0.0, 1.605, 0.11), "l_ear": (0.075, 1.623, 0.0)}
_HEAD_M |= {f"r{name[1:]}": (-x, y, z) for name, (x, y, z) in _HEAD_M.items() if name.startswith("l_")}
_SEGMENT_SITES = {
    "thigh": ("hip", "trochanterion", "femoral"),
    "calf": ("malleolus",),
    "talus": ("calcaneus", "tarsal", "foot"),
}


class MarkedBody(dict[str, Floats]):
    """Tracks in metres with Y up. One that is not there is all NaN."""

    def __init__(self, tracks: Tracks) -> None:
        super().__init__(tracks)
        self.nothing = np.full_like(next(iter(tracks.values())), np.nan)

    def __missing__(self, name: str) -> Floats:
        return self.nothing

    def middle(self, paired: str) -> Floats:
        return (self[f"l_{paired}"] + self[f"r_{paired}"]) / 2

    def across(self, paired: str) -> Floats:
        """From the right one to the left."""
        return self[f"l_{paired}"] - self[f"r_{paired}"]

    def segment(self, side: str, segment: str) -> Floats:
        """(frames, markers, 3)"""
        words = (f"{segment}:", *_SEGMENT_SITES[segment])
        own = [track for name, track in self.items() if name.startswith(f"{side}_") and any(w in name for w in words)]
        return np.stack([*own, self.nothing], axis=1)


def best(*recipes: Floats) -> Floats:
    """The first that is there for most of the take. Changing recipe from frame to frame would make the point jump."""
    counts = [np.isfinite(recipe[:, 0]).sum() for recipe in recipes]
    return next(recipe for recipe, count in zip(recipes, counts, strict=True) if count >= 0.6 * max(counts))


def _length(vectors: Floats) -> Floats:
    return np.asarray(np.linalg.norm(vectors, axis=-1, keepdims=True), float)


def _usual_length(vectors: Floats) -> float:
    lengths = _length(vectors)[np.isfinite(vectors[:, 0])]
    return float(np.median(lengths)) if len(lengths) else np.nan


def _square_to(vectors: Floats, axes: Floats) -> Floats:
    return unit(vectors - unit(axes) * (vectors * unit(axes)).sum(axis=-1, keepdims=True))


def add_centers(body: MarkedBody) -> str | None:
    """Returns the part of the trunk that had to be made up, such as "hips"."""
    _add_hips(body)
    _add_shoulders(body)
    hung = _hang_arms(body)
    lone = _add_other_side(body)
    lacking = _complete_trunk(body) or lone
    lacking = hung or lacking
    for side, sign in SIDES.items():
        _add_leg(body, side, sign)
        _add_arm(body, side, sign)
    _add_head(body)
    return lacking


def _size(body: MarkedBody) -> float:
    """Relative to the standard figure."""
    legs = [_usual_length(body[f"{side}_hip"] - body[f"{side}_calcaneus_posterior"]) / _HIP_TO_HEEL_M for side in SIDES]
    return next(size for size in (*legs, _usual_length(body.across("shoulder")) / _SHOULDERS_M, 1.0) if size > 0)


def _add_hips(body: MarkedBody) -> None:
    """Harrington's regression (J Biomech 40, 2007) on the pelvis's width and depth."""
    front_m, left = body.middle("asis"), unit(body.across("asis"))
    depth = front_m - best(body.middle("psis"), body["sacrum"])
    forward, width_m, depth_m = _square_to(depth, left), _usual_length(body.across("asis")), _usual_length(depth)
    up = np.cross(forward, left)
    between_m = front_m - forward * (0.24 * depth_m + 0.0099) - up * (0.30 * width_m + 0.0109)
    for side, sign in SIDES.items():
        from_spines_m = between_m + left * sign * (0.33 * width_m + 0.0073)
        from_trochanters_m = body.middle("trochanterion") + body.across("trochanterion") * sign / 4
        body[f"{side}_hip"] = best(body[f"{side}_hip"], from_spines_m, from_trochanters_m)
    ahead_m = 0.1 * (forward * np.cos(_PELVIC_TILT_RAD) + up * np.sin(_PELVIC_TILT_RAD))
    body["pelvis_front"], body["pelvis_back"] = body.middle("hip") + ahead_m, body.middle("hip") - ahead_m


def _add_shoulders(body: MarkedBody) -> None:
    up = best(unit(body.middle("acromion") - body.middle("hip")), np.broadcast_to(UP, body.nothing.shape))
    width_m = _usual_length(body.across("acromion"))
    drop_m = up * _SHOULDER_DROP * (width_m if width_m > 0 else _SHOULDERS_M)
    for side in SIDES:
        body[f"{side}_shoulder"] = best(body[f"{side}_shoulder"], body[f"{side}_acromion"] - drop_m)


def _hang_arms(body: MarkedBody) -> str | None:
    """With nothing of the trunk, a shoulder is beyond the upper arm's markers, or else above the elbow."""
    if any(np.isfinite(body[f"{side}_{name}"]).any() for side in SIDES for name in ("hip", "asis", "shoulder")):
        return None
    for side in SIDES:
        elbow_m = best(body[f"{side}_elbow"], body[f"{side}_humeral_lateral_epicondyle"])
        cluster_m = [track for name, track in body.items() if name.startswith(f"{side}_upperarm:")] or [body.nothing]
        along = best(unit(np.mean(cluster_m, axis=0) - elbow_m), np.broadcast_to(UP, elbow_m.shape))
        body[f"{side}_shoulder"] = elbow_m + _UPPER_ARM_M * along
    return "shoulders or hips"


def _add_other_side(body: MarkedBody) -> str | None:
    """A set for one arm or one leg gets the other shoulder or hip beside its own."""
    made_up = None
    for joint, width_m in ("hip", _HIPS_M), ("shoulder", _SHOULDERS_M):
        own = {side: body[f"{side}_{joint}"] for side in SIDES}
        if joint == "hip":  # Without a whole pelvis, a marker beside the joint must do.
            outer = {side: best(body[f"{side}_trochanterion"], body[f"{side}_asis"] - 0.08 * UP) for side in SIDES}
            own = {side: best(own[side], outer[side]) for side in SIDES}
        seen = [side for side in SIDES if np.isfinite(own[side]).any()]
        if len(seen) == 1:
            side, left = seen[0], _left_of(body, seen[0], joint, own[seen[0]])
            inward_m = -SIDES[side] * left * width_m
            is_outside = np.isnan(body[f"{side}_{joint}"]).all()
            body[f"{side}_{joint}"] = own[side] + inward_m * 0.4 * is_outside
            body[opposite(f"{side}_{joint}")] = body[f"{side}_{joint}"] + inward_m
            made_up = f"other {joint}"
        elif joint == "hip" and len(seen) == 2 and np.isnan(body.middle("hip")).all():  # Front spines and no back ones.
            for side, sign in SIDES.items():
                body[f"{side}_hip"] = (own["l"] + own["r"]) / 2 + unit(own["l"] - own["r"]) * sign * width_m / 2
    return made_up


def _left_of(body: MarkedBody, side: str, joint: str, start_m: Floats) -> Floats:
    """The level direction to the body's left: from the trunk's other markers, or else from how the limb bends."""
    outer, end = (
        ("femoral_lateral_epicondyle", "lateral_malleolus")
        if joint == "hip"
        else ("humeral_lateral_epicondyle", "ulnar_styloid")
    )
    middle_m = best(body[f"{side}_{'knee' if joint == 'hip' else 'elbow'}"], body[f"{side}_{outer}"])
    end_m = best(body[f"{side}_{'ankle' if joint == 'hip' else 'wrist'}"], body[f"{side}_{end}"])
    bend = np.cross(unit(middle_m - start_m), unit(end_m - middle_m)) * (1 if joint == "hip" else -1)
    reach = np.cross(UP, end_m - start_m) if joint == "shoulder" else np.zeros(3)  # Hands work in front of the body.
    usual = np.nansum(bend + 0.5 * reach, axis=0) * (1, 0, 1) + (1e-6, 0, 0)
    midline_m = best(body["suprasternale"], body["cervicale"], body["substernale"])
    left = best(
        body.across("shoulder" if joint == "hip" else "hip"),
        np.cross(UP, body["suprasternale"] - body["cervicale"]),
        (start_m - midline_m) * SIDES[side],
        np.broadcast_to(usual, start_m.shape),
    )
    return _square_to(left, UP)


def _complete_trunk(body: MarkedBody) -> str | None:
    """A set for the legs alone gets an upright trunk, and one for the arms alone gets hips beneath it."""
    ends = ("shoulder", "hip", TRUNK_M, _SHOULDERS_M), ("hip", "shoulder", -TRUNK_M, _HIPS_M)
    for lacking, known, rise_m, width_m in ends:
        if np.isnan(body.middle(lacking)).all():
            size, left = _size(body), _square_to(body.across(known), UP)
            for side, sign in SIDES.items():
                body[f"{side}_{lacking}"] = body.middle(known) + size * (UP * rise_m + left * sign * width_m / 2)
            return f"{lacking}s"
    return None


def _hinge_axis(start_m: Floats, hinge_m: Floats, end_m: Floats, usual: Floats) -> Floats:
    """A bent limb shows its own axis. A straight one is taken to have the usual one."""
    normal = np.cross(unit(hinge_m - start_m), unit(end_m - hinge_m))
    return _square_to(np.nan_to_num(normal * _length(normal)) + 0.3 * usual, hinge_m - start_m)


def _add_leg(body: MarkedBody, side: str, sign: float) -> None:
    def own(name: str) -> Floats:
        return body[f"{side}_{name}"]

    heel_m, big_toe_m, size = own("calcaneus_posterior"), own("tarsal_distal_phalanx_2"), _size(body)
    outer_knee_m, outer_ankle_m = own("femoral_lateral_epicondyle"), own("lateral_malleolus")
    left, tip_m = unit(body.across("hip")), best((big_toe_m + own("small_toe")) / 2, big_toe_m)
    across_m = (own("metatarsal_phalanx_1") + own("metatarsal_phalanx_5")) / 2
    from_outside_m = own("metatarsal_phalanx_5") - left * sign * 0.04
    # Beside markers on the metatarsals, one that is named for the toe may be at its tip.
    ball_m = best(across_m, own("foot"), tip_m + 0.2 * (heel_m - tip_m), from_outside_m)
    # The two outer markers are about equally far out, so the hip is moved out as far to find the plane of the leg.
    inward = -sign * _hinge_axis(own("hip") + left * sign * _KNEE_IN_M, outer_knee_m, outer_ankle_m, left)
    above_sole_m = heel_m + 0.3 * (ball_m - heel_m) + 0.04 * size * unit(np.cross(ball_m - heel_m, left))
    ankle_m = best(
        own("ankle"),
        (outer_ankle_m + own("medial_malleolus")) / 2,
        outer_ankle_m + best(inward, -sign * left) * _ANKLE_IN_M * size,
        pivot(body.segment(side, "calf"), body.segment(side, "talus"), above_sole_m),
        above_sole_m,
    )
    calf_m = np.concatenate([body.segment(side, "calf"), ankle_m[:, None]], axis=1)
    body[f"{side}_knee"] = best(
        own("knee"),
        (outer_knee_m + own("femoral_medial_epicondyle")) / 2,
        outer_knee_m + inward * _KNEE_IN_M * size,
        pivot(body.segment(side, "thigh"), calf_m, (own("hip") + ankle_m) / 2),
    )
    body[f"{side}_ankle"], body[f"{side}_foot"] = ankle_m, ball_m


def _add_arm(body: MarkedBody, side: str, sign: float) -> None:
    def own(name: str) -> Floats:
        return body[f"{side}_{name}"]

    body[f"{side}_wrist"] = best(
        (own("radial_styloid") + own("ulnar_styloid")) / 2, own("wrist"), own("ulnar_styloid"), own("radial_styloid")
    )
    outer_m, left = own("humeral_lateral_epicondyle"), unit(body.across("shoulder"))
    inward = sign * _hinge_axis(own("shoulder"), outer_m, own("wrist"), -left)
    between_m = (outer_m + own("humeral_medial_epicondyle")) / 2
    body[f"{side}_elbow"] = best(own("elbow"), between_m, outer_m + inward * _ELBOW_IN_M, outer_m)


def _add_head(body: MarkedBody) -> None:
    """Three markers or more place the standard head, whose ears and nose the solver follows."""
    if len(marked := [name for name in _HEAD_M if name in body]) >= 3:
        standard_m, seen_m = np.array([_HEAD_M[name] for name in marked]), np.stack([body[n] for n in marked], axis=1)
        for name in "nose", "l_ear", "r_ear":
            body[name] = carry(standard_m, seen_m, np.array(_HEAD_M[name]))
