"""A viewer's own figure, as its `describe_figure` message gives it. No I/O."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from humanoid.arrays import Floats
from humanoid.displacers import MAX_DISPLACERS, Displacers, mapped, match_displacers, parse_face_map
from humanoid.errors import HanimLiveError
from humanoid.followers import MAX_FOLLOWERS, Follower, parse_followers
from humanoid.joints import JOINTS, LEGS, standard_name
from humanoid.skeleton import Skeleton

MAX_JOINTS = 1000
_MAX_NAME_LENGTH = 200
_MAX_NUMBER = 1000.0
_SHORTEST_LEG_BONE_M = 0.001


class DescriptionError(ValueError):
    """The message is for the viewer."""


@dataclass(frozen=True, eq=False)
class Description:
    skeleton: Skeleton  # In the viewer's order.
    unmatched: tuple[str, ...]
    displacers: Displacers
    followers: tuple[Follower, ...] = ()


def parse_description(fields: object) -> Description:
    match fields:
        case {"names": list(written), "parents": list(parents), "centers_m": list(centers), **optional}:
            pass
        case _:
            raise DescriptionError("skeleton needs the lists names, parents and centers_m")
    count = len(written)
    if not 0 < count <= MAX_JOINTS or not all(type(name) is str and len(name) <= _MAX_NAME_LENGTH for name in written):
        raise DescriptionError(f"names must be 1 to {MAX_JOINTS} strings of at most {_MAX_NAME_LENGTH} characters")
    in_order = all(type(parent) is int and 0 <= parent < joint for joint, parent in enumerate(parents[1:], 1))
    if len(parents) != count or parents[0] != -1 or not in_order:
        raise DescriptionError("parents must be -1 for the first joint, and an earlier joint's index for each other")
    centers_m = _triples("centers_m", centers, count)
    if np.isnan(centers_m).any():
        raise DescriptionError("centers_m must have an [x, y, z] for each joint")

    low, high, stiffness = (_triples(key, optional.get(key), count) for key in ("llimit", "ulimit", "stiffness"))
    limits_rad = np.stack([np.nan_to_num(low, nan=-np.inf), np.nan_to_num(high, nan=np.inf)], axis=1)
    limits_rad[~np.nan_to_num(np.hstack([low, high])).any(axis=1)] = [[-np.inf], [np.inf]]  # X3D's default: no limit.
    stiffness[(stiffness == 1).all(axis=1)] = 0  # H-Anim 1.1's default, not a wish for a rigid joint.
    names = _matched(written)
    skeleton = Skeleton(
        names, (-1, *parents[1:]), centers_m, np.sort(limits_rad, axis=1), np.nan_to_num(stiffness).clip(0, 1)
    )
    _check_legs(skeleton)
    unmatched = tuple(own for own, name in zip(written, names, strict=True) if name not in JOINTS)
    bare = set(_names("bare_joints", optional.get("bare_joints"), MAX_JOINTS))
    moving = [name for own, name in zip(written, names, strict=True) if own not in bare]
    displacers = _names("displacers", optional.get("displacers"), MAX_DISPLACERS)
    try:
        chosen = mapped(displacers, parse_face_map(optional.get("face_map") or {}))
    except HanimLiveError as error:
        raise DescriptionError(f"face_map: {error}") from None
    followers = parse_followers(_names("followers", optional.get("followers"), MAX_FOLLOWERS), names)
    return Description(skeleton, unmatched, match_displacers(displacers, moving, chosen), followers)


def _names(key: str, names: object, most: int) -> list[str]:
    names = [] if names is None else names
    if type(names) is list and len(names) <= most and all(type(n) is str and len(n) <= _MAX_NAME_LENGTH for n in names):
        return names
    raise DescriptionError(f"{key} must be up to {most} strings of at most {_MAX_NAME_LENGTH} characters")


def _matched(written: list[str]) -> tuple[str, ...]:
    """Of joints that match the same name, the first has it."""
    names: dict[str, None] = {}
    for joint, own in enumerate(written):
        name = standard_name(own) or own
        while name in names:
            name += f"#{joint}"
        names[name] = None
    return tuple(names)


def _triples(key: str, rows: object, count: int) -> Floats:
    """(count, 3), with NaN for each row that is null."""

    def is_triple(row: object) -> bool:
        return (
            type(row) is list and len(row) == 3 and all(type(n) in (int, float) and abs(n) <= _MAX_NUMBER for n in row)
        )

    rows = [None] * count if rows is None else rows
    if type(rows) is not list or len(rows) != count or not all(row is None or is_triple(row) for row in rows):
        raise DescriptionError(f"{key} must have three numbers within ±{_MAX_NUMBER:g} for each joint")
    return np.array([row or [np.nan] * 3 for row in rows], float)


def _check_legs(skeleton: Skeleton) -> None:
    """Travel is scaled by the legs' length."""
    for bone in (bone for leg in LEGS for bone in pairwise(leg) if {*bone} <= {*skeleton.names}):
        if math.dist(*map(skeleton.center_m, bone)) < _SHORTEST_LEG_BONE_M:
            raise DescriptionError(f"{bone[0]} and {bone[1]} have the same centre. Give each joint its center")
