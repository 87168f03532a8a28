"""Tells a sensor file's kind by its content, and reads it frame by frame."""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import NamedTuple

from capture import markers
from capture.frame import Frame
from capture.skeletons import openpose
from capture.skeletons.reading import Reader, read_skeletons, reader_for
from capture.tracking import Tracking
from capture.views.upright import stood_upright
from humanoid.errors import HanimLiveError

OnProgress = Callable[[float], None]

HEAD_BYTES = 1 << 16  # Enough to tell a file's format.


class Cue(NamedTuple):
    """A file's next frame, before the work of looking at it."""

    time_s: float
    # Takes the time spent waiting for the frame, or None to look at everything. Gives None if the frame is damaged.
    see: Callable[[float | None], Frame | None]
    is_costly: bool


def read_cues(
    path: Path, tracking: Tracking, say: Callable[[str], None], on_progress: OnProgress = lambda _: None
) -> Generator[Cue]:
    """At least one cue, or HanimLiveError. `say` hears each thing that was guessed or left out, in a short sentence."""
    if (frames := _recorded_frames(path, tracking, say, on_progress)) is None:
        yield from _video_cues(path, tracking, on_progress)
    else:
        yield from cues_of(frames, str(path))


def cues_of(frames: Iterable[Frame], name: str) -> Generator[Cue]:
    frame = None
    for frame in frames:
        yield Cue(frame.observation.time_s, partial(_recorded, frame), is_costly=False)
    if frame is None:
        raise HanimLiveError(f"{name} has no frames. Record it again.")


def _recorded(frame: Frame, _idle_s: float | None) -> Frame:
    return frame


def _recorded_frames(
    path: Path, tracking: Tracking, say: Callable[[str], None], on_progress: OnProgress
) -> Iterator[Frame] | None:
    """None for a video."""
    is_openpose = openpose.is_sequence(path)
    head = b"" if is_openpose else _head(path)
    reader = None if is_openpose or markers.is_marker_file(head) else _skeleton_reader(head)
    if tracking.layout and not reader:
        raise HanimLiveError(f"{path} is not a table of joints. Leave out --layout.")
    if tracking.rate_hz and not is_openpose:
        raise HanimLiveError(f"--input-fps is for OpenPose's files, which {path} is not. Leave it out.")
    if reader:
        return read_skeletons(path, reader, tracking, on_progress)
    if is_openpose:
        seen = openpose.read_sequence(path, tracking, say, on_progress)
    elif markers.is_marker_file(head):
        seen = markers.read_markers(path, head, tracking.people, say)
    else:
        return None
    return (Frame(first, None, 0.0, others=tuple(others)) for first, *others in seen)


def is_video(path: Path) -> bool:
    """Whether no other reader knows it."""
    if openpose.is_sequence(path):
        return False
    head = _head(path)
    return not (markers.is_marker_file(head) or _skeleton_reader(head))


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
