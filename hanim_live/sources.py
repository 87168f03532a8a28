"""Tells what kind of source a name stands for, and reads it: as fast as possible, or live."""

import logging
import math
import os
import threading
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Self

from capture.frame import Frame
from capture.pace import RateMeter
from capture.tracking import EVERYTHING, Tracking
from formats import take, take_edits
from hanim_live.pose_frames import PoseFrame
from hanim_live.source_files import Cue, cues_of, observations_of, read_cues, read_file
from hanim_live.source_kinds import POSE_SCHEMES, Rig, Source, is_file, is_picture_feed, scheme_of
from humanoid.errors import HanimLiveError
from humanoid.observation import DEFAULT_FIELD_OF_VIEW_DEG, Observation

if TYPE_CHECKING:
    from hanim_live.feeds import Feed

_PACKAGE = Path(__file__).parent
# A wheel holds the recordings inside the package, a checkout beside it.
DEMO_TAKE = (_PACKAGE if (_PACKAGE / "recordings").is_dir() else _PACKAGE.parent) / "recordings" / "demo.take"

LOOP_GAP_S = 1 / 30
MIN_STEP_S = 1e-3
MAX_SKIPPING_S = 0.2  # A video that takes longer to decode than to play still shows a frame this often.

_warn = logging.getLogger("hanim_live").warning


def observe(
    source: Source | Sequence[Source],
    *,
    field_of_view_deg: float = DEFAULT_FIELD_OF_VIEW_DEG,
    hands: bool = True,
    face: bool = True,
    models: str | os.PathLike[str] | None = None,
    layout: str | os.PathLike[str] | None = None,
    cameras: str | os.PathLike[str] | None = None,
) -> Iterator[Observation]:
    """What a camera number, a stream URL, a Kinect, a network input, a video, a file of points or a take shows.

    It follows one person. A file gives every frame, as fast as it can be read. A camera or stream gives its newest
    frame, and a Kinect or network input each as it comes, for as long as the caller keeps asking.
    `field_of_view_deg` is the camera's angle of view along the picture's long side.
    `layout` is a file that says how a table of joints is laid out.
    `cameras` is a calibration file. `source` is then a list with a source for each camera, or a folder of videos.
    `models` is a folder that holds the face model; without the model, a warning is logged and the rest goes on.
    Raises HanimLiveError, once iteration starts, if the source cannot be read.
    """
    folder, layout_file = (None if path is None else Path(path) for path in (models, layout))
    tracking = Tracking(field_of_view_deg, hands, face, folder, layout=layout_file)
    sources = [source] if isinstance(source, str | int | os.PathLike) else list(source)
    if cameras is not None:
        yield from _observe_rig(Rig(tuple(map(str, sources)), Path(cameras)), tracking)
        return
    if len(sources) != 1:
        raise HanimLiveError("Several sources need their calibration. Give its file as `cameras`.")
    source = sources[0]
    if holds_poses_only(source):
        raise HanimLiveError(f"{source} holds finished poses, not observed points. Read them with Take(path).motion().")
    if is_file(source):
        yield from read_file(Path(str(source)), tracking, _warn)
        return
    if (scheme := scheme_of(source)) in POSE_SCHEMES:
        raise HanimLiveError(
            f"{scheme}:// gives finished poses, not observed points. Read them from the websocket of "
            f"hanim-live live {scheme}://, or record a take there and use Take(path).motion()."
        )
    with open_live(source, tracking=tracking) as frames:
        yield from observations_of((frame for frame in frames if isinstance(frame, Frame)), _warn)


def _observe_rig(rig: Rig, tracking: Tracking) -> Iterator[Observation]:
    from hanim_live.camera_rig.pairing import paired
    from hanim_live.camera_rig.recorded import read_recordings

    if all(map(is_file, rig.sources)):
        yield from read_recordings(paired(rig, tracking), tracking, _warn)
    else:
        with open_live(rig, tracking=tracking) as frames:
            yield from observations_of((frame for frame in frames if isinstance(frame, Frame)), _warn)


def holds_poses_only(source: Source) -> bool:
    """Whether it is a take with no observations: one of an imported motion, or recorded from a source of poses."""
    path = Path(str(source))
    return is_file(source) and path.is_file() and take.is_take_file(path) and take_edits.starts_from_motion(path)


def open_live(
    source: Source | Rig, *, loop: bool = False, tracking: Tracking = EVERYTHING, say: Callable[[str], None] = _warn
) -> "LiveSource":
    """Open a source for a `with` block, or raise HanimLiveError. `loop` plays a file again and again."""
    if isinstance(source, Rig):
        return _open_rig(source, loop, tracking, say)
    if tracking.layout and not is_file(source):
        raise HanimLiveError("A layout file describes a table of joints, and this source is live. Leave it out.")
    closed, switch_camera, feed = threading.Event(), None, None
    frames: Generator[Frame | PoseFrame | None]
    with ExitStack() as resources:
        if is_file(source):
            reopen = partial(read_cues, Path(str(source)), tracking)
            cues = resources.enter_context(closing(reopen()))
            frames = _play(chain([next(cues)], cues), reopen if loop else None, closed)
        elif is_picture_feed(source):
            from hanim_live.watch import Watch

            watch = resources.enter_context(closing(Watch(str(source), tracking, closed)))
            frames, switch_camera = watch.frames(), watch.switch_camera
        else:
            from hanim_live.feeds import Feed

            feed = resources.enter_context(closing(Feed(str(source), tracking, closed, say)))
            frames = feed.frames()
        resources.callback(frames.close)
        return LiveSource(frames, closed, resources.pop_all(), switch_camera, feed)


def _open_rig(rig: Rig, loop: bool, tracking: Tracking, say: Callable[[str], None]) -> "LiveSource":
    """Recordings are tracked whole first, to find when each started."""
    from hanim_live.camera_rig.pairing import paired
    from hanim_live.camera_rig.recorded import read_recordings

    def refuse_switch(_number: int) -> None:
        raise HanimLiveError("The cameras are those of --cameras. To use one alone, start again without it.")

    cameras, closed = paired(rig, tracking), threading.Event()
    with ExitStack() as resources:
        if all(map(is_file, cameras)):
            say(f"Reading {len(cameras)} recordings before they play.")
            recorded = [Frame(seen, None, 0.0) for seen in read_recordings(cameras, tracking, say)]
            reopen = partial(cues_of, recorded, tracking, rig.sources[0])
            frames = _play(reopen(), reopen if loop else None, closed)
        else:
            from hanim_live.camera_rig.running import RunningRig

            frames = resources.enter_context(closing(RunningRig(cameras, tracking, closed))).frames()
        resources.callback(frames.close)
        return LiveSource(frames, closed, resources.pop_all(), refuse_switch)


class LiveSource:
    """Frames in real time, with `None` a few times a second while a sensor, stream or sender is lost.

    Observation times increase strictly, across loops and reconnections too. The clock starts at the first frame taken.
    """

    def __init__(
        self,
        frames: Iterator[Frame | PoseFrame | None],
        closed: threading.Event,
        resources: ExitStack,
        switch_camera: Callable[[int], None] | None,
        feed: "Feed | None" = None,
    ) -> None:
        self._switch_camera, self.feed = switch_camera, feed
        self._frames, self._closed, self._resources = frames, closed, resources
        self._in_use = threading.Lock()

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Frame | PoseFrame | None:
        with self._in_use:
            if self._closed.is_set():
                raise StopIteration
            return next(self._frames)

    def switch_camera(self, number: int) -> None:
        """Go on with another camera once it is open, or raise HanimLiveError. Any thread may call it."""
        if self._switch_camera is None:
            playing = f"{self.feed.label} is the source" if self.feed else "A file is playing"
            raise HanimLiveError(f"{playing}. To use the camera, run: hanim-live live {number}")
        self._switch_camera(number)

    def close(self) -> None:
        """End the iteration promptly. Any thread may call it."""
        self._closed.set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
        with self._in_use:
            self._resources.close()


def _play(
    first_lap: Iterator[Cue], reopen: Callable[[], Iterator[Cue]] | None, closed: threading.Event
) -> Generator[Frame | None]:
    cues, time_s, meter = first_lap, -LOOP_GAP_S, RateMeter()
    while True:
        start_s = time_s + LOOP_GAP_S
        for elapsed_s, frame in _paced(cues, closed):
            time_s = max(start_s + elapsed_s, time_s + MIN_STEP_S)
            running = frame.running or meter.count(_parts_in(frame.observation), time_s)
            yield replace(frame, observation=replace(frame.observation, time_s=time_s), running=running)
        if reopen is None or closed.wait(LOOP_GAP_S):
            return
        cues = reopen()


def _parts_in(recorded: Observation) -> dict[str, int]:
    has_part = {"body": True, "hands": any(hand is not None for hand in recorded.hands), "face": recorded.face}
    return {part: 1 for part, is_there in has_part.items() if is_there}


def _paced(cues: Iterator[Cue], closed: threading.Event) -> Iterator[tuple[float, Frame]]:
    """Each frame when it is due, with its time since the first. A costly one is skipped if the next is due too."""
    first = next(cues)
    began_at_s = seen_at_s = time.monotonic()
    previous_s = -math.inf
    for cue in chain([first], cues):
        elapsed_s = cue.time_s - first.time_s
        step_s, previous_s = elapsed_s - previous_s, elapsed_s
        idle_s = max(began_at_s + elapsed_s - time.monotonic(), 0.0)
        if closed.wait(min(idle_s, threading.TIMEOUT_MAX)):
            return
        now_s = time.monotonic()
        if cue.is_costly and now_s > began_at_s + elapsed_s + step_s and now_s < seen_at_s + MAX_SKIPPING_S:
            continue
        if frame := cue.see(idle_s):
            yield elapsed_s, replace(frame, captured_at_s=now_s)
        seen_at_s = time.monotonic()
