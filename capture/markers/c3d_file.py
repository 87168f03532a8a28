"""C3D, the binary format of optical systems."""

import struct
import warnings
from typing import BinaryIO

import numpy as np

from capture.errors import BadContentError
from capture.markers.recording import Recording, check_size

_KEY = 0x50
_PROCESSORS = 84, 85, 86  # Intel, DEC and MIPS.
_BLOCK_BYTES = 512
# What the library raises for a damaged file. An OSError is a seek to before its start.
_DAMAGE = AssertionError, ArithmeticError, AttributeError, LookupError, OSError, TypeError, ValueError, struct.error


def recognizes(head: bytes) -> bool:
    """The first byte counts the blocks to the parameters, whose fourth byte names a processor."""
    at = (head[0] - 1) * _BLOCK_BYTES + 3 if head else -1
    return 0 < at < len(head) and head[1] == _KEY and head[at] in _PROCESSORS and b"\0" in head[:_BLOCK_BYTES]


def read(file: BinaryIO) -> Recording:
    import c3d

    class Reader(c3d.Reader):  # type: ignore[misc]
        def _check_metadata(self) -> None:
            """The library refuses a header that differs from the parameters by a rounding, as many writers' do."""

        @property
        def point_scale(self) -> float:
            """Where the two differ by more, the header's is the one that was used."""
            return float(self.header.scale_factor)

    try:
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            reader = Reader(file)
            count, rate_hz = int(reader.point_used), float(reader.point_rate)
            if count == 0 or not 0 < rate_hz < np.inf:
                raise BadContentError("it has no markers or no rate")
            stated_frames = int(reader.frame_count)
            check_size(stated_frames, count)
            lists = (reader.get(f"POINT:LABELS{more}") for more in ("", *range(2, 9)))
            labels = [str(label).strip() for names in lists if names for label in names.string_array][:count]
            unit = reader.get("POINT:UNITS")
            frames = [np.where(points[:, 3:4] < 0, np.nan, points[:, :3]) for _, points, _ in reader.read_frames()]
            unit_name = unit.string_value if unit else ""
    except _DAMAGE as error:
        raise BadContentError("its C3D header or parameters are damaged") from error
    if len(frames) < max(stated_frames - 1, 1):  # Some writers count one too many.
        raise BadContentError(f"it is cut short, with {len(frames)} of {stated_frames} frames")
    return Recording(labels, np.arange(len(frames)) / rate_hz, np.array(frames, float)[:, : len(labels)], unit_name)
