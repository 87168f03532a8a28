"""The lines of a text file, with their numbers."""

import io
from collections.abc import Iterator
from functools import partial
from typing import BinaryIO

from capture.kinect import BadContentError

MAX_LINE_LENGTH = 1 << 16


def numbered_lines(file: BinaryIO, *, comments: bool = False) -> Iterator[tuple[int, str]]:
    """Lines that are not blank, with their ends. Those that start with `#` are left out, unless `comments`."""
    with io.TextIOWrapper(file, encoding="utf-8-sig", errors="replace") as text:
        for number, line in enumerate(iter(partial(text.readline, MAX_LINE_LENGTH), ""), 1):
            if len(line) == MAX_LINE_LENGTH:
                raise BadContentError(f"line {number} is longer than {MAX_LINE_LENGTH} characters")
            if not line.isspace() and (comments or line[0] != "#"):
                yield number, line
