"""How much, and how suddenly, a picture differs from the one before."""

from collections import deque
from typing import NamedTuple

import numpy as np

from capture.native import loading_native_libraries
from capture.shots.background import BLACK, Glance

with loading_native_libraries():
    import cv2

SHRINKING = 4
BLANK = 3.0  # A picture whose grey levels spread less shows nothing, as in a fade or behind a lens cap.
FLASH = 1.25  # A brightness that jumps by this factor may be a flash,
WHITE, SAME_SCENE = 200, 0.3  # if the picture is then this bright or still correlates this well.
RECENT_PICTURES = 8  # More than any repeated ones, as in a video of a slower rate.
NOISE = 0.06  # Of the mean brightness, in one pixel.


class Change(NamedTuple):
    """Amounts are mean differences beyond the noise, as shares of the mean brightness."""

    amount: float
    usual: float  # The most among the recent pictures.
    in_background: float
    share_in_people: float  # Of the whole amount.
    correlation: float
    brightening: float  # A factor.
    is_flash: bool


class Thumbnail:
    def __init__(self, glance: Glance) -> None:
        size_px = [side_px // SHRINKING for side_px in glance.grey.shape[::-1]]
        whole = np.s_[: SHRINKING * size_px[1], : SHRINKING * size_px[0]]
        grey = cv2.resize(glance.grey[whole], size_px, interpolation=cv2.INTER_AREA)
        mean, spread = (float(each[0, 0]) for each in cv2.meanStdDev(grey))
        self.brightness, self.is_blank = mean + BLACK, spread < BLANK
        self.levels = (grey.astype(np.float32) - mean) / self.brightness
        self.spread = spread / self.brightness
        self.is_free = glance.is_free[whole][::SHRINKING, ::SHRINKING]


class Changes:
    def __init__(self, first: Thumbnail) -> None:
        self._last, self._recent = first, deque[float](maxlen=RECENT_PICTURES)

    def of(self, now: Thumbnail) -> Change:
        last = self._last
        beyond_noise = np.maximum(np.abs(now.levels - last.levels) - NOISE, 0)
        correlation = float(np.vdot(now.levels, last.levels)) / now.levels.size / (now.spread * last.spread + 1e-9)
        brightening = now.brightness / last.brightness
        is_flash = brightening > FLASH and (correlation > SAME_SCENE or now.brightness > WHITE)
        amount, is_free = cv2.mean(beyond_noise)[0], now.is_free & last.is_free
        in_background = cv2.mean(beyond_noise, is_free)[0]
        share_in_people = 1 - in_background * cv2.mean(is_free)[0] / (amount + 1e-9)
        usual = max(self._recent, default=np.inf)
        return Change(amount, usual, in_background, share_in_people, correlation, brightening, is_flash)

    def add(self, now: Thumbnail, change: Change) -> None:
        self._last = now
        self._recent.append(change.amount)
