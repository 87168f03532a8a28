"""Reads other tools' motion files onto an H-Anim skeleton. Files are told apart by their content."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from formats.format import Reader
from formats.known import READERS
from formats.motions.clip import HEAD_BYTES, MAX_BYTES, Clip, MotionError
from formats.motions.conform import World, conform
from formats.motions.mapping_file import read_mapping, write_mapping
from formats.motions.matching import given_joints, matched_joints
from formats.motions.people import people_in, tree_of
from humanoid.arrays import Floats
from humanoid.errors import HanimLiveError
from humanoid.motion import Motion

__all__ = ["Imported", "UnknownSkeletonError", "is_motion", "read_mapping", "read_motion", "write_mapping"]

_SAME_FLOOR_M = 0.05  # Rigs differ by this much in how high above their soles their joints are.


@dataclass(eq=False)
class Imported:
    motion: Motion  # With the file's proportions, in H-Anim's default pose, axes and unit, on the floor.
    mapping: dict[str, str]  # The file's joint name to the H-Anim name, for those that matched.
    joints: tuple[str, ...]  # All of the file's joint names, parents first.
    notes: tuple[str, ...]  # What the user should hear, a sentence each.
    others: tuple[Motion, ...] = ()  # The rest of the people in the file, in the same space.

    @property
    def whole_mapping(self) -> dict[str, str]:
        """Every joint, with "" for those that did not match: the form to save and edit."""
        return {name: self.mapping.get(name, "") for name in self.joints}


class UnknownSkeletonError(HanimLiveError):
    """No body was found among `joints`, so it takes a mapping to read the file."""

    def __init__(self, path: Path, joints: tuple[str, ...]) -> None:
        super().__init__(
            f"{path}: No person's trunk is among its joints, by their names or their shape. "
            "List them with --save-map FILE, name them there, and give that as --map."
        )
        self.joints = joints


def is_motion(path: Path) -> bool:
    """An animated H-Anim figure is a motion too."""
    return path.is_file() and _reader_for(path) is not None


def read_motion(
    path: Path, mapping: Mapping[str, str] | None = None, *, animation: str | None = None, up: Floats | None = None
) -> Imported:
    """`mapping` overrules the mapper for the joints that it lists, and "" in it leaves a joint out.

    `animation` names one of a file that has several, and `up` is an axis of the file's.
    """
    try:
        with np.errstate(over="raise", invalid="raise", divide="raise"):
            return _imported(_read_clip(path, animation), mapping or {}, path, up)
    except MotionError as error:
        raise HanimLiveError(f"{path}{',' if str(error).startswith('line ') else ':'} {error}") from None
    except (FloatingPointError, np.linalg.LinAlgError):
        raise HanimLiveError(f"{path} has numbers too extreme to compute with. Check its scales.") from None


def _reader_for(path: Path) -> Reader | None:
    with path.open("rb") as file:
        head = file.read(HEAD_BYTES)
    return next((reader for reader in READERS if reader.recognizes(head, path)), None)


def _read_clip(path: Path, animation: str | None) -> Clip:
    if not path.is_file():
        raise MotionError("There is no such file. Name a BVH, AMC, X3D, glTF or FBX file.")
    if path.stat().st_size > MAX_BYTES:
        raise MotionError(f"It is larger than {MAX_BYTES >> 20} MB. Export it in parts, or without its meshes.")
    if not path.stat().st_size:
        raise MotionError("It is empty. Copy or export it again.")
    if (reader := _reader_for(path)) is None:
        raise MotionError("It holds no motion that can be read. Use BVH, AMC, glTF, FBX or an animated X3D figure.")
    return reader.read(path, animation)


def _imported(clip: Clip, mapping: Mapping[str, str], path: Path, up: Floats | None) -> Imported:
    people = [person for own in (clip, *clip.others) for person in people_in(own)]
    first, *others = sorted(people, key=lambda person: -len(mapping.keys() & {*person.names}))
    tree, joints = tree_of(first), tuple(filter(None, first.names))
    given, lacking = given_joints(first.names, mapping)
    matched, notes = matched_joints(first, tree, given)
    if not matched:
        raise UnknownSkeletonError(path, joints)
    motion, world, guesses = conform(first, tree, matched, stated_up=up)
    placed, by_name = [(motion, world)], {tree.names[joint]: name for joint, name in given.items()}
    for other in others:
        own = tree_of(other)
        alike = {joint: by_name[name] for joint, name in enumerate(own.names) if name in by_name}
        if "humanoid_root" in (its_joints := matched_joints(other, own, alike)[0]):
            placed.append(conform(other, own, its_joints, world)[:2])
    _share_floor(placed)
    found = {first.names[joint]: name for name, joint in sorted(matched.items(), key=lambda pair: pair[1])}
    notes = [*clip.notes, *lacking, *notes, *guesses]
    return Imported(motion, found, joints, tuple(notes), tuple(own for own, _ in placed[1:]))


def _share_floor(placed: list[tuple[Motion, World]]) -> None:
    """Each stands on a floor of their own so far. Whoever was higher than the others, as on a stage, is so again."""
    lowest_m = min(world.floor_m for _, world in placed)
    for motion, world in placed:
        if world.floor_m - lowest_m > _SAME_FLOOR_M:
            motion.translations_m[:, 1] += world.floor_m - lowest_m
