"""Kinect v2 bodies in Kinectron's JSON recordings: a list of single bodies, or of frames that hold `bodies`."""

from collections.abc import Iterator
from itertools import groupby, islice
from typing import Any, BinaryIO

import numpy as np

from capture.bodies import CAMERA_SPACE_TO_OURS, MAX_BODIES, TRACKED, SensorBody, SensorFrame
from capture.errors import BadContentError
from capture.files.skeletons.json_items import read_items
from humanoid.layouts import KINECT_V2


def recognizes(head: str) -> bool:
    return head.lstrip().startswith("[") and ('"cameraX"' in head or '"record_timestamp"' in head)


def read(file: BinaryIO) -> Iterator[SensorFrame]:
    for time_s, frames in groupby(read_items(file, "item", _frame), key=lambda frame: frame.time_s):
        bodies = (body for frame in frames for body in frame.bodies)
        yield SensorFrame(time_s, KINECT_V2, list(islice(bodies, MAX_BODIES + 1)))  # Enough to be refused.


def _frame(item: Any) -> SensorFrame:
    bodies = [_body(body) for body in item.get("bodies", [item]) if body.get("tracked", True)]
    return SensorFrame(float(item["record_timestamp"]) / 1000, KINECT_V2, bodies)


def _body(body: Any) -> SensorBody:
    rows = [(j["cameraX"], j["cameraY"], j["cameraZ"], j.get("trackingState", TRACKED)) for j in body["joints"]]
    if len(rows) != len(KINECT_V2.points):
        raise BadContentError(f"a body has {len(rows)} joints, not the {len(KINECT_V2.points)} of a Kinect v2")
    table = np.array(rows, dtype=float)
    return SensorBody.of(str(body.get("trackingId")), table[:, :3] * CAMERA_SPACE_TO_OURS, table[:, 3])
