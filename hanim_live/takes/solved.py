"""A take's solved motions, kept in the user's cache folder so that it opens at once the next time."""

import contextlib
import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import platformdirs

from capture.tracking import Tracking
from formats.atomic import atomic_write
from formats.motion_archive import pack_motion, unpack_motion
from formats.take import people_in, read_observations
from formats.take_edits import recording_id
from hanim_live.people.shared_space import shifts_m
from hanim_live.sources.files import read_everyone
from humanoid.motion import Motion
from humanoid.observation import Observation

MAX_CACHE_BYTES = 1 << 30


def cache_folder() -> Path:
    return Path(os.environ.get("HANIM_LIVE_CACHE") or platformdirs.user_cache_path("hanim-live"))


def _cache_path(take: Path, person: int) -> Path:
    from retarget.version import SOLVER_VERSION

    return cache_folder() / "solved" / f"{recording_id(take)[:24]}-{person}-{SOLVER_VERSION}.npz"


def is_solved(take: Path) -> bool:
    return _cache_path(take, 1).is_file()


def solved_motion(take: Path, person: int) -> Motion:
    """`person` is counted from 1. Everybody is solved at once, since they share their frames and their space."""
    with contextlib.suppress(OSError, ValueError):
        return unpack_motion(_cache_path(take, person).read_bytes())
    everyone = [pack_motion(motion, is_compressed=False) for motion in _solved(take)]
    with contextlib.suppress(OSError):  # Without a cache it is only slower.
        for number, packed in enumerate(everyone, 1):
            path = _cache_path(take, number)
            path.parent.mkdir(parents=True, exist_ok=True)
            with atomic_write(path) as temporary:
                temporary.write_bytes(packed)
        _forget_oldest(path.parent)
    return unpack_motion(everyone[person - 1])


def _solved(take: Path) -> Iterator[Motion]:
    from retarget.whole_take import on_figure, solve_performance

    people = len(people_in(take))

    def track(place: int) -> Iterator[Observation]:
        return (everyone[place] for everyone in read_everyone(take, Tracking(people=people), lambda _: None))

    tracks = map(track, range(people)) if people > 1 else [read_observations(take)]
    solutions = [solve_performance(observations) for observations in tracks]
    for shift_m in shifts_m(solutions):
        motion = on_figure(solutions.pop(0).motion, None)
        yield replace(motion, translations_m=motion.translations_m + shift_m)


def _forget_oldest(folder: Path) -> None:
    kept_bytes = 0
    for path in sorted(folder.glob("*.npz"), key=lambda path: -path.stat().st_mtime):
        kept_bytes += path.stat().st_size
        if kept_bytes > MAX_CACHE_BYTES:
            path.unlink()
