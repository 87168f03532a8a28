"""What a live source hands over."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from humanoid.observation import Observation

Picture = NDArray[np.uint8]  # (height, width, 3): blue, green, red.


@dataclass(slots=True, eq=False)
class Frame:
    observation: Observation
    picture: Picture | None  # None for sources of skeletons.
    captured_at_s: float  # On the clock of `time.perf_counter`.
    # How often "body", "hands" and "face" are looked at, in Hz, renewed each second. A part that is off is absent.
    running: dict[str, float] = field(default_factory=dict)
    notes: tuple[str, ...] = ()  # Lines for the user that hold for now, such as why there is no face.
    camera_number: int | None = None  # None for a file or a stream.
    others: tuple[Observation, ...] = ()  # One for each place after the first, of nobody where it is empty.

    @property
    def everyone(self) -> tuple[Observation, ...]:
        return self.observation, *self.others
