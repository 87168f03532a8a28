"""Chooses a camera's main performer without looking ahead: whoever came first stays, unless another clearly leads."""

from collections import defaultdict
from collections.abc import Mapping

from capture.bodies import SensorBody
from capture.people.performer import claim, pictured_body, slopes_of
from capture.people.sightings import Person
from capture.tracking import Spot
from humanoid.observation import Observation

AUDITION_S = 2.0
CLEAR_LEAD = 2.0
FEWEST_SIGHTINGS = 5


class Audition:
    def __init__(self, spot: Spot | None) -> None:
        self._spot, self._began_s = spot, 0.0
        self._first: Person | None = None
        self._sightings = defaultdict[Person, list[SensorBody]](list)

    def hear(self, first: Person, present: Mapping[Person, Observation]) -> Person | None:
        """Give it each frame that has `first`, who holds the place for now. It gives its choice once it has one."""
        time_s, camera = present[first].time_s, present[first].camera
        assert camera
        if first is not self._first:
            self._first, self._began_s = first, time_s
            self._sightings.clear()
        for person, seen in present.items():
            self._sightings[person].append(pictured_body(person, seen.pixels, seen.confidence, camera))
        if time_s - self._began_s < AUDITION_S:
            return None
        towards, self._first = slopes_of(self._spot, camera), None
        claims = {  # For each sighting, since a rival may have been found late.
            person: claim(bodies, None, towards) / (1 if towards else len(bodies))
            for person, bodies in self._sightings.items()
            if len(bodies) >= FEWEST_SIGHTINGS or person is first
        }
        claims[first] *= 1 if towards else CLEAR_LEAD
        return max(claims, key=claims.__getitem__)
