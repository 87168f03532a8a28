"""A folder of numbered pictures as a video."""

import statistics
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import pairwise
from pathlib import Path
from typing import cast

import numpy as np

from capture.files.numbered_files import only_sequence, picture_sequences
from capture.native import loading_native_libraries
from capture.video.file import FALLBACK_RATE_HZ, VideoFile
from humanoid.arrays import Floats, Picture
from humanoid.errors import HanimLiveError

with loading_native_libraries():
    import cv2

MAX_PICTURE_BYTES = 256 << 20
MAX_NUMBER_STEP = 15  # Numbers that mostly rise by more are readings of some clock, not counts of frames.


class PictureFolder:
    """It is used as a `VideoFile` is. A picture's number gives its time, so missing ones leave the timing alone."""

    has_times = False

    def __init__(self, path: Path, rate_hz: float | None = None) -> None:
        if not (sequences := picture_sequences(path)):
            raise HanimLiveError(f"{path} has no numbered pictures. Name them as in frame_001.png, frame_002.png.")
        self._files = only_sequence(path, sequences, "Give each sequence a folder of its own.")
        if statistics.median(later - one for one, later in pairwise(self._files)) > MAX_NUMBER_STEP:
            self._files = dict(enumerate(self._files.values()))
        self.step_s, self._done = 1 / (rate_hz or FALLBACK_RATE_HZ), 0
        self._current = next(iter(self._files.values()))

    def times_s(self) -> Iterator[float]:
        first = min(self._files)
        for number, file in self._files.items():
            self._current, self._done = file, self._done + 1
            yield (number - first) * self.step_s

    def picture(self) -> Picture | None:
        """None if this one is damaged."""
        with suppress(cv2.error, OSError):
            if self._current.is_file() and self._current.stat().st_size <= MAX_PICTURE_BYTES:
                return cast(Picture | None, cv2.imdecode(np.fromfile(self._current, np.uint8), cv2.IMREAD_COLOR))
        return None

    def share_read(self) -> float:
        return self._done / len(self._files)

    def unread_s(self) -> float:
        return 0.0

    def close(self) -> None:
        pass


def open_video(path: Path, rate_hz: float | None = None) -> VideoFile | PictureFolder:
    """`rate_hz` is for pictures that come without times."""
    return PictureFolder(path, rate_hz) if path.is_dir() else VideoFile(path, rate_hz)


def pictures_at(path: Path, rate_hz: float | None, times_s: Floats) -> Iterator[Picture | None]:
    """In a gap or a damaged frame there is none."""
    frame = 0
    with closing(open_video(path, rate_hz)) as video:
        for time_s in video.times_s():
            while frame < len(times_s) and times_s[frame] <= time_s:
                yield video.picture() if times_s[frame] == time_s else None
                frame += 1
