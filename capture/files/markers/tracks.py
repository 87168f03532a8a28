"""The markers of a file, as its reader gives them."""

from typing import NamedTuple

from capture.errors import BadContentError
from humanoid.arrays import Floats

MAX_SAMPLES = 30_000_000  # Frames times markers: an hour of 60 markers at 120 Hz is 26 million.
MAX_MARKERS = 2000

Tracks = dict[str, Floats]  # For each name of `labels`, (frames, 3), with NaN in gaps.


class MarkerTracks(NamedTuple):
    labels: list[str]
    times_s: Floats  # (frames,)
    points: Floats  # (frames, labels, 3), in the file's axes and unit. NaN in gaps.
    unit: str  # As stated, which may be wrong or empty.
    computed: frozenset[str] = frozenset()  # The labels of angles, forces and the like, which are no markers.


def check_size(frames: int, markers: int) -> None:
    if markers > MAX_MARKERS or frames * markers > MAX_SAMPLES:
        raise BadContentError(f"it has over {MAX_MARKERS} markers or {MAX_SAMPLES:,} samples", "Export it in parts.")
