"""Which folders are one recording, with a file for each frame."""

from pathlib import Path

from capture.files.numbered_files import picture_sequences
from capture.files.skeletons import openpose
from capture.sources import VIDEO_SUFFIXES

SENSOR_SUFFIXES = VIDEO_SUFFIXES | {".skeleton", ".c3d", ".trc"}
FEWEST_PICTURES = 5  # Fewer are more likely snapshots or textures.


def is_one_recording(path: Path, suffixes: frozenset[str] = SENSOR_SUFFIXES) -> bool:
    """Pictures count only with no recordings beside them, so that a folder of those is not taken for its thumbnails."""
    if not path.is_dir():
        return False
    if openpose.is_sequence(path):
        return True
    has_pictures = any(len(numbered) >= FEWEST_PICTURES for numbered in picture_sequences(path))
    beside = (entry for entry in path.iterdir() if not entry.name.startswith("."))
    return has_pictures and not any(entry.is_dir() or entry.suffix.lower() in suffixes for entry in beside)
