"""The lines of a text file, with their numbers, and their cells."""

import csv
import io
from collections.abc import Iterator
from functools import partial
from typing import BinaryIO

from capture.errors import BadContentError

MAX_LINE_LENGTH = 1 << 16
SPREADSHEET_ERRORS = ("#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!")


def numbered_lines(file: BinaryIO, *, comments: bool = False) -> Iterator[tuple[int, str]]:
    """Lines that are not blank, with their ends. Comments are left out, unless `comments`."""
    with io.TextIOWrapper(file, encoding="utf-8-sig", errors="replace") as text:
        for number, line in enumerate(iter(partial(text.readline, MAX_LINE_LENGTH), ""), 1):
            if len(line) == MAX_LINE_LENGTH:
                raise BadContentError(f"line {number} is longer than {MAX_LINE_LENGTH} characters")
            if not line.isspace() and (comments or not is_comment(line)):
                yield number, line


def is_comment(line: str) -> bool:
    return line[0] == "#" and not line.lower().startswith(SPREADSHEET_ERRORS)


def cells_of(line: str, separator: str) -> list[str]:
    if separator == " ":
        # After a comma, a space is padding, and in a quoted cell before one it is part of the cell.
        return [line] if ", " in line or '",' in line else [cell.strip('"') for cell in line.split()]
    try:
        return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]
    except csv.Error as error:
        raise BadContentError(f"a line is not a row of a table ({error})") from None
