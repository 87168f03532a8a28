"""The newest takes of the folder, from this run and from earlier ones, for the live page's list."""

import time
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from formats import take
from humanoid.errors import HanimLiveError

MOST_LISTED = 20  # The studio has them all.
_RELISTING_S = 10.0  # Some file systems keep a folder's time coarsely.


class RecentTake(NamedTuple):
    path: Path
    duration_s: float
    is_interrupted: bool  # Whether hanim-live was killed while it recorded.


def recent_takes(folder: Path) -> list[RecentTake]:
    """Those that were recorded from a sensor, oldest first."""
    try:
        return _listing(folder, folder.stat().st_mtime_ns, int(time.perf_counter() / _RELISTING_S))
    except OSError:
        return []


@lru_cache(maxsize=1)
def _listing(folder: Path, _changed_ns: int, _period: int) -> list[RecentTake]:
    """A folder may hold thousands, so it is read again only when it has changed, or now and then."""
    changed_ns = {}
    for path in folder.glob(f"[!.]*{take.SUFFIX}"):
        with suppress(OSError):
            changed_ns[path] = path.stat().st_mtime_ns
    newest = sorted(changed_ns, key=changed_ns.__getitem__)[-MOST_LISTED:]
    return list(filter(None, (_described(path, changed_ns[path]) for path in newest)))


@lru_cache(maxsize=2 * MOST_LISTED)
def _described(path: Path, _changed_ns: int) -> RecentTake | None:
    with suppress(HanimLiveError, OSError):  # The studio says what is wrong with a damaged one.
        if span_s := take.recorded_span_s(path):
            return RecentTake(path, span_s[1] - span_s[0], take.is_interrupted(path))
    return None
