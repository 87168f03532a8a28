"""Joints that turn by a share of another joint's turn, such as the twist bones that spread a wrist's twist."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

import numpy as np

from humanoid import rotations
from humanoid.arrays import Floats
from humanoid.joints import SIDES
from humanoid.motion import Motion
from humanoid.pose import Pose

MAX_FOLLOWERS = 200
_Posed = TypeVar("_Posed", Pose, Motion)
# A twist is undefined for a bone that points away from where the twist is measured. A hanging arm often does, overhead.
_SHOULDERS = {f"{side}_shoulder": rotations.about((0.0, 0.0, sign), np.radians(60)) for side, sign in SIDES.items()}


class Follower(NamedTuple):
    joint: str
    leader: str
    share: float
    axis: tuple[float, float, float] = (0.0, 0.0, 0.0)  # Only the twist about this is followed. Zero follows it all.

    def text(self) -> str:
        return " ".join([self.joint, self.leader, *(f"{number:z.4f}" for number in (self.share, *self.axis))])


def parse_followers(texts: Iterable[str], joints: Sequence[str]) -> tuple[Follower, ...]:
    """The inverse of `Follower.text`. What is malformed, or names no joint, is passed over."""
    found = []
    for text in list(texts)[:MAX_FOLLOWERS]:
        try:
            joint, leader, *numbers = text.split()
            share, x, y, z = map(float, numbers)
        except ValueError:
            continue
        if joint in joints and leader in joints and all(abs(number) <= 1 for number in (share, x, y, z)):
            found.append(Follower(joint, leader, share, (x, y, z)))
    return tuple(found)


def with_followers(posed: _Posed, followers: Sequence[Follower]) -> _Posed:
    """A joint that follows several leaders adds their shares. Its own turn in `posed` does not count."""
    if not followers:
        return posed
    names = posed.skeleton.names
    neutrals = np.array([_SHOULDERS.get(each.leader, rotations.identity()) for each in followers])
    leading = posed.rotations[..., [names.index(each.leader) for each in followers], :]
    axes = rotations.unit(np.array([each.axis for each in followers], float))
    relative = rotations.multiply(rotations.inverse(neutrals), leading)
    twists = np.concatenate([(relative[..., :3] * axes).sum(axis=-1, keepdims=True) * axes, relative[..., 3:]], axis=-1)
    whole_rad = rotations.as_vector(np.where(axes.any(axis=1, keepdims=True), twists, leading))
    joints = sorted({names.index(each.joint) for each in followers})
    shares = np.array([[each.share * (each.joint == names[joint]) for each in followers] for joint in joints])
    turns: Floats = posed.rotations.copy()
    turns[..., joints, :] = rotations.from_vector(shares @ whole_rad)
    return replace(posed, rotations=turns)
