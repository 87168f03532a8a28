"""What the studio page asks, and the form of the answers, as docs/protocol.md describes them. No I/O."""

import struct
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

import msgspec

from hanim_live.sources.options import USUAL, SourceOptions
from humanoid.edits.kinds import Key
from humanoid.errors import HanimLiveError
from stream.figures import ServedFigure


class Surroundings(NamedTuple):
    """What a session needs to know of the server."""

    scratch: Path  # A folder that lasts as long as the socket.
    figure: ServedFigure | None = None  # None stands for our mannequin.
    is_live: bool = False
    recording: Path | None = None
    options: SourceOptions = USUAL  # For imported files.


class _Request(msgspec.Struct, tag=str.lower, frozen=True):
    pass


class List(_Request, frozen=True):
    pass


class Summarise(_Request, frozen=True):
    name: str


class Create(_Request, frozen=True):
    behaviour: str
    duration_s: float


class Rename(_Request, frozen=True):
    name: str
    new_name: str


class Delete(_Request, frozen=True):
    name: str


class Restore(_Request, frozen=True):
    ticket: str


class _Showing(_Request, frozen=True, kw_only=True):
    """The answer has the frames of one of the take's people."""

    person: int = 1


class Open(_Showing, frozen=True):
    name: str


class Edit(_Showing, frozen=True):
    name: str
    kind: str
    fields: dict[str, Any] = {}


class Undo(_Showing, frozen=True):
    name: str


class Redo(_Showing, frozen=True):
    name: str


class Preview(_Showing, frozen=True):
    name: str
    key: Key


class Export(_Request, frozen=True):
    name: str
    format: Literal["bvh", "x3d", "glb", "csv", "html"]
    rate_hz: Annotated[float, msgspec.Meta(ge=1, le=1000)] | None = None
    units: Literal["cm", "m", "mm", "in"] = "cm"
    t_pose: bool = False
    names: Literal["hanim", "mixamo"] = "hanim"
    interpolators: bool = False
    tolerance_deg: float = 0.25


class Upload(_Request, frozen=True):
    """Binary messages then fill the file."""

    file_name: Annotated[str, msgspec.Meta(max_length=255)]
    size_bytes: Annotated[int, msgspec.Meta(ge=0)]


class Map(_Request, frozen=True):
    mapping: dict[str, str] | None = None


class Import(_Request, frozen=True):
    mapping: dict[str, str] | None = None


Request = (List | Summarise | Create | Rename | Delete | Restore | Open | Edit | Undo | Redo | Preview | Export) | (
    Upload | Map | Import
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
