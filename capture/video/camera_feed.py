"""The newest picture from a webcam or a network stream, reconnecting when it is lost."""

import threading
import time
from contextlib import suppress
from typing import NamedTuple, cast

from capture.addresses import without_secrets
from capture.errors import NoPictureError
from capture.native import for_opencv, loading_native_libraries
from capture.video.webcam import open_webcam, permission_advice
from humanoid.arrays import Picture
from humanoid.errors import HanimLiveError
from humanoid.observation import Direction

with loading_native_libraries():
    import cv2

STREAM_TIMEOUT_MS = 5000
RETRY_INTERVAL_S = 0.5
STUCK_AFTER_S = 10.0  # Longer than a camera takes to wake.
MAX_CAMERA_NUMBER = 99  # OpenCV reads the hundreds as a choice of driver.


class Snapshot(NamedTuple):
    picture: Picture
    captured_at_s: float  # On the clock of `time.perf_counter`.
    up: Direction | None = None  # In the camera's space, if it feels gravity.


class CameraFeed:
    """A thread reads without pause and keeps one picture, so a slow consumer never falls behind.

    A driver's call may never return and cannot be interrupted. Its thread is then left behind, and another takes over.
    """

    def __init__(self, source: int | str) -> None:
        """`source` is a camera's number or a stream's URL."""
        if isinstance(source, int) and not 0 <= source <= MAX_CAMERA_NUMBER:
            raise HanimLiveError(_advice(source))
        self._source, self._patience_s = source, STUCK_AFTER_S
        self._newest: Snapshot | None = None
        self._has_failed = False
        self._arrival = threading.Condition()
        self._start_reader(self._open())  # macOS asks for leave to use a camera only on the main thread.
        with self._arrival:  # A camera that another program holds may open and then give nothing.
            self._arrival.wait_for(lambda: self._newest or self._has_failed, STUCK_AFTER_S)
        if self._newest is None:
            self.close()
            raise NoPictureError(_advice(source))

    def take(self, timeout_s: float) -> Snapshot | None:
        """A picture that has not been taken before, or None if none comes in time."""
        with self._arrival:
            self._arrival.wait_for(lambda: self._newest, timeout_s)
            snapshot, self._newest = self._newest, None
            if snapshot:
                self._patience_s = STUCK_AFTER_S
            elif time.perf_counter() - self._alive_at_s > self._patience_s and not self._dismissed.is_set():
                self._patience_s *= 2  # So that a camera which stays stuck leaves few threads behind.
                self._dismissed.set()
                self._start_reader(None)
        return snapshot

    def close(self) -> None:
        with self._arrival:
            self._dismissed.set()
        self._reader.join(timeout=1.0)  # It releases the device whenever a stalled read returns.

    def _open(self) -> cv2.VideoCapture:
        if isinstance(self._source, int):
            return open_webcam(self._source)
        timeouts = [cv2.CAP_PROP_OPEN_TIMEOUT_MSEC, STREAM_TIMEOUT_MS, cv2.CAP_PROP_READ_TIMEOUT_MSEC]
        # Decoding in several threads would hold back a frame for each.
        settings = [*timeouts, STREAM_TIMEOUT_MS, cv2.CAP_PROP_N_THREADS, 1]
        return cv2.VideoCapture(for_opencv(self._source), cv2.CAP_FFMPEG, settings)

    def _start_reader(self, device: cv2.VideoCapture | None) -> None:
        self._dismissed, self._alive_at_s = threading.Event(), time.perf_counter()
        self._reader = threading.Thread(target=self._read, args=(device, self._dismissed), name="camera", daemon=True)
        self._reader.start()

    def _read(self, device: cv2.VideoCapture | None, dismissed: threading.Event) -> None:
        while True:
            device = self._open() if device is None else device
            self._read_until_lost(device, dismissed)
            device.release()
            with self._arrival:
                device, self._has_failed, self._alive_at_s = None, True, time.perf_counter()
                self._arrival.notify()
            if dismissed.wait(RETRY_INTERVAL_S):
                return

    def _read_until_lost(self, device: cv2.VideoCapture, dismissed: threading.Event) -> None:
        with suppress(cv2.error):  # Some drivers raise when a camera is unplugged or changes its size.
            while not dismissed.is_set() and device.grab():
                captured_at_s = time.perf_counter()
                is_whole, picture = device.retrieve()
                with self._arrival:
                    if is_whole and not dismissed.is_set():
                        self._newest, self._alive_at_s = Snapshot(cast(Picture, picture), captured_at_s), captured_at_s
                        self._arrival.notify()


def _advice(source: int | str) -> str:
    if isinstance(source, str):
        return f"No video comes from {without_secrets(source)}. Check the address, and that the stream is running."
    return (
        f"Camera {source} gives no picture. Plug it in and close other programs that use it, or name another camera "
        f"number or a video. {permission_advice()} `hanim-live demo` needs no camera."
    )
