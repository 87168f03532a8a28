"""A take as something to edit and export."""

import hashlib
from os import PathLike
from pathlib import Path
from typing import Any, Self

import msgspec

from formats import take as take_file
from formats import take_edits
from formats.atomic import atomic_write
from formats.motion_archive import pack_motion, unpack_motion
from formats.take_edits import StoredEdit
from hanim_live.export import files_for
from hanim_live.motions import Names, Units, write_motion
from hanim_live.takes.solved import solved_motion
from humanoid.behaviours import BEHAVIOURS, behaviour
from humanoid.edits import Edit, apply_edits, edit_from
from humanoid.edits.kinds import LONGEST_S, Join, Layer
from humanoid.errors import HanimLiveError
from humanoid.motion import Motion
from humanoid.sampling import evenly_sampled
from humanoid.skeleton import Skeleton

StrPath = str | PathLike[str]


class Take:
    """A `.take` file. Edits are stored in it at once, and never change what was recorded.

    `people` is how many it holds. A `person` is counted from 1.
    """

    def __init__(self, path: StrPath) -> None:
        self.path = Path(path)
        self._bases: dict[int, Motion] = {}  # By person, like the results.
        self._sources: dict[str, Motion] = {}
        self._results: dict[int, tuple[list[Edit], Motion]] = {}
        take_edits.read_edits(self.path)  # Refuses what is not a take.
        self.people = max(len(take_file.people_in(self.path)), 1)

    @classmethod
    def create(cls, path: StrPath, source: StrPath = "stand", duration_s: float | None = None) -> Self:
        """A new take that starts from a behaviour (stand, walk, run or wave) or from another take or a motion file."""
        if duration_s is not None and not 0 < duration_s <= LONGEST_S:
            raise HanimLiveError(f"A take cannot last {duration_s:g} s. Give more than 0 and at most {LONGEST_S:g}.")
        create_take(Path(path), _motion_of(source, duration_s))
        return cls(path)

    @property
    def edits(self) -> list[dict[str, Any]]:
        """Those in force, oldest first, each as its `kind` and the fields that `edit` takes."""
        return [stored.fields() for stored in take_edits.read_edits(self.path)]

    def motion(self, person: int | None = None) -> Motion:
        """The solved and edited motion, evenly sampled from 0 s. Treat it as immutable. Of several people, name one."""
        if person is None and self.people > 1:
            raise HanimLiveError(f"{self.path} holds {self.people} people. Name one, as in motion(person=1).")
        (person,) = self._chosen(person)
        self._results[person] = self._edited(person, take_edits.read_edits(self.path))
        return self._results[person][1]

    def edit(self, kind: str, *, person: int | None = None, **fields: Any) -> None:
        """Add an edit, such as `edit("trim", start_s=1, end_s=3)`. One that cannot be applied is not stored.

        It is made to `person`, or else to everybody.
        """
        people = self._chosen(person)
        if isinstance(fields.get("source"), PathLike):
            fields["source"] = str(fields["source"])
        edit, brought_in = edit_from({"kind": kind, **fields}), {}
        if isinstance(edit, Join | Layer) and edit.source not in BEHAVIOURS:
            # A copy goes into the take, which then outlives the other file.
            packed = pack_motion(_motion_of(edit.source), is_compressed=False)
            name = f"{Path(edit.source).name}#{hashlib.sha256(packed).hexdigest()[:8]}"
            brought_in[name] = self._sources[name] = unpack_motion(packed)
            edit = msgspec.structs.replace(edit, source=name)
        edits = [*take_edits.read_edits(self.path), StoredEdit(edit, person)]
        results = {one: self._edited(one, edits) for one in people}
        take_edits.add_edit(self.path, edits[-1], brought_in)
        self._results |= results

    def undo(self) -> bool:
        """False if there is nothing to undo."""
        return take_edits.undo_edit(self.path)

    def redo(self) -> bool:
        return take_edits.redo_edit(self.path)

    def export(
        self,
        path: StrPath,
        *,
        person: int | None = None,
        fps: float | None = None,
        avatar: StrPath | None = None,
        units: Units = "cm",
        t_pose: bool = False,
        names: Names = "hanim",
        interpolators: bool = False,
        tolerance_deg: float = 0.25,
    ) -> list[Path]:
        """As `write_motion`. Gives the files: `path`, or for several people, `path` with -1, -2, … after its stem."""
        people = self._chosen(person)
        files = files_for(Path(path), len(people))
        for one, file in zip(people, files, strict=True):
            write_motion(
                self.motion(one),
                file,
                fps=fps,
                avatar=avatar,
                units=units,
                t_pose=t_pose,
                names=names,
                interpolators=interpolators,
                tolerance_deg=tolerance_deg,
            )
        return files

    def _chosen(self, person: int | None) -> list[int]:
        everybody = list(range(1, self.people + 1))
        if person is not None and (type(person) is not int or person not in everybody):
            raise HanimLiveError(f"{self.path} has no person {person!r}. Give {' or '.join(map(str, everybody))}.")
        return everybody if person is None else [person]

    def _edited(self, person: int, stored: list[StoredEdit]) -> tuple[list[Edit], Motion]:
        edits = edits_of(person, stored)
        if (result := self._results.get(person)) and result[0] == edits[: len(result[0])]:
            return edits, apply_edits(result[1], edits, self._source, len(result[0]))
        if person not in self._bases:
            self._bases[person] = evenly_sampled(take_edits.read_base(self.path) or solved_motion(self.path, person))
        return edits, apply_edits(self._bases[person], edits, self._source)

    def _source(self, name: str, skeleton: Skeleton, duration_s: float | None) -> Motion:
        from retarget.transfer import Transfer

        motion = behaviour(name, duration_s) if name in BEHAVIOURS else self._sources.get(name)
        motion = motion or take_edits.read_stored_motion(self.path, name)
        if motion is None:
            raise HanimLiveError(f"{self.path} has lost the motion '{name}'. Undo the edit that uses it.")
        return Transfer(skeleton).apply(motion)


def edits_of(person: int, stored: list[StoredEdit]) -> list[Edit]:
    return [edit for edit, whose in stored if whose in (None, person)]


def is_finished_motion(path: Path) -> bool:
    """Whether a file is a take whose motion is more than its observations."""
    if not (take_file.is_take_file(path)):
        return False
    return bool(take_edits.read_edits(path)) or take_edits.starts_from_motion(path)


def create_take(path: Path, motion: Motion) -> None:
    """Write a take that starts from a finished motion instead of observations."""
    if path.suffix.lower() != take_file.SUFFIX or path.exists():
        raise HanimLiveError(f"Cannot make {path}. Choose a new name that ends with {take_file.SUFFIX}.")
    with atomic_write(path) as temporary:
        take_file.write_take([], temporary)
        take_edits.store_base(temporary, motion)


def _motion_of(source: StrPath, duration_s: float | None = None) -> Motion:
    if isinstance(source, str) and source in BEHAVIOURS:
        return behaviour(source, duration_s)
    path = Path(source)
    if take_file.is_take_file(path):
        if (take := Take(path)).people > 1:
            raise HanimLiveError(f"{path} holds {take.people} people. Export it as BVH, and use one person's file.")
        return take.motion()
    from formats.motions import is_motion, read_motion

    if not (path.is_file() and is_motion(path)):
        raise HanimLiveError(
            f"{path} is not a take, a motion file or one of {', '.join(BEHAVIOURS)}. Convert a video to a take first."
        )
    return read_motion(path).motion
