"""Finds the hands and the face of each body in pictures, side by side on several threads."""

from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from capture.pace import Pace, RateMeter
from capture.trackers import hand_tracker
from capture.trackers.body_view import BodyView
from capture.trackers.face_model import face_model
from capture.trackers.face_tracker import FaceTracker
from capture.trackers.hand_tracker import HandTracker, drop_double
from capture.tracking import Tracking
from humanoid.arrays import Floats, Picture
from humanoid.errors import HanimLiveError
from humanoid.observation import Camera, Observation

FACE = "face"  # The other parts are "l" and "r".
DOWNLOADING = "The face model is being downloaded (4 MB, once)."


class PartsTracker:
    """For each picture in order, call `begin`, find the bodies meanwhile, and call `finish`."""

    def __init__(self, tracking: Tracking) -> None:
        if tracking.hands and not hand_tracker.MODEL.is_file():
            raise HanimLiveError(f"The hand model {hand_tracker.MODEL} is missing. Reinstall hanim-live.")
        self._parts: list[dict[str, Any]] = [  # Each place's trackers.
            {side: HandTracker(side, hand_tracker.MODEL.read_bytes()) for side in "lr" if tracking.hands}
            for _ in range(tracking.people)
        ]
        self._in_use = [0]  # The first place, and any other that had somebody in the last picture.
        self._face_model = face_model(tracking.models) if tracking.face else None
        self.notes: tuple[str, ...] = (DOWNLOADING,) if tracking.face else ()
        self._threads = ThreadPoolExecutor(3, "tracker")
        self._pace, self._meter = Pace(), RateMeter()
        self._followed: dict[tuple[int, str], Future[Any] | None] = {}  # By place and name, for this picture.

    def begin(self, picture: Picture, time_s: float, idle_s: float | None) -> None:
        """With `idle_s`, parts are left out if time is short."""
        if self._face_model and (idle_s is None or self._face_model.done()):
            self._take_face_model(self._face_model)
        parts = [(place, name) for place in self._in_use for name in self._parts[place]]
        chosen = parts if idle_s is None else self._pace.choose(parts, time_s, idle_s)
        self._followed = {
            (at, name): self._threads.submit(self._parts[at][name].follow, picture, time_s) for at, name in chosen
        }

    def wait_for_models(self) -> tuple[str, ...]:
        """Gives the notes, which then no longer change."""
        if self._face_model:
            self._take_face_model(self._face_model)
        return self.notes

    def finish(self, picture: Picture, everyone: list[Observation], *, sees_anybody: bool) -> dict[str, float]:
        """Fills in `everyone`. Gives how often each part is being looked at, in Hz."""
        camera = everyone[0].camera
        assert camera
        bodies = [BodyView(seen, camera) if seen.has_person else None for seen in everyone]
        settling, chosen = [], list(self._followed)
        for (place, name), task in self._followed.items():
            part, seen = self._parts[place][name], task and task.result()
            if bodies[place] or not (place or sees_anybody):
                settling.append(self._threads.submit(part.settle, picture, everyone[0].time_s, bodies[place], seen))
            else:  # A face found with no body to go by could be anybody's.
                part.last = None
        for each in settling:
            each.result()
        for place in self._in_use:
            self._fill(everyone[place], bodies[place], [name for at, name in chosen if at == place], camera)
        self._in_use = [place for place, body in enumerate(bodies) if body or not place]
        return self._rates_hz([name for place, name in chosen if not place], everyone[0].time_s)

    @property
    def faces_px(self) -> list[Floats]:
        """Where the first place's face last was."""
        face = self._parts[0][FACE].last if FACE in self._parts[0] else None
        return [face.pixels[:, :2]] if face else []

    def forget(self) -> None:
        """What has been followed so far belongs to another shot or another person."""
        for task in filter(None, self._followed.values()):
            task.result()
        self._followed = dict.fromkeys(self._followed)
        for part in (part for parts in self._parts for part in parts.values()):
            part.last = None

    def close(self) -> None:
        self._threads.shutdown()

    def _take_face_model(self, model: Future[bytes]) -> None:
        try:
            for parts in self._parts:
                parts[FACE] = FaceTracker(model.result())
            self.notes = ()
        except HanimLiveError as error:
            self.notes = (str(error),)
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
