"""The parts of a body that can be in contact, which is to be held still in the world, and how a motion shows that."""

from collections.abc import Container
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from humanoid import rotations
from humanoid.arrays import Bools, Floats, Ints
from humanoid.joints import BALL, SIDES, opposite
from humanoid.skeleton import Skeleton

_STILL_M_S = 0.3
_KNUCKLE = "metacarpophalangeal_3"


class Contact(NamedTuple):
    column: str  # Its heading in a table.
    ends: tuple[str, str]  # The joints at which it can touch.
    flesh_m: float = 0.0  # How far above a surface those joints lie when it rests there, on a body of standard height.
    is_underfoot: bool = False  # Whether it touches at the floor below them in the default pose, carried by the first.


# The order of a pose's and a motion's `contacts`. Takes store them in it, so a new one goes at the end.
CONTACTS = {
    **{f"{s}_sole": Contact(f"{s}_planted", (f"{s}_talocrural", f"{s}_{BALL}"), is_underfoot=True) for s in SIDES},
    **{f"{s}_knee": Contact(f"{s}_knee_resting", (f"{s}_knee", f"{s}_knee"), 0.05) for s in SIDES},
    **{f"{s}_hand": Contact(f"{s}_hand_resting", (f"{s}_radiocarpal", f"{s}_{_KNUCKLE}"), 0.025) for s in SIDES},
    **{f"{s}_elbow": Contact(f"{s}_elbow_resting", (f"{s}_elbow", f"{s}_elbow"), 0.04) for s in SIDES},
    "seat": Contact("seat_resting", ("l_hip", "r_hip"), 0.09),
    "back": Contact("back_resting", ("vl1", "vt6"), 0.08),
    "head": Contact("head_resting", ("skullbase", "skullbase"), 0.08),
}
SOLES, OTHER_THAN_SOLES = slice(2), slice(2, None)
MIRRORED = [list(CONTACTS).index(opposite(name)) for name in CONTACTS]
NO_CONTACTS = (False,) * len(CONTACTS)
_IS_UNDERFOOT = np.array([[contact.is_underfoot] for contact in CONTACTS.values()])
_FLESH_M = np.array([[contact.flesh_m] for contact in CONTACTS.values()])


def widened(flags: ArrayLike) -> Bools:
    """From flags for the first contacts, along the last axis. The rest are not in contact."""
    known = np.asarray(flags, bool)
    return np.concatenate([known, np.zeros((*known.shape[:-1], len(CONTACTS) - known.shape[-1]), bool)], axis=-1)


def carried_by(joints: Container[str]) -> Bools:
    """For each contact, whether it is at one of those joints."""
    return np.array([contact.ends[0] in joints for contact in CONTACTS.values()])


def as_bits(flags: ArrayLike) -> Ints:
    """The flags along the last axis as one number, in which the first is worth 1."""
    known = np.asarray(flags, bool)
    return np.asarray(known @ (1 << np.arange(known.shape[-1])))


def from_bits(bits: ArrayLike) -> Bools:
    """The reverse, with a flag for every contact."""
    return np.asarray(np.asarray(bits)[..., None] >> np.arange(len(CONTACTS)) & 1, bool)


def touching_points_m(skeleton: Skeleton, translation_m: Floats, local_rotations: Floats) -> Floats:
    """Where each contact's ends would touch a surface below them, (..., contacts, 2, 3), in one pose or in many."""
    ends = np.array([[skeleton.names.index(name) for name in contact.ends] for contact in CONTACTS.values()])
    carriers = np.where(_IS_UNDERFOOT, ends[:, :1], ends)
    at_rest_m = skeleton.centers_m[ends]
    at_rest_m[..., 1] *= ~_IS_UNDERFOOT
    joints_m, turns = skeleton.place(translation_m, local_rotations, carriers.ravel().tolist())
    points_m = joints_m + rotations.rotate(turns, (at_rest_m - skeleton.centers_m[carriers]).reshape(-1, 3))
    points_m = points_m.reshape(*points_m.shape[:-2], len(CONTACTS), 2, 3)
    points_m[..., 1] -= _FLESH_M
    return points_m


def in_contact(points_m: Floats, moves_m: Floats, span_s: Floats | float, below_m: float) -> Bools:
    """(..., contacts): whether one of its ends is lower than `below_m`, and all but still over `span_s`."""
    is_still = np.linalg.norm(moves_m, axis=-1) <= _STILL_M_S * np.asarray(span_s)[..., None, None]
    return np.asarray((is_still & (points_m[..., 1] < below_m)).any(axis=-1))
