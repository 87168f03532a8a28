"""Tells a sensor file's kind by its content, and reads it frame by frame."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import Literal, NamedTuple

from capture.addresses import without_secrets
from capture.files import markers
from capture.files.gaps import Gaps, nobody_at, with_gaps_shown
from capture.files.numbered_files import picture_sequences
from capture.files.skeletons import coco, openpose
from capture.files.skeletons.reading import read_skeletons, reader_for
from capture.files.span import WHOLE, Span
from capture.files.strangers import refuse_stranger
from capture.frame import Frame
from capture.multiview.upright import stood_upright
from capture.notes import Say, counted, say_assumed_rate, say_somebody_left_out
from capture.tracking import Tracking
from capture.vertical import with_up
from humanoid.errors import HanimLiveError

OnProgress = Callable[[float], None]
Content = Literal["openpose", "coco", "markers", "skeletons", "video"]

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
    if (content := content_of(path)) == "video":
        refuse_stranger(path, _head(path) if path.is_file() else b"")
        yield from _video_cues(path, tracking, say, on_progress)
    else:
        frames = with_gaps_shown(_recorded_frames(path, content, tracking, say, on_progress), say)
        yield from cues_of(frames, str(path), tracking.span_s)


def cues_of(frames: Iterable[Frame], name: str, span_s: tuple[float, float] = WHOLE) -> Generator[Cue]:
    span = Span(name, span_s)
    for frame in frames:
        if span.holds(frame.observation.time_s):
            yield Cue(frame.observation.time_s, partial(_recorded, frame), is_costly=False)
    span.check()


def _recorded(frame: Frame, _idle_s: float | None) -> Frame:
    return frame


def _recorded_frames(
    path: Path, content: Content, tracking: Tracking, say: Say, on_progress: OnProgress
) -> Iterator[Frame]:
    if content == "markers":
        tracking.refuse_rate(path)
        return map(Frame.of, markers.read_markers(path, tracking, say))
    if content == "openpose":
        return (
            with_up(Frame.of(seen), tracking.up) for seen in openpose.read_sequence(path, tracking, say, on_progress)
        )
    if content == "coco":
        return (with_up(Frame.of(seen), tracking.up) for seen in coco.read(path, tracking, say))
    return read_skeletons(path, _text(_head(path)), tracking, say, on_progress)


def content_of(path: Path) -> Content:
    """A video is a folder of numbered pictures, or a file that no other reader knows."""
    if openpose.is_sequence(path):
        return "openpose"
    if markers.is_marker_file(head := b"" if picture_sequences(path) else _head(path)):
        return "markers"
    return "skeletons" if reader_for(_text(head)) else "coco" if coco.recognizes(_text(head)) else "video"


def _text(head: bytes) -> str:
    return "" if b"\0" in head[:1024] else head.decode("utf-8-sig", errors="replace")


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
        from capture.trackers.person_tracker import LAG_PICTURES, PersonTracker
        from capture.video.hindsight import Hindsight, Tracked

        if video.has_times:
            tracking.refuse_rate(path)
        elif not tracking.rate_hz:
            say_assumed_rate(say, round(1 / video.step_s, 2))
        with closing(PersonTracker(tracking)) as tracker:
            gaps, span, damaged = Gaps([video.step_s] * 2), Span(str(path), tracking.span_s), 0
            latest: Frame | None = None

            def missing(time_s: float, _idle_s: float | None) -> Frame | None:
                return latest and nobody_at(time_s, latest)

            def see(time_s: float, idle_s: float | None) -> Frame | None:
                nonlocal damaged, latest
                if (picture := video.picture()) is None:
                    damaged += 1
                    return missing(time_s, idle_s)
                picture = stood_upright(picture, tracking.quarter_turns)
                is_whole = tracking.looks_ahead
                latest = (
                    tracker.track_body_first(picture, time_s) if is_whole else tracker.track(picture, time_s, idle_s)
                )
                return latest

            def cues() -> Iterator[Cue]:
                for time_s in takewhile(span.is_not_over, video.times_s()):
                    on_progress(max(video.share_read(), time_s / tracking.span_s[1]))
                    if span.holds(time_s):
                        yield from (Cue(at_s, partial(missing, at_s), is_costly=False) for at_s in gaps.before(time_s))
                        yield Cue(time_s, partial(see, time_s), is_costly=True)
                span.check()

            def tracked() -> Iterator[Tracked]:
                waiting = deque[Tracked]()
                for frame in filter(None, (cue.see(None) for cue in cues())):
                    waiting.append(Tracked(frame, tracker.bodies.present if frame is latest else {}))
                    if frame is not latest:
                        tracker.catch_up()
                    if len(waiting) > LAG_PICTURES:
                        yield waiting.popleft()
                tracker.catch_up()
                yield from waiting

            ready = cues()
            if tracking.looks_ahead:
                hindsight = Hindsight(partial(open_video, path, tracking.rate_hz), tracker.bodies, tracking)
                ready = (
                    Cue(it.observation.time_s, partial(_recorded, it), False) for it in hindsight.mended(tracked())
                )
            yield from (cue._replace(see=partial(_seen_with_up, cue, tracking.up)) for cue in ready)
            if damaged and latest is None:
                raise HanimLiveError(f"No picture in {path} can be decoded. Copy or export it again.")
            if damaged:
                say(f"{counted(damaged, 'damaged frame')} skipped.")
            if not span.is_over and (unread_s := video.unread_s()):
                say(f"It ends {unread_s:.1f} s sooner than it says, so its end may be damaged.")
            if tracker.bodies.left_somebody_out:
                say_somebody_left_out(say, tracking.people, can_follow=not tracking.is_calibrated)
            gaps.report(say)


def _seen_with_up(cue: Cue, axis: str | None, idle_s: float | None) -> Frame | None:
    return (frame := cue.see(idle_s)) and with_up(frame, axis)
