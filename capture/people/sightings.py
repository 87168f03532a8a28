"""What is remembered of a person, and how unlike them a body is.

Costs are negative log likelihoods, roughly. Lengths are in body sizes, so metres and pixels serve alike. A body's size
is its points' root-mean-square distance from their middle: about half a metre for an adult who stands.
"""

import math
from collections.abc import Hashable, Sequence

import numpy as np

from humanoid.arrays import Floats

STRANGER = 8.0  # A body that costs more than this is somebody else.
JITTER, WANDER_PER_S = 0.13, 0.9  # How far a person may be from where they are expected: at once, and as time passes.
COAST_S = 1.0  # Whoever is hidden is taken to go on as they were for this long.
MAX_VAGUENESS = 3.0  # What it costs that somebody long gone could be anywhere.
POSTURE_JITTER, POSTURE_PER_S, MAX_POSTURE = 0.12, 1.0, 3.0
BONE_JITTER, MAX_BONES = 0.04, 6.0  # A share of a bone's length.
SHORTEST_BONE = 0.35  # The length of a shorter one is mostly the sensor's noise.
ALIKE, UNLIKE = 0.35, 0.62  # Hellinger distances between looks: that cost nothing, and that make a stranger.
SPEED_MEMORY_S, BUILD_MEMORY_S, LOOKS_MEMORY_S = 0.2, 3.0, 1.5
FURNITURE_RANGE = 0.04  # Points that stay this close to where they first were, on average, have not moved.


class PersonSighting:
    """One body in one frame."""

    def __init__(
        self, points: Floats, bones: Sequence[tuple[int, int]], identity: Hashable, looks: Floats | None
    ) -> None:
        self.points, self.identity, self.looks = points, identity, looks
        self.is_seen = np.isfinite(points).all(axis=1)
        seen = points[self.is_seen]
        self.middle = seen.mean(axis=0)
        self.size = max(math.sqrt(float(np.square(seen - self.middle).sum()) / len(seen)), 1e-9)
        ends = points[np.array(bones, int).reshape(-1, 2)]
        self.log_lengths = np.log(np.linalg.norm(ends[:, 0] - ends[:, 1], axis=1) + 1e-9)


class Person:
    def __init__(self, time_s: float, seen: PersonSighting) -> None:
        self.first, self.last, self.came_s, self.seen_s = seen, seen, time_s, time_s
        self.velocity = np.zeros_like(seen.middle)
        self.size, self.log_lengths, self.looks = seen.size, seen.log_lengths, seen.looks
        self.has_moved = False
        self.place: int | None = None  # Theirs now, or before somebody else took it.
        self._sightings = 1

    @property
    def speed(self) -> float:
        """In sizes a second."""
        return float(np.linalg.norm(self.velocity)) / self.size

    def expected(self, time_s: float) -> Floats:
        return np.asarray(self.last.points + self.velocity * min(time_s - self.seen_s, COAST_S))

    def cost(self, time_s: float, seen: PersonSighting) -> float:
        gap_s = max(time_s - self.seen_s, 0.0)
        shift, posture = _difference(self.expected(time_s), self.last, seen)
        reach = JITTER + WANDER_PER_S * gap_s
        cost = (float(np.linalg.norm(shift)) / self.size / reach) ** 2 / 2
        cost += min(math.log(reach / JITTER), MAX_VAGUENESS)
        cost += min((posture / self.size / (POSTURE_JITTER + POSTURE_PER_S * gap_s)) ** 2 / 2, MAX_POSTURE)
        is_long = self.log_lengths > math.log(SHORTEST_BONE * self.size)
        if len(errors := _finite(np.abs(seen.log_lengths - self.log_lengths)[is_long])):
            cost += min((float(np.median(errors)) / BONE_JITTER) ** 2 / 2, MAX_BONES)
        if (unlikeness := self.unlikeness(seen.looks)) is not None:
            cost += STRANGER * (max(unlikeness - ALIKE, 0.0) / (UNLIKE - ALIKE)) ** 2
        return cost

    def unlikeness(self, looks: Floats | None) -> float | None:
        """From 0 to 1, if there are looks to compare."""
        if looks is None or self.looks is None:
            return None
        overlaps = _finite(np.atleast_1d(np.sqrt(looks * self.looks).sum(axis=-1)))
        return math.sqrt(max(1 - overlaps.mean(), 0.0)) if len(overlaps) else None

    def update(self, time_s: float, seen: PersonSighting) -> None:
        gap_s = max(time_s - self.seen_s, 1e-6)
        self._sightings += 1

        def share(memory_s: float) -> float:
            return max(1 - math.exp(-min(gap_s, SPEED_MEMORY_S) / memory_s), 1 / self._sightings)

        velocity = _difference(self.last.points, self.last, seen)[0] / gap_s
        self.velocity = (gap_s < COAST_S) * (self.velocity + share(SPEED_MEMORY_S) * (velocity - self.velocity))
        self.size += share(BUILD_MEMORY_S) * (seen.size - self.size)
        self.log_lengths = _blend(self.log_lengths, seen.log_lengths, share(BUILD_MEMORY_S))
        if seen.looks is not None:
            self.looks = seen.looks if self.looks is None else _blend(self.looks, seen.looks, share(LOOKS_MEMORY_S))
        if not self.has_moved:
            moves = _finite(np.linalg.norm(seen.points - self.first.points, axis=1))
            self.has_moved = not len(moves) or moves.mean() > FURNITURE_RANGE * self.size
        self.last, self.seen_s = seen, time_s

    def correct(self, seen: PersonSighting) -> None:
        """They were misread, so what was learned of their looks and speed is wrong too."""
        self.last, self.size, self.looks, self.velocity = seen, seen.size, seen.looks, 0 * self.velocity


def _difference(expected: Floats, last: PersonSighting, seen: PersonSighting) -> tuple[Floats, float]:
    """How the body as a whole is displaced, and how far its points are on average once that is taken away."""
    offsets = (seen.points - expected)[last.is_seen & seen.is_seen]
    if not len(offsets):
        return seen.middle - expected[last.is_seen].mean(axis=0), 0.0
    shift = np.sort(offsets, axis=0)[len(offsets) // 2]
    return shift, float(np.linalg.norm(offsets - shift, axis=1).mean())


def _blend(known: Floats, seen: Floats, share: float) -> Floats:
    """Where either is NaN, the other stands."""
    blended = known + share * (seen - known)
    return np.where(np.isnan(blended), np.fmax(known, seen), blended)


def _finite(values: Floats) -> Floats:
    return values[np.isfinite(values)]
