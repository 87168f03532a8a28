"""A take as something to edit and export."""

import hashlib
from os import PathLike
from pathlib import Path
from typing import Any, Self

import msgspec

from formats import take as take_file
from formats.atomic import check_output
from formats.format import ExportOptions
from formats.take import edits as take_edits
from formats.take.edits import StoredEdit
from formats.take.motion_archive import pack_motion, unpack_motion
from formats.take.versions import TakeChangedError, Version, version_of
from hanim_live.motions import Names, StrPath, write_motions
from hanim_live.overwriting import Guard, origin_of
from hanim_live.sources.guesses import Guesses
from hanim_live.sources.marking import how_it_went
from hanim_live.sources.opening import open_recording
from hanim_live.sources.options import USUAL
from hanim_live.sources.take_files import TakeFile
from hanim_live.takes.edited import EditedMotions
from hanim_live.terminal import warn
from humanoid.behaviours import BEHAVIOURS, behaviour
from humanoid.edits import edit_from
from humanoid.edits.kinds import LONGEST_S, Join, Layer
from humanoid.edits.layers import missing_parts
from humanoid.edits.loop_points import LoopPoints, loop_points
from humanoid.errors import HanimLiveError
from humanoid.motion import Motion
from humanoid.units import Units


class Take:
    """A `.take` file. Edits are stored in it at once, and never change what was recorded.

    `people` is how many it holds. A `person` is counted from 1.
    """

    def __init__(self, path: StrPath) -> None:
        self.path = Path(path)
        recording = TakeFile(self.path, USUAL, Guesses())
        self.people, self._guessed = recording.people, recording.guesses.notes
        self._edited = EditedMotions(self.path, self._unedited)

    @classmethod
    def create(cls, path: StrPath, source: StrPath = "stand", duration_s: float | None = None) -> Self:
        """A new take that starts from a behaviour (stand, walk, run or wave) or from any file that `convert` reads."""
        if duration_s is not None and not 0 < duration_s <= LONGEST_S:
            raise HanimLiveError(f"A take cannot last {duration_s:g} s. Give more than 0 and at most {LONGEST_S:g}.")
        check_output(Path(path), take_file.SUFFIX)
        with Guard().writing(Path(path)):
            guesses = Guesses(warn)
            take_edits.write_motion_take(_motions_of(source, duration_s, guesses), Path(path), guesses.notes)
        return cls(path)

    @property
    def edits(self) -> list[dict[str, Any]]:
        """Those in force, oldest first, each as its `kind` and the fields that `edit` takes."""
        return [stored.fields() for stored in take_edits.read_edits(self.path)]

    @property
    def version(self) -> Version:
        """Given as `seen` to `edit`, `undo` or `redo`, it has them refuse a take that has changed since."""
        return version_of(self.path)

    @property
    def notes(self) -> list[str]:
        """What was guessed or left out, a sentence each. This solves the take."""
        seen = {person: self.motion(person) for person in self._chosen(None)}
        absent = (f"Person {person} was never seen." for person in range(1, self.people + 1) if person not in seen)
        return [*how_it_went(seen), *absent, *self._guessed]

    def motion(self, person: int | None = None) -> Motion:
        """The solved and edited motion, evenly sampled from 0 s. Treat it as immutable. Of several people, name one."""
        if person is None and self.people > 1:
            raise HanimLiveError(f"{self.path} holds {self.people} people. Name one, as in motion(person=1).")
        (person,) = self._chosen(1 if person is None else person)
        return self._edited.motion(person, take_edits.read_edits(self.path))

    def edit(self, kind: str, *, person: int | None = None, seen: Version | None = None, **fields: Any) -> None:
        """Add an edit, such as `edit("trim", start_s=1, end_s=3)`. One that cannot be applied is not stored.

        It is made to `person`, or else to everybody.
        """
        if isinstance(fields.get("source"), PathLike):
            fields["source"] = str(fields["source"])
        edit, brought_in = edit_from({"kind": kind, **fields}), {}
        if isinstance(edit, Join | Layer) and edit.source not in BEHAVIOURS:
            # A copy goes into the take, which then outlives the other file.
            source, *others = _motions_of(edit.source, None, Guesses(warn))
            if others:
                raise HanimLiveError(
                    f"{edit.source} holds {1 + len(others)} people. Export it as BVH, and use one person's file."
                )
            packed = pack_motion(source, is_compressed=False)
            name = f"{Path(edit.source).name}#{hashlib.sha256(packed).hexdigest()[:8]}"
            brought_in[name] = self._edited.brought_in[name] = unpack_motion(packed)
            edit = msgspec.structs.replace(edit, source=name)
        if isinstance(edit, Layer):
            # Only a new edit is refused: a stored one must still open.
            _check_parts(brought_in.get(edit.source) or behaviour(edit.source), edit, fields["source"])
        while True:
            version = self.version
            if seen and seen != version:
                raise TakeChangedError(self.path)
            edits = [*take_edits.read_edits(self.path), StoredEdit(edit, person)]
            for one in self._chosen(person):
                self._edited.motion(one, edits)
            try:
                return take_edits.add_edit(self.path, edits[-1], brought_in, version)
            except TakeChangedError:  # Another program was quicker, and the edit may not suit what that has left.
                if seen:
                    raise

    def undo(self, *, seen: Version | None = None) -> bool:
        """False if there is nothing to undo."""
        return take_edits.undo_edit(self.path, seen)

    def redo(self, *, seen: Version | None = None) -> bool:
        return take_edits.redo_edit(self.path, seen)

    def loop_points(self, *, blend_s: float = 0.5, person: int = 1) -> list[LoopPoints]:
        """The ranges that suit a `loop` edit with that blend, the best first."""
        edit_from({"kind": "loop", "blend_s": blend_s})  # Refuses what the edit would.
        return loop_points(self.motion(person), blend_s)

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
        overwrite: bool = False,
    ) -> list[Path]:
        """As `write_motion`. Gives the files: `path`, or for several people, `path` with -1, -2, … after its stem."""
        options = ExportOptions(
            rate_hz=fps,
            units=units,
            t_pose=t_pose,
            names=names,
            interpolators=interpolators,
            tolerance_deg=tolerance_deg,
        )
        guard = Guard((self.path,), overwrite, origin_of(self.path))
        return write_motions(self.to_export(person), path, options, avatar, guard, self.path.stem)

    def to_export(self, person: int | None = None) -> dict[int, Motion]:
        """By person, as `convert` has them: frames stay as they came until an edit needs them even."""
        people = self._chosen(person)
        if take_edits.read_edits(self.path):
            return {one: self.motion(one) for one in people}
        return {one: motion for one, motion in self._unedited().items() if one in people}

    def _unedited(self) -> dict[int, Motion]:
        return TakeFile(self.path, USUAL, Guesses()).unedited()

    def _chosen(self, person: int | None) -> list[int]:
        everybody = list(range(1, self.people + 1))
        if person is not None and (type(person) is not int or person not in everybody):
            raise HanimLiveError(f"{self.path} has no person {person!r}. Give {' or '.join(map(str, everybody))}.")
        return self._edited.people_seen() if person is None else [person]


def is_finished_motion(path: Path) -> bool:
    """Whether a take's motion is more than its observations."""
    return TakeFile(path, USUAL, Guesses()).is_finished


def _check_parts(source: Motion, layer: Layer, source_name: str) -> None:
    if missing := missing_parts(source, layer.parts):
        parts = " or ".join(missing).replace("_", " ")
        raise HanimLiveError(
            f"{Path(source_name).name} has no {parts} to layer. Choose a motion that has, or other parts."
        )


def _motions_of(source: StrPath, duration_s: float | None, guesses: Guesses) -> list[Motion]:
    if isinstance(source, str) and source in BEHAVIOURS:
        return [behaviour(source, duration_s)]
    if not Path(source).exists():
        raise HanimLiveError(
            f"{source} is not a take, a motion file or one of {', '.join(BEHAVIOURS)}. Check its name."
        )
    if duration_s is not None:
        raise HanimLiveError(f"{source} has a length of its own. Leave out --seconds, and trim the take.")
    return list(open_recording(Path(source), USUAL, guesses).motions().values())
