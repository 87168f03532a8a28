"""The field of view that a video's or a picture's metadata states, as a 35 mm-equivalent focal length."""

import math
import os
import struct
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from capture.files.numbered_files import picture_sequences

# The equivalent goes by the diagonal, which makes the long side of a 4:3 sensor this many millimetres. A 16:9 video is
# cropped from that sensor and keeps its width.
PHONE_WIDTH_MM, FILM_WIDTH_MM = 34.6, 36.0
PLAUSIBLE_MM = 10, 1000
_APPLE_KEY = b"com.apple.quicktime.camera.focal_length.35mm_equivalent"
_EXIF_DIRECTORY, _EXIF_EQUIVALENT = 0x8769, 0xA405
_TEXT, _FLOATS = 1, {23: ">f", 24: ">d"}  # QuickTime's types of data. The others that are numbers are whole.
_MOST_BOXES, _DEEPEST = 256, 3


def stated_field_of_view_deg(path: Path) -> float | None:
    """Along the long side, of a video or of a folder of pictures. Damaged metadata states nothing."""
    with suppress(OSError, ValueError, TypeError, SyntaxError, struct.error):
        focal_mm, width_mm = _of_pictures(path) if path.is_dir() else _of_video(path)
        if PLAUSIBLE_MM[0] <= focal_mm <= PLAUSIBLE_MM[1]:
            return math.degrees(2 * math.atan(width_mm / 2 / focal_mm))
    return None


def _of_pictures(folder: Path) -> tuple[float, float]:
    from PIL import Image

    for first in (file for sequence in picture_sequences(folder) for file in islice(sequence.values(), 1)):
        with suppress(Image.DecompressionBombError), Image.open(first) as picture:
            is_film = abs(max(picture.size) / min(picture.size) - 3 / 2) < 0.02
            focal_mm = picture.getexif().get_ifd(_EXIF_DIRECTORY).get(_EXIF_EQUIVALENT, 0)
            return float(focal_mm), FILM_WIDTH_MM if is_film else PHONE_WIDTH_MM
    return 0.0, 0.0


def _of_video(path: Path) -> tuple[float, float]:
    with path.open("rb") as file:
        return next(_equivalents_mm(file, 0, file.seek(0, os.SEEK_END), 0), 0.0), PHONE_WIDTH_MM


def _boxes(file: BinaryIO, start: int, end: int) -> Iterator[tuple[bytes, int, int]]:
    """The type of each box in a stretch, and where its content starts and ends."""
    for _ in range(_MOST_BOXES):
        file.seek(start)
        head = file.read(16)
        size, header = (int.from_bytes(head[8:]), 16) if head[:4] == b"\0\0\0\1" else (int.from_bytes(head[:4]), 8)
        if not header <= size <= end - start:
            return
        yield head[4:8], start + header, start + size
        start += size


def _equivalents_mm(file: BinaryIO, start: int, end: int, depth: int) -> Iterator[float]:
    for kind, first, last in _boxes(file, start, end):
        if kind in (b"moov", b"trak", b"udta") and depth < _DEEPEST:
            yield from _equivalents_mm(file, first, last, depth + 1)
        elif kind == b"meta":
            file.seek(first)
            first += 4 * (file.read(4) == bytes(4))  # MP4 has a version here, and QuickTime has none.
            parts = {name: stretch for name, *stretch in _boxes(file, first, last)}
            if b"keys" in parts and b"ilst" in parts:
                keys = [_content(file, *at) for _, *at in _boxes(file, parts[b"keys"][0] + 8, parts[b"keys"][1])]
                for number, *at in _boxes(file, *parts[b"ilst"]):
                    if _APPLE_KEY in keys and int.from_bytes(number) == keys.index(_APPLE_KEY) + 1:
                        yield _number(_content(file, *at))


def _content(file: BinaryIO, start: int, end: int) -> bytes:
    file.seek(start)
    return file.read(min(end - start, 256))


def _number(data_box: bytes) -> float:
    kind, value = int.from_bytes(data_box[8:12]), data_box[16 : int.from_bytes(data_box[:4])]
    if kind in _FLOATS:
        return float(struct.unpack(_FLOATS[kind], value)[0])
    return float(value.removesuffix(b"mm")) if kind == _TEXT else float(int.from_bytes(value[:8]))
