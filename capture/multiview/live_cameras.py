"""Live cameras or streams, each tracked in a thread of its own, as one source."""

import threading
import time
from collections.abc import Generator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import replace
from queue import Empty, SimpleQueue

from capture.calibration.camera import CalibratedCamera
from capture.frame import Frame
from capture.multiview.live_views import LiveViews, Review, reviewed
from capture.multiview.upright import for_pictures, tracking_for, turned_back
from capture.multiview.view import View
from capture.pace import RateMeter
from capture.tracking import Tracking
from capture.video.tracked_camera import LOST_AFTER_S, POLL_S, TrackedCamera

REVIEW_INTERVAL_S = 3.0


class LiveCameras:
    def __init__(self, cameras: dict[str, CalibratedCamera], tracking: Tracking, closed: threading.Event) -> None:
        """Opens every source now, or raises HanimLiveError."""
        self._cameras, self._closed = list(cameras.values()), closed
        self._arrivals = SimpleQueue[tuple[int, View]]()
        with ExitStack() as resources:
            self._watches = [
                resources.enter_context(closing(TrackedCamera(source, tracking_for(camera, tracking), closed)))
                for source, camera in cameras.items()
            ]
            self._threads = resources.enter_context(ThreadPoolExecutor(len(cameras) + 1, "camera rig"))
            self._resources = resources.pop_all()

    def frames(self) -> Generator[Frame | None]:
        followers = [self._threads.submit(self._follow, number) for number in range(len(self._cameras))]
        views, meter, first_s = LiveViews(self._cameras), RateMeter(), None
        review: Future[Review] | None = None
        heard_at_s = [reviewed_at_s := time.perf_counter()] * len(self._cameras)
        while not self._closed.is_set():
            for follower in filter(Future.done, followers):
                follower.result()  # Raises what stopped it.
            try:
                number, frame = self._arrivals.get(timeout=POLL_S)
            except Empty:
                if time.perf_counter() - max(heard_at_s) > LOST_AFTER_S:
                    yield None
                continue
            heard_at_s[number] = now_s = float(frame.times_s[0])
            if review and review.done():
                views.review, review, reviewed_at_s = review.result(), None, now_s
            elif not review and now_s > reviewed_at_s + REVIEW_INTERVAL_S:
                review = self._threads.submit(reviewed, views.memory(), views.review)
            if (seen := views.add(number, frame)) and self._arrivals.qsize() < len(self._cameras):
                first_s = seen.time_s if first_s is None else first_s
                seen.time_s -= first_s
                lost = [
                    c.name for c, at_s in zip(self._cameras, heard_at_s, strict=True) if now_s - at_s > LOST_AFTER_S
                ]
                notes = *views.review.notes, *(f"Camera {name} gives no picture. Check its cable." for name in lost)
                yield Frame(seen, None, now_s, meter.count({"body": 1}, seen.time_s), notes)

    def close(self) -> None:
        self._closed.set()
        self._resources.close()

    def _follow(self, number: int) -> None:
        camera = self._cameras[number]
        for frame in filter(None, self._watches[number].frames()):
            if self._arrivals.qsize() < 8 * len(self._cameras):  # Nobody may be taking them.
                seen = turned_back(replace(frame.observation, time_s=frame.captured_at_s), camera.quarter_turns)
                camera = for_pictures(camera, seen)
                self._arrivals.put((number, View.of(camera, [seen])))
