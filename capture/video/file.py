"""The pictures of a video file, upright, with square pixels and at their true times."""

from collections.abc import Iterator
from pathlib import Path
from typing import cast

from capture.native import for_opencv, loading_native_libraries
from capture.video.containers import is_bare_stream, is_cut_short, played_length_s
from humanoid.arrays import Picture
from humanoid.errors import HanimLiveError

with loading_native_libraries():
    import cv2

FALLBACK_RATE_HZ = 30.0
MAX_DAMAGED_RUN = 2000  # Frames. A failed read is all that marks the end of a file, too.
MAX_STRETCH = 3.0  # No camera's pixels are further from square.


class VideoFile:
    """`times_s` steps through the frames; `picture` converts the current one, so a skipped frame costs less."""

    def __init__(self, path: Path, rate_hz: float | None = None) -> None:
        """`rate_hz` is for a bare stream of pictures, such as raw H.264 or MJPEG."""
        if is_cut_short(path):
            raise HanimLiveError(
                f'{path} is cut short. Copy it again, or keep what is left with: ffmpeg -i "{path}" whole.mp4'
            )
        # An absolute path, so that FFmpeg does not take a name with a colon for a protocol.
        self._video = cv2.VideoCapture(for_opencv(path.absolute()), cv2.CAP_FFMPEG)
        self._video.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)
        is_text_art = self._video.get(cv2.CAP_PROP_FOURCC) == int.from_bytes(b"ansi", "little")
        if is_text_art or self._grab() is None:
            self.close()
            raise HanimLiveError(
                f"{path} is not a video that can be decoded, nor a skeleton, marker or motion file or a take. "
                "Name one of those; save text as UTF-8."
            )
        self._frame_count = self._video.get(cv2.CAP_PROP_FRAME_COUNT)
        self.has_times, self._played_s = not is_bare_stream(path), played_length_s(path)
        self._is_retimed, self._is_lost, self._time_s = bool(rate_hz) and not self.has_times, False, 0.0
        stated_hz = rate_hz if rate_hz and self._is_retimed else self._video.get(cv2.CAP_PROP_FPS)
        self.step_s = 1 / (stated_hz if 1 <= stated_hz <= 1000 or self._is_retimed else FALLBACK_RATE_HZ)
        self._stretch = self._stated_stretch()

    def times_s(self) -> Iterator[float]:
        """Strictly increasing, from zero. The stated rate counts only where stamps do not advance, as in raw H.264."""
        step_s, stamp_s, time_s = self.step_s, self._stamp_s(), 0.0
        origin_s = stamp_s
        yield time_s
        while (damaged := self._grab()) is not None:
            before_s = time_s
            previous_s, stamp_s = stamp_s, self._stamp_s()
            if stamp_s < previous_s - 1:  # The clock started again, as where two recordings were joined.
                origin_s = stamp_s - time_s - step_s
            if stamp_s - origin_s > time_s:
                time_s = stamp_s - origin_s
            else:  # Repeated stamps must not add up to a drift, unless there are no stamps at all.
                time_s += step_s * (1 + damaged) if stamp_s == 0 else step_s / 10
            self._is_lost = True
            yield from (before_s + (time_s - before_s) * (lost + 1) / (damaged + 1) for lost in range(damaged))
            self._is_lost, self._time_s = False, time_s
            yield time_s

    def picture(self) -> Picture | None:
        """None if this frame is damaged."""
        if self._is_lost:
            return None
        is_whole, picture = self._video.retrieve()
        if is_whole and self._stretch:
            picture = cv2.resize(picture, None, fx=self._stretch[0], fy=self._stretch[1])
        return cast(Picture, picture) if is_whole else None

    def share_read(self) -> float:
        """An estimate, from 0 to 1."""
        return min(self._video.get(cv2.CAP_PROP_POS_FRAMES) / self._frame_count, 1.0) if self._frame_count > 0 else 0.0

    def unread_s(self) -> float:
        """Once all is read, how much of the stated length did not come. Stated lengths are rough, so a little is 0."""
        stated_s = min(self._frame_count * self.step_s, self._played_s) if self.has_times else 0.0
        lacking_s = stated_s - self._time_s - self.step_s
        is_short = self._video.get(cv2.CAP_PROP_POS_FRAMES) < self._frame_count
        return lacking_s if is_short and lacking_s > max(0.3, 0.05 * stated_s) else 0.0

    def close(self) -> None:
        self._video.release()

    def _grab(self) -> int | None:
        """Steps to the next frame that decodes, and returns how many before it did not. None at the end."""
        tries = range(MAX_DAMAGED_RUN if self._video.isOpened() else 0)
        return next((damaged for damaged in tries if self._video.grab()), None)

    def _stated_stretch(self) -> tuple[float, float] | None:
        """Across and down. Camcorders store a wide picture in fewer columns, and OpenCV leaves it squeezed."""
        wide, high = self._video.get(cv2.CAP_PROP_SAR_NUM), self._video.get(cv2.CAP_PROP_SAR_DEN)
        if wide == high or not 0 < high / MAX_STRETCH <= wide <= high * MAX_STRETCH:
            return None
        is_on_its_side = self._video.get(cv2.CAP_PROP_ORIENTATION_META) % 180 == 90
        return (1.0, wide / high) if is_on_its_side else (wide / high, 1.0)

    def _stamp_s(self) -> float:
        return 0.0 if self._is_retimed else self._video.get(cv2.CAP_PROP_POS_MSEC) / 1000
