"""Smooth many curves at once by penalised least squares, in time linear in their length."""

import numpy as np

from humanoid.arrays import Floats
from retarget.compiled import entry


@entry
def _factor(diagonal: Floats, first: Floats, second: Floats) -> None:
    """L·D·L' of a symmetric five-band matrix for each column, in place. Row t of a band couples t with t+1 or t+2."""
    for t in range(len(diagonal)):
        for c in range(diagonal.shape[1]):
            if t >= 1:
                diagonal[t, c] -= first[t - 1, c] ** 2 * diagonal[t - 1, c]
                first[t, c] -= first[t - 1, c] * second[t - 1, c] * diagonal[t - 1, c]
            if t >= 2:
                diagonal[t, c] -= second[t - 2, c] ** 2 * diagonal[t - 2, c]
            first[t, c] /= diagonal[t, c]
            second[t, c] /= diagonal[t, c]


@entry
def _substitute(diagonal: Floats, first: Floats, second: Floats, x: Floats) -> None:
    count, columns = x.shape
    for t in range(1, count):
        for c in range(columns):
            x[t, c] -= first[t - 1, c] * x[t - 1, c] + (second[t - 2, c] * x[t - 2, c] if t >= 2 else 0.0)
    for t in range(count - 1, -1, -1):
        for c in range(columns):
            x[t, c] /= diagonal[t, c]
            if t + 1 < count:
                x[t, c] -= first[t, c] * x[t + 1, c] + (second[t, c] * x[t + 2, c] if t + 2 < count else 0.0)


def _second_difference(steps_s: Floats) -> tuple[Floats, Floats, Floats]:
    span = (steps_s[:-1] + steps_s[1:]) / 2
    before, after = 1 / (steps_s[:-1] * span), 1 / (steps_s[1:] * span)
    return before[:, None], -(before + after)[:, None], after[:, None]


def accelerations(curves: Floats, steps_s: Floats) -> Floats:
    """(frames - 2, columns) from (frames, columns) and the (frames - 1,) steps between them."""
    before, now, after = _second_difference(steps_s)
    return before * curves[:-2] + now * curves[1:-1] + after * curves[2:]


class Smoother:
    """Finds the z that minimises `Σ closeness·(z - y)² + stillness·z'² + smoothness·z''²` in each column.

    The weights broadcast to (frames, columns), (frames - 1, columns) and (frames - 2, columns). scipy's banded solver
    gives the same result, but takes one column at a time and is several times slower at this width.
    """

    def __init__(
        self, steps_s: Floats, closeness: Floats, stillness: Floats | float, smoothness: Floats | float
    ) -> None:
        self._closeness = closeness
        diagonal, first, second = self._bands = np.zeros((3, len(steps_s) + 1, closeness.shape[-1]))
        before, now, after = _second_difference(steps_s)
        spring = stillness / steps_s[:, None] ** 2
        diagonal += closeness
        diagonal[:-1] += spring
        diagonal[1:] += spring
        first[:-1] -= spring
        diagonal[:-2] += smoothness * before**2
        diagonal[1:-1] += smoothness * now**2
        diagonal[2:] += smoothness * after**2
        first[:-2] += smoothness * (before * now)
        first[1:-1] += smoothness * (now * after)
        second[:-2] += smoothness * (before * after)
        _factor(diagonal, first, second)

    def __call__(self, curves: Floats) -> Floats:
        smooth = np.ascontiguousarray(self._closeness * curves)
        diagonal, first, second = self._bands
        _substitute(diagonal, first, second, smooth)
        return smooth
