"""Finds each person's body, hands and face in pictures, and what the camera does."""

from capture.frame import Frame
from capture.shots.watcher import ShotWatcher
from capture.trackers.body_finder import BodyFinder
from capture.trackers.parts import PartsTracker
from capture.tracking import EVERYTHING, Tracking
from humanoid.arrays import Picture
from humanoid.observation import Camera


class PersonTracker:
    """Give it one camera's pictures in order."""

    def __init__(self, tracking: Tracking = EVERYTHING) -> None:
        self._field_of_view_deg = tracking.field_of_view_deg
        self._parts, self.bodies = PartsTracker(tracking), BodyFinder(tracking)
        self._watcher = None if tracking.is_calibrated else ShotWatcher()  # A calibrated camera stands still.

    def track(self, picture: Picture, time_s: float, idle_s: float | None = None) -> Frame:
        """Live, `idle_s` is how long the caller waited for the picture, and parts are left out if time is short.

        Without it everything is tracked, and the result depends on the pictures alone.
        """
        bodies, parts, watcher = self.bodies, self._parts, self._watcher
        lens = Camera.from_field_of_view(picture.shape[1], picture.shape[0], self._field_of_view_deg)
        parts.begin(picture, time_s, idle_s)
        everyone = bodies.track(picture, time_s, lens, counts=idle_s is None)
        if watcher:
            while watcher.see(picture, time_s, lens, bodies.bodies_px, parts.faces_px):  # Once, at a cut.
                parts.forget()
                bodies.start_afresh()
                everyone = bodies.track(picture, time_s, lens, counts=idle_s is None)
            if watcher.is_in_doubt:  # Better a gap than a leap to the next shot's body.
                everyone, bodies.present = [seen.of_nobody(time_s, seen.person) for seen in everyone], {}
            for seen in (*everyone, *bodies.present.values()):
                seen.camera, seen.shot = watcher.zoomed(lens), watcher.shot
        rates_hz = parts.finish(picture, everyone, sees_anybody=bool(bodies.bodies_px))
        return Frame(everyone[0], picture, 0.0, rates_hz, parts.notes, others=tuple(everyone[1:]), pick=bodies.pick)

    def close(self) -> None:
        self._parts.close()
        self.bodies.close()
