"""Finds one person's landmarks in pictures, with MediaPipe's pose landmarker."""

from pathlib import Path

import numpy as np

from capture.native import loading_native_libraries
from capture.trackers.deferred_plots import deferring_plots
from capture.trackers.inference import TO_OUR_AXES
from humanoid.arrays import Picture
from humanoid.errors import HanimLiveError
from humanoid.layouts import MEDIAPIPE_POSE
from humanoid.observation import DEFAULT_FIELD_OF_VIEW_DEG, Camera, Observation

with loading_native_libraries(), deferring_plots():
    import cv2
    import mediapipe

MODEL = Path(__file__).parents[1] / "models" / "pose_landmarker.task"
DETECTION_CONFIDENCE = 0.8  # At MediaPipe's default of 0.5, table legs pass for a person.

# In video mode MediaPipe smooths landmarks with a One Euro filter that has no switch, and it would delay the solver's
# own. That filter forgets with time, so frames that claim to be hours apart pass through it unchanged.
CLAIMED_FRAME_INTERVAL_MS = 10_000_000
# The filter counts nanoseconds in 64 bits. Past this, 8 hours in at 30 Hz, it would print a warning for every number.
LAST_CLAIMED_TIME_MS = 2**63 // 10**6


class PoseTracker:
    """Give it one camera's pictures in order: each is searched where the person was in the one before."""

    def __init__(self, field_of_view_deg: float = DEFAULT_FIELD_OF_VIEW_DEG) -> None:
        if not 1 <= field_of_view_deg < 180:
            raise HanimLiveError(f"No camera has a field of view of {field_of_view_deg}°. Give 1 to 179 degrees.")
        if not MODEL.is_file():
            raise HanimLiveError(f"The pose model {MODEL} is missing. Reinstall hanim-live.")
        self._field_of_view_deg = field_of_view_deg
        self._open()

    def _open(self) -> None:
        self._claimed_time_ms = 0
        vision = mediapipe.tasks.vision
        options = vision.PoseLandmarkerOptions(
            # As bytes, because MediaPipe cannot open every path that Windows allows.
            mediapipe.tasks.BaseOptions(model_asset_buffer=MODEL.read_bytes()),
            vision.RunningMode.VIDEO,
            min_pose_detection_confidence=DETECTION_CONFIDENCE,
        )
        with loading_native_libraries():
            self._landmarker = vision.PoseLandmarker.create_from_options(options)

    def track(self, picture: Picture, time_s: float) -> Observation:
        height_px, width_px = picture.shape[:2]
        camera = Camera.from_field_of_view(width_px, height_px, self._field_of_view_deg)
        image = mediapipe.Image(mediapipe.ImageFormat.SRGB, cv2.cvtColor(picture, cv2.COLOR_BGR2RGB))
        if self._claimed_time_ms + CLAIMED_FRAME_INTERVAL_MS > LAST_CLAIMED_TIME_MS:
            self.close()
            self._open()
        self._claimed_time_ms += CLAIMED_FRAME_INTERVAL_MS
        found = self._landmarker.detect_for_video(image, self._claimed_time_ms)
        if not found.pose_landmarks:
            return Observation.of(time_s, MEDIAPIPE_POSE, camera=camera)
        positions_m = np.array([(point.x, point.y, point.z) for point in found.pose_world_landmarks[0]]) * TO_OUR_AXES
        in_picture = np.array([(point.x, point.y, point.visibility) for point in found.pose_landmarks[0]])
        pixels = in_picture[:, :2] * (width_px, height_px)
        return Observation.of(time_s, MEDIAPIPE_POSE, positions_m, in_picture[:, 2], pixels, camera)

    def forget(self) -> None:
        """Search the next picture whole. The landmarker has no call for that, but it loses its person in a blank."""
        self.track(np.zeros((16, 16, 3), np.uint8), 0.0)

    def close(self) -> None:
        self._landmarker.close()
