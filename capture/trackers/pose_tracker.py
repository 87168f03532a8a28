"""Finds one person with MediaPipe's pose landmarker, and follows them by running its network directly, for speed.

The solver's learned model was trained on the landmarker's own tracking of video, so each step here is as it is there.
Only its smoothing of places is left out, which would add delay to the solver's.
"""

from pathlib import Path

import numpy as np

from capture.native import loading_native_libraries
from capture.trackers.body_view import is_inside
from capture.trackers.deferred_plots import deferring_plots
from capture.trackers.gliding import Glider, Limits
from capture.trackers.inference import TO_OUR_AXES, Crop
from capture.trackers.patience import Patience
from capture.trackers.pose_networks import BodySighting, PoseNetworks, rough_crop
from humanoid.arrays import Floats, Picture
from humanoid.errors import HanimLiveError
from humanoid.layouts import MEDIAPIPE_POSE
from humanoid.observation import DEFAULT_FIELD_OF_VIEW_DEG, Camera, Observation

with loading_native_libraries(), deferring_plots():
    import cv2
    import mediapipe

MODEL = Path(__file__).parents[1] / "models" / "pose_landmarker.task"
DETECTION_CONFIDENCE = 0.8  # At MediaPipe's default of 0.5, table legs pass for a person.
KEEP_PRESENCE = 0.5  # How sure the network must be to go on with a body.
GLIDING = Limits(side_px=192, window_px=13, levels=13.0, spare=1, reach=0.05, still_reach=0.01, still_s=0.18)
PLAIN_VISIBILITY = 0.3
LONGEST_PAUSE_S = 0.3  # Between searches of an empty picture.
VISIBILITY_GAIN = 0.1  # Each picture's share in the visibility.

_HIPS = [MEDIAPIPE_POSE.points.index(f"{side}_hip") for side in "lr"]


class PoseTracker:
    """Give it one camera's pictures in order: each is searched where the person was in the one before."""

    def __init__(self, field_of_view_deg: float = DEFAULT_FIELD_OF_VIEW_DEG, threads: int = 1) -> None:
        if not 1 <= field_of_view_deg < 180:
            raise HanimLiveError(f"No camera has a field of view of {field_of_view_deg}°. Give 1 to 179 degrees.")
        if not MODEL.is_file():
            raise HanimLiveError(f"The pose model {MODEL} is missing. Reinstall hanim-live.")
        self._field_of_view_deg = field_of_view_deg
        # As bytes, because MediaPipe cannot open every path that Windows allows.
        bundle = MODEL.read_bytes()
        vision = mediapipe.tasks.vision
        options = vision.PoseLandmarkerOptions(
            mediapipe.tasks.BaseOptions(model_asset_buffer=bundle), min_pose_detection_confidence=DETECTION_CONFIDENCE
        )
        with loading_native_libraries():
            self._landmarker = vision.PoseLandmarker.create_from_options(options)
        self.networks = PoseNetworks(bundle, threads)
        self.sighting: BodySighting | None = None  # The network's, in the last picture that was tracked.
        self._last: BodySighting | None = None  # The same, if it may be carried along.
        self._crop: Crop | None = None
        self._visibility: Floats = np.zeros(len(MEDIAPIPE_POSE.points))
        self._glider, self._patience = Glider(GLIDING), Patience(LONGEST_PAUSE_S)

    def track(self, picture: Picture, time_s: float) -> Observation:
        camera, self.sighting, self._last = self._camera_of(picture), None, None
        if self._crop:
            seen = self._follow(picture, self._crop, time_s)
        else:
            seen = self._find(picture) if self._patience.allows_try(time_s) else None
        if seen is None:
            return Observation.of(time_s, MEDIAPIPE_POSE, camera=camera)
        self._patience.renew()
        positions_m, pixels = seen
        return Observation.of(time_s, MEDIAPIPE_POSE, positions_m, self._visibility, pixels, camera)

    def glide(self, picture: Picture, time_s: float) -> Observation | None:
        """In place of `track`, with no network, if the body can be carried from where that last saw it."""
        if (last := self._last) is None:
            return None
        camera = self._camera_of(picture)
        is_plain = (last.visibility > PLAIN_VISIBILITY) & is_inside(last.pixels, camera)
        if (shifts_px := self._glider.shifts_px(picture, time_s, is_plain)) is None:
            return None
        hips_px, positions_m = shifts_px[_HIPS].sum(axis=0) / 2, last.positions_m.copy()
        m_per_px = np.linalg.norm(positions_m[:, :2]) / np.linalg.norm(last.pixels - last.pixels[_HIPS].sum(axis=0) / 2)
        positions_m[:, :2] += (shifts_px - hips_px) * (m_per_px, -m_per_px)
        self._crop = last.next_crop._replace(middle_px=last.next_crop.middle_px + hips_px)
        self._visibility = self._visibility + VISIBILITY_GAIN * (last.visibility - self._visibility)
        return Observation.of(time_s, MEDIAPIPE_POSE, positions_m, self._visibility, last.pixels + shifts_px, camera)

    def forget(self) -> None:
        """Search the next picture whole."""
        self._crop = self._last = None
        self._patience.renew()

    def close(self) -> None:
        self._landmarker.close()

    def _camera_of(self, picture: Picture) -> Camera:
        return Camera.from_field_of_view(picture.shape[1], picture.shape[0], self._field_of_view_deg)

    def _find(self, picture: Picture) -> tuple[Floats, Floats] | None:
        """Positions in metres, and pixels."""
        image = mediapipe.Image(mediapipe.ImageFormat.SRGB, cv2.cvtColor(picture, cv2.COLOR_BGR2RGB))
        found = self._landmarker.detect(image)
        if not found.pose_landmarks:
            return None
        positions_m = np.array([(point.x, point.y, point.z) for point in found.pose_world_landmarks[0]]) * TO_OUR_AXES
        in_picture = np.array([(point.x, point.y, point.visibility) for point in found.pose_landmarks[0]])
        pixels, self._visibility = in_picture[:, :2] * picture.shape[1::-1], in_picture[:, 2]
        # The landmarker does not tell where it would look next, so the network is asked again.
        self.sighting = again = self.networks.look(picture, rough_crop(pixels))
        self._crop = again.next_crop if again.presence > KEEP_PRESENCE else None
        return positions_m, pixels

    def _follow(self, picture: Picture, crop: Crop, time_s: float) -> tuple[Floats, Floats] | None:
        seen = self.networks.look(picture, crop)
        if seen.presence <= KEEP_PRESENCE:
            self.forget()
            return None
        self.sighting, self._last, self._crop = seen, seen, seen.next_crop
        self._glider.start(picture, crop, seen.pixels, time_s)
        self._visibility = self._visibility + VISIBILITY_GAIN * (seen.visibility - self._visibility)
        return seen.positions_m, seen.pixels
