"""Any source's frames in real time."""

import threading
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing
from itertools import chain
from typing import TYPE_CHECKING, Self

from capture.frame import Frame
from hanim_live.sources import kinds
from hanim_live.sources.guesses import Guesses
from hanim_live.sources.opening import open_recording
from hanim_live.sources.options import USUAL, SourceOptions
from hanim_live.sources.playback import play
from hanim_live.sources.pose_frames import PoseFrame
from hanim_live.sources.recording import Recording
from hanim_live.terminal import warn
from humanoid.errors import HanimLiveError

if TYPE_CHECKING:
    from hanim_live.sources.senders import Feed


def open_live(
    source: kinds.Source | kinds.Rig | Recording,
    options: SourceOptions = USUAL,
    *,
    loop: bool = False,
    say: Callable[[str], None] = warn,
) -> "LiveSource":
    """Open a source for a `with` block, or raise HanimLiveError. `loop` plays a file again and again."""
    if not isinstance(source, Recording):
        if kinds.has_end(source):
            source = open_recording(source, options, Guesses(say))
        else:
            kinds.check_options(source, kinds.kind_of(source), options)
    closed, feed, tracking = threading.Event(), None, options.tracking
    switch_camera: Callable[[int], None] | None = None
    frames: Generator[Frame | PoseFrame | None]
    with ExitStack() as resources:
        if isinstance(source, Recording):
            cues = resources.enter_context(closing(source.cues()))
            frames = play(chain([next(cues)], cues), source.cues if loop else None, closed)
        elif isinstance(source, kinds.Rig):
            from hanim_live.sources.camera_rig.pairing import paired
            from hanim_live.sources.camera_rig.running import RunningRig

            rig = resources.enter_context(closing(RunningRig(paired(source, tracking), tracking, closed)))
            frames, switch_camera = rig.frames(), _refuse_switch
        elif kinds.is_picture_feed(source):
            from hanim_live.sources.camera import TrackedCamera

            watch = resources.enter_context(closing(TrackedCamera(str(source), tracking, closed)))
            frames, switch_camera = watch.frames(), watch.switch_camera
        else:
            from hanim_live.sources.senders import Feed

            feed = resources.enter_context(closing(Feed(str(source), tracking, closed, say)))
            frames = feed.frames()
        resources.callback(frames.close)
        return LiveSource(frames, closed, resources.pop_all(), switch_camera, feed)


def _refuse_switch(_number: int) -> None:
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
