"""Finds each person's body, hands and face in pictures, side by side on several threads."""

from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any

from capture.frame import Frame
from capture.pace import Pace, RateMeter
from capture.shots.watcher import ShotWatcher
from capture.trackers import hand_tracker
from capture.trackers.body_finder import BodyFinder
from capture.trackers.body_view import BodyView
from capture.trackers.face_model import face_model
from capture.trackers.face_tracker import FaceTracker
from capture.trackers.hand_tracker import HandTracker, drop_double
from capture.tracking import EVERYTHING, Tracking
from humanoid.arrays import Picture
from humanoid.errors import HanimLiveError
from humanoid.observation import Camera, Observation

FACE = "face"  # The other parts are "l" and "r".
DOWNLOADING = "The face model is being downloaded (4 MB, once)."


class PersonTracker:
    """Give it one camera's pictures in order."""

    def __init__(self, tracking: Tracking = EVERYTHING) -> None:
        if tracking.hands and not hand_tracker.MODEL.is_file():
            raise HanimLiveError(f"The hand model {hand_tracker.MODEL} is missing. Reinstall hanim-live.")
        self._field_of_view_deg = tracking.field_of_view_deg
        self._bodies = BodyFinder(tracking.people, tracking.field_of_view_deg)
        self._parts: list[dict[str, Any]] = [  # Each place's trackers.
            {side: HandTracker(side, hand_tracker.MODEL.read_bytes()) for side in "lr" if tracking.hands}
            for _ in range(tracking.people)
        ]
        self._in_use = [0]  # The first place, and any other that had somebody in the last picture.
        self._face_model = face_model(tracking.models) if tracking.face else None
        self._notes: tuple[str, ...] = (DOWNLOADING,) if tracking.face else ()
        self._threads = ThreadPoolExecutor(3, "tracker")
        self._watcher = None if tracking.is_calibrated else ShotWatcher()  # A calibrated camera stands still.
        self._pace, self._meter = Pace(), RateMeter()

    def track(self, picture: Picture, time_s: float, idle_s: float | None = None) -> Frame:
        """Live, `idle_s` is how long the caller waited for the picture, and parts are left out if time is short.

        Without it everything is tracked, and the result depends on the pictures alone.
        """
        if self._face_model and (idle_s is None or self._face_model.done()):
            self._take_face_model(self._face_model)
        parts = [(place, name) for place in self._in_use for name in self._parts[place]]
        chosen = parts if idle_s is None else self._pace.choose(parts, time_s, idle_s)
        camera = Camera.from_field_of_view(picture.shape[1], picture.shape[0], self._field_of_view_deg)

        followed = [self._threads.submit(self._parts[place][name].follow, picture) for place, name in chosen]
        everyone = self._bodies.track(picture, time_s, camera)
        if self._is_cut(picture, time_s, camera):
            wait(followed)
            followed = [self._threads.submit(lambda: None) for _ in chosen]
            everyone = self._start_afresh(picture, time_s, camera)
        if self._watcher:
            camera = self._watcher.zoomed(camera)
            if self._watcher.is_in_doubt:  # Better a gap than a leap to the next shot's body.
                everyone = [seen.of_nobody(time_s, seen.person) for seen in everyone]
            for seen in everyone:
                seen.camera, seen.shot = camera, self._watcher.shot
        if idle_s is None:
            self._bodies.look_for_others(picture, camera)
        bodies = [BodyView(seen, camera) if seen.has_person else None for seen in everyone]
        settling = []
        for (place, name), task in zip(chosen, followed, strict=True):
            part, seen = self._parts[place][name], task.result()
            if bodies[place] or not (place or self._bodies.sees_anybody):
                settling.append(self._threads.submit(part.settle, picture, bodies[place], seen))
            else:  # A face found with no body to go by could be anybody's.
                part.last = None
        for task in settling:
            task.result()

        for place in self._in_use:
            self._fill(everyone[place], bodies[place], [name for at, name in chosen if at == place], camera)
        self._in_use = [place for place, body in enumerate(bodies) if body or not place]
        rates_hz = self._rates_hz([name for place, name in chosen if not place], time_s)
        return Frame(everyone[0], picture, 0.0, rates_hz, self._notes, others=tuple(everyone[1:]))

    @property
    def left_somebody_out(self) -> bool:
        """Known only where everything is tracked."""
        return self._bodies.left_somebody_out

    def close(self) -> None:
        self._threads.shutdown()
        self._bodies.close()

    def _is_cut(self, picture: Picture, time_s: float, lens: Camera) -> bool:
        face = self._parts[0][FACE].last if FACE in self._parts[0] else None
        faces_px = [face.pixels[:, :2]] if face else []
        return bool(self._watcher and self._watcher.see(picture, time_s, lens, self._bodies.bodies_px, faces_px))

    def _start_afresh(self, picture: Picture, time_s: float, lens: Camera) -> list[Observation]:
        for part in (part for parts in self._parts for part in parts.values()):
            part.last = None
        self._bodies.start_afresh()
        everyone = self._bodies.track(picture, time_s, lens)
        self._is_cut(picture, time_s, lens)
        return everyone

    def _take_face_model(self, model: Future[bytes]) -> None:
        try:
            for parts in self._parts:
                parts[FACE] = FaceTracker(model.result())
            self._notes = ()
        except HanimLiveError as error:
            self._notes = (str(error),)
        self._face_model = None

    def _fill(self, observation: Observation, body: BodyView | None, chosen: list[str], camera: Camera) -> None:
        parts = self._parts[observation.person]
        if "l" in parts and body:
            drop_double(parts["l"], parts["r"], body)
        left, right, face = (parts[name].last if name in chosen else None for name in ("l", "r", FACE))
        observation.hands = left.points(camera) if left else None, right.points(camera) if right else None
        observation.face = parts[FACE].face(face, camera) if face else None

    def _rates_hz(self, chosen: list[str], time_s: float) -> dict[str, float]:
        looks = {"body": 1}
        if "l" in self._parts[0]:
            looks["hands"] = "l" in chosen  # All take turns, so one's rate is any other's.
        if FACE in self._parts[0]:
            looks[FACE] = FACE in chosen
        return self._meter.count(looks, time_s)
