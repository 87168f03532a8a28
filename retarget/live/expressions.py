"""Turn a sensor's expression weights into ones that are zero on this person's neutral face, and calm."""

import math

import numpy as np

from humanoid.arrays import Floats
from humanoid.face import EXPRESSIONS
from retarget.body.presence import HIDDEN_AFTER_S


def _table(usual: float, **by_prefix: float) -> Floats:
    return np.array(
        [next((x for prefix, x in by_prefix.items() if name.startswith(prefix)), usual) for name in EXPRESSIONS]
    )


# More than this is never someone's neutral face, so a smile that is held does not fade.
_MAX_NEUTRAL = _table(
    0.15, eyeBlink=0.3, eyeSquint=0.55, eyeLook=0.35, brow=0.45, mouthPucker=0.4, mouthShrug=0.4, jawOpen=0.05
)
# What MediaPipe reports for a whole movement.
_FULL = _table(1.0, eyeBlink=0.68, jawOpen=0.8, mouthSmile=0.9)
_RISE_S, _FALL_S = 20.0, 1.0  # The neutral weight follows the low side of what is seen.
_STILL_S, _JUMP = 0.1, 0.12  # Small changes are smoothed over this time; one of this size passes at once.
_RELAX_S = 0.3
_BLINKS = [EXPRESSIONS.index("eyeBlinkLeft"), EXPRESSIONS.index("eyeBlinkRight")]
_WINK = 0.25, 0.4  # Light from one side makes two open eyes differ by up to the first. From the second it is a wink.
_SHUTTING = 0.35, 0.55  # Of the more open eye: up to the first both are open, and from the second both are shut.


class ExpressionFilter:
    def __init__(self, neutral: Floats | None = None) -> None:
        self.neutral = neutral
        self._wanted = self._shown = np.zeros(len(EXPRESSIONS))
        self._unseen_s = self._watched_s = 0.0

    def step(self, weights: Floats | None, step_s: float) -> Floats | None:
        """None until a face has been seen. A face that is lost goes back to neutral."""
        self._unseen_s += step_s
        if weights is not None and np.isfinite(weights).all():
            self._learn(_without_false_wink(weights.clip(0, 1)), min(self._unseen_s, HIDDEN_AFTER_S))
            self._unseen_s = 0.0
        if self.neutral is None:
            return None
        if self._unseen_s > HIDDEN_AFTER_S:
            self._shown = self._shown * math.exp(-step_s / _RELAX_S)
        else:
            gap = self._wanted - self._shown
            self._shown = self._shown + gap * np.minimum(1 - math.exp(-step_s / _STILL_S) + (gap / _JUMP) ** 2 / 2, 1)
        return self._shown

    def _learn(self, weights: Floats, elapsed_s: float) -> None:
        capped = np.minimum(weights, _MAX_NEUTRAL)
        neutral = capped if self.neutral is None else self.neutral
        self._watched_s += elapsed_s
        rise, fall = (
            min(elapsed_s / min(memory_s, 0.2 + k * self._watched_s), 1)
            for memory_s, k in ((_RISE_S, 4), (_FALL_S, 0.3))
        )
        self.neutral = neutral + (capped - neutral) * np.where(capped > neutral, rise, fall)
        self._wanted = ((weights - self.neutral) / (_FULL - self.neutral)).clip(0, 1)


def _without_false_wink(weights: Floats) -> Floats:
    """Both eyes do the same, unless they clearly differ."""
    least, most = sorted(weights[_BLINKS])
    together = np.interp(least, _SHUTTING, (least, most))
    weights[_BLINKS] = together + (weights[_BLINKS] - together) * np.interp(most - least, _WINK, (0, 1))
    return weights
