"""Tells a file's kind by its content, and reads it frame by frame."""

import heapq
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from functools import partial
from itertools import groupby, starmap
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from capture import markers
from capture.frame import Frame
from capture.skeletons import openpose
from capture.skeletons.reading import Reader, read_skeletons, reader_for
from capture.tracking import Tracking
from capture.views.upright import stood_upright
from formats import take
from humanoid.errors import HanimLiveError
from humanoid.observation import Observation

OnProgress = Callable[[float], None]

HEAD_BYTES = 1 << 16  # Enough to tell a file's format.


class Cue(NamedTuple):
    """A file's next frame, before the work of looking at it."""

    time_s: float
    # Takes the time spent waiting for the frame, or None to look at everything. Gives None if the frame is damaged.
    see: Callable[[float | None], Frame | None]
    is_costly: bool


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
    with closing(read_cues(path, tracking, on_progress)) as cues:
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


def read_cues(path: Path, tracking: Tracking, on_progress: OnProgress = lambda _: None) -> Generator[Cue]:
    """At least one cue, or HanimLiveError. Files are told apart by their content."""
    if (frames := _recorded_frames(path, tracking, on_progress)) is None:
        yield from _video_cues(path, tracking, on_progress)
    else:
        yield from cues_of(frames, tracking, str(path))


def cues_of(frames: Iterable[Frame], tracking: Tracking, name: str) -> Generator[Cue]:
    frame = None
    for frame in frames:
        yield Cue(frame.observation.time_s, partial(_recorded, frame, tracking), is_costly=False)
    if frame is None:
        raise HanimLiveError(f"{name} has no frames. Record it again.")


def _recorded_frames(path: Path, tracking: Tracking, on_progress: OnProgress) -> Iterator[Frame] | None:
    """None for a video."""
    is_openpose, notes = openpose.is_sequence(path), list[str]()
    head = b"" if is_openpose else _head(path)
    reader = None if is_openpose or markers.is_marker_file(head) else _skeleton_reader(head)
    if tracking.layout and not reader:
        raise HanimLiveError(f"{path} is not a table of joints. Leave out --layout.")
    if tracking.rate_hz and not is_openpose:
        raise HanimLiveError(f"--input-fps is for OpenPose's files, which {path} is not. Leave it out.")
    if reader:
        return read_skeletons(path, reader, tracking, on_progress)
    if take.is_take(head):
        return _take_frames(path, tracking.people, on_progress)
    if is_openpose:
        seen = openpose.read_sequence(path, tracking, notes.append, on_progress)
    elif markers.is_marker_file(head):
        seen = markers.read_markers(path, head, tracking.people, notes.append)
    else:
        return None
    return (Frame(first, None, 0.0, notes=tuple(notes), others=tuple(others)) for first, *others in seen)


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


def _recorded(frame: Frame, tracking: Tracking, _idle_s: float | None) -> Frame:
    for observation in frame.everyone:
        observation.hands = observation.hands if tracking.hands else (None, None)
        observation.face = observation.face if tracking.face else None
    return frame


def is_video(path: Path) -> bool:
    """Whether no other reader knows it."""
    if openpose.is_sequence(path):
        return False
    head = _head(path)
    return not (take.is_take(head) or markers.is_marker_file(head) or _skeleton_reader(head))


def _skeleton_reader(head: bytes) -> Reader | None:
    return None if b"\0" in head[:1024] else reader_for(head.decode("utf-8-sig", errors="replace"))


def _head(path: Path) -> bytes:
    if not path.is_file():
        problem = "is a folder" if path.is_dir() else "is not a file" if path.exists() else "does not exist"
        raise HanimLiveError(f"{path} {problem}. Name a video, a skeleton or marker file, or a take.")
    with path.open("rb") as file:
        head = file.read(HEAD_BYTES)
    if not head.strip():
        raise HanimLiveError(f"{path} is empty. Copy or record it again.")
    return head


def _video_cues(path: Path, tracking: Tracking, on_progress: OnProgress) -> Iterator[Cue]:
    from capture.video.file import VideoFile

    with closing(VideoFile(path)) as video:
        from capture.trackers.person_tracker import PersonTracker

        with closing(PersonTracker(tracking)) as tracker:

            def see(time_s: float, idle_s: float | None) -> Frame | None:
                picture = video.picture()
                if picture is None:
                    return None
                return tracker.track(stood_upright(picture, tracking.quarter_turns), time_s, idle_s)

            for time_s in video.times_s():
                on_progress(video.share_read())
                yield Cue(time_s, partial(see, time_s), is_costly=True)
