"""Records takes while the pipeline runs: the countdown, the take being written and the finished ones."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from formats.take import TakeWriter
from humanoid.errors import HanimLiveError
from humanoid.observation import Observation
from humanoid.pose import Pose


class SavedTake(NamedTuple):
    path: Path
    duration_s: float


class Recorder:
    """For one thread. A fault in writing ends the take and is reported, but is never raised into the stream."""

    def __init__(
        self, folder: Path, say: Callable[[str], None], clock: Callable[[], float] = time.perf_counter
    ) -> None:
        self.saved: list[SavedTake] = []
        self._folder, self._say, self._clock = folder, say, clock
        self._starts_at_s: float | None = None
        self._writer: TakeWriter | None = None
        self._span_s: tuple[float, float] | None = None  # The times of the take's first and last frame.
        self._places: set[int] = set()  # Those that have a track in it.
        self._problem: str | None = None
        self._listed: tuple[tuple[int, int], list[SavedTake]] = (0, 0), []

    def writing(self) -> Path | None:
        """The take being recorded. Any thread may ask."""
        writer = self._writer
        return writer.path if writer else None

    def start(self, name: str | None = None) -> None:
        """Begin a take now. Unlike the other methods, this raises if the take cannot be created."""
        self._writer, self._span_s, self._places = TakeWriter.create(self._folder, name), None, set()
        self._say(f"Recording to {self._writer.path}")

    def start_after(self, countdown_s: float) -> None:
        if self._writer is None and self._starts_at_s is None:
            self._starts_at_s, self._problem = self._clock() + countdown_s, None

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
        was_seen, self._span_s = self._span_s is not None, writer.saved_span_s  # Less, if the disk filled.
        if self._span_s is None:
            with self._reporting_faults():
                writer.path.unlink()
            self._say(f"Nothing was {'saved' if was_seen else 'seen'} while recording, so there is no take.")
        else:
            self.saved.append(SavedTake(writer.path, self._duration_s()))
            self._say(f"Saved {writer.path} ({self._duration_s():.1f} s)")

    def report(self) -> dict[str, object]:
        """The fields of the protocol's `recorder` message. They change at most once a second by themselves."""
        return {
            "countdown_s": None if self._starts_at_s is None else max(1, math.ceil(self._starts_at_s - self._clock())),
            "recording": self._writer and {"name": self._writer.path.stem, "duration_s": int(self._duration_s())},
            "takes": [{"name": take.path.stem, "duration_s": round(take.duration_s, 2)} for take in self._kept()],
            "problem": self._problem,
        }

    def _kept(self) -> list[SavedTake]:
        """The studio renames and deletes takes. The disk is asked only once a second."""
        if self._listed[0] != (now := (int(self._clock()), len(self.saved))):
            self._listed = now, [take for take in self.saved if take.path.exists()]
        return self._listed[1]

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
        if (problem := f"Recording stopped: {error}{cure}") != self._problem:  # Closing meets the same fault again.
            self._problem = problem
            self._say(problem)
