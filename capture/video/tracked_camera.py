"""A camera or stream, tracked on demand. Another camera can take its place while it runs."""

import math
import threading
import time
from collections.abc import Generator
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial

from capture.frame import Frame
from capture.multiview.upright import stood_upright, turned_back
from capture.trackers.person_tracker import PersonTracker
from capture.tracking import Tracking
from capture.video.phone_feed import Feed, PhoneFeed, open_feed
from humanoid.layouts import MEDIAPIPE_POSE
from humanoid.observation import Camera, Observation

POLL_S = 0.25
LOST_AFTER_S = 1.0  # A camera that is silent for this long counts as lost.
MIN_STEP_S = 1e-3


class TrackedCamera:
    def __init__(self, name: str, tracking: Tracking, closed: threading.Event) -> None:
        """Opens the source now, or raises HanimLiveError."""
        self._tracking, self._closed = tracking, closed
        self._switching, self._in_use = threading.Lock(), threading.Lock()
        source = int(name) if name.isdecimal() else name
        self._source, self._feed, self._tracker, self._resources = source, *self._open(source)

    def frames(self) -> Generator[Frame | None]:
        began_at_s, seen_at_s, time_s = None, time.perf_counter(), -math.inf
        shots_before, shots, last_feed = 0, 0, self._feed
        while not self._closed.is_set():
            asked_at_s, feed = time.perf_counter(), self._feed
            if snapshot := feed.take(POLL_S):
                idle_s, seen_at_s = time.perf_counter() - asked_at_s, snapshot.captured_at_s
                began_at_s = seen_at_s if began_at_s is None else began_at_s
                time_s = max(seen_at_s - began_at_s, time_s + MIN_STEP_S)
                with self._in_use:
                    if feed is not self._feed:
                        continue
                    frame = self._tracker.track(
                        stood_upright(snapshot.picture, self._tracking.quarter_turns), time_s, idle_s
                    )
                    camera_number = self._source if isinstance(self._source, int) else None
                if isinstance(feed, PhoneFeed):
                    frame = frame.with_each(partial(replace, up=snapshot.up))
                    feed.phone.seen = turned_back(frame.observation, self._tracking.quarter_turns)
                if feed is not last_feed:  # Another camera is another shot.
                    shots_before, last_feed = shots_before + shots, feed
                shots = frame.observation.shot.number + 1
                yield replace(frame.after_shots(shots_before), captured_at_s=seen_at_s, camera_number=camera_number)
            elif time.perf_counter() - seen_at_s > LOST_AFTER_S:
                yield None

    def glimpse(self) -> Frame | None:
        """The newest picture, untracked, if one comes soon. It does not start the clock of `frames`."""
        if not (snapshot := self._feed.take(POLL_S)):
            return None
        picture = stood_upright(snapshot.picture, self._tracking.quarter_turns)
        lens = Camera.from_field_of_view(picture.shape[1], picture.shape[0], self._tracking.field_of_view_deg)
        return Frame(Observation.of(0.0, MEDIAPIPE_POSE, camera=lens), picture, snapshot.captured_at_s)

    def switch_camera(self, number: int | str) -> None:
        """For any thread. Frames go on while the camera opens; if it does not, HanimLiveError is raised."""
        with self._switching:
            if number == self._source or self._closed.is_set():
                return
            opened, old = self._open(number), self._resources
            with self._in_use:
                self._source, self._feed, self._tracker, self._resources = number, *opened
            old.close()

    def close(self) -> None:
        self._closed.set()
        with self._switching:
            self._resources.close()

    def _open(self, source: int | str) -> tuple[Feed, PersonTracker, ExitStack]:
        with ExitStack() as resources:
            feed = resources.enter_context(closing(open_feed(source)))
            tracker = resources.enter_context(closing(PersonTracker(self._tracking)))
            return feed, tracker, resources.pop_all()
