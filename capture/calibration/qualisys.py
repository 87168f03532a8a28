"""The video cameras of a Qualisys calibration (.qca.txt), as the tables that the TOML formats hold."""

from typing import Any

import numpy as np
from lxml import etree

from capture.calibration.tables import MAX_NUMBER

SUBPIXELS = 64
MAX_BYTES = 4 << 20  # A camera takes one kilobyte.
_TURN_OVER = np.diag([1.0, -1.0, -1.0])  # A Qualisys camera has +Y up, and looks along -Z.


def camera_tables(content: bytes) -> dict[str, dict[str, Any]]:
    """By serial number, in metres. Raises ValueError."""
    if len(content) > MAX_BYTES:
        raise ValueError(f"it is over {MAX_BYTES >> 20} MB")
    try:
        root = etree.fromstring(content, etree.XMLParser(resolve_entities=False))
    except etree.XMLSyntaxError as error:
        raise ValueError(str(error)) from error
    cameras = [camera for camera in root.findall("cameras/camera") if camera.get("active") != "0"]
    filming = [each for each in cameras if any(word in each.get("model", "").lower() for word in ("video", "none"))]
    return {camera.get("serial", ""): _table(camera) for camera in filming or cameras}


def _table(camera: etree._Element) -> dict[str, Any]:
    def numbers(tag: str, *names: str) -> list[float]:
        element = camera.find(tag)
        try:
            values = [float("" if element is None else element.get(name, "")) for name in names]
        except ValueError:
            values = [np.nan]
        if not (np.abs(values) < MAX_NUMBER).all():
            raise ValueError(f"camera {camera.get('serial')} lacks a number in <{tag}>")
        return values

    left, top, right, bottom = numbers("fov_video", "left", "top", "right", "bottom")
    lens = numbers("intrinsic", "focalLengthU", "focalLengthV", "centerPointU", "centerPointV")
    across, down, centre_x, centre_y = (value / SUBPIXELS for value in lens)
    bending = "radialDistortion1", "radialDistortion2", "tangentalDistortion1", "tangentalDistortion2"
    turn = numbers("transform", *(f"r{row}{column}" for row in "123" for column in "123"))
    rotation = _TURN_OVER @ np.reshape(turn, (3, 3))
    return {
        "size": [right - left + 1, bottom - top + 1],
        "matrix": [[across, 0, centre_x - left], [0, down, centre_y - top], [0, 0, 1]],
        "distortions": numbers("intrinsic", *bending, "radialDistortion3"),
        "rotation": rotation,
        "translation": -rotation @ numbers("transform", "x", "y", "z") / 1000,
    }
