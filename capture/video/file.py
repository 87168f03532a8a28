"""The pictures of a video file, upright, with square pixels and at their true times."""

from collections.abc import Iterator
from pathlib import Path
from typing import cast

from capture.frame import Picture
from capture.native import for_opencv, loading_native_libraries
from capture.video.containers import is_cut_short
from humanoid.errors import HanimLiveError

with loading_native_libraries():
    import cv2

FALLBACK_RATE_HZ = 30.0
MAX_STRETCH = 3.0  # No camera's pixels are further from square.


class VideoFile:
    """`times_s` steps through the frames; `picture` converts the current one, so a skipped frame costs less."""

    def __init__(self, path: Path) -> None:
        if is_cut_short(path):
            raise HanimLiveError(
                f'{path} is cut short. Copy it again, or keep what is left with: ffmpeg -i "{path}" whole.mp4'
            )
        # An absolute path, so that FFmpeg does not take a name with a colon for a protocol.
        self._video = cv2.VideoCapture(for_opencv(path.absolute()), cv2.CAP_FFMPEG)
        self._video.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)
        is_text_art = self._video.get(cv2.CAP_PROP_FOURCC) == int.from_bytes(b"ansi", "little")
        if is_text_art or not self._video.grab():
            self.close()
            raise HanimLiveError(
                f"{path} is not a video, a Kinect skeleton file or a take. Name one of those; save text as UTF-8."
            )
        self._frame_count = self._video.get(cv2.CAP_PROP_FRAME_COUNT)
        self._stretch = self._stated_stretch()

    def times_s(self) -> Iterator[float]:
        """Strictly increasing, from zero. The stated rate counts only where stamps do not advance, as in raw H.264."""
        rate_hz = self._video.get(cv2.CAP_PROP_FPS)
        step_s = 1 / (rate_hz if 1 <= rate_hz <= 1000 else FALLBACK_RATE_HZ)
        stamp_s, time_s = self._stamp_s(), 0.0
        origin_s = stamp_s
        yield time_s
        while self._video.grab():
            previous_s, stamp_s = stamp_s, self._stamp_s()
            if stamp_s < previous_s - 1:  # The clock started again, as where two recordings were joined.
                origin_s = stamp_s - time_s - step_s
            if stamp_s - origin_s > time_s:
                time_s = stamp_s - origin_s
            else:  # Repeated stamps must not add up to a drift, unless there are no stamps at all.
                time_s += step_s if stamp_s == 0 else step_s / 10
            yield time_s

    def picture(self) -> Picture | None:
        """None if this frame is damaged."""
        is_whole, picture = self._video.retrieve()
        if is_whole and self._stretch:
            picture = cv2.resize(picture, None, fx=self._stretch[0], fy=self._stretch[1])
        return cast(Picture, picture) if is_whole else None

    def share_read(self) -> float:
        """An estimate, from 0 to 1."""
        return min(self._video.get(cv2.CAP_PROP_POS_FRAMES) / self._frame_count, 1.0) if self._frame_count > 0 else 0.0

    def close(self) -> None:
        self._video.release()

    def _stated_stretch(self) -> tuple[float, float] | None:
        """Across and down. Camcorders store a wide picture in fewer columns, and OpenCV leaves it squeezed."""
        wide, high = self._video.get(cv2.CAP_PROP_SAR_NUM), self._video.get(cv2.CAP_PROP_SAR_DEN)
        if wide == high or not 0 < high / MAX_STRETCH <= wide <= high * MAX_STRETCH:
            return None
        is_on_its_side = self._video.get(cv2.CAP_PROP_ORIENTATION_META) % 180 == 90
        return (1.0, wide / high) if is_on_its_side else (wide / high, 1.0)

    def _stamp_s(self) -> float:
        return self._video.get(cv2.CAP_PROP_POS_MSEC) / 1000
