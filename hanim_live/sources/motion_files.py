"""A motion file from another tool, and its joint map."""

from collections.abc import Callable, Generator, Mapping
from contextlib import suppress
from pathlib import Path

from capture.files.markers.labels import marker_name
from capture.files.reading import Cue, OnProgress
from capture.notes import say_people_left_out
from formats.motions.reading import UnknownSkeletonError, read_mapping, read_motion, write_mapping
from formats.take.edits import write_motion_take
from hanim_live.overwriting import Guard
from hanim_live.progress import Report, no_report
from hanim_live.sources.guesses import Guesses
from hanim_live.sources.options import SourceOptions
from hanim_live.sources.recording import Motions, Recording
from humanoid.axes import axis_named
from humanoid.errors import HanimLiveError
from humanoid.leaving_out import motion_without

SaveMap = Callable[[dict[str, str]], None]  # Hears each of a file's names with its H-Anim name, or with "".


class MotionFile(Recording):
    has_observations, is_finished = False, True

    def __init__(
        self, path: Path, options: SourceOptions, guesses: Guesses, mapping: Mapping[str, str] | None, save_map: SaveMap
    ) -> None:
        """`mapping` stands in for the map file of the options."""
        super().__init__(str(path), [path], options, guesses)
        mapping = read_mapping(options.map_file) if options.map_file else mapping
        try:
            up = axis_named(options.up) if options.up else None
            imported = read_motion(path, mapping, animation=options.animation, up=up)
        except UnknownSkeletonError as error:
            save_map(dict.fromkeys(error.joints, ""))
            raise
        save_map(imported.whole_mapping)
        guesses.add(*imported.notes)
        everyone = imported.motion, *imported.others
        say_people_left_out(guesses.add, len(everyone), self.people)
        self._motions = {
            person: motion_without(self._within_span(motion), hands=not options.hands, face=not options.face)
            for person, motion in enumerate(everyone[: self.people], 1)
        }

    def cues(self, on_progress: OnProgress = lambda _: None) -> Generator[Cue]:
        raise HanimLiveError(f"{self.name} holds finished poses, not observed points. Read them with read_motion.")

    def motions(self, report: Report = no_report, *, causal: bool = False) -> Motions:
        return dict(self._motions)

    def write_take(self, path: Path, report: Report = no_report) -> Motions:
        write_motion_take(list(self._motions.values()), path, self.guesses.notes)
        return self._motions


def save_map_file(mapping: dict[str, str], path: Path, guard: Guard, *, of_markers: bool) -> None:
    """A file that says the same already is left as it is, with its comments."""
    with suppress(HanimLiveError):
        if read_mapping(path, marker_name if of_markers else None) == mapping:
            return
    with guard.writing(path):
        write_mapping(mapping, path, of_markers=of_markers)
