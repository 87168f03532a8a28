"""Applies a take's edits to its motions."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

from formats.take.edits import StoredEdit, read_stored_motion
from humanoid.behaviours import BEHAVIOURS, behaviour
from humanoid.edits import Edit, apply_edits
from humanoid.errors import HanimLiveError
from humanoid.motion import Motion
from humanoid.sampling import evenly_sampled
from humanoid.skeleton import Skeleton


class EditedMotions:
    """Remembers each person's last result, so that one more edit costs only its own work."""

    def __init__(
        self,
        take: Path,
        unedited: Callable[[], dict[int, Motion]],
        as_asked: Callable[[Motion], Motion] = lambda motion: motion,
    ) -> None:
        """`as_asked` takes the parts that are to be left out from the motions that edits bring in."""
        self.brought_in: dict[str, Motion] = {}  # Sources of edits that the take does not hold yet.
        self._take, self._as_asked = take, as_asked
        self._bases = cache(lambda: {person: evenly_sampled(motion) for person, motion in unedited().items()})
        self._results: dict[int, tuple[list[Edit], Motion]] = {}

    def people_seen(self) -> list[int]:
        """A recording may have kept a place for somebody who never came."""
        return sorted(self._bases())

    def motion(self, person: int, stored: list[StoredEdit]) -> Motion:
        """Evenly sampled from 0 s. `person` is counted from 1."""
        edits = edits_of(person, stored)
        done, start = self._results.get(person, ([], None))
        if start is None or done != edits[: len(done)]:
            done, start = [], self._bases().get(person)
        if start is None:
            raise HanimLiveError(f"Person {person} was never seen in {self._take}. Choose another person.")
        self._results[person] = edits, apply_edits(start, edits, self._source, len(done))
        return self._results[person][1]

    def _source(self, name: str, skeleton: Skeleton, duration_s: float | None) -> Motion:
        from retarget.transfer import Transfer

        motion = behaviour(name, duration_s) if name in BEHAVIOURS else self.brought_in.get(name)
        motion = motion or read_stored_motion(self._take, name)
        if motion is None:
            raise HanimLiveError(f"{self._take} has lost the motion '{name}'. Undo the edit that uses it.")
        return Transfer(skeleton).apply(self._as_asked(motion))


def edits_of(person: int, stored: list[StoredEdit]) -> list[Edit]:
    return [edit for edit, whose in stored if whose in (None, person)]
