"""The real bindings, over stand-ins for the drivers that they load."""

import ctypes
import sys
import time
from collections import Counter
from contextlib import closing
from itertools import count, islice
from types import SimpleNamespace
from unittest.mock import MagicMock

import numpy as np
import pytest

import hanim_live
from capture.network.kinect_devices import AzureKinect, KinectV2
from hanim_live.sources.opening import open_live
from humanoid.errors import HanimLiveError
from humanoid.layouts import AZURE_KINECT
from humanoid.observation import GUESSED
from tests.packets import sensor_joints
from tests.sensor_files import person


@pytest.fixture(autouse=True)
def _quick(monkeypatch):
    monkeypatch.setattr("capture.network.senders.LOST_AFTER_S", 0.1)
    monkeypatch.setattr("capture.network.kinect_devices.RETRY_S", 0.02)


@pytest.fixture
def kinect_v2(monkeypatch):
    binding = pytest.importorskip("kinect_next", reason="needs the kinect-v2 extra")
    sensor, ticks, parse = SimpleNamespace(is_plugged=True, open=0), count(), binding.KinectSensor._parse_body

    def native(is_tracked):
        body = MagicMock(**{"get_is_tracked.return_value": is_tracked, "get_tracking_id.return_value": 2**56})
        for quality in "hand_left_state", "hand_right_state", "hand_left_confidence", "hand_right_confidence":
            getattr(body, f"get_{quality}").return_value = 0
        body.get_lean_tracking_state.return_value = body.get_clipped_edges.return_value = 0
        body.get_joints.return_value = [
            SimpleNamespace(JointType=n, Position=SimpleNamespace(x=x, y=y, z=z), TrackingState=2 if n else 1)
            for n, (x, y, z) in enumerate(sensor_joints())
        ]
        return body

    bodies = [parse(native(slot == 3)) for slot in range(6)]

    def wait_for_frames(_, timeout_ms):
        time.sleep(1 / 30)
        if not sensor.is_plugged:
            raise binding.KinectTimeoutError("Timed out")
        return binding.FrameSet(bodies=bodies, relative_time_ns=next(ticks) * 33_333_300)

    sensor.binding, sensor.untracked = binding, bodies[:1] * 6
    monkeypatch.setattr(binding.KinectSensor, "open", lambda _: setattr(sensor, "open", 1))
    monkeypatch.setattr(binding.KinectSensor, "close", lambda _: setattr(sensor, "open", 0))
    monkeypatch.setattr(binding.KinectSensor, "wait_for_frames", wait_for_frames)
    return sensor


class AzureDrivers:
    """Stands in for libk4a and libk4abt. A function that is not here succeeds and does nothing."""

    def __init__(self):
        self.is_plugged, self.calls, self._ticks = True, Counter(), count()

    @property
    def open(self):
        return self.calls["k4a_device_open"] - self.calls["k4a_device_close"]

    def __getattr__(self, name):
        def function(*arguments):
            self.calls[name] += 1
            return self._answer(name, *arguments)

        return function

    def _answer(self, name, *arguments):
        match name:
            case "k4a_device_get_installed_count":
                return int(self.is_plugged)
            case "k4a_device_get_capture" if not self.is_plugged:
                self.calls[name] -= 1
                return 1
            case "k4a_device_get_capture" | "k4abt_tracker_pop_result" | "k4a_device_open":
                time.sleep(1 / 60)
                arguments[1].contents = arguments[1]._type_()
            case "k4abt_tracker_create":
                arguments[2].contents = arguments[2]._type_()
            case "k4abt_frame_get_num_bodies" | "k4abt_frame_get_body_id":
                return 1
            case "k4abt_frame_get_body_skeleton":
                for n, (joint, at) in enumerate(zip(arguments[2].joints, sensor_joints(AZURE_KINECT), strict=True)):
                    joint.position.v[:], joint.confidence_level = at, 2 if n else 1
            case "k4abt_frame_get_device_timestamp_usec":
                return next(self._ticks) * 33_333
        return 0


@pytest.fixture
def azure_kinect(monkeypatch):
    pytest.importorskip("pykinect_azure", reason="needs the azure-kinect extra")
    drivers, load = AzureDrivers(), ctypes.CDLL
    monkeypatch.setattr(ctypes, "CDLL", lambda name, *a, **k: drivers if "k4a" in str(name) else load(name, *a, **k))
    monkeypatch.setattr("pykinect_azure.k4abt._k4abt.setup_onnx_provider", lambda: None)
    monkeypatch.setattr("platform.machine", lambda: "x86_64")
    return drivers


@pytest.mark.parametrize("name", ["kinect-v2", "azure-kinect"])
def test_a_kinect_gives_its_person_in_our_axes_at_its_own_times(name, request):
    sensor = request.getfixturevalue(name.replace("-", "_"))
    observations = hanim_live.observe(name)
    first, second = islice(observations, 2)
    observations.close()
    assert first.layout.name == name.replace("-", "_")
    assert np.allclose(first.positions_m, person(first.layout), atol=1e-6)
    assert first.confidence[:2].tolist() == [GUESSED, 1]
    assert second.time_s == pytest.approx(1 / 30, abs=1e-4)
    assert not sensor.open


@pytest.mark.parametrize("name", ["kinect-v2", "azure-kinect"])
def test_an_unplugged_kinect_is_lost_and_then_picked_up_again(name, request):
    sensor = request.getfixturevalue(name.replace("-", "_"))
    with open_live(name) as frames:
        before = next(filter(None, frames))
        sensor.is_plugged = False
        assert None in islice(frames, 100)
        sensor.is_plugged = True
        assert next(filter(None, islice(frames, 100))).observation.time_s > before.observation.time_s
    assert not sensor.open
    if name == "azure-kinect":
        assert sensor.calls["k4a_capture_release"] == sensor.calls["k4a_device_get_capture"]


def test_a_missed_body_frame_is_not_an_empty_room(kinect_v2, monkeypatch):
    binding = kinect_v2.binding
    ticks = iter([binding.FrameSet(), binding.FrameSet(bodies=kinect_v2.untracked, relative_time_ns=10**9)])
    monkeypatch.setattr(binding.KinectSensor, "wait_for_frames", lambda *_: next(ticks))
    with closing(KinectV2()) as sensor:
        assert sensor.read() is None
        assert sensor.read().bodies == []


def test_a_capture_is_released_when_the_azure_tracker_fails(azure_kinect):
    azure_kinect.k4abt_tracker_enqueue_capture = lambda *_: 1
    with closing(AzureKinect()) as sensor, pytest.raises(HanimLiveError, match="has stopped"):
        sensor.read()
    assert azure_kinect.calls["k4a_capture_release"] == 1


@pytest.mark.parametrize(("name", "module"), [("kinect-v2", "kinect_next"), ("azure-kinect", "pykinect_azure")])
def test_a_missing_extra_names_the_cure(name, module, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(HanimLiveError, match=rf'pip install "\.\[{name}\]"'):
        open_live(name)


def test_a_missing_azure_driver_is_one_line_and_no_exit(azure_kinect, monkeypatch, capsys):
    monkeypatch.setattr(ctypes, "CDLL", MagicMock(side_effect=OSError("libk4a.so: no such file")))
    with pytest.raises(HanimLiveError, match=r"Body Tracking SDKs.*libk4a\.so"):
        open_live("azure-kinect")
    assert capsys.readouterr() == ("", "")
