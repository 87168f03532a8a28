"""Spaces out a search that keeps failing, so that what is not there costs little."""

import math

EAGER_S = 0.1  # What has only just been lost is looked for in every picture.
PAUSE_SHARE = 0.3  # After that, a pause is this share of the time since.


class Patience:
    def __init__(self, longest_pause_s: float) -> None:
        self._longest_pause_s = longest_pause_s
        self.renew()

    def renew(self) -> None:
        """It has been found, or there is reason to expect it."""
        self._began_s, self._tried_s = math.inf, -math.inf

    def allows_try(self, time_s: float) -> bool:
        self._began_s = min(self._began_s, time_s)
        pause_s = min(PAUSE_SHARE * (time_s - self._began_s - EAGER_S), self._longest_pause_s)
        if is_due := not 0 < time_s - self._tried_s < pause_s:
            self._tried_s = time_s
        return is_due
