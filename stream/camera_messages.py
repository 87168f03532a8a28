"""What a browser that serves as a camera sends, as docs/protocol.md describes it. No I/O."""

import math
import struct
from typing import NamedTuple

from humanoid.observation import Direction
from stream.protocol import ProtocolError, StartRecording, StopRecording, parse_request

# The codes with which its socket is closed.
NOT_WANTED, REPLACED = 4404, 4409

_HEADER = struct.Struct("<d3f")  # Seconds on the sender's clock, and up.
_JPEG = b"\xff\xd8\xff"


class SentPicture(NamedTuple):
    time_s: float
    up: Direction | None
    jpeg: bytes


def parse_camera_message(message: str | bytes) -> SentPicture | StartRecording | StopRecording:
    if isinstance(message, str):
        if not isinstance(request := parse_request(message), StartRecording | StopRecording):
            raise ProtocolError("a camera may only start and stop a recording")
        return request
    if not message.startswith(_JPEG, _HEADER.size):
        raise ProtocolError(f"a picture must be a JPEG, after a header of {_HEADER.size} bytes")
    time_s, x, y, z = _HEADER.unpack_from(message)
    if not abs(time_s) < 1e12:
        raise ProtocolError("a picture needs a time")
    length = math.hypot(x, y, z)
    return SentPicture(
        time_s, (x / length, y / length, z / length) if 0.5 < length < 2 else None, message[_HEADER.size :]
    )
