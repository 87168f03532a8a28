"""The cameras that are plugged in."""

import sys
from typing import NamedTuple

from capture.native import loading_native_libraries


class CameraEntry(NamedTuple):
    number: int  # As `live` takes it.
    name: str


def list_cameras() -> list[CameraEntry]:
    """Asks the system, so no camera is switched on or disturbed. Raises HanimLiveError where video does not work."""
    with loading_native_libraries():
        import cv2
        from cv2_enumerate_cameras import enumerate_cameras

    # The driver that OpenCV tries first, since each numbers the cameras in its own way.
    driver = {"win32": cv2.CAP_MSMF, "darwin": cv2.CAP_AVFOUNDATION}.get(sys.platform, cv2.CAP_V4L2)
    return sorted(
        CameraEntry(found.index, found.name or f"Camera {found.index}") for found in enumerate_cameras(driver)
    )
