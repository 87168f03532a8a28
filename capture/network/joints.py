"""Kinect joints in a sensor's own axes and units, as JSON over a websocket or as OSC."""

import math
from collections.abc import Hashable, Iterable, Sequence

import msgspec
import numpy as np

from capture.bodies import CAMERA_SPACE_TO_OURS, TRACKED, SensorBody, SensorFrame
from capture.files.skeletons.azure import DEPTH_CAMERA_TO_OURS
from capture.network.address import Address
from capture.network.gate import Decoder
from capture.network.inbox import REFUSED, DroppedError
from capture.network.osc import are_numbers, messages_in
from humanoid.layouts import AZURE_KINECT, KINECT_V1, KINECT_V2

MAX_BODIES = 16
MAX_DISTANCE_M = 50.0
MIN_BODY_M = 0.02  # Across all of its joints. An Azure body that was sent in metres is 2 mm tall.

_SENSORS = {
    KINECT_V1.name: (KINECT_V1, CAMERA_SPACE_TO_OURS, "metres"),
    KINECT_V2.name: (KINECT_V2, CAMERA_SPACE_TO_OURS, "metres"),
    AZURE_KINECT.name: (AZURE_KINECT, DEPTH_CAMERA_TO_OURS, "millimetres"),
}
_OSC_ADDRESSES = {f"/joints/{sensor}": sensor for sensor in _SENSORS}

Joint = Sequence[float | None]  # x, y, z and perhaps a state.


def sensor_frame(sensor: str, time_s: float, bodies: Sequence[tuple[Hashable, Sequence[Joint | None]]]) -> SensorFrame:
    """From each body's identity and joints. Raises DroppedError unless they are what that sensor reports."""
    if sensor not in _SENSORS:
        raise DroppedError(f"the sensor was not one of {', '.join(_SENSORS)}")
    if len(bodies) > MAX_BODIES or len(dict(bodies)) < len(bodies):
        raise DroppedError(f"a frame had over {MAX_BODIES} bodies, or two with one id")
    layout, to_ours, unit = _SENSORS[sensor]
    seen = []
    for identity, joints in bodies:
        rows = [(0, 0, 0, 0) if joint is None else (*joint, TRACKED) if len(joint) == 3 else joint for joint in joints]
        if len(rows) != len(layout.points) or any(len(row) != 4 for row in rows):
            raise DroppedError(f"a {sensor} body did not have {len(layout.points)} joints of 3 or 4 numbers")
        table = np.array(rows, dtype=float)
        with np.errstate(all="ignore"):
            body = SensorBody.of(identity, table[:, :3] * to_ours, table[:, 3])
        known_m = body.positions_m[body.confidence > 0]
        if not len(known_m):
            continue
        if np.abs(known_m).max() > MAX_DISTANCE_M or (len(known_m) > 1 and np.ptp(known_m, axis=0).max() < MIN_BODY_M):
            raise DroppedError(f"a {sensor} body's joints were not in {unit}")
        seen.append(body)
    return SensorFrame(time_s, layout, seen)


class _JsonBody(msgspec.Struct):
    id: int | str
    joints: list[list[float | None] | None]


class _JsonFrame(msgspec.Struct):
    sensor: str
    bodies: list[_JsonBody]
    time_s: float | None = None


class JsonJoints(Decoder):
    def read(self, packet: bytes) -> Iterable[SensorFrame]:
        try:
            frame = msgspec.json.decode(packet, type=_JsonFrame)
        except msgspec.ValidationError as error:  # It names our fields and JSON's types, and quotes no value.
            raise DroppedError(str(error)) from None
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            raise DroppedError("a message was not JSON") from None
        time_s = math.nan if frame.time_s is None else frame.time_s
        return [sensor_frame(frame.sensor, time_s, [(str(body.id), body.joints) for body in frame.bodies])]


class OscJoints(Decoder):
    def __init__(self, address: Address) -> None:
        self._address = address

    def read(self, packet: bytes) -> Iterable[SensorFrame]:
        messages = messages_in(packet, _OSC_ADDRESSES)
        if not messages:
            raise DroppedError(f"a packet had none of the addresses {', '.join(_OSC_ADDRESSES)}")
        for address, arguments in messages:
            token = arguments.pop(0) if arguments and isinstance(arguments[0], str) else ""
            if not self._address.accepts(token):
                raise DroppedError("the token was missing or wrong", REFUSED)
            sensor = _OSC_ADDRESSES[address]
            count = 4 * len(_SENSORS[sensor][0].points)
            bodies = [(arguments[at], arguments[at + 1 : at + 1 + count]) for at in range(1, len(arguments), 1 + count)]
            is_whole = len(arguments) % (1 + count) == 1 and are_numbers(arguments[:1])
            if not (is_whole and all(are_numbers(numbers) for _, numbers in bodies)):
                raise DroppedError(f"{address} did not have a time, then an id and {count} numbers for each body")
            joints = [(str(name), [numbers[at : at + 4] for at in range(0, count, 4)]) for name, numbers in bodies]
            yield sensor_frame(sensor, float(arguments[0]), joints)
