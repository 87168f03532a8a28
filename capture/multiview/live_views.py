"""Several cameras put together while they run. It has no clock or thread of its own."""

import math
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from capture.calibration.camera import CalibratedCamera
from capture.multiview.agreement import agreeing, typical_miss_m
from capture.multiview.fusion import Fusion
from capture.multiview.timing import delays_s
from capture.multiview.view import LONGEST_GAP_S, View, joined
from humanoid.errors import HanimLiveError
from humanoid.observation import Observation

MEMORY_S = 8.0  # What a review looks at.
MAX_LAG_S = 0.5  # Of one camera's pictures behind another's.
_CLEARLY_BETTER = 0.9
_LEAST_STEP = 0.8  # Of the quickest camera's.


class Review(NamedTuple):
    delays_s: tuple[float, ...]  # For each camera, what to add to its times.
    left_out: frozenset[int] = frozenset()
    notes: tuple[str, ...] = ()


class LiveViews:
    def __init__(self, cameras: Sequence[CalibratedCamera]) -> None:
        self.review = Review((0.0,) * len(cameras))
        self._fusion, self._time_s = Fusion(cameras), -math.inf
        self._recent = [deque[View]() for _ in cameras]  # Of one frame each.

    def add(self, number: int, frame: View) -> Observation | None:
        """Take a camera's newest frame. Gives the next moment that every running camera has now reached, if any."""
        recent = self._recent[number]
        recent.append(frame)
        while recent[0].times_s[0] < frame.times_s[0] - MEMORY_S:
            recent.popleft()
        delays, left_out, _ = self.review
        running = [n for n in self.running(frame.times_s[0]) if n not in left_out] or [number]
        time_s = min(float(self._recent[n][-1].times_s[0]) + delays[n] for n in running)
        if time_s <= self._time_s + _LEAST_STEP * min(_step_s(self._recent[n]) for n in running):
            return None
        self._time_s = time_s
        views = [_around(self._recent[n], time_s - delays[n]).delayed(delays[n]) for n in running]
        return next(self._fusion.observe(views, np.array([time_s])))

    def running(self, now_s: float) -> list[int]:
        return [n for n, recent in enumerate(self._recent) if recent and now_s - recent[-1].times_s[0] < LONGEST_GAP_S]

    def memory(self) -> list[list[View]]:
        return list(map(list, self._recent))


def reviewed(memory: list[list[View]], last: Review) -> Review:
    """The cameras' lags and agreement, judged again. Too slow for the thread that carries frames."""
    views = {number: joined(frames) for number, frames in enumerate(memory) if frames}
    views = {number: view for number, view in views.items() if view.sights.weights.any()}
    if len(views) < 2:
        return last
    as_they_were = [view.delayed(last.delays_s[number]) for number, view in views.items()]
    changes_s = delays_s(as_they_were, MAX_LAG_S)
    moved = [view.delayed(change_s) for view, change_s in zip(as_they_were, changes_s, strict=True)]
    delays = np.array(last.delays_s)
    # Somebody who keeps still fits any lag, so a change must prove itself.
    if typical_miss_m(moved) < _CLEARLY_BETTER * typical_miss_m(as_they_were):
        delays[list(views)] += changes_s
        delays = np.clip(delays - delays.max(), -MAX_LAG_S, 0.0)
    else:
        moved = as_they_were
    try:
        kept, notes = agreeing(moved)
    except HanimLiveError as error:
        return Review(tuple(delays.tolist()), notes=(str(error),))
    left_out = frozenset(number for at, number in enumerate(views) if at not in kept)
    return Review(tuple(delays.tolist()), left_out, tuple(notes))


def _step_s(recent: deque[View]) -> float:
    return float(recent[-1].times_s[0] - recent[0].times_s[0]) / max(len(recent) - 1, 1)


def _around(recent: deque[View], time_s: float) -> View:
    """The frames on either side of a time."""
    after = len(recent) - 1
    while after > 0 and recent[after - 1].times_s[0] >= time_s:
        after -= 1
    return joined([recent[max(after - 1, 0)], recent[after]])
