"""The messages of the wire protocol, as docs/protocol.md describes them. No I/O."""

import json
import re
import struct
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Annotated, Any
from urllib.parse import parse_qs

import msgspec
import numpy as np

from humanoid.arrays import Floats
from humanoid.behaviours import Behaviour
from humanoid.contacts import CONTACTS, OTHER_THAN_SOLES, SOLES, as_bits
from humanoid.displacers import Displacers
from humanoid.edits.kinds import Part
from humanoid.face import EXPRESSIONS
from humanoid.observation import PIXEL, Observation
from humanoid.pose import Pose
from humanoid.skeleton import Skeleton
from stream.compact import compact_pose
from stream.description import Description, DescriptionError, parse_description
from stream.tokens import Right

VERSION = 1
MAX_COUNTDOWN_S = 60
MAX_CAMERA_NUMBER = 99
MAX_PERSON = 99

Message = str | bytes

_POSE_KIND, _SENSOR_KIND = 1, 2
_POSE_HEADER = struct.Struct("<BBHId")  # Kind, flags, joints, frame, time.
_SENSOR_HEADER = struct.Struct("<B3xI")  # Kind, length of the JSON.


class ProtocolError(ValueError):
    """A client asked for something that the protocol lacks. The message is for that client."""


class Topic(StrEnum):
    POSE = "pose"
    STATUS = "status"
    RECORDER = "recorder"
    SENSOR = "sensor"
    CAMERAS = "cameras"


PRIVATE_TOPICS = frozenset({Topic.RECORDER, Topic.SENSOR, Topic.CAMERAS})


class State(StrEnum):
    STARTING = "starting"
    COMPILING = "compiling"
    NO_PERSON = "no_person"
    TRACKING = "tracking"
    SOURCE_LOST = "source_lost"
    ENDED = "ended"


class Format(StrEnum):
    BINARY = "binary"
    JSON = "json"
    COMPACT = "compact"
    AUTO = "auto"  # Binary for a client on this computer, and compact for one across a network.


@dataclass(frozen=True, slots=True)
class Subscription:
    topics: frozenset[Topic]
    format: Format = Format.BINARY
    is_paced: bool = False  # The client asks for each message after a topic's first.
    person: int = 1  # Whose poses it gets.

    @classmethod
    def from_query(cls, query: str) -> "Subscription":
        fields = {name: values[-1] for name, values in parse_qs(query.lower()).items()}
        if fields.get("format", "binary") not in list(Format):
            raise ProtocolError("format must be binary or json, or else compact or auto")
        if fields.get("paced", "false") not in ("true", "false"):
            raise ProtocolError("paced must be true or false")
        if (person := fields.get("person", "1")) not in map(str, range(1, MAX_PERSON + 1)):
            raise ProtocolError(f"person must be a whole number from 1 to {MAX_PERSON}")
        try:
            topics = frozenset(Topic(name.strip()) for name in fields.get("topics", Topic.POSE).split(","))
        except ValueError:
            raise ProtocolError(f"topics must be some of {','.join(Topic)}") from None
        return cls(topics, Format(fields.get("format", "binary")), fields.get("paced") == "true", int(person))


class _Request(msgspec.Struct, frozen=True, tag=lambda name: re.sub("(?<=.)(?=[A-Z])", "_", name).lower()):
    """Its `type` is its class's name, as in `set_mirror`."""


class SetMirror(_Request, frozen=True):
    on: bool


class StartRecording(_Request, frozen=True):
    countdown_s: Annotated[float, msgspec.Meta(ge=0, le=MAX_COUNTDOWN_S)] = 0.0


class StopRecording(_Request, frozen=True):
    pass


class SetCamera(_Request, frozen=True):
    number: Annotated[int, msgspec.Meta(ge=0, le=MAX_CAMERA_NUMBER)]


class ListCameras(_Request, frozen=True):
    """Look again for cameras, since one may have been plugged in."""


class Follow(_Request, frozen=True):
    """Whoever is at this spot of the camera's picture."""

    across: Annotated[float, msgspec.Meta(ge=0, le=1)]
    down: Annotated[float, msgspec.Meta(ge=0, le=1)]


class SetLayer(_Request, frozen=True):
    part: Part
    behaviour: Behaviour | None = None  # None gives the part back to the performer.


class Next(_Request, frozen=True):
    """A paced client is ready for another message of this topic."""

    topic: Topic


class ResetFigure(_Request, frozen=True):
    """Back to the built-in one."""


class Revoke(_Request, frozen=True):
    right: Right


class DescribeFigure(_Request, frozen=True):
    skeleton: Any = None


Command = SetMirror | SetLayer | StartRecording | StopRecording | SetCamera | ListCameras | Follow
ServerCommand = ResetFigure | Revoke
_REQUESTS = msgspec.json.Decoder(Command | Next | ServerCommand | DescribeFigure)


def parse_request(message: Message) -> Command | Next | ServerCommand | Description:
    try:
        request: Command | Next | ServerCommand | DescribeFigure = _REQUESTS.decode(message)
        return parse_description(request.skeleton) if isinstance(request, DescribeFigure) else request
    except DescriptionError as error:
        raise ProtocolError(str(error)) from None
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise ProtocolError(f"That is no request of docs/protocol.md: {error}") from None


def text_message(kind: str, fields: Mapping[str, object]) -> str:
    return json.dumps({"type": kind, **fields}, separators=(",", ":"), allow_nan=False)


def hello_message(
    skeleton: Skeleton, unmatched: tuple[str, ...], displacers: Displacers, figure: Mapping[str, object] | None = None
) -> str:
    joints = {"names": skeleton.names, "parents": skeleton.parents, "centers_m": skeleton.centers_m.round(6).tolist()}
    face = {"expressions": EXPRESSIONS, "displacers": displacers.mixes, "unmatched": displacers.unmatched}
    fields = {"protocol": VERSION, "skeleton": joints, "unmatched": unmatched, "face": face, "figure": figure}
    return text_message("hello", {**fields, "contacts": list(CONTACTS)})


@dataclass(frozen=True, eq=False)
class PoseMessage:
    """Each form is made when the first viewer needs it, and once for all viewers."""

    frame: int
    pose: Pose
    mirrored: bool
    person: int = 1  # It is not sent: a socket carries one person's poses.

    @cached_property
    def binary(self) -> bytes:
        pose = self.pose
        face = b"" if pose.expressions is None else pose.expressions.astype("<f4").tobytes()
        # Four bytes, so that a client can still view the whole message as float32.
        resting = int(as_bits(pose.contacts)).to_bytes(4, "little") if any(pose.contacts[OTHER_THAN_SOLES]) else b""
        bits = pose.measured, *pose.contacts[SOLES], self.mirrored, face, resting
        flags = sum(bool(flag) << bit for bit, flag in enumerate(bits))
        header = _POSE_HEADER.pack(_POSE_KIND, flags, len(pose.rotations), self.frame % 2**32, pose.time_s)
        body = pose.translation_m.astype("<f4").tobytes() + pose.rotations.astype("<f4").tobytes()
        return header + body + face + resting

    @cached_property
    def compact(self) -> bytes:
        bits = self.pose.measured, *self.pose.contacts[SOLES], self.mirrored, self.pose.expressions is not None
        return compact_pose(self.frame, self.pose, int(as_bits(bits)))

    @cached_property
    def json(self) -> str:
        fields = {
            "frame": self.frame % 2**32,
            "time_s": self.pose.time_s,
            "measured": bool(self.pose.measured),
            "contacts": [bool(contact) for contact in self.pose.contacts[SOLES]],
            "all_contacts": [bool(contact) for contact in self.pose.contacts],
            "mirrored": self.mirrored,
            "translation_m": self.pose.translation_m.round(6).tolist(),
            "rotations": self.pose.rotations.round(6).tolist(),
        }
        if self.pose.expressions is not None:
            fields["expressions"] = self.pose.expressions.round(4).tolist()
        return text_message("pose", fields)


def sensor_message(frame: int, everyone: Sequence[Observation], captured_unix_s: float, jpeg: bytes = b"") -> bytes:
    """What the sensor saw: the points in each place, and its picture if it has one."""
    camera, layout = everyone[0].camera, everyone[0].layout
    fields = {
        "frame": frame % 2**32,
        "captured_unix_s": captured_unix_s,
        "size_px": camera and (camera.width_px, camera.height_px),
        "names": layout.points,
        "bones": layout.bones,
        "people": [
            {
                "points": _with_nulls(seen.points),
                "hands_px": [None if hand is None else _with_nulls(hand[:, PIXEL]) for hand in seen.hands],
            }
            for seen in everyone
        ],
    }
    text = text_message("sensor", fields).encode()
    return _SENSOR_HEADER.pack(_SENSOR_KIND, len(text)) + text + jpeg


def _with_nulls(values: Floats) -> object:
    return np.where(np.isfinite(values), values.round(3).astype(object), np.array(None)).tolist()
