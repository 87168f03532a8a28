"""A glTF skeleton's joints and bind pose. Each mesh may have a skin of its own, which lists only the joints it uses."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from formats.motions.clip import ClipJoint
from formats.soundness import MAX_DEPTH
from formats.x3d.scene.transforms import affine
from humanoid import rotations
from humanoid.arrays import Floats

MAX_SKINS = 100

Skin = dict[str, Any]


def animated_skins(skins: Sequence[Skin], parent_of: Mapping[int, int], animated: set[int]) -> list[Skin]:
    """The skins of each skeleton that moves, the one with the most animated joints first."""
    ranked = sorted(skins, key=lambda skin: -len(animated.intersection(skin["joints"])))[:MAX_SKINS]
    joints = {joint for skin in ranked for joint in skin["joints"]}

    def top(skin: Skin) -> int:
        line: list[int] = skin["joints"][:1]
        while line[-1] in parent_of and len(line) <= MAX_DEPTH:
            line.append(parent_of[line[-1]])
        return next(node for node in reversed(line) if node in joints)

    tops = {top(skin) for skin in ranked if skin is ranked[0] or animated.intersection(skin["joints"])}
    return [skin for skin in ranked if top(skin) in tops]


def bind_pose(links: Sequence[ClipJoint], unbinds: Sequence[Mapping[int, Floats]]) -> Floats:
    """The joints' (joints, 4, 4) matrices, from links without frames and each skin's inverse bind matrices by link.

    A skin's matrices are in its own mesh's space, so below the top they only place a joint against the one above.
    """
    placed, joint_at = {-1: np.eye(4)}, {-1: -1}
    for index, link in enumerate(links):
        above = joint_at[link.parent]
        joint_at[index] = index if link.is_joint else above
        if unbind := next((own for own in unbinds if index in own and (above < 0 or above in own)), None):
            placed[index] = placed[above] @ unbind.get(above, np.eye(4)) @ np.linalg.inv(unbind[index])
        else:
            linear = rotations.rotate(link.turn, np.eye(3)).T * link.scale
            placed[index] = placed[link.parent] @ affine(linear, link.shift)
    return np.array([placed[index] for index, link in enumerate(links) if link.is_joint])
