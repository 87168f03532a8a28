"""What is in the takes folder, told without opening a take."""

from contextlib import suppress
from pathlib import Path

from formats.take import SUFFIX

DELETED = ".deleted"


def take_paths(folder: Path) -> list[Path]:
    shown = folder.glob("[!.]*")  # On a shared drive, macOS puts a hidden ._NAME beside each file.
    return [path for path in shown if path.suffix.lower() == SUFFIX and path.is_file()]


def fingerprint(folder: Path, recording: Path | None) -> set[tuple[str, int, int, int]]:
    """Differs once any program has added, changed, renamed, deleted or restored a take, or a recording has ended."""
    marks = set()
    with suppress(OSError):
        for path in [*take_paths(folder), folder / DELETED]:
            if recording is None or path.name != recording.name:
                with suppress(OSError):
                    stat = path.stat()
                    marks.add((path.name, stat.st_ino, stat.st_size, stat.st_mtime_ns))
    return marks
