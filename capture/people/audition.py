"""Decides within moments whether the first person whom a camera found is its main performer."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from capture.bodies import SensorBody
from capture.people.performer import is_lively, main_in_picture, pictured_body, slopes_of, stays
from capture.people.sightings import Person
from capture.tracking import Spot
from humanoid.observation import Observation

AUDITION_S, GLANCE_S = 2.0, 0.7
PROMINENT = 0.12  # A body's size, over the picture's short side. Standing, it then fills about half.
STANDING_M = 0.18  # Across the picture, during the glance. A walker's place spreads further.
FEWEST_SIGHTINGS = 5


class Audition:
    def __init__(self, spot: Spot | None, *, is_final: bool) -> None:
        """Unless it `is_final`, later frames will decide, and it only confirms somebody who is beyond doubt."""
        self._spot, self._is_final, self._began_s = spot, is_final, 0.0
        self._first: Person | None = None
        self._sightings = defaultdict[Person, list[SensorBody]](list)
        self.wants_rivals = not is_final  # Looking for them costs time, which live is short.

    def hear(self, first: Person, present: Mapping[Person, Observation]) -> Person | None:
        """Give it each frame that has `first`, who holds the place for now. It gives its choice once it has one."""
        time_s, camera = present[first].time_s, present[first].camera
        assert camera
        is_prominent = not self._spot and first.size > PROMINENT * min(camera.width_px, camera.height_px)
        if first is not self._first:
            self._first, self._began_s, self.wants_rivals = first, time_s, not (self._is_final and is_prominent)
            self._sightings = defaultdict(list, {first: []})
        for person, seen in present.items():
            self._sightings[person].append(pictured_body(person, seen.pixels, seen.confidence, camera))
        own = self._sightings[first]
        if time_s - self._began_s < (AUDITION_S if self.wants_rivals else GLANCE_S):
            return None
        if not self.wants_rivals and np.std([body.positions_m[:, 0].mean() for body in own]) > STANDING_M:
            self.wants_rivals = True
            return None
        seen_enough = {one: its for one, its in self._sightings.items() if len(its) >= FEWEST_SIGHTINGS or one is first}
        chosen = main_in_picture(seen_enough, slopes_of(self._spot, camera), counts_time=False)
        self._first = None
        is_plain = chosen is first and is_prominent and stays(own) and is_lively(own)
        return chosen if self._is_final or is_plain else None
