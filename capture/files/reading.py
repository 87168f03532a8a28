"""Tells a sensor file's kind by its content, and reads it frame by frame."""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import NamedTuple

from capture.addresses import without_secrets
from capture.files import markers
from capture.files.gaps import Gaps, nobody_at, with_gaps_shown
from capture.files.skeletons import coco, openpose
from capture.files.skeletons.reading import Reader, read_skeletons, reader_for
from capture.files.strangers import refuse_stranger
from capture.frame import Frame
from capture.multiview.upright import stood_upright
from capture.notes import Say, counted, once, say_assumed_rate, say_somebody_left_out
from capture.tracking import Tracking
from capture.video.picture_files import picture_sequences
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


def read_cues(
    path: Path, tracking: Tracking, say: Callable[[str], None], on_progress: OnProgress = lambda _: None
) -> Generator[Cue]:
    """At least one cue, or HanimLiveError. `say` hears each thing that was guessed or left out, in a short sentence."""
    say = once(say)
    if (frames := _recorded_frames(path, tracking, say, on_progress)) is None:
        yield from _video_cues(path, tracking, say, on_progress)
    else:
        yield from cues_of(with_gaps_shown(frames, say), str(path))


def cues_of(frames: Iterable[Frame], name: str) -> Generator[Cue]:
    frame = None
    for frame in frames:
        yield Cue(frame.observation.time_s, partial(_recorded, frame), is_costly=False)
    if frame is None:
        raise HanimLiveError(f"{name} has no frames. Record it again.")


def _recorded(frame: Frame, _idle_s: float | None) -> Frame:
    return frame


def _recorded_frames(path: Path, tracking: Tracking, say: Say, on_progress: OnProgress) -> Iterator[Frame] | None:
    """None for a video."""
    is_openpose = openpose.is_sequence(path)
    head = b"" if is_openpose or picture_sequences(path) else _head(path)
    is_markers = markers.is_marker_file(head)
    reader = None if is_markers else _skeleton_reader(head)
    if tracking.layout and not reader:
        raise HanimLiveError(f"{path} is not a table of joints. Leave out --layout.")
    if tracking.marker_names and not is_markers:
        raise HanimLiveError(f"{path} is not a motion or marker file. Leave out --map.")
    if reader:
        return read_skeletons(path, reader, tracking, say, on_progress)
    seen: Iterator[list[Observation]]
    if is_openpose:
        seen = openpose.read_sequence(path, tracking, say, on_progress)
    elif is_markers:
        tracking.refuse_rate(path)
        seen = markers.read_markers(path, tracking, say)
    elif coco.recognizes(_text(head)):
        seen = coco.read(path, tracking, say)
    else:
        refuse_stranger(path, head)
        return None
    return (Frame(first, None, 0.0, others=tuple(others)) for first, *others in seen)


def is_video(path: Path) -> bool:
    """Whether it is a folder of numbered pictures, or a file that no other reader knows."""
    if openpose.is_sequence(path):
        return False
    head = b"" if picture_sequences(path) else _head(path)
    return not (markers.is_marker_file(head) or _skeleton_reader(head) or coco.recognizes(_text(head)))


def is_image_points(path: Path) -> bool:
    return openpose.is_sequence(path) or (path.is_file() and coco.recognizes(_text(_head(path))))


def is_marker_file(path: Path) -> bool:
    return path.is_file() and markers.is_marker_file(_head(path))


def _text(head: bytes) -> str:
    return "" if b"\0" in head[:1024] else head.decode("utf-8-sig", errors="replace")


def _skeleton_reader(head: bytes) -> Reader | None:
    return reader_for(_text(head))


def _head(path: Path) -> bytes:
    if path.is_dir():
        raise HanimLiveError(f"{path} is a folder with no numbered pictures or OpenPose files. Name a file in it.")
    if not path.is_file():
        problem = "is not a file" if path.exists() else "does not exist"
        raise HanimLiveError(f"{without_secrets(path)} {problem}. Name a video, a skeleton or marker file, or a take.")
    with path.open("rb") as file:
        head = file.read(HEAD_BYTES)
    if not head.strip():
        raise HanimLiveError(f"{path} is empty. Copy or record it again.")
    return head


def _video_cues(path: Path, tracking: Tracking, say: Say, on_progress: OnProgress) -> Iterator[Cue]:
    from capture.video.picture_folder import open_video

    with closing(open_video(path, tracking.rate_hz)) as video:
        from capture.trackers.person_tracker import PersonTracker

        if video.has_times:
            tracking.refuse_rate(path)
        elif not tracking.rate_hz:
            say_assumed_rate(say, round(1 / video.step_s, 2))
        with closing(PersonTracker(tracking)) as tracker:
            gaps, damaged = Gaps([video.step_s] * 2), 0
            latest: Frame | None = None

            def missing(time_s: float, _idle_s: float | None) -> Frame | None:
                return latest and nobody_at(time_s, latest)

            def see(time_s: float, idle_s: float | None) -> Frame | None:
                nonlocal damaged, latest
                if (picture := video.picture()) is None:
                    damaged += 1
                    return missing(time_s, idle_s)
                latest = tracker.track(stood_upright(picture, tracking.quarter_turns), time_s, idle_s)
                return latest

            for time_s in video.times_s():
                on_progress(video.share_read())
                yield from (Cue(at_s, partial(missing, at_s), is_costly=False) for at_s in gaps.before(time_s))
                yield Cue(time_s, partial(see, time_s), is_costly=True)
            if damaged and latest is None:
                raise HanimLiveError(f"No picture in {path} can be decoded. Copy or export it again.")
            if damaged:
                say(f"{counted(damaged, 'damaged frame')} skipped.")
            if unread_s := video.unread_s():
                say(f"It ends {unread_s:.1f} s sooner than it says, so its end may be damaged.")
            if tracker.left_somebody_out:
                say_somebody_left_out(say, tracking.people, can_follow=not tracking.is_calibrated)
            gaps.report(say)
