"""C3D, the binary format of optical systems."""

import os
import struct
import warnings
from typing import Any, BinaryIO

import numpy as np

from capture.errors import BadContentError
from capture.files.markers.segments import points_of
from capture.files.markers.tracks import MarkerTracks, check_size

_KEY = 0x50
_PROCESSORS = 84, 85, 86  # Intel, DEC and MIPS.
_BLOCK_BYTES = 512
_WORD = 1 << 16  # The header counts frames in 16 bits. Past that, writers stop counting or start again.
_POSE_NUMBERS = 17  # A 4 by 4 matrix, column by column, and a residual.
_COMPUTED = "ANGLES", "FORCES", "MOMENTS", "POWERS", "SCALARS", "REACTIONS"
# What the library raises for a damaged file. An OSError is a seek to before its start.
_DAMAGE = AssertionError, ArithmeticError, AttributeError, LookupError, OSError, TypeError, ValueError, struct.error


def recognizes(head: bytes) -> bool:
    """The first byte counts the blocks to the parameters, whose fourth byte names a processor."""
    at = (head[0] - 1) * _BLOCK_BYTES + 3 if head else -1
    return 0 < at < len(head) and head[1] == _KEY and head[at] in _PROCESSORS and b"\0" in head[:_BLOCK_BYTES]


def read(file: BinaryIO) -> MarkerTracks:
    import c3d

    class Reader(c3d.Reader):  # type: ignore[misc]
        def _check_metadata(self) -> None:
            """The library refuses a header that differs from the parameters by a rounding, as many writers' do."""

        @property
        def point_scale(self) -> float:
            """Where the two differ by more, the header's is the one that was used."""
            return float(self.header.scale_factor)

        # The library's own are 16-bit numbers, which overflow. These say how many frames it is to read.
        first_frame, last_frame = 1, 0

    try:
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            reader = Reader(file)
            if not 0 < float(reader.point_rate) < np.inf:
                raise BadContentError("it states no rate")
            return (_markers if reader.point_used else _segments)(reader, file, _stated_frames(reader))
    except _DAMAGE as error:
        raise BadContentError("its C3D header or parameters are damaged") from error


def _stated_frames(reader: Any) -> int:
    """The header's count, unless a parameter with more room for one states a greater."""
    in_header = int(reader.header.last_frame) - int(reader.header.first_frame) + 1
    if all(ends := [reader.get(f"TRIAL:ACTUAL_{end}_FIELD") for end in ("START", "END")]):
        words = [np.frombuffer(end.bytes_value, ">u2" if reader.proc_type == "MIPS" else "<u2") for end in ends]
        first, last = (sum(int(word) * _WORD**place for place, word in enumerate(own[:2])) for own in words)
        if last >= int(reader.header.last_frame):
            return last - first + 1
    counts = [reader.get(f"POINT:{name}") for name in ("LONG_FRAMES", "FRAMES")]
    long = [int(count.float_value) for count in counts if count and count.bytes_per_element == 4]
    return next((count for count in long if count >= _WORD - 1), in_header)


def _markers(reader: Any, file: BinaryIO, stated_frames: int) -> MarkerTracks:
    count = int(reader.point_used)
    frame_bytes = (4 * count + int(reader.analog_used) * int(reader.analog_per_frame)) * (
        4 if reader.point_scale < 0 else 2
    )
    end = _rotations_start(reader) or file.seek(0, os.SEEK_END)
    fitting = (end - (int(reader.header.data_block) - 1) * _BLOCK_BYTES) // frame_bytes
    padding = _BLOCK_BYTES // frame_bytes + 1
    has_stopped = int(reader.header.last_frame) in (_WORD - 1, _WORD // 2 - 1)
    has_wrapped = fitting > stated_frames + padding and (fitting - stated_frames) % _WORD <= padding
    reader.last_frame = max(fitting, stated_frames) if has_stopped or has_wrapped else stated_frames
    check_size(reader.last_frame, count)
    frames = [np.where(points[:, 3:4] < 0, np.nan, points[:, :3]) for _, points, _ in reader.read_frames()]
    _check_whole(len(frames), stated_frames)
    while len(frames) > max(stated_frames, fitting - padding, 1) and not frames[-1].any():
        frames.pop()  # Zeros fill the last block.
    labels = _strings(reader, *(f"POINT:LABELS{more}" for more in ("", *range(2, 9))))[:count]
    labels += [f"*{number}" for number in range(len(labels), count)]
    computed = frozenset(_strings(reader, *(f"POINT:{kind}" for kind in _COMPUTED)))
    times_s = np.arange(len(frames)) / float(reader.point_rate)
    return MarkerTracks(labels, times_s, np.array(frames, float), _unit(reader), computed)


def _segments(reader: Any, file: BinaryIO, stated_frames: int) -> MarkerTracks:
    used = reader.get("ROTATION:USED")
    if not (used and (count := int(used.uint16_value)) and (start := _rotations_start(reader))):
        holds = "only analog channels, such as forces" if reader.analog_used else "no markers"
        raise BadContentError(f"it has {holds}", "Export it with its labelled markers.")
    ratio = reader.get("ROTATION:RATIO")
    per_frame = max(int(ratio.uint16_value), 1) if ratio else 1
    check_size(frames := stated_frames * per_frame, count * _POSE_NUMBERS // 3)
    file.seek(start)
    data = file.read(max(frames, 0) * count * _POSE_NUMBERS * 4)
    _check_whole(whole := len(data) // (count * _POSE_NUMBERS * 4), frames)
    numbers = np.frombuffer(data, "<f4", whole * count * _POSE_NUMBERS).reshape(whole, count, -1).astype(float)
    poses = np.where(numbers[..., -1:] < 0, np.nan, numbers[..., :-1]).reshape(whole, count, 4, 4).mT
    labels, points = points_of(_strings(reader, "ROTATION:LABELS")[:count], poses)
    return MarkerTracks(labels, np.arange(whole) / float(reader.point_rate) / per_frame, points, _unit(reader))


def _rotations_start(reader: Any) -> int:
    """In bytes, or 0 if there are none."""
    start, used = reader.get("ROTATION:DATA_START"), reader.get("ROTATION:USED")
    return max(int(start.uint16_value) - 1, 0) * _BLOCK_BYTES if start and used and used.uint16_value else 0


def _check_whole(frames: int, stated: int) -> None:
    if frames < max(stated - 1, 1):  # Some writers count one too many.
        raise BadContentError(
            f"it is cut short, with {frames} of {stated} frames" if stated > 0 else "it has no frames"
        )


def _strings(reader: Any, *names: str) -> list[str]:
    return [str(text).strip() for name in names if (texts := reader.get(name)) for text in texts.string_array]


def _unit(reader: Any) -> str:
    return str(unit.string_value) if (unit := reader.get("POINT:UNITS")) else ""
