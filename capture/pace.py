"""Shares a live source's time between the body, which gets every frame, and the parts, which get what is left."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from typing import Any, TypeVar

SPARE_S = 0.003  # The idle time to aim for before each frame.
LOOKS_PER_IDLE_S = 40.0  # How fast the allowance follows. A look takes about 10 ms, so this settles in a few frames.
MAX_IDLE_S = 0.02  # A longer pause says no more about the next frame.
SPARE_LOOKS = 1.0  # The allowance may pass the count of parts by this, so that a hiccup costs none of them a frame.
OVERDUE_S = 0.2  # However slow the machine, a part that has waited this long gets the frame's one look.
RATE_WINDOW_S = 1.0
MAX_REST_S = 0.2  # However small the budget, a few frames a second are tracked.
MAX_CREDIT_S, MAX_DEBT_S = 0.1, 0.5  # So that neither a quiet spell nor a hard one is made up for at length.

Part = TypeVar("Part", bound=Hashable)


class Pace:
    """Looks at fewer parts a frame while frames are kept waiting, and at more while there is time to spare."""

    def __init__(self) -> None:
        self._allowance, self._saved = 1.0, 0.0  # In looks a frame, and in looks. It rises faster than it falls.
        self._queue: dict[Any, float] = {}  # When each part was last looked at, the next in turn first.

    def choose(self, parts: Sequence[Part], time_s: float, idle_s: float) -> list[Part]:
        """The parts to look at in this frame. `idle_s` is how long there was nothing to do before it came."""
        change = LOOKS_PER_IDLE_S * (min(idle_s, MAX_IDLE_S) - SPARE_S)
        self._allowance = min(max(self._allowance + change, 0.0), len(parts) + SPARE_LOOKS)
        count, self._saved = divmod(self._saved + self._allowance, 1.0)
        waiting = {part: looked_at_s for part, looked_at_s in self._queue.items() if part in parts}
        self._queue = {part: time_s - OVERDUE_S for part in parts if part not in waiting} | waiting
        is_overdue = any(looked_at_s <= time_s - OVERDUE_S for looked_at_s in self._queue.values())
        chosen = list(self._queue)[: max(int(count), is_overdue)]
        for part in chosen:
            del self._queue[part]
            self._queue[part] = time_s
        return chosen


class Budget:
    """Holds a process to so many cores' worth of time, by rests between frames.

    A rest takes the place of idle time, so `Pace` gives up hands and face before the body loses frames.
    """

    def __init__(self, cores: float) -> None:
        self._cores, self._debt_s = cores, 0.0
        self._last_s: tuple[float, float] | None = None

    def rest_s(self, now_s: float, processor_s: float) -> float:
        """Call it after each frame. `processor_s` is all the time that the process has used so far."""
        then_s, used_s = self._last_s or (now_s, processor_s)
        self._last_s = now_s, processor_s
        debt_s = self._debt_s + (processor_s - used_s) / self._cores - (now_s - then_s)
        self._debt_s = min(max(debt_s, -MAX_CREDIT_S), MAX_DEBT_S)
        return min(max(self._debt_s, 0.0), MAX_REST_S)


class RateMeter:
    def __init__(self) -> None:
        self._since_s: float | None = None
        self._looks: Counter[str] = Counter()
        self._rates_hz: dict[str, float] = {}

    def count(self, looks: Mapping[str, int], time_s: float) -> dict[str, float]:
        """Add a frame's looks, and give the rates over the last whole window. They are 0 until there has been one."""
        if self._since_s is None:
            self._since_s = time_s
        else:
            self._looks.update(looks)
        if (span_s := time_s - self._since_s) >= RATE_WINDOW_S:
            self._rates_hz = {name: count / span_s for name, count in self._looks.items()}
            self._since_s, self._looks = time_s, Counter()
        return {name: self._rates_hz.get(name, 0.0) for name in dict.fromkeys([*looks, *self._rates_hz])}
