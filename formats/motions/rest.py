"""Corrects for a file's rest pose, which may be a T, an A or a heap of bones along one axis."""

import numpy as np

from formats.motions.clip import REST
from formats.motions.world import AXES, X, Y, Z
from humanoid import rotations
from humanoid.arrays import Floats
from humanoid.joints import JOINTS, LIMB_BONES, ancestors
from humanoid.rotations import unit

_STANDING = 0.75  # The least `_standing_score` of a rest pose that is a person's.
_SQUARE = np.cos(np.radians(25))  # A rest pose this near an axis is meant to be on it.
_BENT = np.cos(np.radians(30))  # From this bend on, an elbow or knee shows how its limb is twisted.

_FINGER_BONES = {
    joint.parent: name
    for name, joint in JOINTS.items()
    if joint.parent and (("carpal_" in name and "interphalangeal" in name) or name[2:] == "metacarpophalangeal_1")
}

Points = dict[str, Floats]  # Each H-Anim joint's positions or turns in the file's world, for the rest pose and more.


def body_axes(points: Points) -> tuple[Floats, Floats]:
    """Left and up in each pose, or X and Y where the joints do not tell."""
    poses = np.zeros_like(points["humanoid_root"])
    left = next((points[f"l_{n}"] - points[f"r_{n}"] for n in ("hip", "shoulder") if _has_both(points, n)), poses + X)
    levels = [
        (points[f"l_{name}"] + points[f"r_{name}"]) / 2 if _has_both(points, name) else points[name]
        for name in ("talocrural", "humanoid_root", "shoulder", "skullbase")
        if _has_both(points, name) or name in points
    ]
    return unit(left), unit(levels[-1] - levels[0] if len(levels) > 1 else poses + Y)


def reference_pose(points: Points) -> tuple[int, Floats]:
    """The pose to measure turns from, and the turn from H-Anim's axes to the body's in it."""
    left, up = body_axes(points)
    scores = _standing_score(points, left, up)
    pose = REST if scores[REST] > min(_STANDING, scores.max() - 0.1) else int(scores.argmax())
    left, up = left[pose], up[pose]
    if pose == REST:
        left, up = (next((axis for axis in AXES if axis @ own > _SQUARE), own) for own in (left, up))
    return pose, _aligning(Y, X, up, left)


def corrections(bones: dict[tuple[str, str], Floats], names: list[str], body: Floats) -> dict[str, Floats]:
    """For each joint, the turn that takes its bone from H-Anim's default pose to the reference pose.

    `bones` has the vector in the reference pose from each joint to each of those that hang from it.
    """
    turns: dict[str, Floats] = {}
    for name in names:
        turn = next((turns[above] for above in ancestors(name) if above in turns), body)
        end, side = LIMB_BONES.get(name) or _FINGER_BONES.get(name, ""), name[:2]
        if (name, end) in bones and bones[name, end].any():
            bone, lower = bones[name, end], bones.get((end, LIMB_BONES.get(end, "")))
            if lower is not None and lower.any() and unit(bone) @ unit(lower) < _BENT:
                turn = _aligning(-Y, Z if name.endswith("shoulder") else -Z, bone, lower)
            else:
                turn = rotations.multiply(rotations.between(rotations.rotate(turn, _standard(name, end)), bone), turn)
        elif name.endswith("radiocarpal"):
            knuckles = [f"{side}metacarpophalangeal_{number}" for number in (2, 5)]
            if all((name, knuckle) in bones for knuckle in knuckles):
                (index, little), (ours, our_little) = (
                    [bones[name, k] for k in knuckles],
                    [_standard(name, k) for k in knuckles],
                )
                if np.cross(unit(index), unit(little)).any():
                    turn = _aligning(ours + our_little, ours - our_little, index + little, index - little)
        turns[name] = turn
    return turns


def _standard(start: str, end: str) -> Floats:
    return np.subtract(JOINTS[end].center_m, JOINTS[start].center_m)


def _has_both(points: Points, name: str) -> bool:
    return f"l_{name}" in points and f"r_{name}" in points


def _standing_score(points: Points, left: Floats, up: Floats) -> Floats:
    """1 for straight legs under an upright trunk with level shoulders. It is that of the worst bone."""
    scores = [np.linalg.norm(np.cross(left, up), axis=-1)]
    for start, end in LIMB_BONES.items():
        if start[2:] in ("hip", "knee") and start in points and end in points:
            scores.append((unit(points[start] - points[end]) * up).sum(axis=-1))
    if _has_both(points, "shoulder"):
        scores.append((unit(points["l_shoulder"] - points["r_shoulder"]) * left).sum(axis=-1))
    if "skullbase" in points:
        scores.append((unit(points["skullbase"] - points["humanoid_root"]) * up).sum(axis=-1))
    worst: Floats = np.min(scores, axis=0)
    return worst


def _aligning(first: Floats, second: Floats, onto_first: Floats, onto_second: Floats) -> Floats:
    """The turn that takes `first` along `onto_first`, and `second` as near as it can to `onto_second`."""
    swing, axis = rotations.between(first, onto_first), unit(onto_first)
    own, wanted = np.cross(axis, rotations.rotate(swing, second)), np.cross(axis, onto_second)
    return rotations.multiply(rotations.about(axis, np.arctan2(np.cross(own, wanted) @ axis, own @ wanted)), swing)
