"""Rows of numbers from a text table, however a program or a spreadsheet saved it."""

import csv
import re
from collections.abc import Iterable, Iterator

import numpy as np

from capture.kinect import BadContentError
from humanoid.arrays import Floats

# A comma is tried last, since beside any other separator it is a decimal mark.
SEPARATORS = ";\t| ,"
MIN_COLUMNS = 4
NUMBER = re.compile(r"[-+\u2212(]?[.,]?\d[\d.,]*(e[-+]?\d+)?[-)]?", re.IGNORECASE)
MISSING = frozenset({"", "na", "n/a", "#n/a", "null", "none"})


def number_rows(lines: Iterable[tuple[int, str]]) -> Iterator[Floats]:
    """The first row of numbers sets the separator and the width. Titles and headers above it are passed over.

    An empty cell is NaN. Raises BadContentError at a later row that does not fit.
    """
    separator, width, headers = "", 0, set()
    for number, line in lines:
        if not separator:
            separator, width = _shape(line)
            if not separator:
                headers.add(line.strip())
                continue
        cells = _cells(line, separator)
        if not any(cells) or line.strip() in headers:  # Headers come again where files were joined.
            continue
        if len(cells) < width or any(cells[width:]):
            raise BadContentError(f"line {number} has {_filled(cells)} values where the first row has {width}")
        try:
            yield _numbers(cells[:width])
        except ValueError as error:
            raise BadContentError(f"line {number} holds something other than numbers ({error})") from None


def is_number_row(line: str) -> bool:
    return _shape(line)[1] > 0


def _shape(line: str) -> tuple[str, int]:
    """The separator and the count of columns, if `line` is mostly numbers: one bad cell does not make it a title."""
    for separator in SEPARATORS:
        cells = _cells(line, separator)
        filled = [cell for cell in cells if cell]
        numbers = sum(NUMBER.fullmatch(cell) is not None for cell in filled)
        is_column_numbers = filled == [str(n) for n in range(len(filled))]  # How pandas heads unnamed columns.
        if (
            numbers >= max(MIN_COLUMNS - 1, 0.7 * len(filled))
            and _filled(cells) >= MIN_COLUMNS
            and not is_column_numbers
        ):
            return separator, _filled(cells)
    return "", 0


def _cells(line: str, separator: str) -> list[str]:
    if separator == " ":
        # After a comma, a space is padding and not the separator.
        return [line] if ", " in line else [cell.strip('"') for cell in line.split()]
    return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]


def _filled(cells: list[str]) -> int:
    """The count of cells without the empty ones at the end."""
    return next((len(cells) - back for back, cell in enumerate(reversed(cells)) if cell), 0)


def _numbers(cells: list[str]) -> Floats:
    try:
        return np.array(cells, dtype=float)
    except ValueError:
        plain = ["nan" if cell.lower() in MISSING else cell.replace(",", ".").replace("\u2212", "-") for cell in cells]
        return np.array(plain, dtype=float)
