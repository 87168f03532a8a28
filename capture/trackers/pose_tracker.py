"""Finds one person with MediaPipe's pose landmarker, and follows them by running its network directly, for speed.

The solver's learned model was trained on the landmarker's own tracking of video, so each step here is as it is there.
Only its smoothing of places is left out, which would add delay to the solver's.
"""

from pathlib import Path

import numpy as np

from capture.native import loading_native_libraries
from capture.trackers.deferred_plots import deferring_plots
from capture.trackers.inference import TO_OUR_AXES, Crop
from capture.trackers.pose_networks import PoseNetworks, rough_crop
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
VISIBILITY_GAIN = 0.1  # Each picture's share in the visibility.


class PoseTracker:
    """Give it one camera's pictures in order: each is searched where the person was in the one before."""

    def __init__(self, field_of_view_deg: float = DEFAULT_FIELD_OF_VIEW_DEG) -> None:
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
        self.networks = PoseNetworks(bundle)
        self._crop: Crop | None = None
        self._visibility: Floats = np.zeros(len(MEDIAPIPE_POSE.points))

    def track(self, picture: Picture, time_s: float) -> Observation:
        camera = Camera.from_field_of_view(picture.shape[1], picture.shape[0], self._field_of_view_deg)
        seen = self._follow(picture, self._crop) if self._crop else self._find(picture)
        if seen is None:
            return Observation.of(time_s, MEDIAPIPE_POSE, camera=camera)
        positions_m, pixels = seen
        return Observation.of(time_s, MEDIAPIPE_POSE, positions_m, self._visibility, pixels, camera)

    def forget(self) -> None:
        """Search the next picture whole."""
        self._crop = None

    def close(self) -> None:
        self._landmarker.close()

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
        again = self.networks.look_as_landmarker(picture, rough_crop(pixels))
        self._crop = again.next_crop if again.presence > KEEP_PRESENCE else None
        return positions_m, pixels

    def _follow(self, picture: Picture, crop: Crop) -> tuple[Floats, Floats] | None:
        seen = self.networks.look_as_landmarker(picture, crop)
        if seen.presence <= KEEP_PRESENCE:
            self.forget()
            return None
        self._crop = seen.next_crop
        self._visibility = self._visibility + VISIBILITY_GAIN * (seen.visibility - self._visibility)
        return seen.positions_m, seen.pixels
