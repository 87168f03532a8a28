"""Reads the calibration files of Pose2Sim, Anipose, Caliscope and Qualisys, told apart by their content."""

import re
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np

from capture.calibration import qualisys
from capture.calibration.camera import CalibratedCamera
from capture.calibration.tables import BadCameraError, camera_from
from capture.files.toml_files import parse_toml
from humanoid.errors import HanimLiveError
from humanoid.units import UNITS_M

Tables = list[tuple[str, dict[str, Any]]]  # Each camera's name and table.

MAX_BYTES = 64 << 20  # Older Caliscope keeps every corner that it saw in the same file.
MAX_CAMERAS = 256
WIDEST_RIG_M = 50.0  # And, in millimetres, the narrowest.
LEAST_GAP_M = 0.001

_CAMERA_KEYS = {"matrix", "distortions", "size", "rotation", "translation"}
_NOT_CAMERAS = ("metadata", "capture_volume", "charuco", "checkerboard")


def read_cameras(path: Path) -> list[CalibratedCamera]:
    """In metres, and in the order in which the file's own tool pairs them with videos. Raises HanimLiveError."""
    tables, unit = _tables(path)
    cameras = _cameras(path, tables, is_placed=True)
    gaps = {(a.name, b.name): np.linalg.norm(a.position_m - b.position_m) for a, b in combinations(cameras, 2)}
    if unit is None:  # Anipose keeps the unit that its board was measured in, and does not say which.
        spread = max(gaps.values(), default=np.linalg.norm(cameras[0].position_m))
        unit = "mm" if spread > WIDEST_RIG_M else "m"
    for (first, second), gap in gaps.items():
        if gap * UNITS_M[unit] < LEAST_GAP_M:
            raise HanimLiveError(
                f"Cameras {first} and {second} in {path} stand in the same place. Calibrate their positions too."
            )
    return [replace(camera, translation_m=camera.translation_m * UNITS_M[unit]) for camera in cameras]


def read_lenses(path: Path) -> list[CalibratedCamera]:
    """The same cameras, all at the origin, from a file that need not say where they stand."""
    return _cameras(path, _tables(path)[0], is_placed=False)


def read_toml(path: Path, kind: str) -> dict[str, Any]:
    """`kind` says what the file should have been."""
    return _parsed(_content(path, kind), path, kind)


def _content(path: Path, kind: str) -> bytes:
    if not path.is_file():
        raise HanimLiveError(f"{path} {'is not a file' if path.exists() else 'does not exist'}. Name {kind}.")
    if path.stat().st_size > MAX_BYTES:
        raise HanimLiveError(f"{path} is over {MAX_BYTES >> 20} MB. Name {kind}.")
    return path.read_bytes()


def _parsed(content: bytes, path: Path, kind: str) -> dict[str, Any]:
    try:
        return parse_toml(content)
    except ValueError as error:
        raise HanimLiveError(f"{path} is not TOML in UTF-8: {error}. Mend it, or name {kind}.") from error


def _tables(path: Path) -> tuple[Tables, str | None]:
    """With the unit of length, if it is known."""
    kind = "a calibration from `hanim-live calibrate`, Pose2Sim, Anipose, Caliscope or Qualisys"
    content = _content(path, kind)
    if re.match(rb"(\xef\xbb\xbf)?\s*<", content):
        try:
            tables, unit = _by_number(list(qualisys.camera_tables(content).items())), "m"
        except ValueError as error:
            raise HanimLiveError(f"Cannot read {path}: {error}. Export it again, or name {kind}.") from error
    else:
        document = _parsed(content, path, kind)
        tables, metadata = _toml_tables(document), document.get("metadata")
        unit = str(metadata.get("units", "")).lower() if isinstance(metadata, dict) else ""
        if unit and unit not in UNITS_M:
            raise HanimLiveError(f"'{unit}' in {path} is not a unit. Choose {', '.join(UNITS_M)}.")
    if not 1 <= len(tables) <= MAX_CAMERAS:
        raise HanimLiveError(f"{path} has {len(tables)} cameras in use, not 1 to {MAX_CAMERAS}. Name {kind}.")
    return tables, unit or None


def _toml_tables(document: dict[str, Any]) -> Tables:
    """Caliscope has [cameras.0], and had [cam_0] with a `port`. The others have a table for each, under any key."""
    nested = document.get("cameras")
    if isinstance(nested, dict):
        document = {f"cam_{number}": table for number, table in nested.items()}
    tables = [
        (str(table.get("name", key)), table)
        for key, table in document.items()
        if isinstance(table, dict) and key not in _NOT_CAMERAS and _CAMERA_KEYS & table.keys()
        if table.get("ignore") is not True
    ]
    is_caliscope = isinstance(nested, dict) or any("port" in table for _, table in tables)
    return _by_number(tables) if is_caliscope else tables


def _by_number(tables: Tables) -> Tables:
    """So that cam_2 comes before cam_10."""
    return sorted(tables, key=lambda named: re.sub(r"\d+", lambda digits: digits[0].zfill(20), named[0]))


def _cameras(path: Path, tables: Tables, *, is_placed: bool) -> list[CalibratedCamera]:
    cameras = []
    for name, table in tables:
        try:
            cameras.append(camera_from(name, table, is_placed=is_placed))
        except BadCameraError as error:
            raise HanimLiveError(f"Camera {name} in {path} {error}. Mend it, or calibrate again.") from error
    return cameras
