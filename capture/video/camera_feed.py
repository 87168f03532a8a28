"""The newest picture from a webcam or a network stream, reconnecting when it is lost."""

import re
import threading
import time
from typing import NamedTuple, cast

from capture.frame import Picture
from capture.native import for_opencv, loading_native_libraries
from capture.video.webcam import open_webcam, permission_advice
from humanoid.errors import HanimLiveError

with loading_native_libraries():
    import cv2

STREAM_TIMEOUT_MS = 5000
RETRY_INTERVAL_S = 0.5
MAX_CAMERA_NUMBER = 99  # OpenCV reads the hundreds as a choice of driver.


class Shot(NamedTuple):
    picture: Picture
    captured_at_s: float  # On the clock of `time.perf_counter`.


class CameraFeed:
    """A thread reads without pause and keeps one picture, so a slow consumer never falls behind."""

    def __init__(self, source: int | str) -> None:
        """`source` is a camera's number or a stream's URL."""
        self._source = source
        self._newest: Shot | None = None
        self._arrival = threading.Condition()
        self._closed = threading.Event()
        device = self._connect()
        if device is None:
            raise HanimLiveError(_advice(source))
        self._thread = threading.Thread(target=self._read_until_closed, args=(device,), name="camera", daemon=True)
        self._thread.start()

    def take(self, timeout_s: float) -> Shot | None:
        """A picture that has not been taken before, or None if none comes in time."""
        with self._arrival:
            self._arrival.wait_for(lambda: self._newest, timeout_s)
            shot, self._newest = self._newest, None
        return shot

    def close(self) -> None:
        self._closed.set()
        # A read cannot be interrupted. The thread releases the device once a stalled one times out.
        self._thread.join(timeout=1.0)

    def _connect(self) -> cv2.VideoCapture | None:
        if isinstance(self._source, str):
            timeouts = [cv2.CAP_PROP_OPEN_TIMEOUT_MSEC, STREAM_TIMEOUT_MS, cv2.CAP_PROP_READ_TIMEOUT_MSEC]
            # Decoding in several threads would hold back a frame for each.
            settings = [*timeouts, STREAM_TIMEOUT_MS, cv2.CAP_PROP_N_THREADS, 1]
            device = cv2.VideoCapture(for_opencv(self._source), cv2.CAP_FFMPEG, settings)
        elif 0 <= self._source <= MAX_CAMERA_NUMBER:
            device = open_webcam(self._source)
        else:
            return None
        if device.grab():  # A camera that another program holds may open and then give nothing.
            return device
        device.release()
        return None

    def _read_until_closed(self, device: cv2.VideoCapture | None) -> None:
        while not self._closed.is_set():
            if device is not None:
                self._read_until_lost(device)
                device.release()
            device = None if self._closed.wait(RETRY_INTERVAL_S) else self._connect()
        if device is not None:
            device.release()

    def _read_until_lost(self, device: cv2.VideoCapture) -> None:
        while not self._closed.is_set() and device.grab():
            captured_at_s = time.perf_counter()
            is_whole, picture = device.retrieve()
            if is_whole:
                with self._arrival:
                    self._newest = Shot(cast(Picture, picture), captured_at_s)
                    self._arrival.notify()


def _advice(source: int | str) -> str:
    if isinstance(source, str):
        without_secrets = re.sub(r"(?<=//)[^/]*@|\?.*", "", source)
        return f"No video comes from {without_secrets}. Check the address, and that the stream is running."
    return (
        f"Camera {source} gives no picture. Plug it in and close other programs that use it, or name another camera "
        f"number or a video. {permission_advice()} `hanim-live demo` needs no camera."
    )
