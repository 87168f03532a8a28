"""Tells which take a file is and how far it has been edited, so that a change is made only to what was seen."""

import hashlib
import sqlite3
from pathlib import Path
from typing import NamedTuple

from formats.take import open_take
from humanoid.errors import HanimLiveError

# By table, something that is quick to read, never changes, and differs between recordings.
_MARKS = {
    "properties": "SELECT value FROM properties WHERE name = 'created'",
    "samples": "SELECT numbers FROM samples ORDER BY id LIMIT 1",
    "motions": "SELECT length(archive) FROM motions WHERE name = 'base'",
}


class Version(NamedTuple):
    """Nothing of it is stored, so it holds for every take and whichever program changes it."""

    id: str  # Lasts through edits and new names. A copy of the file has another.
    revision: str  # Stands for the edits, those that are undone too.


class TakeChangedError(HanimLiveError):
    def __init__(self, path: Path) -> None:
        super().__init__(f"'{path.stem}' was changed elsewhere, so nothing was done. Look at it now, and try again.")


def version_of(path: Path) -> Version:
    """A damaged take has one too, by which it can be renamed or deleted."""
    try:
        with open_take(path) as database:
            return version_in(database, path)
    except (HanimLiveError, PermissionError):
        return Version(_identity(path, []), "")


def version_in(database: sqlite3.Connection, path: Path) -> Version:
    tables = {name for (name,) in database.execute("SELECT name FROM sqlite_master")}
    marks = [database.execute(query).fetchone() if table in tables else None for table, query in _MARKS.items()]
    edits = database.execute("SELECT edit, is_undone FROM edits ORDER BY id").fetchall() if "edits" in tables else []
    return Version(_identity(path, marks), _digest(edits))


def _identity(path: Path, marks: object) -> str:
    """Another recording may be copied over a file, or be given its number once it is removed."""
    stat = path.lstat()
    is_numbered = stat.st_ino and stat.st_nlink <= 1  # Some network drives give no numbers, and hard links share one.
    return _digest((stat.st_ino if is_numbered else path.name, marks))


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]
