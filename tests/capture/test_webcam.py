import os
from types import SimpleNamespace

import pytest

cv2 = pytest.importorskip("cv2")

from capture.video.camera_feed import CameraFeed  # noqa: E402
from capture.video.camera_list import list_cameras  # noqa: E402
from capture.video.webcam import open_webcam  # noqa: E402
from humanoid.errors import HanimLiveError  # noqa: E402

MJPG, YUYV = (cv2.VideoWriter.fourcc(*name) for name in ("MJPG", "YUYV"))


class Usb2Webcam:
    """It starts raw and narrow, and its cable carries 20 MB of raw pictures a second."""

    def __init__(self, formats):
        self.formats = formats
        self.mode = {cv2.CAP_PROP_FOURCC: YUYV, cv2.CAP_PROP_FRAME_WIDTH: 640, cv2.CAP_PROP_FRAME_HEIGHT: 480}

    def set(self, name, value):
        if name != cv2.CAP_PROP_FOURCC or value in self.formats:
            self.mode[name] = value

    def get(self, name):
        width, height = self.mode[cv2.CAP_PROP_FRAME_WIDTH], self.mode[cv2.CAP_PROP_FRAME_HEIGHT]
        most_hz = 20e6 / (2 * width * height) if self.mode[cv2.CAP_PROP_FOURCC] == YUYV else 60
        return min(self.mode.get(name, 30), most_hz) if name == cv2.CAP_PROP_FPS else self.mode[name]

    def grab(self):
        return False

    def release(self):
        pass


@pytest.mark.parametrize(("formats", "mode"), [((YUYV, MJPG), [1280, 720, 30]), ((YUYV,), [640, 480, 30])])
def test_a_webcam_gives_its_wide_picture_unless_that_would_be_slow(monkeypatch, formats, mode):
    monkeypatch.setattr("cv2.VideoCapture", lambda *_: Usb2Webcam(formats))
    device = open_webcam(0)
    assert list(map(device.get, (cv2.CAP_PROP_FRAME_WIDTH, cv2.CAP_PROP_FRAME_HEIGHT, cv2.CAP_PROP_FPS))) == mode
    assert "OPENCV_VIDEOIO_MSMF_ENABLE_HW_TRANSFORMS" in os.environ


@pytest.mark.parametrize(("system", "cure"), [("darwin", "allow it and start again"), ("win32", "desktop apps")])
def test_a_camera_without_a_picture_names_the_systems_permission(monkeypatch, system, cure):
    monkeypatch.setattr("cv2.VideoCapture", lambda *_: Usb2Webcam(()))
    monkeypatch.setattr("cv2_enumerate_cameras.enumerate_cameras", lambda _: [])
    with monkeypatch.context() as patch, pytest.raises(HanimLiveError, match=cure):
        patch.setattr("sys.platform", system)
        CameraFeed(0)


def test_the_feed_opens_its_webcam_in_that_mode(monkeypatch):
    device = Usb2Webcam((MJPG,))
    monkeypatch.setattr("cv2.VideoCapture", lambda *_: device)
    with pytest.raises(HanimLiveError):
        CameraFeed(0)
    assert device.get(cv2.CAP_PROP_FRAME_WIDTH) == 1280


def test_a_streams_address_reaches_opencv_as_bytes_so_that_no_letter_crashes_it(monkeypatch):
    given = []
    monkeypatch.setattr("cv2.VideoCapture", lambda address, *_: given.append(address) or Usb2Webcam(()))
    with pytest.raises(HanimLiveError):
        CameraFeed("rtsp://127.0.0.1/door")
    assert given[0] == b"rtsp://127.0.0.1/door"


def test_windows_lists_directshow_cameras_too_and_opens_each_with_its_own_driver(monkeypatch):
    names, opened = {cv2.CAP_MSMF: ["C920", "C920"], cv2.CAP_DSHOW: ["C920", "OBS Virtual Camera", "C920"]}, []
    monkeypatch.setattr(
        "cv2_enumerate_cameras.enumerate_cameras",
        lambda driver: [SimpleNamespace(index=index, name=name) for index, name in enumerate(names[driver])],
    )
    monkeypatch.setattr("cv2.VideoCapture", lambda *device: opened.append(device) or Usb2Webcam(()))
    with monkeypatch.context() as patch:
        patch.setattr("sys.platform", "win32")
        cameras = list_cameras()
        for camera in cameras:
            open_webcam(camera.number)
    assert cameras == [(0, "C920"), (1, "C920"), (2, "OBS Virtual Camera")]
    assert opened == [(0, cv2.CAP_MSMF), (1, cv2.CAP_MSMF), (1, cv2.CAP_DSHOW)]
