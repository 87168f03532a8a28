"""Opens a webcam in a mode that suits tracking, whichever driver the system has."""

import os
import sys

from capture.native import loading_native_libraries
from capture.video.camera_list import device_of

# With these on, Media Foundation takes up to minutes to open some webcams.
os.environ.setdefault("OPENCV_VIDEOIO_MSMF_ENABLE_HW_TRANSFORMS", "0")

with loading_native_libraries():
    import cv2

WIDE_PX, NARROW_PX = (1280, 720), (640, 480)
RATE_HZ, SLOWEST_HZ = 30, 24

_PERMISSIONS = {
    # OpenCV has macOS ask the user, and fails without waiting for the answer.
    "darwin": "If macOS is asking about the camera, allow it and start again. Or else allow your terminal in System "
    "Settings > Privacy & Security > Camera.",
    "win32": "Allow desktop apps in Settings > Privacy & security > Camera.",
}


def open_webcam(number: int) -> cv2.VideoCapture:
    """Left alone, OpenCV takes the narrow mode, which cuts off a wide sensor's sides and so its field of view."""
    device = cv2.VideoCapture(*device_of(number))
    device.set(cv2.CAP_PROP_FOURCC, int.from_bytes(b"MJPG", "little"))  # USB 2 carries ten raw wide pictures a second.
    _ask_for(device, WIDE_PX)
    if 0 < device.get(cv2.CAP_PROP_FPS) < SLOWEST_HZ:
        _ask_for(device, NARROW_PX)
    return device


def permission_advice() -> str:
    return _PERMISSIONS.get(sys.platform, "You may need to be in the group `video`.")


def _ask_for(device: cv2.VideoCapture, size_px: tuple[int, int]) -> None:
    """The driver takes the nearest mode that the camera has."""
    device.set(cv2.CAP_PROP_FRAME_WIDTH, size_px[0])
    device.set(cv2.CAP_PROP_FRAME_HEIGHT, size_px[1])
    device.set(cv2.CAP_PROP_FPS, RATE_HZ)
