"""What the camera did, and which way is up, as the numbers of a take's samples."""

import numpy as np

from formats.soundness import check_numbers, check_turns
from humanoid.arrays import Floats
from humanoid.observation import STILL, Direction, Shot

UNSTATED_UP = 0.0, 0.0, 0.0


def shot_numbers(shot: Shot, zoom: float) -> tuple[float, ...]:
    """`zoom` is the focal length, over that in the header of the body's track."""
    return shot.number, *shot.turn, shot.is_moving, shot.travels, zoom


UNZOOMED_STILL = shot_numbers(STILL, 1.0)


def shot_of(numbers: Floats) -> tuple[Shot, float]:
    """With the zoom. Raises ValueError if the numbers are not a shot's."""
    check_numbers(numbers)
    number, x, y, z, w, is_moving, travels, zoom = numbers[: len(UNZOOMED_STILL)].tolist()
    check_turns(np.array([[x, y, z, w]]))
    return Shot(int(number), (x, y, z, w), bool(is_moving), bool(travels)), zoom


def up_of(numbers: Floats) -> Direction | None:
    check_numbers(numbers)
    if not (length := np.linalg.norm(numbers)):
        return None
    x, y, z = (numbers / length).tolist()
    return x, y, z
