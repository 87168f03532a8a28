"""A take's solved motions, kept in the user's cache folder so that it opens at once the next time."""

import contextlib
import hashlib
from collections.abc import Callable
from pathlib import Path

from formats.atomic import write_bytes
from formats.take.edits import people_count, recording_id
from formats.take.motion_archive import pack_motion, unpack_motion
from hanim_live.cache import cache_folder
from humanoid.contacts import CONTACTS
from humanoid.marks import MARK_COUNT
from humanoid.motion import Motion
from retarget.version import RESULTS_VERSION

MAX_CACHE_BYTES = 1 << 30


def is_solved(take: Path) -> bool:
    return _cache_path(take, 1, "").is_file()


def solved_motions(take: Path, solve: Callable[[], dict[int, Motion]], recipe: object) -> dict[int, Motion]:
    """By person, counted from 1. `recipe` stands for the options that `solve` depends on."""
    paths = {person: _cache_path(take, person, recipe) for person in range(1, people_count(take) + 1)}
    with contextlib.suppress(OSError, ValueError):
        kept = {person: path.read_bytes() for person, path in paths.items()}
        return {person: unpack_motion(packed) for person, packed in kept.items() if packed}
    everyone = {person: pack_motion(motion, is_compressed=False) for person, motion in solve().items()}
    with contextlib.suppress(OSError):  # Without a cache it is only slower.
        paths[1].parent.mkdir(parents=True, exist_ok=True)
        for person, path in paths.items():
            write_bytes(path, everyone.get(person, b""))  # Empty for somebody who never came.
        _forget_oldest(paths[1].parent)
    # Unpacked, they are the same to the last bit whether or not they were in the cache.
    return {person: unpack_motion(packed) for person, packed in everyone.items()}


def _cache_path(take: Path, person: int, recipe: object) -> Path:
    key = hashlib.sha256(
        repr((recording_id(take), RESULTS_VERSION, len(CONTACTS), MARK_COUNT, recipe)).encode()
    ).hexdigest()
    return cache_folder() / "solved" / f"{key[:32]}-{person}.npz"


def _forget_oldest(folder: Path) -> None:
    kept_bytes = 0
    for path in sorted(folder.glob("*.npz"), key=lambda path: -path.stat().st_mtime):
        kept_bytes += path.stat().st_size
        if kept_bytes > MAX_CACHE_BYTES:
            path.unlink()
