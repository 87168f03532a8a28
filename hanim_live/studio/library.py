"""The takes folder. A name from the page only ever picks among the files that are there."""

import hashlib
import os
import secrets
import shutil
from contextlib import suppress
from itertools import count
from pathlib import Path

import msgspec

from formats.atomic import atomic_write
from formats.file_names import folded
from formats.take import SUFFIX, created_at, file_stem, read_poses
from hanim_live.cache import cache_folder
from hanim_live.studio.views import Summary, summary_of
from hanim_live.takes.take import Take, is_finished_motion
from humanoid.errors import HanimLiveError
from humanoid.motion import Motion

DELETED = ".deleted"
_DRAFT_GAP_S = 0.19


class Library:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def paths(self) -> list[Path]:
        shown = self.folder.glob("[!.]*")  # On a shared drive, macOS puts a hidden ._NAME beside each file.
        return [path for path in shown if path.suffix.lower() == SUFFIX and path.is_file()]

    def path(self, name: str) -> Path:
        for path in self.paths():
            if path.stem == name:
                return path
        raise HanimLiveError(f"There is no take named '{name}'. It may have been renamed or deleted.")

    def listing(self, without: Path | None) -> list[dict[str, object]]:
        """Newest first. A take's `summary` is None until it has been made once."""
        takes = [(_date_s(path), path) for path in self.paths() if without is None or path.name != without.name]
        return [
            {"name": path.stem, "created_unix_s": date_s, "summary": _kept_summary(path)}
            for date_s, path in sorted(takes, reverse=True)
        ]

    def add(self, take: Path, name: str) -> str:
        """Move a take in. If the name is taken, a number is added to it."""
        self.folder.mkdir(parents=True, exist_ok=True)
        stem, taken = file_stem(name), {folded(path.stem) for path in self.folder.glob("*")}
        names = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
        free = next(name for name in names if folded(name) not in taken)
        with atomic_write(self.folder / (free + SUFFIX)) as temporary:
            shutil.copy2(take, temporary)
        take.unlink()
        return free

    def rename(self, path: Path, new_name: str) -> str:
        if not new_name.strip():
            raise HanimLiveError("A take needs a name. Type one.")
        stem = file_stem(new_name)
        if any(other != path and folded(other.stem) == folded(stem) for other in self.paths()):
            raise HanimLiveError(f"There is a take named '{stem}' already. Choose another name.")
        path.rename(self.folder / (stem + SUFFIX))
        return stem

    def delete(self, path: Path) -> str:
        """Gives the ticket that restores it."""
        ticket = secrets.token_hex(4)
        (self.folder / DELETED / ticket).mkdir(parents=True)
        path.rename(self.folder / DELETED / ticket / path.name)
        return ticket

    def restore(self, ticket: str) -> str:
        for path in (self.folder / DELETED).glob("*/*"):
            if path.parent.name == ticket and path.suffix.lower() == SUFFIX:
                name = self.add(path, path.stem)
                with suppress(OSError):
                    path.parent.rmdir()
                return name
        raise HanimLiveError(f"That take is no longer in {self.folder / DELETED}.")


def draft_motion(path: Path) -> Motion:
    """The poses that were shown while recording, which need no solving, thinned to load quickly."""
    poses = list(read_poses(path, _DRAFT_GAP_S))
    if not poses:
        raise HanimLiveError(f"{path.name} has no frames. Record it again.")
    return Motion.from_poses(poses)


def summarise(path: Path, motion: Motion | None = None) -> Summary:
    """Also keeps it for later listings."""
    if motion is None:
        motion = Take(path).motion(1) if is_finished_motion(path) else draft_motion(path)
    summary, kept = summary_of(motion), _summary_path(path)
    with suppress(OSError):  # Without a cache it is only slower.
        kept.parent.mkdir(parents=True, exist_ok=True)
        kept.write_bytes(msgspec.json.encode(summary))
    return summary


def _kept_summary(path: Path) -> Summary | None:
    with suppress(OSError, msgspec.DecodeError):
        return msgspec.json.decode(_summary_path(path).read_bytes(), type=Summary)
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
