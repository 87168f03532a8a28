"""Opens any source live."""

import threading
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Self

from capture.files.reading import cues_of
from capture.frame import Frame
from capture.tracking import EVERYTHING, Tracking
from formats import take, take_edits
from hanim_live.sources.files import read_cues
from hanim_live.sources.kinds import Rig, Source, is_file, is_picture_feed
from hanim_live.sources.playback import play
from hanim_live.sources.pose_frames import PoseFrame
from hanim_live.terminal import warn
from humanoid.errors import HanimLiveError

if TYPE_CHECKING:
    from hanim_live.sources.senders import Feed

_PACKAGE = Path(__file__).parents[1]
# A wheel holds the recordings inside the package, a checkout beside it.
DEMO_TAKE = (_PACKAGE if (_PACKAGE / "recordings").is_dir() else _PACKAGE.parent) / "recordings" / "demo.take"


def holds_poses_only(source: Source) -> bool:
    """Whether it is a take with no observations: one of an imported motion, or recorded from a source of poses."""
    path = Path(str(source))
    return is_file(source) and take.is_take_file(path) and take_edits.starts_from_motion(path)


def open_live(
    source: Source | Rig, *, loop: bool = False, tracking: Tracking = EVERYTHING, say: Callable[[str], None] = warn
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
            reopen = partial(read_cues, Path(str(source)), tracking, say)
            cues = resources.enter_context(closing(reopen()))
            frames = play(chain([next(cues)], cues), reopen if loop else None, closed)
        elif is_picture_feed(source):
            from hanim_live.sources.camera import TrackedCamera

            watch = resources.enter_context(closing(TrackedCamera(str(source), tracking, closed)))
            frames, switch_camera = watch.frames(), watch.switch_camera
        else:
            from hanim_live.sources.senders import Feed

            feed = resources.enter_context(closing(Feed(str(source), tracking, closed, say)))
            frames = feed.frames()
        resources.callback(frames.close)
        return LiveSource(frames, closed, resources.pop_all(), switch_camera, feed)


def _open_rig(rig: Rig, loop: bool, tracking: Tracking, say: Callable[[str], None]) -> "LiveSource":
    """Recordings are tracked whole first, to find when each started."""
    from hanim_live.sources.camera_rig.pairing import paired
    from hanim_live.sources.camera_rig.recorded import read_recordings

    def refuse_switch(_number: int) -> None:
        raise HanimLiveError("The cameras are those of --cameras. To use one alone, start again without it.")

    cameras, closed = paired(rig, tracking), threading.Event()
    with ExitStack() as resources:
        if all(map(is_file, cameras)):
            say(f"Reading {len(cameras)} recordings before they play.")
            recorded = [Frame(seen, None, 0.0) for seen in read_recordings(cameras, tracking, say)]
            reopen = partial(cues_of, recorded, rig.sources[0])
            frames = play(reopen(), reopen if loop else None, closed)
        else:
            from hanim_live.sources.camera_rig.running import RunningRig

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
