"""Follows a board through videos, or before live cameras."""

import math
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, closing
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

import numpy as np

from capture.calibration.board import Board
from capture.calibration.pattern import CornerFinder
from capture.calibration.search import BoardSearch
from capture.calibration.timestamps import recorded_times_s
from capture.calibration.track import BoardTrack
from capture.video.file import VideoFile
from capture.video.phone_feed import Feed, open_feed
from humanoid.arrays import Floats, Picture
from humanoid.errors import HanimLiveError

Report = Callable[[str, float | None, str], None]  # Hears the stage, the share done if it is known, and a detail.
Pictures = Iterable[tuple[float, Picture]]  # With their times.

LEAST_STEP_S = 0.03  # More pictures than 30 a second add nothing.
SEARCH_STEP_S = 0.9
LIVE_LAG_S = 1.0  # How much later one stream may deliver than another.


class Footage(NamedTuple):
    board: Board
    tracks: list[BoardTrack]
    most_offset_s: float  # How far apart the tracks' clocks may be.


def from_videos(paths: list[Path], names: list[str], described: Board, report: Report) -> Footage:
    with ExitStack() as stack:
        videos = [stack.enter_context(closing(VideoFile(path))) for path in paths]
        clocks = recorded_times_s(paths)
        report("Looking for the board", None, "")
        board = _first_board(described, (picture for path in paths for picture in _glimpses(path)))
        pictures = [
            _pictures(video, LEAST_STEP_S, clocks[index] if clocks else None, paths[index])
            for index, video in enumerate(videos)
        ]

        def tell(seen: str) -> None:
            report("Following the board", sum(video.share_read() for video in videos) / len(videos), seen)

        return Footage(board, _tracks(names, pictures, board, tell), 0.0 if clocks else math.inf)


def from_cameras(
    sources: list[int | str], names: list[str], described: Board, duration_s: float, report: Report
) -> Footage:
    """Waits up to `duration_s` for the board, then follows it for as long."""
    with ExitStack() as stack:
        feeds = [stack.enter_context(closing(open_feed(source))) for source in sources]
        report("Show the board to a camera", None, "")
        board = _first_board(described, (picture for _, picture in _shots(feeds, time.perf_counter() + duration_s)))
        end_s = time.perf_counter() + duration_s

        def tell(seen: str) -> None:
            report("Move and tilt the board slowly", 1 - (end_s - time.perf_counter()) / duration_s, seen)

        return Footage(board, _tracks(names, [_shots([feed], end_s) for feed in feeds], board, tell), LIVE_LAG_S)


def _shots(feeds: list[Feed], end_s: float) -> Pictures:
    while time.perf_counter() < end_s:
        for feed in feeds:
            if shot := feed.take(timeout_s=0.2):
                yield shot.captured_at_s, shot.picture


def _glimpses(path: Path) -> Iterator[Picture]:
    with closing(VideoFile(path)) as video:
        yield from (picture for _, picture in _pictures(video, SEARCH_STEP_S, None, path))


def _pictures(video: VideoFile, step_s: float, clock_s: Floats | None, path: Path) -> Pictures:
    previous_s = -math.inf
    for frame, own_s in enumerate(video.times_s()):
        if clock_s is not None and frame >= len(clock_s):
            raise HanimLiveError(
                f"{path} has more frames than the {len(clock_s)} timestamps beside it. Move those away."
            )
        time_s = own_s if clock_s is None else float(clock_s[frame])
        if time_s >= previous_s + step_s and (picture := video.picture()) is not None:
            previous_s = time_s
            yield time_s, picture


def _first_board(described: Board, pictures: Iterable[Picture]) -> Board:
    board = next(filter(None, map(BoardSearch(described).board_in, pictures)), None)
    if board is None:
        raise HanimLiveError(
            f"No camera saw a ChArUco board of {described.columns}x{described.rows} squares. "
            "Count its squares, not its corners, and hold it nearer, in good light."
        )
    return board


def _tracks(
    names: list[str], cameras: Sequence[Pictures], board: Board, tell: Callable[[str], None]
) -> list[BoardTrack]:
    """A thread for each camera. `tell` hears how often each has seen the board."""
    counts, stopped = [0] * len(names), threading.Event()

    def follow(index: int) -> BoardTrack:
        finder, looked_s, times_s, sightings, size_px = CornerFinder(board), list[float](), [], [], (0, 0)
        for time_s, picture in takewhile(lambda _: not stopped.is_set(), cameras[index]):
            if looked_s and picture.shape[1::-1] != size_px:
                raise HanimLiveError(f"Camera {names[index]} changed its picture's size. Fix that, and film again.")
            size_px = picture.shape[1], picture.shape[0]
            looked_s.append(time_s)
            if sighting := finder.find(picture):
                times_s.append(time_s)
                sightings.append(sighting)
                counts[index] += 1
        frame_s = float(np.percentile(np.diff(looked_s), 75)) if len(looked_s) > 1 else LEAST_STEP_S
        pixels, sides = np.array([s.pixels for s in sightings]), np.array([s.is_from_behind for s in sightings])
        return BoardTrack(names[index], size_px, frame_s, np.array(times_s), pixels, sides)

    with ThreadPoolExecutor(len(names)) as threads:
        try:
            following = [threads.submit(follow, index) for index in range(len(names))]
            while wait(following, timeout=0.25).not_done:
                tell(", ".join(f"{name}: {count}" for name, count in zip(names, counts, strict=True)))
            return [each.result() for each in following]
        finally:
            stopped.set()
