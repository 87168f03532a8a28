"""A Kinect v2 or an Azure Kinect on this computer, through Python bindings that are optional extras."""

import importlib
import io
import threading
from collections.abc import Callable
from contextlib import ExitStack, closing, redirect_stderr, redirect_stdout, suppress
from typing import Any, Protocol

from capture.bodies import SensorFrame
from capture.network.inbox import DroppedError, Inbox
from capture.network.joints import sensor_frame
from humanoid.errors import HanimLiveError
from humanoid.layouts import AZURE_KINECT, KINECT_V2

RETRY_S = 1.0


class Kinect(Protocol):
    """Opening and reading raise HanimLiveError when the sensor fails."""

    def read(self) -> SensorFrame | None:
        """None if no frame came in a short while."""

    def close(self) -> None: ...


def _binding(module: str, extra: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        cure = f'In the folder of hanim-live, run: pip install ".[{extra}]"'
        raise HanimLiveError(f"{extra} needs an extra ({error}). {cure}") from None


class KinectV2:
    """Through kinect-next. Its sensor opens with nothing plugged in, and then only times out."""

    _WAIT_MS = 250

    def __init__(self) -> None:
        self._binding = binding = _binding("kinect_next", "kinect-v2")
        try:
            self._sensor = binding.KinectSensor(binding.StreamType.BODY)
        except (binding.KinectError, OSError) as error:
            raise HanimLiveError(
                f"The Kinect v2 cannot be opened ({str(error).rstrip('.')}). It needs Windows and the Kinect for "
                "Windows Runtime 2.0. Install that, or send its joints from another computer to: live ws://"
            ) from None

    def read(self) -> SensorFrame | None:
        try:
            frames = self._sensor.wait_for_frames(self._WAIT_MS)
        except self._binding.KinectTimeoutError:
            return None
        except (self._binding.KinectError, OSError) as error:
            raise HanimLiveError(str(error)) from error
        if not frames.bodies:  # The body frame was missed. An empty room has six bodies that are not tracked.
            return None
        bodies = [
            (body.tracking_id, [(*joint.position.as_tuple(), joint.tracking_state) for joint in body.joints])
            for body in frames.tracked_bodies
        ]
        return sensor_frame(KINECT_V2.name, frames.relative_time_ns / 1e9, bodies)

    def close(self) -> None:
        self._sensor.close()


class AzureKinect:
    """Through pykinect_azure, which answers any failure by printing it and calling `sys.exit`."""

    _WAIT_MS = 3000  # It takes a timeout for a failure, and the first capture is slow.
    _CURE = "Install the Azure Kinect Sensor and Body Tracking SDKs, and close other programs that use the sensor."

    def __init__(self) -> None:
        binding = _binding("pykinect_azure", "azure-kinect")
        with ExitStack() as resources:
            try:
                binding.initialize_libraries(track_body=True)
                if not binding.Device.device_get_installed_count():
                    raise HanimLiveError("No Azure Kinect is plugged in. Check its power and its USB 3 cable.")
                settings = binding.Configuration()
                settings.color_resolution = binding.K4A_COLOR_RESOLUTION_OFF
                settings.depth_mode = binding.K4A_DEPTH_MODE_NFOV_UNBINNED
                self._device = resources.enter_context(closing(binding.start_device(config=settings)))
                self._tracker = binding.start_body_tracker()
                resources.callback(self._tracker.destroy)
            except (SystemExit, OSError):
                raise HanimLiveError(f"The Azure Kinect cannot be opened. {self._CURE}") from None
            self._resources = resources.pop_all()

    def read(self) -> SensorFrame | None:
        try:
            capture = self._device.update(self._WAIT_MS)
            try:
                frame = self._tracker.update(capture)
            finally:
                capture.reset()  # Otherwise a failed update leaves the binding to release this capture twice.
            bodies = [
                (body.id, [(*joint.position.v, joint.confidence_level) for joint in body.skeleton.joints])
                for body in (found.handle() for found in frame.get_bodies())
            ]
            return sensor_frame(AZURE_KINECT.name, frame.get_device_timestamp_usec() / 1e6, bodies)
        except SystemExit:
            raise HanimLiveError("The Azure Kinect has stopped.") from None

    def close(self) -> None:
        self._resources.close()


DEVICES: dict[str, Callable[[], Kinect]] = {"kinect-v2": KinectV2, "azure-kinect": AzureKinect}


class DeviceReader:
    """Reads on a thread of its own, and opens the sensor again whenever it fails."""

    def __init__(self, name: str, inbox: Inbox) -> None:
        """Opens it now, or raises HanimLiveError."""
        self._open, self._inbox, self._closed = DEVICES[name], inbox, threading.Event()
        with redirect_stdout(io.StringIO()) as printed, redirect_stderr(io.StringIO()):
            try:
                device = self._open()
            except HanimLiveError as error:
                said = " ".join(printed.getvalue().split())
                raise HanimLiveError(f"{error} Its driver said: {said}" if said else str(error)) from None
        self._thread = threading.Thread(target=self._read, args=(device,), name=name, daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closed.set()
        self._thread.join()

    def _read(self, device: Kinect | None) -> None:
        while True:
            with suppress(HanimLiveError), closing(device or self._open()) as opened:
                while not self._closed.is_set():
                    try:
                        if frame := opened.read():
                            self._inbox.put(frame)
                    except DroppedError as error:
                        self._inbox.drop(error)
            device = None
            if self._closed.wait(RETRY_S):
                return
