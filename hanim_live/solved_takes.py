"""A take's solved motion, kept in the user's cache folder so that it opens at once the next time."""

import contextlib
import os
from pathlib import Path

import platformdirs

from formats.atomic import atomic_write
from formats.motion_archive import pack_motion, unpack_motion
from formats.take import read_observations
from formats.take_edits import recording_id
from humanoid.motion import Motion

MOST_CACHE_BYTES = 1 << 30


def cache_folder() -> Path:
    return Path(os.environ.get("HANIM_LIVE_CACHE") or platformdirs.user_cache_path("hanim-live"))


def _cache_path(take: Path) -> Path:
    from retarget.version import SOLVER_VERSION

    return cache_folder() / "solved" / f"{recording_id(take)[:24]}-{SOLVER_VERSION}.npz"


def is_solved(take: Path) -> bool:
    return _cache_path(take).is_file()


def solved_motion(take: Path) -> Motion:
    path = _cache_path(take)
    with contextlib.suppress(OSError, ValueError):
        return unpack_motion(path.read_bytes())
    from retarget.whole_take import solve_take

    packed = pack_motion(solve_take(read_observations(take)), is_compressed=False)
    with contextlib.suppress(OSError):  # Without a cache it is only slower.
        path.parent.mkdir(parents=True, exist_ok=True)
        with atomic_write(path) as temporary:
            temporary.write_bytes(packed)
        _forget_oldest(path.parent)
    return unpack_motion(packed)


def _forget_oldest(folder: Path) -> None:
    kept_bytes = 0
    for path in sorted(folder.glob("*.npz"), key=lambda path: -path.stat().st_mtime):
        kept_bytes += path.stat().st_size
        if kept_bytes > MOST_CACHE_BYTES:
            path.unlink()
