"""Finds where a recording's times jump, so that the missing frames are not taken for measured ones."""

import statistics
from collections import deque
from collections.abc import Iterator
from itertools import chain, islice, pairwise

from capture.frame import Frame
from capture.notes import Say

SHORTEST_GAP_S, SHORTEST_GAP_STEPS = 0.2, 3.5  # Over less than either, the frames on both sides tell what happened.
MAX_FRAMES = 600  # Of one gap. By then the figure is at rest, and one more frame at the gap's end is enough.
_RECENT_STEPS = 31


class Gaps:
    def __init__(self, steps_s: list[float]) -> None:
        """`steps_s` are some times between frames, to go by until there are others."""
        self._steps_s = deque(steps_s, _RECENT_STEPS)
        self._latest_s: float | None = None
        self._count, self._whole_s, self._first_s = 0, 0.0, 0.0

    def before(self, time_s: float) -> list[float]:
        """The times of the frames that are missing between the one before and this."""
        start_s, self._latest_s = self._latest_s, time_s
        if start_s is None or not time_s > start_s:
            return []
        self._steps_s.append(span_s := time_s - start_s)
        if span_s <= SHORTEST_GAP_S or span_s < SHORTEST_GAP_STEPS * (usual_s := statistics.median_low(self._steps_s)):
            return []
        self._first_s = self._first_s if self._count else start_s
        self._count, self._whole_s = self._count + 1, self._whole_s + span_s - usual_s
        steps = round(span_s / max(usual_s, 1e-3))
        return [start_s + span_s * step / steps for step in (*range(1, min(steps - 1, MAX_FRAMES)), steps - 1)]

    def report(self, say: Say) -> None:
        if self._count:
            where = "in a gap at" if self._count == 1 else f"in {self._count} gaps, the first at"
            say(f"{self._whole_s:.1f} s of it are missing, {where} {self._first_s:.1f} s.")


def nobody_at(time_s: float, like: Frame) -> Frame:
    first, *others = (one.of_nobody(time_s, one.person) for one in like.everyone)
    return Frame(first, like.picture, 0.0, like.running, like.notes, others=tuple(others))


def with_gaps_shown(frames: Iterator[Frame], say: Say) -> Iterator[Frame]:
    """The frames, and between them frames of nobody where some are missing."""
    first = list(islice(frames, _RECENT_STEPS))
    gaps = Gaps([later.observation.time_s - one.observation.time_s for one, later in pairwise(first)])
    for frame in chain(first, frames):
        yield from (nobody_at(time_s, frame) for time_s in gaps.before(frame.observation.time_s))
        yield frame
    gaps.report(say)
