"""Finds one person's body, hands and face in pictures, side by side on several threads."""

from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from capture import hand_tracker
from capture.body_view import BodyView
from capture.face_model import face_model
from capture.face_tracker import FaceTracker
from capture.frame import Frame, Picture
from capture.hand_tracker import HandTracker, drop_double
from capture.pace import Pace, RateMeter
from capture.pose_tracker import PoseTracker
from capture.tracking import EVERYTHING, Tracking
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
        self._body = PoseTracker(tracking.field_of_view_deg)
        self._hands = {side: HandTracker(side, hand_tracker.MODEL.read_bytes()) for side in "lr" if tracking.hands}
        self._face: FaceTracker | None = None
        self._face_model = face_model(tracking.models) if tracking.face else None
        self._notes: tuple[str, ...] = (DOWNLOADING,) if tracking.face else ()
        self._threads = ThreadPoolExecutor(3, "tracker")
        self._pace, self._meter = Pace(), RateMeter()

    def track(self, picture: Picture, time_s: float, idle_s: float | None = None) -> Frame:
        """Live, `idle_s` is how long the caller waited for the picture, and parts are left out if time is short.

        Without it everything is tracked, and the result depends on the pictures alone.
        """
        if self._face_model and (idle_s is None or self._face_model.done()):
            self._take_face_model(self._face_model)
        parts: dict[str, Any] = {**self._hands, **({FACE: self._face} if self._face else {})}
        chosen = list(parts) if idle_s is None else self._pace.choose(list(parts), time_s, idle_s)
        camera = Camera.from_field_of_view(picture.shape[1], picture.shape[0], self._field_of_view_deg)

        followed = [self._threads.submit(parts[name].follow, picture) for name in chosen]
        observation = self._body.track(picture, time_s)
        body = BodyView(observation, camera) if observation.has_person else None
        settling = [
            self._threads.submit(parts[name].settle, picture, body, seen.result())
            for name, seen in zip(chosen, followed, strict=True)
        ]
        for task in settling:
            task.result()

        if self._hands and body:
            drop_double(self._hands["l"], self._hands["r"], body)
        self._fill(observation, chosen, camera)
        return Frame(observation, picture, 0.0, self._rates_hz(chosen, time_s), self._notes)

    def close(self) -> None:
        self._threads.shutdown()
        self._body.close()

    def _take_face_model(self, model: Future[bytes]) -> None:
        try:
            self._face, self._notes = FaceTracker(model.result()), ()
        except HanimLiveError as error:
            self._notes = (str(error),)
        self._face_model = None

    def _fill(self, observation: Observation, chosen: list[str], camera: Camera) -> None:
        left, right = (self._hands[side].last if side in chosen else None for side in "lr")
        observation.hands = left.points(camera) if left else None, right.points(camera) if right else None
        if FACE in chosen and self._face and self._face.last:
            observation.face = self._face.face(self._face.last, camera)

    def _rates_hz(self, chosen: list[str], time_s: float) -> dict[str, float]:
        looks = {"body": 1}
        if self._hands:
            looks["hands"] = "l" in chosen  # The two take turns, so one's rate is the other's.
        if self._face:
            looks[FACE] = FACE in chosen
        return self._meter.count(looks, time_s)
