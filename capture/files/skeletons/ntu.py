"""Kinect v2 bodies in the `.skeleton` text of the NTU RGB+D data set.

The first line counts the frames. A frame is a count of bodies; a body is a line that starts with its id, a count of
joints, and a line for each: x, y, z, two pairs of picture coordinates, a quaternion and the tracking state.
"""

import re
from collections.abc import Iterator
from itertools import islice
from typing import BinaryIO

import numpy as np

from capture.bodies import CAMERA_SPACE_TO_OURS, MAX_BODIES, RATE_HZ, SensorBody, SensorFrame
from capture.errors import BadContentError
from capture.files.text_lines import numbered_lines
from humanoid.arrays import Floats
from humanoid.layouts import KINECT_V2

JOINTS = len(KINECT_V2.points)
JOINT_FIELDS = 12
USED_FIELDS = (0, 1, 2, 11)

_Lines = Iterator[tuple[int, str]]


def recognizes(head: str) -> bool:
    """The first lines that hold data are a count of frames and a count of bodies."""
    lines = [line.strip() for line in head.splitlines() if line.strip() and not line.startswith("#")]
    return len(lines) > 1 and lines[0].isdecimal() and re.fullmatch(r"\d\d?", lines[1]) is not None


def read(file: BinaryIO, rate_hz: float = RATE_HZ) -> Iterator[SensorFrame]:
    lines = numbered_lines(file)
    stated_frames, frames = _count(*next(lines), "frames", 10**12), 0
    for number, line in lines:
        bodies = [_body(lines) for _ in range(_count(number, line, "bodies", MAX_BODIES))]
        yield SensorFrame(frames / rate_hz, KINECT_V2, bodies)
        frames += 1
    if frames < stated_frames:
        raise BadContentError(f"it is cut short of the {stated_frames} frames that its first line states")


def _count(number: int, line: str, what: str, most: int) -> int:
    if not re.fullmatch(r"\s*\d{1,12}\s*", line) or int(line) > most:
        raise BadContentError(f"line {number} should count the {what}")
    return int(line)


def _body(lines: _Lines) -> SensorBody:
    block = list(islice(lines, 2 + JOINTS))
    if len(block) < 2 + JOINTS:
        raise BadContentError(f"it is cut short at line {block[-1][0]}" if block else "it is cut short")
    if _count(*block[1], "joints", 1000) != JOINTS:
        raise BadContentError(f"line {block[1][0]} should count the {JOINTS} joints of a Kinect v2")
    try:
        table = _joint_table("".join([line for _, line in block[2:]]), JOINTS)
    except ValueError:
        number = next((number for number, line in block[2:] if not _is_joint(line)), block[2][0])
        raise BadContentError(f"line {number} should hold a joint's {JOINT_FIELDS} numbers") from None
    return SensorBody.of(block[0][1].split()[0], table[:, :3] * CAMERA_SPACE_TO_OURS, table[:, 3])


def _joint_table(text: str, joints: int) -> Floats:
    """x, y, z and state. The other fields are left unparsed: it saves time, and real files have `-∞` among them."""
    fields = text.replace(",", ".").split()
    if len(fields) != joints * JOINT_FIELDS:
        raise ValueError
    return np.array([fields[used::JOINT_FIELDS] for used in USED_FIELDS], dtype=float).T


def _is_joint(line: str) -> bool:
    try:
        _joint_table(line, 1)
    except ValueError:
        return False
    return True
