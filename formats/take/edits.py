"""What is added to a take after recording: its edits, and the motions that it starts from or that edits bring in."""

import hashlib
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from formats.atomic import atomic_write
from formats.soundness import check_motion
from formats.take import has_poses_alone, open_take, people_in, read_poses, write_errors, write_take
from formats.take.motion_archive import pack_motion, unpack_motion
from formats.take.versions import TakeChangedError, Version, version_in
from humanoid import rotations
from humanoid.edits.kinds import Edit
from humanoid.errors import HanimLiveError
from humanoid.motion import Motion

MAX_EDITS = 10_000
BASE = "base"  # The name of the motion that a take with no observations starts from. More people have base-2 on.

_TABLES = (
    "CREATE TABLE IF NOT EXISTS edits (id INTEGER PRIMARY KEY, edit TEXT NOT NULL, is_undone INTEGER NOT NULL)",
    "CREATE TABLE IF NOT EXISTS motions (name TEXT PRIMARY KEY, archive BLOB NOT NULL)",
)


class StoredEdit(NamedTuple):
    edit: Edit
    person: int | None = None  # Counted from 1, in the order of the tracks. None is everybody.

    def fields(self) -> dict[str, Any]:
        return {**msgspec.to_builtins(self.edit), **({} if self.person is None else {"person": self.person})}


def read_edits(path: Path, *, undone: bool = False) -> list[StoredEdit]:
    """The edits in force, or those that can be redone, oldest first."""
    with open_take(path) as database:
        query = "SELECT edit FROM edits WHERE is_undone = ? ORDER BY id"
        rows = database.execute(query, (undone,)).fetchall() if _has_table(database, "edits") else []
        if len(rows) > MAX_EDITS or not all(type(text) is str for (text,) in rows):
            raise ValueError(f"it has over {MAX_EDITS} edits, or one that is not text")
    try:
        stored = [msgspec.json.decode(text, type=dict[str, Any]) for (text,) in rows]
        people = [msgspec.convert(fields.pop("person", None), int | None) for fields in stored]
        return list(map(StoredEdit, msgspec.convert(stored, list[Edit]), people))
    except (msgspec.DecodeError, RecursionError) as error:
        raise HanimLiveError(f"{path} has an edit that this hanim-live does not know ({error}). Upgrade.") from error


def read_stored_motion(path: Path, name: str) -> Motion | None:
    with open_take(path) as database:
        query = "SELECT archive FROM motions WHERE name = ?"
        row = database.execute(query, (name,)).fetchone() if _has_table(database, "motions") else None
        return None if row is None else unpack_motion(row[0])


def starts_from_motion(path: Path) -> bool:
    """Whether a take has a stored motion or recorded poses in place of observations."""
    with open_take(path) as database:
        query = "SELECT 1 FROM motions WHERE name = ?"
        has_base = _has_table(database, "motions") and database.execute(query, (BASE,)).fetchone() is not None
    return has_base or has_poses_alone(path)


def people_count(path: Path) -> int:
    with open_take(path) as database:
        query = "SELECT count(*) FROM motions WHERE name GLOB ?"
        more = database.execute(query, (f"{BASE}-[2-9]",)).fetchone()[0] if _has_table(database, "motions") else 0
    return max(len(people_in(path)), 1 + int(more))


def read_bases(path: Path) -> list[Motion]:
    """What each person of such a take starts from."""
    if not has_poses_alone(path):
        bases = [read_stored_motion(path, _base_name(person)) for person in range(1, people_count(path) + 1)]
        if None in bases:
            raise HanimLiveError(f"{path} has lost its motion. Copy it again from the original.")
        return list(filter(None, bases))
    if not (poses := list(read_poses(path))):
        raise HanimLiveError(f"{path} has no frames. Record it again.")
    with open_take(path):  # Reports what does not fit together as damage.
        motion = Motion.from_poses(poses)
        check_motion(motion)
    motion.times_s -= motion.times_s[0]
    motion.rotations = rotations.continuous(motion.rotations)
    return [motion]


def recording_id(path: Path) -> str:
    """Differs between recordings, and stays the same through edits, copies and new names."""
    with open_take(path) as database:
        query = "SELECT id, time_s, numbers FROM samples WHERE id % 997 = 1 OR id = (SELECT max(id) FROM samples)"
        rows = database.execute(query).fetchall() + database.execute("SELECT * FROM properties").fetchall()
        return hashlib.sha256(repr(rows + database.execute("SELECT * FROM tracks").fetchall()).encode()).hexdigest()


def add_edit(path: Path, edit: StoredEdit, motions: dict[str, Motion], seen: Version | None = None) -> None:
    """Store an edit with the motions that it names. What was undone can no longer be redone."""
    with _changing(path, seen) as database:
        database.execute("DELETE FROM edits WHERE is_undone")
        if database.execute("SELECT count(*) FROM edits").fetchone()[0] >= MAX_EDITS:
            raise HanimLiveError(f"{path} has {MAX_EDITS} edits, the limit. Go on in a copy made by `hanim-live new`.")
        database.execute("INSERT INTO edits VALUES (NULL, ?, 0)", (msgspec.json.encode(edit.fields()).decode(),))
        _store(database, motions)


def write_motion_take(motions: Sequence[Motion], path: Path, notes: Sequence[str] = ()) -> None:
    """Write a take that starts from a finished motion for each person, instead of observations."""
    with atomic_write(path) as temporary:
        write_take([], temporary, notes)
        with _changing(temporary) as database:
            _store(database, {_base_name(person): motion for person, motion in enumerate(motions, 1)})


def copy_edits(path: Path, copy: Path, changed: Callable[[Motion], Motion]) -> None:
    """Give `copy` the edits of a take, the undone ones too, and the motions that they bring in as `changed`."""
    with open_take(path) as original, _changing(copy) as database:
        if _has_table(original, "edits"):
            edits = original.execute("SELECT id, edit, is_undone FROM edits")
            database.executemany("INSERT INTO edits (id, edit, is_undone) VALUES (?, ?, ?)", edits)
            for name, archive in original.execute("SELECT name, archive FROM motions WHERE name LIKE '%#%'"):
                _store(database, {name: changed(unpack_motion(archive))})


def undo_edit(path: Path, seen: Version | None = None) -> bool:
    with _changing(path, seen) as database:
        query = "UPDATE edits SET is_undone = 1 WHERE id = (SELECT max(id) FROM edits WHERE NOT is_undone)"
        return database.execute(query).rowcount > 0


def redo_edit(path: Path, seen: Version | None = None) -> bool:
    with _changing(path, seen) as database:
        query = "UPDATE edits SET is_undone = 0 WHERE id = (SELECT min(id) FROM edits WHERE is_undone)"
        return database.execute(query).rowcount > 0


def _base_name(person: int) -> str:
    return BASE if person == 1 else f"{BASE}-{person}"


def _store(database: sqlite3.Connection, motions: dict[str, Motion]) -> None:
    rows = [(name, pack_motion(motion)) for name, motion in motions.items()]
    database.executemany("INSERT OR IGNORE INTO motions VALUES (?, ?)", rows)


def _has_table(database: sqlite3.Connection, name: str) -> bool:
    return database.execute("SELECT 1 FROM sqlite_master WHERE name = ?", (name,)).fetchone() is not None


@contextmanager
def _changing(path: Path, seen: Version | None = None) -> Iterator[sqlite3.Connection]:
    """One transaction: a crash leaves all of it or none. Raises TakeChangedError unless the take is as `seen`."""
    with open_take(path) as database, write_errors(path), database:
        database.execute("BEGIN IMMEDIATE")
        if seen and seen != version_in(database, path):
            raise TakeChangedError(path)
        for table in _TABLES:
            database.execute(table)
        yield database
