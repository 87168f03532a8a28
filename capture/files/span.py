"""The part of a recording that --start and --end choose, in seconds from its first frame."""

import math

from humanoid.errors import HanimLiveError

WHOLE = 0.0, math.inf
_ROUNDING_S = 5e-4


class Span:
    """Ask it about a recording's times in order."""

    def __init__(self, name: str, span_s: tuple[float, float]) -> None:
        self._name, (self._start_s, self._end_s) = name, span_s
        self._first_s = self._latest_s = math.nan
        self._holds_any = self.is_over = False

    def is_not_over(self, time_s: float) -> bool:
        self._first_s, self._latest_s = time_s if math.isnan(self._first_s) else self._first_s, time_s
        self.is_over = time_s - self._first_s > self._end_s + _ROUNDING_S
        return not self.is_over

    def holds(self, time_s: float) -> bool:
        is_held = self.is_not_over(time_s) and (
            not self._start_s or time_s - self._first_s > self._start_s - _ROUNDING_S
        )
        self._holds_any = self._holds_any or is_held
        return is_held

    def check(self) -> None:
        """At the end. Raises HanimLiveError if it held no frame."""
        if math.isnan(self._first_s):
            raise HanimLiveError(f"{self._name} has no frames. Record it again.")
        if self.is_over and not self._holds_any:
            raise HanimLiveError(f"{self._name} has no frame between --start and --end. Choose a longer part.")
        if not self._holds_any:
            length_s = self._latest_s - self._first_s
            raise HanimLiveError(f"{self._name} ends at {length_s:.2f} s, before --start. Give an earlier time.")
