"""Reads other tools' motion files onto an H-Anim skeleton. Files are told apart by their content."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from formats.motions.clip import Clip, MotionError
from formats.motions.conform import conform, glimpses
from formats.motions.mapping_file import h_anim_name, read_mapping, write_mapping
from formats.motions.readers import read_clip, reader_for
from humanoid.errors import HanimLiveError
from humanoid.mapper import Tree, match_joints
from humanoid.motion import Motion

__all__ = ["Imported", "UnknownSkeletonError", "is_motion", "read_mapping", "read_motion", "write_mapping"]


@dataclass(eq=False)
class Imported:
    motion: Motion  # With the file's proportions, in H-Anim's default pose, axes and unit, on the floor.
    mapping: dict[str, str]  # The file's joint name to the H-Anim name, for those that matched.
    joints: tuple[str, ...]  # All of the file's joint names, parents first.
    notes: tuple[str, ...]  # What the user should hear, a sentence each.

    @property
    def whole_mapping(self) -> dict[str, str]:
        """Every joint, with "" for those that did not match: the form to save and edit."""
        return {name: self.mapping.get(name, "") for name in self.joints}


class UnknownSkeletonError(HanimLiveError):
    """No body was found among `joints`, so it takes a mapping to read the file."""

    def __init__(self, path: Path, joints: tuple[str, ...]) -> None:
        super().__init__(
            f"{path}: Neither the names nor the shape of its joints are a person's. "
            "List them with --save-map FILE, name them there, and give that as --map."
        )
        self.joints = joints


def is_motion(path: Path) -> bool:
    """An animated H-Anim figure is a motion too."""
    return path.is_file() and reader_for(path) is not None


def read_motion(path: Path, mapping: Mapping[str, str] | None = None, *, animation: str | None = None) -> Imported:
    """`mapping` overrules the mapper for the joints that it lists, and "" in it leaves a joint out.

    `animation` names one of a file that has several.
    """
    try:
        with np.errstate(over="raise", invalid="raise", divide="raise"):
            return _imported(read_clip(path, animation), mapping or {}, path)
    except MotionError as error:
        raise HanimLiveError(f"{path}{',' if str(error).startswith('line ') else ':'} {error}") from None
    except (FloatingPointError, np.linalg.LinAlgError):
        raise HanimLiveError(f"{path} has numbers too extreme to compute with. Check its scales.") from None


def _imported(clip: Clip, mapping: Mapping[str, str], path: Path) -> Imported:
    tree = Tree(clip.names, clip.parents, clip.positions[:, glimpses(clip)[1:]])
    joints = tuple(filter(None, clip.names))
    guessed, is_by_shape = match_joints(tree)
    given, notes = _given(clip.names, mapping)
    matched = {name: joint for name, joint in guessed.items() if joint not in given}
    matched |= {name: joint for joint, name in given.items() if name}
    if not matched:
        raise UnknownSkeletonError(path, joints)
    if is_by_shape and not given:
        notes.append("Its joints were matched by the skeleton's shape, not by name. --save-map shows how.")
    motion, guesses = conform(clip, tree, matched)
    found = {clip.names[joint]: name for name, joint in sorted(matched.items(), key=lambda pair: pair[1])}
    return Imported(motion, found, joints, (*clip.notes, *notes, *guesses))


def _given(names: tuple[str, ...], mapping: Mapping[str, str]) -> tuple[dict[int, str], list[str]]:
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
