"""Finds each person's body, hands and face in pictures, and what the camera does."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial

from capture.frame import Frame
from capture.shots.watcher import ShotWatcher
from capture.trackers.body_finder import BodyFinder
from capture.trackers.parts import PartsTracker
from capture.tracking import EVERYTHING, Tracking
from humanoid.arrays import Floats, Picture
from humanoid.observation import Camera, Observation

LAG_PICTURES = 6  # How far the hands and the face may be behind the body, where nobody waits for a frame.


class PersonTracker:
    """Give it one camera's pictures in order."""

    def __init__(self, tracking: Tracking = EVERYTHING) -> None:
        self._field_of_view_deg = tracking.field_of_view_deg
        self._parts, self.bodies = PartsTracker(tracking), BodyFinder(tracking)
        self._watcher = None if tracking.is_calibrated else ShotWatcher()  # A calibrated camera stands still.
        self._lagging, self._faces_px = ThreadPoolExecutor(1, "parts"), deque[Future[list[Floats]]]()

    def track(self, picture: Picture, time_s: float, idle_s: float | None = None) -> Frame:
        """Live, `idle_s` is how long the caller waited for the picture, and parts are left out if time is short.

        Without it everything is tracked, and the result depends on the pictures alone.
        """
        parts = self._parts
        parts.begin(picture, time_s, idle_s)
        everyone = self._bodies_in(picture, time_s, parts.faces_px, parts.forget, counts=idle_s is None)
        rates_hz = parts.finish(picture, everyone, sees_anybody=bool(self.bodies.bodies_px))
        return Frame(
            everyone[0], picture, 0.0, rates_hz, parts.notes, others=tuple(everyone[1:]), pick=self.bodies.pick
        )

    def track_body_first(self, picture: Picture, time_s: float) -> Frame:
        """In place of `track`, to keep two cores busy. The result depends on the pictures alone.

        The frame has its hands and face once `LAG_PICTURES` more have been given, or after `catch_up`.
        """
        faces_px = self._faces_px.popleft().result() if len(self._faces_px) == LAG_PICTURES else []
        notes, forget = self._parts.wait_for_models(), partial(self._lagging.submit, self._parts.forget)
        everyone = self._bodies_in(picture, time_s, faces_px, forget, counts=True)
        self._faces_px.append(self._lagging.submit(self._add_parts, picture, everyone, bool(self.bodies.bodies_px)))
        return Frame(everyone[0], None, 0.0, {}, notes, others=tuple(everyone[1:]))

    def catch_up(self) -> None:
        while self._faces_px:
            self._faces_px.popleft().result()

    def close(self) -> None:
        self._lagging.shutdown(cancel_futures=True)
        self._parts.close()
        self.bodies.close()

    def _bodies_in(
        self, picture: Picture, time_s: float, faces_px: list[Floats], on_cut: Callable[[], object], *, counts: bool
    ) -> list[Observation]:
        bodies, watcher = self.bodies, self._watcher
        lens = Camera.from_field_of_view(picture.shape[1], picture.shape[0], self._field_of_view_deg)
        everyone = bodies.track(picture, time_s, lens, counts=counts)
        if watcher:
            if watcher.see(picture, time_s, lens, bodies.bodies_px, faces_px):
                on_cut()
                bodies.start_afresh()
                everyone = bodies.track(picture, time_s, lens, counts=counts)
                watcher.see(picture, time_s, lens, bodies.bodies_px)
            if watcher.is_in_doubt:  # Better a gap than a leap to the next shot's body.
                everyone, bodies.present = [seen.of_nobody(time_s, seen.person) for seen in everyone], {}
            for seen in (*everyone, *bodies.present.values()):
                seen.camera, seen.shot = watcher.zoomed(lens), watcher.shot
        return everyone

    def _add_parts(self, picture: Picture, everyone: list[Observation], sees_anybody: bool) -> list[Floats]:
        self._parts.begin(picture, everyone[0].time_s, None)
        self._parts.finish(picture, everyone, sees_anybody=sees_anybody)
        return self._parts.faces_px
