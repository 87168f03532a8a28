"""Writing a file so that its name never stands for half of it."""

import os
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from humanoid.errors import HanimLiveError


def check_output(path: Path, *suffixes: str) -> None:
    """Refuse now what would otherwise fail after minutes of work."""
    if path.suffix.lower() not in suffixes or path.is_dir():
        raise HanimLiveError(f"Cannot write {path}. Name a file that ends with {' or '.join(suffixes)}.")
    if not path.parent.is_dir():
        raise HanimLiveError(f"Cannot write {path}: there is no folder {path.parent}. Make it first.")


@contextmanager
def atomic_write(path: Path, suffix: str = ".part") -> Iterator[Path]:
    """Give a temporary path beside `path`. It replaces `path` if the block succeeds, and is deleted if not."""
    temporary = path.with_name(f".{secrets.token_hex(8)}{suffix}")
    try:
        yield temporary
        with temporary.open("r+b") as file:
            os.fsync(file.fileno())  # Or a power cut could keep the new name and lose the content.
        temporary.replace(path)
    except OSError as error:
        if error.filename is None or str(error.filename) == str(temporary):
            error.filename = str(path)  # The name that the user knows.
        raise
    except HanimLiveError as error:
        error.args = tuple(str(text).replace(temporary.name, path.name) for text in error.args)
        raise
    finally:
        temporary.unlink(missing_ok=True)


def write_bytes(path: Path, content: bytes) -> None:
    with atomic_write(path) as temporary:
        temporary.write_bytes(content)


def remove_leftovers(folder: Path) -> None:
    """Delete the temporary files of writers that were killed. Nothing may be writing in the folder."""
    for path in folder.glob(".*.part*"):
        if re.match(r"\.[0-9a-f]{16}\.part", path.name):
            with suppress(OSError):
                path.unlink()
