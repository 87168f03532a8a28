"""The parts of a body that can be in contact, which is to be held still in the world, and how a motion shows that."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from humanoid import rotations
from humanoid.arrays import Bools, Floats
from humanoid.joints import BALL, opposite
from humanoid.skeleton import Skeleton

_STILL_M_S = 0.3


class Contact(NamedTuple):
    column: str  # Its heading in a table.
    ends: tuple[str, str]  # The joints at which it can touch. The first carries it.
    is_underfoot: bool = False  # Whether it touches at the floor below those joints, in the default pose.


# The order of a pose's and a motion's `contacts`. Takes store them in it, so a new one goes at the end.
CONTACTS = {
    "l_sole": Contact("l_planted", ("l_talocrural", f"l_{BALL}"), is_underfoot=True),
    "r_sole": Contact("r_planted", ("r_talocrural", f"r_{BALL}"), is_underfoot=True),
}
SOLES = slice(2)  # Recorded poses and the wire protocols have room for these alone.
MIRRORED = [list(CONTACTS).index(opposite(name)) for name in CONTACTS]
NO_CONTACTS = (False,) * len(CONTACTS)


def widened(flags: ArrayLike) -> Bools:
    """From flags for the first contacts, along the last axis. The rest are not in contact."""
    known = np.asarray(flags, bool)
    return np.concatenate([known, np.zeros((*known.shape[:-1], len(CONTACTS) - known.shape[-1]), bool)], axis=-1)


def touching_points_m(skeleton: Skeleton, translation_m: Floats, local_rotations: Floats) -> Floats:
    """Where each contact's ends are in the world, (..., contacts, 2, 3), in one pose or in many."""
    ends = np.array([[skeleton.names.index(name) for name in contact.ends] for contact in CONTACTS.values()])
    at_rest_m = skeleton.centers_m[ends] * [[(1, not contact.is_underfoot, 1)] for contact in CONTACTS.values()]
    joints_m, turns = skeleton.place(translation_m, local_rotations, ends[:, 0].tolist())
    return joints_m[..., None, :] + rotations.rotate(turns[..., None, :], at_rest_m - skeleton.centers_m[ends[:, :1]])


def in_contact(points_m: Floats, moves_m: Floats, span_s: Floats | float, below_m: float) -> Bools:
    """(..., contacts): whether one of its ends is lower than `below_m`, and all but still over `span_s`."""
    is_still = np.linalg.norm(moves_m, axis=-1) <= _STILL_M_S * np.asarray(span_s)[..., None, None]
    return np.asarray((is_still & (points_m[..., 1] < below_m)).any(axis=-1))
