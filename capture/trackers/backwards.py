"""Follows a body back in time from where it was found, since following needs less to go by than finding."""

from collections.abc import Iterable
from dataclasses import replace

from capture.people.places import is_double
from capture.people.sightings import STRANGER, Person, PersonSighting
from capture.trackers.body_finder import TELLING, crop_around
from capture.trackers.body_view import is_inside
from capture.trackers.pose_networks import PoseNetworks
from humanoid.arrays import Floats, Picture
from humanoid.observation import Observation

PRESENCE = 0.6


class BackwardsTracker:
    def __init__(self, networks: PoseNetworks, found: Observation) -> None:
        self._networks, self._person = networks, Person(-found.time_s, _sighting(found.pixels))
        self._crop, self._is_rough = crop_around(self._person), True

    def step(self, picture: Picture, empty: Observation, others: Iterable[Observation]) -> Observation | None:
        """`empty` with the body in it, or None once the body is lost or is one of the `others` in that picture."""
        assert empty.camera
        seen = self._networks.look(picture, self._crop)
        if self._is_rough:
            seen = self._networks.look(picture, seen.next_crop)
        sighting = _sighting(seen.pixels)
        if (
            seen.presence < PRESENCE
            or not is_inside(sighting.points[:2], empty.camera).all()  # Somebody who is only coming in is seen wrongly.
            or self._person.cost(-empty.time_s, sighting) > STRANGER
            or any(is_double(sighting, _sighting(other.pixels)) for other in others)
        ):
            return None
        self._person.update(-empty.time_s, sighting)
        self._crop, self._is_rough = seen.next_crop, False
        body = Observation.of(empty.time_s, empty.layout, seen.positions_m, seen.visibility, seen.pixels)
        return replace(empty, points=body.points)


def _sighting(pixels: Floats) -> PersonSighting:
    return PersonSighting(pixels[TELLING], (), None, None)
