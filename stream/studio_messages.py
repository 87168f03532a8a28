"""What the studio page asks, and the form of the answers, as docs/protocol.md describes them. No I/O."""

import struct
from typing import Annotated, Any, Literal

import msgspec

from humanoid.edits.kinds import Key
from humanoid.errors import HanimLiveError
from humanoid.units import Units


class _StudioRequest(msgspec.Struct, tag=str.lower, frozen=True):
    pass


class List(_StudioRequest, frozen=True):
    pass


class Seen(msgspec.Struct, frozen=True, kw_only=True):
    """A take as the page last saw it. With an `id`, the take is found by that, whatever its name is now."""

    name: str
    id: str | None = None
    revision: str | None = None


class _OnTake(Seen, tag=str.lower, frozen=True):
    pass


class Summarise(_OnTake, frozen=True):
    pass


class Create(_StudioRequest, frozen=True):
    behaviour: str
    duration_s: float


class Rename(_OnTake, frozen=True):
    new_name: str


class Delete(_OnTake, frozen=True):
    pass


class Restore(_StudioRequest, frozen=True):
    ticket: str


class _OnPerson(_OnTake, frozen=True, kw_only=True):
    """The answer is about one of the take's people."""

    person: int = 1


class Open(_OnPerson, frozen=True):
    pass


class Edit(_OnPerson, frozen=True):
    kind: str
    fields: dict[str, Any] = {}
    source: Seen | None = None  # The take that `fields` name as their source.


class Undo(_OnPerson, frozen=True):
    pass


class Redo(_OnPerson, frozen=True):
    pass


class Preview(_OnPerson, frozen=True):
    key: Key


class Loops(_OnPerson, frozen=True):
    blend_s: float = 0.5


class Export(_OnTake, frozen=True):
    format: Literal["bvh", "x3d", "glb", "fbx", "vrma", "csv", "html"]
    rate_hz: Annotated[float, msgspec.Meta(ge=1, le=1000)] | None = None
    units: Units = "cm"
    t_pose: bool = False
    names: Literal["hanim", "mixamo"] = "hanim"
    interpolators: bool = False
    tolerance_deg: float = 0.25


class Upload(_StudioRequest, frozen=True):
    """Binary messages then fill the file."""

    file_name: Annotated[str, msgspec.Meta(max_length=255)]
    size_bytes: Annotated[int, msgspec.Meta(ge=0)]


class Map(_StudioRequest, frozen=True):
    mapping: dict[str, str] | None = None


class Import(_StudioRequest, frozen=True):
    mapping: dict[str, str] | None = None


Request = (List | Summarise | Create | Rename | Delete | Restore | Open | Edit | Undo | Redo | Preview | Export) | (
    Loops | Upload | Map | Import
)


def parse_request(message: str) -> Request:
    try:
        request: Request = msgspec.json.decode(message, type=Request)
    except (msgspec.DecodeError, RecursionError) as error:
        raise HanimLiveError(f"That is no request: {error}.") from None
    return request


def answer(kind: str, payload: bytes = b"", /, **fields: object) -> bytes:
    """The JSON is padded, so that a page can read the payload's floats in place."""
    text = msgspec.json.encode({"type": kind, **fields})
    text += b" " * (-len(text) % 4)
    return struct.pack("<I", len(text)) + text + payload
