"""Records takes while the pipeline runs: the countdown, the take being written and the finished ones."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from formats.take import TakeWriter
from hanim_live.live.recent import RecentTake, recent_takes
from humanoid.errors import HanimLiveError
from humanoid.observation import Observation
from humanoid.pose import Pose


class Recorder:
    """For one thread. A fault in writing ends the take and is reported, but is never raised into the stream."""

    def __init__(
        self, folder: Path, say: Callable[[str], None], clock: Callable[[], float] = time.perf_counter
    ) -> None:
        self.saved: list[Path] = []  # In this run.
        self.problem: str | None = None  # Why the last recording failed.
        self._folder, self._say, self._clock = folder, say, clock
        self._starts_at_s: float | None = None
        self._writer: TakeWriter | None = None
        self._span_s: tuple[float, float] | None = None  # The times of the take's first and last frame.
        self._places: set[int] = set()  # Those that have a track in it.
        self._has_person = False
        self.recent, self._listed_at = recent_takes(folder), (-1, -1)
        if self.recent and (last := self.recent[-1]).is_interrupted:
            say(f"The recording of {last.path} was interrupted. Its {last.duration_s:.1f} s are safe.")

    def writing(self) -> Path | None:
        """The take being recorded. Any thread may ask."""
        writer = self._writer
        return writer.path if writer else None

    def start(self, name: str | None = None) -> None:
        """Begin a take now. Unlike the other methods, this raises if the take cannot be created."""
        self._writer, self._span_s, self._places = TakeWriter.create(self._folder, name), None, set()
        self._has_person = False
        self._say(f"Recording to {self._writer.path}")

    def start_after(self, countdown_s: float) -> None:
        if self._writer is None and self._starts_at_s is None:
            self._starts_at_s, self.problem = self._clock() + countdown_s, None

    def tick(self) -> None:
        if self._starts_at_s is not None and self._clock() >= self._starts_at_s:
            self._starts_at_s = None
            with self._reporting_faults():
                self.start()

    def add(self, observation: Observation | None, pose: Pose, *, is_one_of_several: bool = False) -> None:
        """Of several people, each one's track begins when they are seen, so that no track is of nobody."""
        place = observation.person if observation else 0
        if self._writer is not None and (pose.measured or place in self._places or not is_one_of_several):
            self._places.add(place)
            self._has_person |= pose.measured
            with self._reporting_faults():
                self._writer.add(observation, pose)
                self._span_s = (self._span_s[0] if self._span_s else pose.time_s, pose.time_s)

    def stop(self) -> None:
        """End the take, or call off the countdown."""
        writer, self._writer, self._starts_at_s = self._writer, None, None
        if writer is None:
            return
        try:
            writer.close()
        except HanimLiveError as error:
            self._report_fault(error)
        was_fed, self._span_s = self._span_s is not None, writer.saved_span_s  # Less, if the disk filled.
        if not writer.is_in_place():
            return
        if self._span_s and self._has_person:
            self.saved.append(writer.path)
            self._say(f"Saved {writer.path} ({self._duration_s():.1f} s)")
            return
        with self._reporting_faults():
            writer.path.unlink()
        if self.problem is None:
            cause = "Nobody was seen while recording" if was_fed else "The source gave no frames while recording"
            self.problem = f"{cause}, so there is no take. Wait for the figure to follow you, and record again."
            self._say(self.problem)

    def report(self) -> dict[str, object]:
        """The fields of the protocol's `recorder` message. They change at most once a second by themselves."""
        return {
            "countdown_s": None if self._starts_at_s is None else max(1, math.ceil(self._starts_at_s - self._clock())),
            "recording": self._writer and {"name": self._writer.path.stem, "duration_s": int(self._duration_s())},
            "takes": [
                {"name": take.path.stem, "duration_s": round(take.duration_s, 2), "is_interrupted": take.is_interrupted}
                for take in self._listed()
            ],
            "problem": self.problem,
        }

    def _listed(self) -> list[RecentTake]:
        """The studio renames and deletes takes. The disk is asked once a second, and never during a recording."""
        if self._writer is None and self._listed_at != (now := (int(self._clock()), len(self.saved))):
            self.recent, self._listed_at = recent_takes(self._folder), now
        return self.recent

    def _duration_s(self) -> float:
        return self._span_s[1] - self._span_s[0] if self._span_s else 0.0

    @contextmanager
    def _reporting_faults(self) -> Iterator[None]:
        try:
            yield
        except (HanimLiveError, OSError) as error:
            self._report_fault(error)
            self.stop()

    def _report_fault(self, error: HanimLiveError | OSError) -> None:
        cure = "" if isinstance(error, HanimLiveError) else ". Free some space, or choose a folder with --takes."
        if (problem := f"Recording stopped: {error}{cure}") != self.problem:  # Closing meets the same fault again.
            self.problem = problem
            self._say(problem)
