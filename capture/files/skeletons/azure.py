"""Azure Kinect bodies in the JSON of the Body Tracking SDK's `offline_processor` sample."""

from collections.abc import Iterator
from typing import Any, BinaryIO

import numpy as np

from capture.bodies import SensorBody, SensorFrame
from capture.errors import BadContentError
from capture.files.skeletons.json_items import read_items
from humanoid.layouts import AZURE_KINECT, AZURE_KINECT_26_POINTS

DEPTH_CAMERA_TO_OURS = np.array([1.0, -1.0, -1.0]) / 1000  # Millimetres, +Y down, +Z away.
TELLING_KEYS = ('"k4abt_sdk_version"', '"bone_list"', '"joint_positions"', '"timestamp_usec"')


def recognizes(head: str) -> bool:
    return head.lstrip().startswith("{") and any(key in head for key in TELLING_KEYS)


def read(file: BinaryIO) -> Iterator[SensorFrame]:
    return read_items(file, "frames.item", _frame)


def _frame(frame: Any) -> SensorFrame:
    return SensorFrame(float(frame["timestamp_usec"]) / 1e6, AZURE_KINECT, list(map(_body, frame["bodies"])))


def _body(body: Any) -> SensorBody:
    positions = np.array(body["joint_positions"], dtype=float)
    if positions.shape == (len(AZURE_KINECT_26_POINTS), 3):
        by_name = dict(zip(AZURE_KINECT_26_POINTS, positions, strict=True))
        positions = np.array([by_name.get(point, np.zeros(3)) for point in AZURE_KINECT.points])
    if positions.shape != (len(AZURE_KINECT.points), 3):
        raise BadContentError("a body has neither the 32 joints of the Body Tracking SDK nor its earlier 26")
    return SensorBody.of(str(body["body_id"]), positions * DEPTH_CAMERA_TO_OURS)
