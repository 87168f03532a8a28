"""Tells a video file that is cut short. Decoders do not: to them it merely ends early.

Stated frame counts and durations are often wrong in whole files, but the stated sizes of a container's parts are not.
"""

import math
import os
from pathlib import Path
from typing import BinaryIO

MATROSKA_MAGIC = bytes.fromhex("1a45dfa3")
MP4_BOXES = (b"ftyp", b"moov", b"mdat", b"moof", b"free", b"wide", b"skip")


def is_cut_short(path: Path) -> bool:
    """Whether an MP4, QuickTime, Matroska, WebM or AVI file is smaller than it says."""
    with path.open("rb") as file:
        head = file.read(12)
        file.seek(0)
        if head[4:8] in MP4_BOXES:
            stated_size = _mp4_size(file)
        elif head.startswith(MATROSKA_MAGIC):
            stated_size = _matroska_size(file)
        elif head.startswith(b"RIFF") and head[4:8] != b"\xff" * 4:  # All ones where the writer could not seek back.
            stated_size = 8 + int.from_bytes(head[4:8], "little")
        else:
            return False
    return stated_size > path.stat().st_size


def is_bare_stream(path: Path) -> bool:
    """Whether it is H.264, H.265 or JPEG pictures with no container, and so with no times."""
    with path.open("rb") as file:
        head = file.read(8)
    is_nal_unit = head.startswith(b"\0\0\0\1") and head[4:8] not in MP4_BOXES
    return is_nal_unit or (head.startswith(b"\xff\xd8\xff") and path.suffix.lower() not in (".jpg", ".jpeg"))


def played_length_s(path: Path) -> float:
    """An MP4 or QuickTime file that was trimmed without encoding keeps frames that it does not play. Else infinite."""
    with path.open("rb") as file:
        while (box := file.read(48))[4:8] in MP4_BOXES and box[12:16] != b"mvhd":
            size = int.from_bytes(box[8:16] if box[:4] == b"\0\0\0\1" else box[:4])
            if not 8 <= size <= path.stat().st_size:
                return math.inf
            file.seek(size - len(box), os.SEEK_CUR)
    rate, length = (box[36:40], box[40:48]) if box[16:17] == b"\1" else (box[28:32], box[32:36])
    is_stated = box[12:16] == b"mvhd" and any(rate) and any(length)
    return int.from_bytes(length) / int.from_bytes(rate) if is_stated else math.inf


def _mp4_size(file: BinaryIO) -> int:
    """The end of the last box that is known. Phones append data of their own after it."""
    end = 0
    while (box := file.read(16))[4:8] in MP4_BOXES:
        size = int.from_bytes(box[:4])
        size = int.from_bytes(box[8:]) if size == 1 else size
        if size < 8:  # Zero means "to the end of the file".
            break
        end += size
        if end > file.seek(0, os.SEEK_END):
            break
        file.seek(end)
    return end


def _matroska_size(file: BinaryIO) -> int:
    """The end of the second element, the segment, or 0 for a stream that was written without its size."""
    end = 0
    for _ in range(2):
        field = file.read(12)[4:]
        width = 9 - field[0].bit_length() if field else 8
        unknown = (1 << 7 * width) - 1
        size = int.from_bytes(field[:width]) & unknown
        if size == unknown:
            return 0
        end += 4 + width + size
        file.seek(min(end, file.seek(0, os.SEEK_END)))
    return end
