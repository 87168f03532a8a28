"""Kinect joints in plain tables of numbers, told apart by their width."""

from collections.abc import Callable, Iterator
from itertools import chain, count, islice
from typing import BinaryIO

import numpy as np

from capture.kinect import CAMERA_SPACE_TO_OURS, RATE_HZ, BadContentError, Body, SensorFrame
from capture.number_rows import is_number_row, number_rows
from capture.text_lines import numbered_lines
from humanoid.arrays import Floats
from humanoid.layouts import KINECT_V1, KINECT_V2

TICKS_PER_SECOND = 1e7
MSR_RATE_HZ = 15.0
MSR_POINTS = """l_shoulder r_shoulder shoulder_center spine l_hip r_hip pelvis l_elbow r_elbow l_wrist r_wrist
    l_hand r_hand l_knee r_knee l_ankle r_ankle l_foot r_foot head"""


def _timed_v2(rows: Iterator[Floats]) -> Iterator[SensorFrame]:
    """A time in 100 ns ticks, then x, y, z and tracking state for each joint."""
    for row in rows:
        joints = row[1:].reshape(-1, 4)
        body = Body.of(0, joints[:, :3] * CAMERA_SPACE_TO_OURS, joints[:, 3])
        yield SensorFrame(float(row[0]) / TICKS_PER_SECOND, KINECT_V2, [body])


def _numbered_v1(rows: Iterator[Floats]) -> Iterator[SensorFrame]:
    """UTKinect: a frame number, then x, y and z for each joint."""
    for row in rows:
        yield SensorFrame(
            float(row[0]) / RATE_HZ, KINECT_V1, [Body.of(0, row[1:].reshape(-1, 3) * CAMERA_SPACE_TO_OURS)]
        )


def _msr_action(rows: Iterator[Floats]) -> Iterator[SensorFrame]:
    """MSR Action3D: a row for each joint. Its fourth column, a confidence, is 0 on good joints too, so it is unused."""
    order = [MSR_POINTS.split().index(point) for point in KINECT_V1.points]
    for frame in count():
        joints = list(islice(rows, len(order)))
        if not joints:
            return
        if len(joints) < len(order):
            raise BadContentError(f"it is cut short, with {len(joints)} of the last frame's {len(order)} rows")
        yield SensorFrame(
            frame / MSR_RATE_HZ, KINECT_V1, [Body.of(0, np.array(joints)[order, :3] * CAMERA_SPACE_TO_OURS)]
        )


READERS_BY_WIDTH: dict[int, Callable[[Iterator[Floats]], Iterator[SensorFrame]]] = {
    1 + 4 * len(KINECT_V2.points): _timed_v2,
    1 + 3 * len(KINECT_V1.points): _numbered_v1,
    4: _msr_action,
}


def recognizes(head: str) -> bool:
    is_other_format = head.lstrip().startswith(("HIERARCHY", "{", "[", "<"))
    return not is_other_format and any(map(is_number_row, head.splitlines()))


def read(file: BinaryIO) -> Iterator[SensorFrame]:
    rows = number_rows(numbered_lines(file))
    for first in islice(rows, 1):
        if len(first) not in READERS_BY_WIDTH:
            known = "101 (Kinect v2), 61 (UTKinect) or 4 (MSR Action3D)"
            raise BadContentError(f"its first row of numbers has {len(first)} columns, not {known}")
        yield from READERS_BY_WIDTH[len(first)](chain([first], rows))
