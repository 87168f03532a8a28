"""TRC, the marker table of Motion Analysis and OpenSim."""

import re
from collections.abc import Iterator
from typing import BinaryIO

import numpy as np

from capture.errors import BadContentError
from capture.files.markers.tracks import MarkerTracks, check_size
from capture.files.text_lines import cells_of, numbered_lines
from humanoid.arrays import Floats

_LABELS = re.compile(r'^\W*frame\s*#"? *([\t;,| ])\W*time\b', re.IGNORECASE | re.MULTILINE)
_UNIT = re.compile(r"\b(mm|cm|m|in)\b", re.IGNORECASE)
_LARGEST_COUNT = 1e12  # Of frames or seconds.
_MISSING = {"", "na", "n/a", "#n/a", "null", "none"}


def recognizes(head: bytes) -> bool:
    text = head.decode(errors="replace").replace("\r", "\n").lower()
    return bool(_LABELS.search(text)) and ("datarate" in text or "pathfiletype" in text)


def read(file: BinaryIO) -> MarkerTracks:
    """Counts and rates in the header are often stale, so the rows alone say how many there are, and when."""
    lines, above = numbered_lines(file), ""
    for _, line in lines:
        if found := _LABELS.match(line):
            break
        above = line if re.search(r"\d", line) else above
    else:
        raise BadContentError("it has no line that starts with Frame# and Time")
    separator = next((mark for mark in "\t;|," if mark in line), found[1])
    labels = [cell for cell in cells_of(line, separator)[2:] if cell]
    rows, width = [], 2 + 3 * len(labels)
    for row in _rows(lines, separator, width):
        rows.append(row)
        check_size(len(rows), len(labels))
    if not rows or not labels:
        raise BadContentError("it has no frames" if labels else "it has no markers")
    table, unit = np.full((len(rows), width), np.nan), _UNIT.search(above)
    for whole, row in zip(table, rows, strict=True):
        whole[: len(row)] = row
    return MarkerTracks(labels, _times_s(table), table[:, 2:].reshape(len(table), -1, 3), unit[1] if unit else "")


def _rows(lines: Iterator[tuple[int, str]], separator: str, width: int) -> Iterator[Floats]:
    for number, line in lines:
        cells = [cell.lower() for cell in cells_of(line, separator)]
        filled = [cell for cell in cells if cell]
        if not filled or re.fullmatch(r"x\d*", filled[0]):  # The row of X1, Y1, Z1.
            continue
        # Writers leave off the empty cells of the last markers, but never part of one, and they end the line.
        # Markers beyond the named ones are unlabelled.
        is_cut = len(cells) < width and (not line.endswith("\n") or separator == " ")
        if is_cut or (len(filled) - 2) % 3:
            raise BadContentError(f"line {number} has {len(filled)} values where its markers need {width}")
        plain = ["nan" if cell in _MISSING else cell.replace(",", ".").replace("\u2212", "-") for cell in cells[:width]]
        try:
            yield np.array(plain, float)
        except ValueError as error:
            raise BadContentError(f"line {number} holds something other than numbers ({error})") from None


def _times_s(table: Floats) -> Floats:
    """Times are often rounded to less than the rate needs, so they are evened out if the frame numbers allow it."""
    counts = np.where(np.abs(table[:, :2]) < _LARGEST_COUNT, table[:, :2], np.nan)
    numbers, times_s = (counts - counts[0]).T
    if len(table) > 1 and (np.diff(numbers) > 0.5).all() and times_s[-1] > 0:
        step_s = times_s[-1] / numbers[-1]
        if np.abs(numbers * step_s - times_s).max() < max(step_s, 0.01):
            times_s = numbers * step_s
    if not (np.diff(times_s) > 0).all() or not np.isfinite(times_s).all():
        raise BadContentError("its times do not increase from row to row")
    return np.asarray(times_s, float)
