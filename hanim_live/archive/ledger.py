"""What has been converted into a folder, so that a later run can go on from there."""

import json
import re
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from types import MappingProxyType
from typing import Annotated, NamedTuple

import msgspec

from humanoid.errors import HanimLiveError

FILE_NAME = ".hanim-live-ledger"


class Entry(NamedTuple):
    source: str  # From the ledger's folder, so that the two can be moved together.
    fingerprint: str  # Of the input, the options and the program. Empty until the work is done.
    sizes: dict[str, int]  # Of the files written, by name: one for each person.
    notes: str = ""
    people: Annotated[int, msgspec.Meta(ge=0, le=99)] = 0  # How many may get a file. 0 once the work is done.
    digests: Mapping[str, str] = MappingProxyType({})  # Of the files' content, by name.
    origin: str = ""  # Stands for the input's content. Empty if that is not known.


def _entry(stored: str) -> Entry:
    entry = msgspec.convert(json.loads(stored), Entry)
    if any(name in ("", "..") or Path(name).name != name for name in entry.sizes) or "\0" in entry.source:
        raise ValueError("an entry names no file")
    return entry


def _name(stored: str) -> Path:
    name = Path(json.loads(stored))
    if name.anchor or not name.name or ".." in name.parts or "\0" in str(name):
        raise ValueError("an entry names no file in the folder")
    return name


class Ledger:
    """An entry for each output's name, from before it is written. While it is open, no other run can use the folder."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        with self._reporting():
            self._database = sqlite3.connect(folder / FILE_NAME, timeout=0, isolation_level=None)
            try:
                self._database.executescript(
                    "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
                    "CREATE TABLE IF NOT EXISTS outputs (name TEXT PRIMARY KEY, entry TEXT)"
                )
                rows = self._database.execute("SELECT name, entry FROM outputs")
                self.entries = {_name(name): _entry(entry) for name, entry in rows}
            except BaseException:
                self.close()
                raise

    def record(self, name: Path, entry: Entry) -> None:
        self.entries[name] = entry
        with self._reporting():  # As JSON, since a file's name need not be valid Unicode.
            self._database.execute(
                "REPLACE INTO outputs VALUES (?, ?)", (json.dumps(name.as_posix()), json.dumps(entry, default=dict))
            )

    def forget(self, name: Path) -> None:
        del self.entries[name]
        with self._reporting():
            self._database.execute("DELETE FROM outputs WHERE name = ?", (json.dumps(name.as_posix()),))

    def owns(self, name: Path) -> bool:
        """Whether `convert` wrote the file, perhaps as one of several people's."""
        unnumbered = name.with_name(re.sub(r"-\d(?=\.\w+$)", "", name.name) or name.name)
        return any(name.name in self.entries[each].sizes for each in (name, unnumbered) if each in self.entries)

    def close(self) -> None:
        self._database.close()

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, ValueError, TypeError, RecursionError) as error:
            if "locked" in str(error):
                raise HanimLiveError(f"Another convert is writing to {self._folder}. Wait for it to end.") from error
            raise HanimLiveError(
                f"Cannot use {self._folder / FILE_NAME}: {error}. Check the permissions and the free space, "
                "or convert into a new folder."
            ) from error
