"""Gives each person a place and keeps them in it, from earlier frames alone.

Everybody in view is followed, with a place or without, so a passer-by is known for one when they cross a performer.
"""

import math
from collections.abc import Hashable, Sequence
from itertools import repeat

import numpy as np

from capture.bodies import SensorFrame
from capture.people.sightings import ALIKE, STRANGER, Person, PersonSighting
from humanoid.arrays import Floats
from humanoid.layouts import Layout
from humanoid.observation import HELD_S, Observation

MAX_PEOPLE = 6
GLIMPSE_S = 0.4  # No place is kept for somebody seen this briefly: half in the picture, they are seen wrongly.
REMEMBERED_S = 60.0  # How long somebody who has lost their place may claim it back.
WALKING = 0.8  # Body sizes a second. A bystander who is faster is passing by.
SAME_ID, OTHER_ID, HAS_PLACE = -3.0, 2.0, -0.5  # Added to the cost of a match.
UNMISTAKABLE = 2.0  # A match that costs less outweighs the sensor's ids.
IDS_DOUBTED_S = 5.0  # After an id has moved from one person to another.
DOUBLE = 0.25  # Two bodies whose points are on average this many sizes apart may be one, reported twice.


class Places:
    """For any source of bodies. `bones` are pairs of points whose distance is fixed, so there are none in a picture."""

    def __init__(self, people: int, bones: Sequence[tuple[int, int]] = ()) -> None:
        self.owners: list[Person | None] = [None] * people
        self.known: list[Person] = []
        self.present: dict[int, Person] = {}  # Who each body of the last frame was, with a place or without.
        self._bones, self._ids_doubted_until_s = bones, -math.inf

    def assign(
        self,
        time_s: float,
        points: Sequence[Floats],
        ids: Sequence[Hashable] | None = None,
        looks: Sequence[Floats | None] | None = None,
    ) -> list[int | None]:
        """For each place, the index into `points` of the body that is in it now, or None.

        Each body is (n, 2) or (n, 3) in any one unit, with NaN for an unseen point. `ids` are the sensor's, and are
        taken as hints. `looks` are (parts, bins): histograms that sum to 1, or NaN. Of several newcomers, the earlier
        get the free places.
        """
        seen = {
            index: PersonSighting(body, self._bones, ids[index] if ids else None, looks[index] if looks else None)
            for index, body in enumerate(points)
            if np.isfinite(body).all(axis=1).any()
        }
        self.known = [person for person in self.known if self._is_remembered(person, time_s)]
        matched = self._match(time_s, seen)
        present: dict[Person, int] = {}
        for index, sighting in seen.items():
            if person := matched.get(index):
                person.update(time_s, sighting)
            elif any(is_double(sighting, seen[other]) for other in (*matched, *present.values())):
                continue
            else:
                self.known.append(person := Person(time_s, sighting))
            present[person] = index
        self.present = {index: person for person, index in present.items()}
        for person in present:
            if person not in self.owners and (place := self._place_for(person, time_s)) is not None:
                self.owners[place], person.place = person, place
        return [present.get(owner) if owner else None for owner in self.owners]

    def put_first(self, person: Person) -> None:
        """Whoever had the first place gets this person's, or loses all claim to it."""
        if (first := self.owners[0]) is not person:
            place = self.owners.index(person) if person in self.owners else None
            if place is not None:
                self.owners[place] = first
            if first:
                first.place = place
            self.owners[0], person.place = person, 0

    def lose_sight(self, time_s: float) -> None:
        """At a cut. Everybody could now be anywhere, and is known only by their looks."""
        for person in self.known:
            gone_s = max(person.seen_s - (time_s - 2 * HELD_S), 0.0)
            person.came_s, person.seen_s = person.came_s - gone_s, person.seen_s - gone_s

    def trusts_ids(self, time_s: float) -> bool:
        return time_s >= self._ids_doubted_until_s

    def _is_remembered(self, person: Person, time_s: float) -> bool:
        return person in self.owners or time_s - person.seen_s < (HELD_S if person.place is None else REMEMBERED_S)

    def _match(self, time_s: float, seen: dict[int, PersonSighting]) -> dict[int, Person]:
        if not seen or not self.known:
            return {}
        bodies = list(seen.values())
        costs = np.array([[person.cost(time_s, body) for person in self.known] for body in bodies])
        unmistakable = [(body, row) for body, row in zip(bodies, costs, strict=True) if row.min() < UNMISTAKABLE]
        self._check_ids(time_s, [(body, self.known[row.argmin()]) for body, row in unmistakable])
        costs += [HAS_PLACE * (person in self.owners) for person in self.known]
        if self.trusts_ids(time_s):
            costs = np.array(
                [list(map(_with_id, row, self.known, repeat(body))) for body, row in zip(bodies, costs, strict=True)]
            )
        pairs = [(row, int(own.argmin())) for row, own in enumerate(costs) if own.min() < STRANGER]
        if len({column for _, column in pairs}) < len(pairs):  # Seldom, and the import would hold up a live frame.
            from scipy.optimize import linear_sum_assignment

            pairs = list(zip(*linear_sum_assignment(np.fmin(costs, STRANGER)), strict=True))
        matched = {list(seen)[row]: self.known[column] for row, column in pairs if costs[row, column] < STRANGER}
        self._check_ids(time_s, [(seen[index], person) for index, person in matched.items()])
        return matched

    def _check_ids(self, time_s: float, matches: list[tuple[PersonSighting, Person]]) -> None:
        ids = {person.last.identity for person in self.known} - {None}
        if any(body.identity in ids - {person.last.identity} for body, person in matches):
            self._ids_doubted_until_s = time_s + IDS_DOUBTED_S

    def _place_for(self, person: Person, time_s: float) -> int | None:
        """Their own if it is empty, else one never used, else the one that has been given up longest."""
        absent = {place: owner for place, owner in enumerate(self.owners) if owner and owner.seen_s < time_s}
        for place, owner in absent.items():
            unlikeness = owner.unlikeness(person.looks)
            is_owner = owner.seen_s < person.came_s and unlikeness is not None and unlikeness < ALIKE
            if is_owner:  # After a cut in a video, say.
                self.known.remove(owner)
            if is_owner or (person.place == place and person.came_s < owner.came_s):
                return place
        if None in self.owners:
            return self.owners.index(None)
        has_stopped = person.has_moved and person.speed < WALKING and time_s - person.came_s > HELD_S / 2
        for place, owner in sorted(absent.items(), key=lambda entry: entry[1].seen_s):
            held_until_s = owner.seen_s + (HELD_S if owner.seen_s - owner.came_s > GLIMPSE_S else 0.0)
            if time_s > held_until_s and (has_stopped or person.came_s > held_until_s):
                return place
        return None


def _with_id(cost: float, person: Person, seen: PersonSighting) -> float:
    if seen.identity is None:
        return cost
    if seen.identity == person.last.identity:
        return min(cost + SAME_ID, STRANGER - 1)  # However they jumped, unless another match explains it better.
    return cost + OTHER_ID


def is_double(one: PersonSighting, other: PersonSighting) -> bool:
    shared = one.is_seen & other.is_seen
    apart = np.linalg.norm((one.points - other.points)[shared], axis=1)
    return bool(shared.any() and apart.mean() < DOUBLE * other.size)


class Cast:
    """Give it one sensor's frames in order."""

    def __init__(self, people: int) -> None:
        self._people = people
        self._places = Places(people)
        self._layout: Layout | None = None

    def observe(self, frame: SensorFrame) -> list[Observation]:
        """One observation for each place, of nobody where it is empty."""
        if frame.layout is not self._layout:
            self._layout, self._places = frame.layout, Places(self._people, frame.layout.bones)
        bodies = [body for body in frame.bodies if body.confidence.any()]
        # Of those who come together, the nearest and most central go first.
        bodies.sort(key=lambda body: np.linalg.norm(body.positions_m[body.confidence > 0].mean(axis=0) * (2, 0, 1)))
        chosen = self._places.assign(frame.time_s, [body.sure_m for body in bodies], [body.identity for body in bodies])
        return [
            Observation.of(frame.time_s, frame.layout, person=place)
            if at is None
            else Observation.of(frame.time_s, frame.layout, bodies[at].positions_m, bodies[at].confidence, person=place)
            for place, at in enumerate(chosen)
        ]
