"""A source that has an end, once it is open: what every command, page and function gets its motions from."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from capture.files.reading import Cue, OnProgress
from capture.files.span import WHOLE, Span
from capture.frame import Frame
from formats import take
from hanim_live.progress import Report, no_report
from hanim_live.sources.guesses import Guesses
from hanim_live.sources.marking import Account, Logbook, Marked
from hanim_live.sources.options import SourceOptions
from humanoid.edits.frames import picked
from humanoid.errors import HanimLiveError
from humanoid.motion import Motion
from humanoid.observation import Observation
from humanoid.pose import Pose
from retarget.group.shared_space import shifts_m

if TYPE_CHECKING:
    from retarget.offline.playback import Solution

Everyone = tuple[Observation, ...]  # One frame's observations, by place.
Motions = dict[int, Motion]  # By person, counted from 1, all in one space.


class Recording(ABC):
    """This class solves observations. A kind that holds finished motions, or edits, overrides `motions`.

    The solver is imported only where it is needed, as that takes a second.
    """

    has_observations = True
    is_finished = False  # Whether its motion is more than its observations, so that it is played and not solved live.
    video: Path | None = None  # What its observations were tracked in.

    def __init__(self, name: str, files: Iterable[Path], options: SourceOptions, guesses: Guesses) -> None:
        self.name, self.options, self.guesses = name, options, guesses
        self.files = (*files, *options.files)  # All that is read, which no output may replace.
        self.people = options.people or 1  # Its places, some of which may stay empty.
        self._kept_frames: list[Everyone] | None = None
        self._kept_solutions: dict[bool, dict[int, Solution]] = {}

    @abstractmethod
    def cues(self, on_progress: OnProgress = lambda _: None) -> Generator[Cue]:
        """At least one, or HanimLiveError."""

    def whole_cues(self, on_progress: OnProgress) -> Generator[Cue]:
        """For a reader who can wait, so that later frames may improve earlier ones."""
        return self.cues(on_progress)

    def frames(self, on_progress: OnProgress = lambda _: None) -> Generator[Everyone]:
        """Every frame's observations, as they were recorded."""
        with closing(self.whole_cues(on_progress)) as cues:
            yield from everyone_in((cue.see(None) for cue in cues), self.guesses)

    def motions(self, report: Report = no_report, *, causal: bool = False) -> Motions:
        """Of each person who was seen. Frames are as uneven as they came, unless they were edited."""
        solutions = self.solutions(report, causal=causal)
        shifts = shifts_m(list(solutions.values()))
        return {
            person: replace(solution.motion, translations_m=solution.motion.translations_m + shift_m)
            for (person, solution), shift_m in zip(solutions.items(), shifts, strict=True)
        }

    def solutions(self, report: Report, *, causal: bool) -> dict[int, "Solution"]:
        if self.people == 1 and self._kept_frames is None:  # Then no frame need be kept, however long the take.
            return {1: solved((first for first, *_ in self._for_solving(report)), causal=causal)}
        if causal not in self._kept_solutions:
            tracks = self.tracks(report).items()
            self._kept_solutions[causal] = {
                person: solved(track, causal=causal, is_alone=len(tracks) == 1) for person, track in tracks
            }
        return self._kept_solutions[causal]

    def tracks(self, report: Report) -> dict[int, tuple[Observation, ...]]:
        """Each person's observations. They are kept from now on, so that a video is tracked only once."""
        self._kept_frames = list(self._for_solving(report))
        by_person = enumerate(zip(*self._kept_frames, strict=True), 1)
        return {person: track for person, track in by_person if any(seen.has_person for seen in track)}

    def write_take(self, path: Path, report: Report = no_report) -> Mapping[int, Marked]:
        from retarget.group.solver import GroupSolver

        frames, logbooks = defaultdict[int, list[tuple[float, bool, bool]]](list), defaultdict[int, Logbook](Logbook)

        def posed() -> Iterator[tuple[Observation, Pose]]:
            solver = GroupSolver()
            for seen, pose in chain.from_iterable(map(solver.step, self._for_solving(report, whole_take=False))):
                frames[seen.person + 1].append((seen.time_s, pose.measured, solver.doubts(seen.person)))
                yield logbooks[seen.person + 1].note(seen), pose

        take.write_take(posed(), path, self.guesses.notes)
        columns = {person: np.transpose(rows) for person, rows in frames.items()}
        return {
            person: Account(times_s, measured > 0, logbooks[person].marks(times_s, doubted > 0))
            for person, (times_s, measured, doubted) in columns.items()
        }

    def _within_span(self, motion: Motion) -> Motion:
        """For a finished motion. Its times start at 0."""
        if self.options.span_s == WHOLE:
            return motion
        span = Span(self.name, self.options.span_s)
        frames = np.flatnonzero([span.holds(time_s) for time_s in motion.times_s.tolist()])
        span.check()
        return replace(picked(motion, frames), times_s=motion.times_s[frames] - motion.times_s[frames[0]])

    def _for_solving(self, report: Report, *, whole_take: bool = True) -> Iterator[Everyone]:
        if self._kept_frames is not None:
            return iter(self._kept_frames)
        if self.video is None:
            return self._frames_of_somebody(report)
        from hanim_live.compiling import read_while_compiling

        has_parts = self.options.hands or self.options.face
        return read_while_compiling(self._frames_of_somebody(report), hands_and_face=has_parts, whole_take=whole_take)

    def _frames_of_somebody(self, report: Report) -> Iterator[Everyone]:
        has_person = has_parts = False
        for everyone in self.frames(partial(report, "Reading")):
            for seen in everyone:
                has_person = has_person or seen.has_person
                has_parts = has_parts or seen.face is not None or any(hand is not None for hand in seen.hands)
            yield everyone
        if not has_person:
            raise HanimLiveError(
                f"Nobody was found in {self.name}. Use a recording with a person in clear view, well lit."
            )
        from retarget.live import is_compiled

        is_ready = is_compiled(hands_and_face=has_parts)
        report("Solving" if is_ready else "Compiling the solver (first run only) and solving", None)


def solved(track: Iterable[Observation], *, causal: bool, is_alone: bool = True) -> "Solution":
    """With its marks."""
    from retarget.offline import solve_performance

    logbook = Logbook()
    solution = solve_performance(map(logbook.note, track), causal=causal, is_alone=is_alone)
    solution.motion.marks = logbook.marks(solution.motion.times_s, solution.is_doubted, solution.sensor.turn)
    return solution


def everyone_in(frames: Iterable[Frame | None], guesses: Guesses) -> Iterator[Everyone]:
    for frame in filter(None, frames):
        if any(seen.has_person for seen in frame.everyone):  # A file with nobody in it gets that one line only.
            guesses.add(*frame.notes)
        yield frame.everyone
