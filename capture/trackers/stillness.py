"""Spares a network the crops that have not changed since it last looked at them."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from capture.trackers.inference import Crop
from humanoid.arrays import Floats, Picture

CELLS = 32  # Along a crop. On a face, an eye spans about four.
USUAL_CONTRAST = 25.0  # In grey levels, in the middle of a crop. With less, as in a dim room, a smaller change counts.
SAME_CROP = 0.06  # No corner of a crop that counts as the same has moved by more than this share of its side.
MAX_REUSES = 15  # So that a poor answer does not last.
REMEMBERED = 2  # A search takes a rough look and a better placed one.

Answer = TypeVar("Answer")


@dataclass(slots=True, eq=False)
class _Look(Generic[Answer]):
    crop: Crop
    cells: Floats
    answer: Answer
    reuses: int = 0


class UnlessStill(Generic[Answer]):
    """Stands in for `look`, and repeats its answer while no cell of the crop changes by more than `change_levels`.

    The change is measured from the picture that was looked at, so slow movement adds up until it counts.
    """

    def __init__(self, look: Callable[[Picture, Crop], Answer], change_levels: float) -> None:
        self._look, self._change_levels = look, change_levels
        self._looks = deque[_Look[Answer]](maxlen=REMEMBERED)

    def __call__(self, picture: Picture, crop: Crop) -> Answer:
        for earlier in [each for each in self._looks if _is_near(each.crop, crop)]:
            if earlier.reuses < MAX_REUSES and self._is_unchanged(earlier, picture):
                earlier.reuses += 1
                return earlier.answer
            self._looks.remove(earlier)
        answer = self._look(picture, crop)
        self._looks.append(_Look(crop, crop.grey_cells(picture, CELLS), answer))
        return answer

    def _is_unchanged(self, earlier: _Look[Answer], picture: Picture) -> bool:
        middle = earlier.cells[CELLS // 4 : -CELLS // 4, CELLS // 4 : -CELLS // 4]
        allowed_levels = self._change_levels * min(middle.std() / USUAL_CONTRAST, 1.0)
        return bool(np.abs(earlier.crop.grey_cells(picture, CELLS) - earlier.cells).max() <= allowed_levels)


def _is_near(one: Crop, other: Crop) -> bool:
    shift_px = np.linalg.norm(one.middle_px - other.middle_px)
    swing_px = np.linalg.norm(one.up * one.side_px - other.up * other.side_px) / np.sqrt(2)
    return bool(shift_px + swing_px < SAME_CROP * one.side_px)
