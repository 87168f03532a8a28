"""The one place that decides whether a name may be written."""

import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import msgspec

from formats import take
from formats.take.edits import recording_id
from hanim_live.cache import cache_folder
from humanoid.errors import HanimLiveError

Mark = re.Pattern[bytes]  # Found near the start or the end of every file of a format that hanim-live writes.

_SAMPLE_BYTES = 1 << 17


class Receipt(NamedTuple):
    """What hanim-live last wrote under a name."""

    digest: str  # Of the file's content.
    origin: str  # Stands for the recording that it was made from; empty if that is not known.


@dataclass(frozen=True)
class Guard:
    """Every file that is written for the user goes through one."""

    inputs: tuple[Path, ...] = ()  # All that the work reads.
    overwrite: bool = False
    origin: str = ""  # As in a `Receipt`.

    def check(
        self, path: Path, mark: Mark | None = None, *, is_typed: bool = True, receipt: Receipt | None = None
    ) -> None:
        """Raises HanimLiveError unless `path` may be written. `receipt` stands in for the one in the user's cache.

        An input or a take is never replaced. Without `overwrite`, a name that the user typed may hold an export of
        ours that nobody has changed, and any other name only the unchanged export of the same recording.
        """
        if not os.path.lexists(path):
            return
        if path.exists() and any(other.exists() and path.samefile(other) for other in self.inputs):
            raise HanimLiveError(f"{path} is an input, which is never overwritten. Choose another name.")
        if path.suffix.lower() == take.SUFFIX or take.is_take_file(path):
            raise HanimLiveError(f"{path} exists, and a take is never overwritten. Choose another name.")
        if not path.is_file():
            raise HanimLiveError(f"Cannot write {path}, as it is not a file. Choose another name.")
        if self.overwrite or not path.stat().st_size:  # Scripts reserve a name with an empty file.
            return
        receipt = receipt or _kept_receipt(path)
        is_marked = mark is not None and mark.search(_ends(path)) is not None
        if receipt and receipt.digest != digest_of(path):
            problem = "has been changed since hanim-live wrote it"
        elif not (receipt or is_marked):
            problem = "exists, and is not hanim-live's own export"
        elif not is_typed and not (receipt and receipt.origin and receipt.origin == self.origin):
            problem = "exists, and is not known to be made from this recording"
        else:
            return
        raise HanimLiveError(f"{path} {problem}. Choose another name, or add --overwrite to replace it.")

    @contextmanager
    def writing(self, path: Path, mark: Mark | None = None, *, is_typed: bool = True) -> Iterator[None]:
        """Around the writing of `path`, which is then remembered as ours."""
        self.check(path, mark, is_typed=is_typed)
        yield
        if path.suffix.lower() != take.SUFFIX:
            with suppress(OSError):  # Without a receipt, the format's mark still tells an export of ours.
                kept = _receipt_path(path)
                kept.parent.mkdir(parents=True, exist_ok=True)
                kept.write_bytes(msgspec.json.encode(Receipt(digest_of(path), self.origin)))


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]


def origin_of(source: Path) -> str:
    """Differs between recordings. A take keeps its own through edits, and any file through moves and copies."""
    if take.is_take_file(source):
        return recording_id(source)[:32]
    files = sorted(filter(Path.is_file, source.iterdir())) if source.is_dir() else [source]
    return hashlib.sha256("".join(map(digest_of, files)).encode()).hexdigest()[:32]


def _ends(path: Path) -> bytes:
    with path.open("rb") as file:
        head = file.read(_SAMPLE_BYTES)
        file.seek(max(file.tell(), path.stat().st_size - _SAMPLE_BYTES))
        return head + file.read()


def _kept_receipt(path: Path) -> Receipt | None:
    with suppress(OSError, msgspec.DecodeError):
        return msgspec.json.decode(_receipt_path(path).read_bytes(), type=Receipt)
    return None


def _receipt_path(path: Path) -> Path:
    return cache_folder() / "written" / hashlib.sha256(os.fsencode(path.resolve())).hexdigest()[:32]
