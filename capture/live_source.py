"""Any source's frames in real time."""

import threading
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing
from itertools import chain
from typing import Self

from capture.files.playback import play
from capture.files.reading import Cue
from capture.frame import Frame
from capture.multiview.pairing import paired
from capture.network.pose_frames import PoseFrame
from capture.network.senders import Feed
from capture.sources import CameraSet, Source, is_picture_feed
from capture.tracking import Tracking
from capture.vertical import with_up
from humanoid.errors import HanimLiveError


def open_playback(cues: Callable[[], Generator[Cue]], *, loop: bool) -> "LiveSource":
    """A file at its own pace. `cues` reads it from the start."""
    closed = threading.Event()
    with ExitStack() as resources:
        first_pass = resources.enter_context(closing(cues()))
        frames = play(chain([next(first_pass)], first_pass), cues if loop else None, closed)
        resources.callback(frames.close)
        return LiveSource(frames, closed, resources.pop_all(), None)


def open_sensor(source: Source | CameraSet, tracking: Tracking, say: Callable[[str], None]) -> "LiveSource":
    """A source that has no end. Cameras are imported only when opened, since they need MediaPipe."""
    closed, feed, glimpse = threading.Event(), None, None
    switch_camera: Callable[[int | str], None] | None = None
    frames: Generator[Frame | PoseFrame | None]
    with ExitStack() as resources:
        if isinstance(source, CameraSet):
            from capture.multiview.live_cameras import LiveCameras

            cameras = resources.enter_context(closing(LiveCameras(paired(source, tracking), tracking, closed)))
            frames, switch_camera = cameras.frames(), _refuse_switch
        elif is_picture_feed(source):
            from capture.video.tracked_camera import TrackedCamera

            watch = resources.enter_context(closing(TrackedCamera(str(source), tracking, closed)))
            frames, switch_camera, glimpse = watch.frames(), watch.switch_camera, watch.glimpse
        else:
            feed = resources.enter_context(closing(Feed(str(source), tracking, closed, say)))
            frames = feed.frames()
        resources.callback(frames.close)
        stated = (with_up(frame, tracking.up) if isinstance(frame, Frame) else frame for frame in frames)
        return LiveSource(stated, closed, resources.pop_all(), switch_camera, feed, glimpse=glimpse)


def _refuse_switch(_number: int | str) -> None:
    raise HanimLiveError("The cameras are those of --cameras. To use one alone, start again without it.")


class LiveSource:
    """Frames in real time, with `None` a few times a second while a sensor, stream or sender is lost.

    Observation times increase strictly, across loops and reconnections too. The clock starts at the first frame taken.
    """

    def __init__(
        self,
        frames: Iterator[Frame | PoseFrame | None],
        closed: threading.Event,
        resources: ExitStack,
        switch_camera: Callable[[int | str], None] | None,
        feed: Feed | None = None,
        *,
        glimpse: Callable[[], Frame | None] | None = None,
    ) -> None:
        """A single camera has a `glimpse`, which gives its picture untracked, for use before the first frame."""
        self._switch_camera, self.feed, self.glimpse = switch_camera, feed, glimpse
        self._frames, self._closed, self._resources = frames, closed, resources
        self._in_use = threading.Lock()

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Frame | PoseFrame | None:
        with self._in_use:
            if self._closed.is_set():
                raise StopIteration
            return next(self._frames)

    def switch_camera(self, number: int | str) -> None:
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
