"""The takes folder. A name from the page only ever picks among the files that are there."""

import hashlib
import os
import secrets
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

import msgspec

from formats.atomic import atomic_write
from formats.file_names import folded
from formats.take import SUFFIX, created_at, file_stem, read_poses
from formats.take.versions import TakeChangedError, Version, version_of
from hanim_live.cache import cache_folder
from hanim_live.studio.folder import DELETED, take_paths
from hanim_live.studio.views import TakeSummary, summary_of
from hanim_live.takes.take import Take, is_finished_motion
from humanoid.errors import HanimLiveError
from humanoid.motion import Motion
from stream.studio_messages import Seen

_DRAFT_GAP_S = 0.19
_LOCK_PATIENCE_S = 600  # Another page may be copying a long take in.


class FoundTake(NamedTuple):
    path: Path
    version: Version


class Library:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def find(self, seen: Seen) -> FoundTake:
        """Raises HanimLiveError if the take has gone, or is no longer as it was seen."""
        paths = take_paths(self.folder)
        namesakes = [path for path in paths if path.stem == seen.name]
        for path in namesakes if seen.id is None else namesakes + paths:
            with suppress(FileNotFoundError):
                version = version_of(path)
                if seen.id not in (None, version.id):
                    continue
                if seen.revision not in (None, version.revision):
                    raise TakeChangedError(path)
                return FoundTake(path, version)
        if namesakes:
            raise HanimLiveError(f"'{seen.name}' is another take now, so nothing was done. Choose one from the list.")
        raise HanimLiveError(f"There is no take named '{seen.name}'. It may have been renamed or deleted.")

    def listing(self, without: Path | None) -> list[dict[str, object]]:
        """Newest first. A take's `summary` is None until it has been made once."""
        takes: list[tuple[float, str, dict[str, object]]] = []
        for path in take_paths(self.folder):
            if without is None or path.name != without.name:
                with suppress(FileNotFoundError):  # Another page has just deleted it.
                    fields = {**named(path), "summary": _kept_summary(path)}
                    takes.append((_date_s(path), path.name, fields))
        return [{**fields, "created_unix_s": date_s} for date_s, _, fields in sorted(takes, reverse=True)]

    def deleted(self) -> list[dict[str, object]]:
        """The last to be deleted first."""
        takes = []
        for path in self._deleted_paths():
            with suppress(FileNotFoundError):
                takes.append((path.parent.stat().st_mtime, path.parent.name, path.stem))
        return [
            {"ticket": ticket, "name": name, "deleted_unix_s": date_s}
            for date_s, ticket, name in sorted(takes, reverse=True)
        ]

    def add(self, take: Path, name: str) -> Path:
        """Move a take in. If the name is taken, a number is added to it."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with self.locked(), atomic_write(path := self._free_path(name)) as temporary:
            shutil.copy2(take, temporary)
        take.unlink()
        return path

    def rename(self, path: Path, new_name: str) -> Path:
        if not new_name.strip():
            raise HanimLiveError("A take needs a name. Type one.")
        stem = file_stem(new_name)
        if any(other != path and folded(other.stem) == folded(stem) for other in take_paths(self.folder)):
            raise HanimLiveError(f"There is a take named '{stem}' already. Choose another name.")
        return path.rename(self.folder / (stem + SUFFIX))

    def delete(self, path: Path) -> str:
        """Gives the ticket that restores it."""
        ticket = secrets.token_hex(4)
        (self.folder / DELETED / ticket).mkdir(parents=True)
        path.rename(self.folder / DELETED / ticket / path.name)
        return ticket

    def restore(self, ticket: str) -> Path:
        with self.locked():
            for path in self._deleted_paths():
                if path.parent.name == ticket:
                    restored = path.rename(self._free_path(path.stem))
                    with suppress(OSError):
                        path.parent.rmdir()
                    return restored
        raise HanimLiveError(f"That take is no longer in {self.folder / DELETED}. It may have been restored already.")

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Each page has a process of its own. Inside this, no other adds, renames, deletes or restores a take.

        SQLite's is the one file lock that works everywhere and ends with a process that is killed.
        """
        lock = cache_folder() / "locks" / hashlib.sha256(os.fsencode(self.folder)).hexdigest()[:24]
        with ExitStack() as stack:
            with suppress(OSError, sqlite3.Error):  # A cache that cannot be written must not stop the studio.
                lock.parent.mkdir(parents=True, exist_ok=True)
                stack.enter_context(closing(sqlite3.connect(lock, timeout=_LOCK_PATIENCE_S))).execute("BEGIN EXCLUSIVE")
            yield

    def _free_path(self, name: str) -> Path:
        stem, taken = file_stem(name), {folded(path.stem) for path in self.folder.glob("*")}
        names = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
        return self.folder / (next(name for name in names if folded(name) not in taken) + SUFFIX)

    def _deleted_paths(self) -> list[Path]:
        return [path for ticket in (self.folder / DELETED).glob("*") for path in take_paths(ticket)]


def named(path: Path) -> dict[str, object]:
    """The fields by which a page knows a take."""
    return {"name": path.stem, **version_of(path)._asdict()}


def draft_motion(path: Path) -> Motion:
    """The poses that were shown while recording, which need no solving, thinned to load quickly."""
    poses = list(read_poses(path, _DRAFT_GAP_S))
    if not poses:
        raise HanimLiveError(f"{path.name} has no frames. Record it again.")
    return Motion.from_poses(poses)


def summarise(path: Path, motion: Motion | None = None) -> TakeSummary:
    """Also keeps it for later listings."""
    if motion is None:
        motion = Take(path).motion(1) if is_finished_motion(path) else draft_motion(path)
    summary, kept = summary_of(motion), _summary_path(path)
    with suppress(OSError):  # Without a cache it is only slower.
        kept.parent.mkdir(parents=True, exist_ok=True)
        kept.write_bytes(msgspec.json.encode(summary))
    return summary


def _kept_summary(path: Path) -> TakeSummary | None:
    with suppress(OSError, msgspec.DecodeError):
        return msgspec.json.decode(_summary_path(path).read_bytes(), type=TakeSummary)
    return None


def _summary_path(path: Path) -> Path:
    with path.open("rb") as file:
        head, stat = file.read(100), os.fstat(file.fileno())  # SQLite counts changes there, however coarse the clock.
    key = hashlib.sha256(head + f"{stat.st_ino} {stat.st_size} {stat.st_mtime_ns}".encode()).hexdigest()
    return cache_folder() / "summaries" / f"{key[:24]}.json"


def _date_s(path: Path) -> float:
    try:
        return created_at(path).timestamp()
    except (HanimLiveError, OSError):  # A damaged take is listed too, and says what is wrong when it is opened.
        return path.stat().st_mtime
