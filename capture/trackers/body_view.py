"""Where a body's landmarks say that its hands and face are in the picture."""

import numpy as np

from capture.trackers.inference import Crop, unit
from humanoid.arrays import Bools, Floats
from humanoid.layouts import MEDIAPIPE_POSE
from humanoid.observation import Camera, Observation

HAND_CROP_M = 0.26  # The network expects a crop about twice as long as the palm and first finger bones.
HAND_CROP_IN_PALMS = 3.5  # A hand held out to a webcam is larger than the body's scale says.
HEAD_CROP_M = 0.45
HIDDEN_WRIST = 0.1  # A wrist that is less visible than this is not worth a look.

_POINT = MEDIAPIPE_POSE.points.index
_TRUNK = [_POINT(name) for name in ("l_ear", "r_ear", "l_shoulder", "r_shoulder", "l_hip", "r_hip")]


class BodyView:
    def __init__(self, body: Observation, camera: Camera) -> None:
        self._body, self._camera = body, camera
        spread_px, spread_m = (np.sqrt(part[_TRUNK, :2].var(axis=0).sum()) for part in (body.pixels, body.positions_m))
        self.px_per_m = float(spread_px / spread_m)

    def pixel(self, name: str) -> Floats:
        pixel: Floats = self._body.pixels[_POINT(name)]
        return pixel

    def visibility(self, name: str) -> float:
        return float(self._body.confidence[_POINT(name)])

    def hand_crop(self, side: str) -> Crop | None:
        """None if the hand is out of sight."""
        wrist, knuckles = (
            self.pixel(f"{side}_wrist"),
            (2 * self.pixel(f"{side}_index") + self.pixel(f"{side}_pinky")) / 3,
        )
        if self.visibility(f"{side}_wrist") < HIDDEN_WRIST or not is_inside(knuckles, self._camera):
            return None
        side_px = max(HAND_CROP_M * self.px_per_m, HAND_CROP_IN_PALMS * float(np.linalg.norm(knuckles - wrist)))
        return Crop(knuckles, side_px, unit(knuckles - wrist))

    def head_crop(self) -> Crop:
        eyes = (self.pixel("l_eye") + self.pixel("r_eye")) / 2
        mouth = (self.pixel("l_mouth") + self.pixel("r_mouth")) / 2
        return Crop((eyes + mouth) / 2, HEAD_CROP_M * self.px_per_m, unit(eyes - mouth))


def is_inside(pixels: Floats, camera: Camera) -> Bools:
    return np.asarray(((pixels >= 0) & (pixels <= (camera.width_px, camera.height_px))).all(axis=-1))
