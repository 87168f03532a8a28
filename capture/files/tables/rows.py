"""Rows of numbers from a text table, however a program or a spreadsheet saved it."""

import math
import re
from collections.abc import Container, Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from itertools import chain
from typing import NamedTuple

import numpy as np

from capture.bodies import INFERRED, TRACKED
from capture.errors import BadContentError
from capture.files.text_lines import cells_of, is_comment
from humanoid.arrays import Floats

# A comma is tried last, since beside any other separator it is a decimal mark.
SEPARATORS = ";\t| ,"
MIN_COLUMNS = 3
MAX_TITLES = 20  # The lines above the first row that are kept, from each end.
NUMBER = re.compile(r"[-+\u2212(]?[.,]?\d[\d.,\xa0\u202f]*(e[-+]?\d+)?[-)]?", re.IGNORECASE)
GROUPED = re.compile(r"\d{1,3}([,.\s])\d{3}(\1\d{3})+")  # Ticks, from a spreadsheet. A single mark is a decimal one.
# A number with both marks shows which of them groups a table's thousands.
THOUSANDS = {mark: re.compile(rf"-?[1-9]\d{{0,2}}(?:[{mark}]\d{{3}})+([^{mark}\d]\d+)?") for mark in ",."}
TIME_UNIT = re.compile(r"(?<=\d)\s?(s|sec|ms)$")  # The clock tells the unit from the steps.
WORDS = {
    **dict.fromkeys(("", "na", "n/a", "#n/a", "null", "none"), math.nan),
    **{"nottracked": 0, "not_tracked": 0, "false": 0, "inferred": INFERRED, "tracked": TRACKED, "true": TRACKED},
}


class TableRow(NamedTuple):
    line: int
    cells: list[str]
    numbers: Floats  # NaN for an empty cell and for text. A date or a time of day is in seconds.
    texts: tuple[int, ...]  # The columns that hold text.

    def require_numbers(self, columns: Container[int]) -> None:
        for column in self.texts:
            if column in columns:
                cell = self.cells[column][:40]
                raise BadContentError(f"line {self.line} holds something other than numbers ({cell!r})")


def read_table(lines: Iterator[tuple[int, str]]) -> tuple[list[list[str]], Iterator[TableRow]]:
    """The cells of the titles and headers, and the rows. The first row of numbers sets the separator and the width.

    The rows raise BadContentError at one that does not fit.
    """
    above: list[str] = []
    for number, line in lines:
        separator, width = ("", 0) if is_comment(line) else _shape(line)
        if separator:
            titles = [cells_of(title.lstrip("#"), separator) for title in above]
            room = len(cells_of(line, separator))  # The first row's last joints may be empty.
            width = max([width, *(_filled(cells) for cells in titles if _filled(cells) <= room)])
            return titles, _rows(chain([(number, line)], lines), separator, width, {*map(str.strip, above)})
        above.append(line)
        del above[MAX_TITLES:-MAX_TITLES]
    return [], iter(())


def _rows(lines: Iterable[tuple[int, str]], separator: str, width: int, titles: set[str]) -> Iterator[TableRow]:
    grouping = None
    for number, line in lines:
        cells = cells_of(line, separator)
        if not any(cells) or is_comment(line) or line.strip() in titles:  # Headers come again where files were joined.
            continue
        if len(cells) < width or any(cells[width:]):
            raise BadContentError(f"line {number} has {_filled(cells)} values where the first row has {width}")
        cells = cells[:width]
        grouping = _grouping_mark(cells) if grouping is None else grouping
        if grouping:
            cells = [cell.replace(grouping, "") if THOUSANDS[grouping].fullmatch(cell) else cell for cell in cells]
        try:
            numbers, texts = np.array(cells, dtype=float), tuple[int, ...]()
        except ValueError:
            values = list(map(_number, cells))
            numbers, texts = np.array(values, dtype=float), tuple(n for n, value in enumerate(values) if value is None)
        numbers[np.isinf(numbers)] = np.nan
        yield TableRow(number, cells, numbers, texts)


def _grouping_mark(cells: list[str]) -> str:
    found = (mark for cell in cells for mark, form in THOUSANDS.items() if (whole := form.fullmatch(cell)) and whole[1])
    return next(found, "")


def is_number_row(line: str) -> bool:
    return _shape(line)[1] > 0


def _shape(line: str) -> tuple[str, int]:
    """The separator and the count of columns, if `line` is mostly numbers: one bad cell does not make it a title."""
    for separator in SEPARATORS:
        cells = cells_of(line, separator)
        filled = [cell for cell in cells if cell]
        numbers = sum(NUMBER.fullmatch(cell) is not None for cell in filled)
        is_column_numbers = filled == [str(n) for n in range(len(filled))]  # How pandas heads unnamed columns.
        # A joint's row may also name the joint and its state. Fractions tell it from a title with a date.
        share = 0.4 if sum(re.fullmatch(r"-?\d+[.,]\d+", cell) is not None for cell in filled) >= MIN_COLUMNS else 0.7
        if numbers >= max(MIN_COLUMNS, share * len(filled)) and not is_column_numbers:
            return separator, _filled(cells)
    return "", 0


def _filled(cells: list[str]) -> int:
    """The count of cells without the empty ones at the end."""
    return next((len(cells) - back for back, cell in enumerate(reversed(cells)) if cell), 0)


def _number(cell: str) -> float | None:
    with suppress(ValueError):
        return float(re.sub("[\xa0\u202f]", "", TIME_UNIT.sub("", cell)).replace(",", ".").replace("\u2212", "-"))
    if grouped := GROUPED.fullmatch(cell):
        return float(cell.replace(grouped[1], ""))
    if ":" in cell:
        with suppress(ValueError, OverflowError):
            moment = datetime.fromisoformat(cell if "-" in cell[:5] else f"1970-01-01 {cell}")
            return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    return WORDS.get(cell.lower())
