"""Ties cameras together by the board that they saw at once: their rough places, and the offsets of their clocks.

At the right offset, and at no other, one rigid motion takes the board's path before one camera to that before another.
"""

from itertools import product
from typing import NamedTuple

import numpy as np

from capture.calibration.alone import LoneView
from capture.calibration.track import spread_out
from humanoid.arrays import Floats
from humanoid.errors import HanimLiveError

LEAST_SHARED = 5
MAX_MISFIT = 0.3  # Of the board's travel. Rough lenses leave about a tenth.
STILL_M = 0.01
_COMPARED_SIGHTINGS = 300


class Placement(NamedTuple):
    """A point at `x` and time `t` for the first camera is at `rotation @ x + translation_m`, at `t + offset_s`."""

    rotation: Floats
    translation_m: Floats
    offset_s: float


class _Link(NamedTuple):
    doubt: float
    placement: Placement


def placements(views: list[LoneView], most_offset_s: float) -> list[Placement]:
    """Each camera joins by its surest link to one that has joined already."""
    placed, links = {0: Placement(np.eye(3), np.zeros(3), 0.0)}, dict[tuple[int, int], _Link | None]()
    while waiting := [index for index in range(len(views)) if index not in placed]:
        pairs = list(product(placed, waiting))
        links |= {(a, b): _link(views[a], views[b], most_offset_s) for a, b in pairs if (a, b) not in links}
        found = [(link, a, b) for a, b in pairs if (link := links[a, b])]
        if not found:
            apart, joined = (", ".join(views[index].track.name for index in group) for group in (waiting, placed))
            raise HanimLiveError(
                f"Camera {apart} shares no view of the board with {joined}. "
                "Film again, moving the board slowly where both sides see it at once."
            )
        (_, step), a, b = min(found, key=lambda each: each[0].doubt)
        rotation, translation_m, offset_s = placed[a]
        placed[b] = Placement(
            step.rotation @ rotation, step.rotation @ translation_m + step.translation_m, offset_s + step.offset_s
        )
    return [placed[index] for index in range(len(views))]


def rigid_fit(source: Floats, target: Floats) -> tuple[Floats, Floats]:
    """The rotation matrix and the translation that bring points, (n, 3), nearest to others."""
    source_middle, target_middle = source.mean(axis=0), target.mean(axis=0)
    left, _, right = np.linalg.svd((target - target_middle).T @ (source - source_middle))
    rotation = left * [1, 1, np.linalg.det(left @ right)] @ right
    return rotation, target_middle - rotation @ source_middle


def _link(a: LoneView, b: LoneView, most_offset_s: float) -> _Link | None:
    chosen = spread_out(len(a.outline_m), _COMPARED_SIGHTINGS)
    times_s, outline_m = a.track.times_s[chosen], a.outline_m[chosen]
    is_still = max(_travel_m(view.outline_m) for view in (a, b)) < STILL_M

    def at(offset_s: float) -> _Link | None:
        theirs_m = b.track.at(times_s + offset_s, b.outline_m)[0]
        is_shared = ~np.isnan(theirs_m[:, 0, 0] + outline_m[:, 0, 0])
        if is_shared.sum() < (1 if is_still else LEAST_SHARED):
            return None
        ours_m, theirs_m = outline_m[is_shared], theirs_m[is_shared]
        rotation, translation_m = rigid_fit(ours_m.reshape(-1, 3), theirs_m.reshape(-1, 3))
        miss_m = np.linalg.norm(ours_m @ rotation.T + translation_m - theirs_m, axis=2).mean()
        misfit = miss_m / max(np.linalg.norm(ours_m - ours_m.mean(axis=0), axis=2).mean(), 1e-6)
        if misfit > MAX_MISFIT and most_offset_s > 0 and not is_still:
            return None
        # A few moments fit by chance more easily than many.
        return _Link(float(misfit / is_shared.sum()), Placement(rotation, translation_m, offset_s))

    if is_still or most_offset_s == 0:
        return at(0.0)
    step_s = min(a.track.frame_s, b.track.frame_s)
    earliest_s = max(b.track.times_s[0] - times_s[-1], -most_offset_s)
    latest_s = min(b.track.times_s[-1] - times_s[0], most_offset_s)
    offsets_s = np.arange(np.floor(earliest_s / step_s), np.ceil(latest_s / step_s) + 1) * step_s
    return min(filter(None, map(at, offsets_s.tolist())), key=lambda link: link.doubt, default=None)


def _travel_m(outline_m: Floats) -> float:
    return float(np.nanmean(np.linalg.norm(outline_m - np.nanmean(outline_m, axis=0), axis=2)))
