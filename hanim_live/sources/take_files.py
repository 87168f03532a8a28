"""A take as a source: its observations, the motions that they solve to, and its edits on top."""

import heapq
from collections.abc import Generator, Iterator
from functools import partial
from itertools import groupby, starmap
from operator import attrgetter
from pathlib import Path

from capture.files.gaps import with_gaps_shown
from capture.files.reading import Cue, OnProgress, cues_of
from capture.files.span import WHOLE
from capture.frame import Frame
from capture.shots.refocusing import with_field_of_view
from capture.vertical import with_up
from formats import take
from formats.atomic import atomic_write
from formats.take import edits as take_edits
from hanim_live.progress import Report, no_report
from hanim_live.sources.guesses import Guesses
from hanim_live.sources.options import SourceOptions
from hanim_live.sources.recording import Motions, Recording
from hanim_live.takes.edited import EditedMotions
from hanim_live.takes.solved import solved_motions
from humanoid.errors import HanimLiveError
from humanoid.leaving_out import motion_without, observation_without
from humanoid.motion import Motion
from humanoid.observation import Observation


class TakeFile(Recording):
    def __init__(self, path: Path, options: SourceOptions, guesses: Guesses) -> None:
        super().__init__(str(path), [path], options, guesses)
        self.path, self._held = path, take_edits.people_count(path)
        self.people = options.people or self._held
        self.has_observations = not take_edits.starts_from_motion(path)
        self.is_finished = bool(take_edits.read_edits(path)) or not self.has_observations
        is_view_stated = options.field_of_view_deg is not None
        guesses.add(*(note for note in take.read_notes(path) if not (is_view_stated and "--fov" in note)))
        if self.people < self._held:
            guesses.add(f"It holds {self._held} people, and --people left out {self._held - self.people}.")

    def cues(self, on_progress: OnProgress = lambda _: None) -> Generator[Cue]:
        if not self.has_observations:
            raise HanimLiveError(
                f"{self.name} holds finished poses, not observed points. Read them with Take(path).motion()."
            )
        frames = (with_up(frame, self.options.up) for frame in self._frames(on_progress))
        return cues_of(with_gaps_shown(frames, self.guesses.add), self.name, self.options.span_s)

    def motions(self, report: Report = no_report, *, causal: bool = False) -> Motions:
        edits = take_edits.read_edits(self.path)
        if self.has_observations and not edits:
            return super().motions(report, causal=causal)
        edited = EditedMotions(self.path, partial(self.unedited, report, causal=causal), self._motion_as_asked)
        people = [person for person in edited.people_seen() if person <= self.people]
        return {person: self._within_span(edited.motion(person, edits)) for person in people}

    def unedited(self, report: Report = no_report, *, causal: bool = False) -> Motions:
        """What the edits apply to. It is solved only once, and then kept in the cache."""
        if not self.has_observations:
            return dict(enumerate(map(self._motion_as_asked, take_edits.read_bases(self.path)), 1))
        options = self.options
        if options.span_s != WHOLE:  # Edits count from the take's own start.
            return TakeFile(self.path, options.without(["--start", "--end"]), self.guesses).unedited(
                report, causal=causal
            )
        recipe = causal, self.people, options.hands, options.face, options.field_of_view_deg, options.up
        is_usual = recipe == (False, self._held, True, True, None, None)
        return solved_motions(self.path, partial(super().motions, report, causal=causal), "" if is_usual else recipe)

    def write_take(self, path: Path, report: Report = no_report) -> Motions:
        """A copy, with its edits, its undone edits and the motions that they bring in. No frame is made up for it."""
        if self.options == SourceOptions(models=self.options.models):
            take.copy_take(self.path, path)
            return {}
        if self.is_finished and self.options.span_s != WHOLE:
            raise HanimLiveError(
                f"--start and --end cannot shorten a copy of {self.name}. Copy it whole, then use: edit TAKE trim"
            )
        with atomic_write(path) as temporary:
            if self.has_observations:
                super().write_take(temporary, report)
            else:
                bases = list(self.unedited().values())[: self.people]
                take_edits.write_motion_take(bases, temporary, self.guesses.notes)
            take_edits.copy_edits(self.path, temporary, self._motion_as_asked)
        return {}

    def _frames(self, on_progress: OnProgress) -> Iterator[Frame]:
        """Tracks may start late, end early or have holes."""

        def track(place: int, person: int) -> Iterator[Observation]:
            recorded = take.read_observations(self.path, None if place else on_progress, person=person)
            view_deg = self.options.field_of_view_deg
            for observation in with_field_of_view(recorded, view_deg) if view_deg else recorded:
                observation.person = place
                yield observation_without(observation, hands=not self.options.hands, face=not self.options.face)

        tracks = starmap(track, enumerate(take.people_in(self.path)[: self.people]))
        for time_s, together in groupby(heapq.merge(*tracks, key=attrgetter("time_s")), attrgetter("time_s")):
            seen: dict[int, Observation] = {}
            for one in together:
                seen.setdefault(one.person, one)
            yield Frame.of(seen.get(place) or one.of_nobody(time_s, place) for place in range(self.people))

    def _motion_as_asked(self, motion: Motion) -> Motion:
        return motion_without(motion, hands=not self.options.hands, face=not self.options.face)
