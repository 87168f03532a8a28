"""Where the pictures that browsers send are left for the tracker. Like a camera, each phone belongs to the process."""

import math
import threading
from typing import NamedTuple

from humanoid.observation import Direction, Observation

DRIFT = 2e-4  # How much faster our clock may run than a phone's.
STALE_S = 3.0  # A picture that seems this late shows that the phone's clock has stood still.


class Parcel(NamedTuple):
    jpeg: bytes
    captured_at_s: float  # On the clock of `time.perf_counter`.
    up: Direction | None


class PhoneClock:
    """Puts one connection's capture times on our clock. The quickest delivery so far is taken to have been instant."""

    def __init__(self) -> None:
        self._ahead_s, self._arrived_s = math.inf, 0.0

    def ours_s(self, theirs_s: float, arrived_s: float) -> float:
        self._ahead_s += DRIFT * (arrived_s - self._arrived_s)
        self._arrived_s = arrived_s
        if not 0 < arrived_s - theirs_s - self._ahead_s < STALE_S:
            self._ahead_s = arrived_s - theirs_s
        return theirs_s + self._ahead_s


class Phone:
    """It keeps one picture, so the newest wins. For any thread."""

    def __init__(self) -> None:
        self.seen: Observation | None = None  # What the tracker made of its last picture.
        self.problem: str | None = None  # Why that could not be used.
        self._newest: Parcel | None = None
        self._arrival = threading.Condition()

    def put(self, parcel: Parcel) -> None:
        with self._arrival:
            self._newest = parcel
            self._arrival.notify()

    def take(self, timeout_s: float) -> Parcel | None:
        with self._arrival:
            self._arrival.wait_for(lambda: self._newest, timeout_s)
            parcel, self._newest = self._newest, None
        return parcel


PHONES: dict[int, Phone] = {}  # By number: those that a server is ready for.
