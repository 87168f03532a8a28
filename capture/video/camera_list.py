"""The cameras that are plugged in."""

import sys
from typing import NamedTuple

from capture.native import loading_native_libraries


class CameraEntry(NamedTuple):
    number: int  # As `live` takes it.
    name: str


class ListedCamera(NamedTuple):
    """As OpenCV opens it. Each driver numbers the cameras in its own way."""

    place: int
    driver: int


def list_cameras() -> list[CameraEntry]:
    """Asks the system, so no camera is switched on or disturbed. Raises HanimLiveError where video does not work."""
    return [CameraEntry(number, name or f"Camera {number}") for number, (_, name) in sorted(_cameras().items())]


def device_of(number: int) -> ListedCamera:
    listed = _cameras() if sys.platform == "win32" else {}
    return listed[number][0] if number in listed else ListedCamera(number, _driver())


def _driver() -> int:
    with loading_native_libraries():
        import cv2

    return {"win32": cv2.CAP_MSMF, "darwin": cv2.CAP_AVFOUNDATION}.get(sys.platform, cv2.CAP_V4L2)


def _cameras() -> dict[int, tuple[ListedCamera, str]]:
    """On Windows, those that only DirectShow has, such as OBS's virtual camera, are numbered after the rest."""
    with loading_native_libraries():
        import cv2
        from cv2_enumerate_cameras import enumerate_cameras

    cameras = {
        found.index: (ListedCamera(found.index, _driver()), found.name) for found in enumerate_cameras(_driver())
    }
    unmatched = [name for _, name in cameras.values()]
    for found in enumerate_cameras(cv2.CAP_DSHOW) if sys.platform == "win32" else ():
        if found.name in unmatched:
            unmatched.remove(found.name)
        else:
            cameras[max(cameras, default=-1) + 1] = ListedCamera(found.index, cv2.CAP_DSHOW), found.name
    return cameras
