"""The people in a clip, which may hold several skeletons, side by side or under one root."""

import re
from dataclasses import replace
from itertools import takewhile

import numpy as np

from formats.motions.clip import Clip, unique
from formats.motions.conform import glimpses
from humanoid.mapper import Tree, match_joints

MAX_PEOPLE = 99
_FEWEST_JOINTS = 5


def tree_of(clip: Clip) -> Tree:
    """The names lose a prefix that all share, such as the performer's."""
    letters = takewhile(lambda column: len({*column}) == 1, zip(*filter(None, clip.names), strict=False))
    prefix = re.sub(r"[^\W_]+$", "", "".join(column[0] for column in letters)[:100])
    if re.search(r"(?i)(?<![a-z])(l|r|left|right)(?![a-z])", prefix):  # A lone limb needs its side.
        prefix = ""
    names = tuple(name.removeprefix(prefix) or name for name in clip.names)
    return Tree(names, clip.parents, clip.positions[:, glimpses(clip)[1:]])


def people_in(clip: Clip) -> list[Clip]:
    """A clip for each who moves, or else `clip` itself."""
    tree = tree_of(clip)
    tops = [joint for joint, parent in enumerate(clip.parents) if parent < 0]
    are_roots = len(tops) > 1
    while len(tops) == 1:
        tops = tree.children[tops[0]]
    branches = [joints for top in tops if len(joints := sorted([top, *tree.below(top)])) >= _FEWEST_JOINTS]
    people = [joints for joints in branches[:MAX_PEOPLE] if _is_person(clip, joints, is_root=are_roots)]
    if len(people) < 2:
        return [clip]
    moving = [joints for joints in people if np.ptp(tree.poses[joints], axis=1).any()]
    return [_part(clip, joints) for joints in moving or people]


def _is_person(clip: Clip, joints: list[int], *, is_root: bool) -> bool:
    """A branch of one tree must have an arm and a leg by name, since a hand's shape can pass for a body's."""
    some = glimpses(clip)[:20]
    brief = replace(
        clip, times_s=clip.times_s[some[1:] - 1], positions=clip.positions[:, some], turns=clip.turns[:, some]
    )
    found, is_by_shape = match_joints(tree_of(_part(brief, joints)))
    if is_root:
        return "skullbase" in found or {"l_knee", "r_knee"} <= found.keys()
    return not is_by_shape and {"l_knee", "r_knee", "l_elbow", "r_elbow"} <= found.keys()


def _part(clip: Clip, joints: list[int]) -> Clip:
    place = {joint: at for at, joint in enumerate(joints)}
    return replace(
        clip,
        names=unique([re.sub(r" \(\d+\)$", "", clip.names[joint]) for joint in joints]),
        parents=tuple(place.get(clip.parents[joint], -1) for joint in joints),
        positions=clip.positions[joints],
        turns=clip.turns[joints],
        mirrored=frozenset(place[joint] for joint in clip.mirrored & place.keys()),
    )
