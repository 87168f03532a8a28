"""Where a sensor's thread leaves its frames: it puts them on our clock, holds them to a rate, and counts drops."""

import math
import queue
import threading
import time
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from capture.bodies import SensorFrame
from capture.network.bones import Bones

MAX_RATE_HZ = 250
MAX_WAITING = 60
MIN_STEP_S = 1e-3
MAX_DRIFT_S = 0.5  # A sender's clock that strays this far from ours has been reset, or is no clock.

MALFORMED, OVERSIZED, TOO_FREQUENT, LATE, REFUSED = "malformed", "oversized", "too frequent", "out of order", "refused"


class DroppedError(Exception):
    """Why a packet is of no use. The text is shown to the user, so it never quotes the packet."""

    def __init__(self, cause: str, kind: str = MALFORMED) -> None:
        super().__init__(cause)
        self.kind = kind


class Allowance:
    """So much a second, of which `burst` may come at once."""

    def __init__(self, per_s: float, burst: float) -> None:
        self._per_s, self._burst, self._left, self._at_s = per_s, burst, burst, -math.inf

    def grants(self, amount: float, now_s: float) -> bool:
        self._left, self._at_s = min(self._left + (now_s - self._at_s) * self._per_s, self._burst), now_s
        if self._left < amount:
            return False
        self._left -= amount
        return True


class Arrival(NamedTuple):
    frame: SensorFrame | Bones  # Its times increase strictly.
    at_s: float  # On the inbox's clock.


class Inbox:
    """One thread puts and another takes. Any may count a drop."""

    def __init__(self, clock: Callable[[], float] = time.perf_counter) -> None:
        self.clock = clock
        self._waiting: queue.Queue[Arrival] = queue.Queue()
        self._frames = Allowance(MAX_RATE_HZ, MAX_WAITING)
        self._drops: Counter[str] = Counter()
        self._last_cause, self._counting = "", threading.Lock()
        self._sent_s, self._time_s = math.nan, -math.inf  # The last frame's, by the sender's clock and by ours.
        self._is_taken_from = False

    def put(self, frame: SensorFrame | Bones) -> None:
        """The frame's time is the sender's, or NaN. Its steps are kept where they can be, since networks jitter."""
        now_s, step_s = self.clock(), frame.time_s - self._sent_s
        if -MAX_DRIFT_S < step_s < 0 and now_s < self._time_s + MAX_DRIFT_S:
            self.drop(DroppedError("a frame came after a later one", LATE))
        elif not self._frames.grants(1, now_s):
            self.drop(DroppedError(f"over {MAX_RATE_HZ} frames came in a second", TOO_FREQUENT))
        else:
            is_clock = step_s >= MIN_STEP_S and abs(self._time_s + step_s - now_s) < MAX_DRIFT_S
            self._time_s = self._time_s + step_s if is_clock else max(now_s, self._time_s + MIN_STEP_S)
            self._sent_s = frame.time_s
            self._waiting.put(Arrival(frame._replace(time_s=self._time_s), now_s))
            # While the program is still starting, only the newest frame matters.
            is_full = self._waiting.qsize() > (MAX_WAITING if self._is_taken_from else 1)
            if is_full and self._next(0) and self._is_taken_from:
                self.drop(DroppedError("frames came faster than they were used", TOO_FREQUENT))

    def take(self, timeout_s: float) -> Arrival | None:
        self._is_taken_from = True
        return self._next(timeout_s)

    def drop(self, error: DroppedError) -> None:
        with self._counting:
            self._drops[error.kind] += 1
            self._last_cause = str(error)

    def drops(self) -> str:
        """A line for the user, or nothing."""
        with self._counting:
            counts = ", ".join(f"{count:,} {kind}" for kind, count in self._drops.items())
            return counts and f"Dropped packets: {counts}. The last: {self._last_cause}."

    def _next(self, timeout_s: float) -> Arrival | None:
        try:
            return self._waiting.get(timeout=timeout_s)
        except queue.Empty:
            return None
