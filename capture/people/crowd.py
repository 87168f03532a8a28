"""How many people a recording has, apart from a tracker's passing mistakes."""

from collections import Counter

STAYING_FRAMES = 10


class Crowd:
    def __init__(self) -> None:
        self._frames: Counter[int] = Counter()

    def count(self, bodies: int) -> None:
        self._frames[bodies] += 1

    @property
    def size(self) -> int:
        """The most who are there together for some frames, or for half of a short recording."""
        needed = min(STAYING_FRAMES, self._frames.total() / 2)
        for bodies in sorted(self._frames, reverse=True):
            if (needed := needed - self._frames[bodies]) <= 0:
                return bodies
        return 0
