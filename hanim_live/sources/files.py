"""Tells a file's kind by its content, and reads it frame by frame."""

import heapq
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from functools import partial
from itertools import groupby, starmap
from operator import attrgetter
from pathlib import Path

from capture.files import reading
from capture.files.reading import Cue, OnProgress, cues_of
from capture.frame import Frame
from capture.tracking import Tracking
from formats import take
from humanoid.errors import HanimLiveError
from humanoid.observation import Observation


def read_file(
    path: Path, tracking: Tracking, say: Callable[[str], None], on_progress: OnProgress = lambda _: None
) -> Iterator[Observation]:
    """The first person's every observation. `say` hears each note once, and `on_progress` the share read so far."""
    with closing(read_everyone(path, tracking, say, on_progress)) as frames:
        yield from (first for first, *_ in frames)


def read_everyone(
    path: Path, tracking: Tracking, say: Callable[[str], None], on_progress: OnProgress = lambda _: None
) -> Generator[tuple[Observation, ...]]:
    """As `read_file`, with an observation for each of `tracking.people` places in every frame."""
    with closing(read_cues(path, tracking, say, on_progress)) as cues:
        yield from everyone_in((cue.see(None) for cue in cues), say)


def everyone_in(frames: Iterable[Frame | None], say: Callable[[str], None]) -> Iterator[tuple[Observation, ...]]:
    said: tuple[str, ...] = ()
    for frame in filter(None, frames):
        if any(seen.has_person for seen in frame.everyone):  # A file with nobody in it gets that one line only.
            for note in frame.notes:
                if note not in said:
                    say(note)
            said = frame.notes
        yield frame.everyone


def with_somebody(frames: Iterable[tuple[Observation, ...]], name: object) -> Iterator[tuple[Observation, ...]]:
    """Pass frames on, and raise at their end if nobody was in any."""
    has_person = False
    for everyone in frames:
        has_person = has_person or any(seen.has_person for seen in everyone)
        yield everyone
    if not has_person:
        raise HanimLiveError(f"Nobody was found in {name}. Use a recording with a person in clear view, well lit.")


def read_cues(
    path: Path, tracking: Tracking, say: Callable[[str], None], on_progress: OnProgress = lambda _: None
) -> Generator[Cue]:
    if take.is_take_file(path):
        return cues_of(
            map(partial(_without_parts, tracking), _take_frames(path, tracking.people, on_progress)), str(path)
        )
    return reading.read_cues(path, tracking, say, on_progress)


def is_video(path: Path) -> bool:
    return not take.is_take_file(path) and reading.is_video(path)


def people_recorded(path: Path) -> int:
    """How many people a take holds. 0 for any other file."""
    return len(take.people_in(path)) if take.is_take_file(path) else 0


def _take_frames(path: Path, people: int, on_progress: OnProgress) -> Iterator[Frame]:
    """Tracks may start late, end early or have holes."""

    def track(place: int, person: int) -> Iterator[Observation]:
        for observation in take.read_observations(path, None if place else on_progress, person=person):
            observation.person = place
            yield observation

    merged = heapq.merge(*starmap(track, enumerate(take.people_in(path)[:people])), key=attrgetter("time_s"))
    for time_s, together in groupby(merged, attrgetter("time_s")):
        seen: dict[int, Observation] = {}
        for one in together:
            seen.setdefault(one.person, one)
        first, *others = (
            seen.get(place) or Observation.of(time_s, one.layout, camera=one.camera, person=place)
            for place in range(people)
        )
        yield Frame(first, None, 0.0, others=tuple(others))


def _without_parts(tracking: Tracking, frame: Frame) -> Frame:
    for observation in frame.everyone:
        observation.hands = observation.hands if tracking.hands else (None, None)
        observation.face = observation.face if tracking.face else None
    return frame
