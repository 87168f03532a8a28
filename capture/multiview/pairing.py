"""Which source is which camera of a calibration."""

import re
from pathlib import Path

from capture.calibration.camera import CalibratedCamera
from capture.calibration.files import read_cameras
from capture.files.folders import is_one_recording
from capture.files.patterns import expanded, natural_order
from capture.sources import VIDEO_SUFFIXES, CameraSet, is_file, is_picture_feed
from capture.tracking import Tracking
from humanoid.errors import HanimLiveError

MAX_CAMERAS = 16  # Every pair of them is compared.


def paired(camera_set: CameraSet, tracking: Tracking) -> dict[str, CalibratedCamera]:
    """By name if every file is named like a camera, or else in order. A folder stands for the recordings in it."""
    if tracking.people > 1 or tracking.legend:
        raise HanimLiveError("Several cameras follow one person in pictures. Leave out --people and --layout.")
    cameras = read_cameras(camera_set.calibration)
    sources = [source for text in camera_set.sources for name in expanded(text) for source in _within(name)]
    if not 2 <= len(set(sources)) == len(sources) <= MAX_CAMERAS:
        raise HanimLiveError(f"--cameras needs 2 to {MAX_CAMERAS} sources. Name one for each camera, once.")
    if not (all(map(is_file, sources)) or all(map(is_picture_feed, sources))):
        raise HanimLiveError("--cameras needs recordings, or else live cameras and streams. Name only one kind.")
    by_name = {_plain(camera.name): camera for camera in cameras}
    # A live camera's number is only the order in which the system found it.
    names = [_plain(Path(source).stem) for source in sources if is_file(source)]
    if len(by_name) == len(cameras) and len(by_name.keys() & set(names)) == len(sources):
        return {source: by_name[name] for source, name in zip(sources, names, strict=True)}
    if len(sources) != len(cameras):
        raise HanimLiveError(
            f"{camera_set.calibration} has the cameras {', '.join(camera.name for camera in cameras)}, but there are "
            f"{len(sources)} sources. Give one for each in that order, or name the files like their cameras."
        )
    return dict(zip(sources, cameras, strict=True))


def _within(source: str) -> list[str]:
    folder = Path(source)
    if not (is_file(source) and folder.is_dir()) or is_one_recording(folder):
        return [source]
    entries = sorted((entry for entry in folder.iterdir() if not entry.name.startswith(".")), key=natural_order)
    sequences = [entry for entry in entries if is_one_recording(entry)]
    return list(map(str, sequences or (entry for entry in entries if entry.suffix.lower() in VIDEO_SUFFIXES)))


def _plain(name: str) -> str:
    """`cam_01`, `Camera 1`, `cam01_json` and `1` are alike."""
    return re.sub(r"^(cam(era)?)?0*(?=\d)|json$", "", re.sub(r"[\W_]", "", name.lower()))
