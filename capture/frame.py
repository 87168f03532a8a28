"""What a live source hands over."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Self

from capture.tracking import Spot
from humanoid.arrays import Picture
from humanoid.observation import Observation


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
    pick: Callable[[Spot], None] | None = None  # Follows whoever is there in the next pictures. For the same thread.

    @classmethod
    def of(cls, everyone: Iterable[Observation]) -> Self:
        """A recorded one, with no picture."""
        first, *others = everyone
        return cls(first, None, 0.0, others=tuple(others))

    def with_each(self, change: Callable[[Observation], Observation]) -> Self:
        return replace(self, observation=change(self.observation), others=tuple(map(change, self.others)))

    def after_shots(self, count: int) -> Self:
        """For a source that goes on from another, which had so many shots."""
        shot = self.observation.shot
        return self.with_each(partial(replace, shot=shot._replace(number=shot.number + count))) if count else self

    @property
    def everyone(self) -> tuple[Observation, ...]:
        return self.observation, *self.others
