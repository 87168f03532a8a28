"""What became of each input: briefly for the terminal, and whole as CSV."""

import csv
import os
import re
from collections import Counter
from pathlib import Path
from typing import Literal, NamedTuple, get_args

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from formats.atomic import atomic_write
from humanoid.errors import printable

Status = Literal["converted", "up to date", "skipped", "failed", "not reached"]

MARK = re.compile(rb"\A\xef\xbb\xbfinput,status,output,seconds,message\r\n")

MAX_SHOWN = 10
MAX_SHOWN_LETTERS = 400


class SummaryRow(NamedTuple):
    source: Path
    status: Status
    outputs: tuple[Path, ...] = ()
    message: str = ""
    duration_s: float | None = None


def write_summary(rows: list[SummaryRow], path: Path) -> None:
    """A line for each output, or for an input that has none. The byte order mark is for spreadsheets."""
    with atomic_write(path) as temporary, temporary.open("w", encoding="utf-8-sig", newline="") as file:
        table = csv.writer(file)
        table.writerow(["input", "status", "output", "seconds", "message"])
        for row in rows:
            seconds = "" if row.duration_s is None else f"{row.duration_s:.2f}"
            message = printable(row.message).strip()
            message = f"'{message}" if message.startswith(("=", "+", "-", "@")) else message
            for output in [_as_text(output) for output in row.outputs] or [""]:
                table.writerow([_as_text(row.source), row.status, output, seconds, message])


def _as_text(path: Path) -> str:
    """After "./", no name is a formula, a number or a date to a spreadsheet, and it is still the file's path."""
    return printable(os.path.join(os.curdir, path))


def show_summary(rows: list[SummaryRow]) -> None:
    counts, console = Counter(row.status for row in rows), Console(highlight=False)
    table = Table("Result", Column("Files", justify="right"), box=None, pad_edge=False)
    for status in get_args(Status):
        if counts[status]:
            table.add_row(status, str(counts[status]))
    console.print(table)
    guessed = [row for row in rows if row.status in ("converted", "up to date") and row.message]
    for listed, verb in (guessed, "needed a guess"), ([row for row in rows if row.status == "failed"], "failed"):
        for row in listed[:MAX_SHOWN]:
            line = row.message if str(row.source) in row.message else f"{row.source}: {row.message}"
            console.print(Text(printable(line)[:MAX_SHOWN_LETTERS]), soft_wrap=True)
        if len(listed) > MAX_SHOWN:
            console.print(f"And {len(listed) - MAX_SHOWN} more that {verb}.")
