"""Which of a clip's joints is which of H-Anim's: the mapper's guess, overruled by the user's mapping."""

from collections.abc import Mapping

import numpy as np

from formats.motions.clip import Clip, MotionError
from formats.motions.mapping_file import h_anim_name
from humanoid.joints import BALL, SIDES, opposite
from humanoid.mapper import Tree, match_joints


def matched_joints(clip: Clip, tree: Tree, given: dict[int, str]) -> tuple[dict[str, int], list[str]]:
    guessed, is_by_shape = match_joints(tree)
    notes = []
    if guessed.get("humanoid_root") in clip.mirrored and not _has_toes_ahead(tree, guessed):
        guessed = {opposite(name): joint for name, joint in guessed.items()}
        notes.append("A negative scale mirrors it, so its left joints move the right side, as they do in a viewer.")
    matched = {name: joint for name, joint in guessed.items() if joint not in given}
    matched |= {name: joint for joint, name in given.items() if name}
    if is_by_shape and not given:
        notes.append("Its joints were matched by the skeleton's shape, not by name. --save-map shows how.")
    limbs = {"arm": "elbow", "leg": "knee"}
    for limb, joint in limbs.items():
        if lacking := [word for word in ("left", "right") if f"{word[0]}_{joint}" not in matched]:
            which = f"{limb}s, so they rest" if len(lacking) > 1 else f"{lacking[0]} {limb}, so it rests"
            notes.append(f"No joints were found for the {which}.")
    return matched, notes


def _has_toes_ahead(tree: Tree, matched: dict[str, int]) -> bool:
    """Whether the feet show that the sides are named rightly."""
    names = [f"{side}_{part}" for part in ("hip", "talocrural") for side in SIDES]
    if not matched.keys() >= {*names}:
        return False
    left, right, ankle, other_ankle = tree.poses[[matched[name] for name in names]]
    toe = tree.poses[matched.get(f"l_{BALL}", tree.longest_chain(matched["l_talocrural"])[-1])]
    return bool((np.cross(left - right, left + right - ankle - other_ankle) * (toe - ankle)).sum() > 0)


def given_joints(names: tuple[str, ...], mapping: Mapping[str, str]) -> tuple[dict[int, str], list[str]]:
    index_of = {spelling(name): joint for spelling in (str.lower, str) for joint, name in enumerate(names) if name}
    given: dict[int, str] = {}
    strangers = []
    for theirs, written in mapping.items():
        joint, ours = index_of.get(theirs, index_of.get(theirs.lower())), written and h_anim_name(written)
        if joint is None:
            strangers.append(theirs)
        elif ours and ours in given.values():
            raise MotionError(f"The mapping gives {ours} to two joints. Give it to one only.")
        else:
            given[joint] = ours
    if strangers and not given:
        raise MotionError(f"It has none of the mapping's joints, such as {strangers[0]}. List its own with --save-map.")
    return given, [f"It lacks these joints of the mapping: {', '.join(strangers[:20])}."] if strangers else []
