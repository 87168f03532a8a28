"""Finds the body of whoever has each place, in pictures.

A lone performer is left to MediaPipe's landmarker for as long as it stays on them. Otherwise each person is looked for
in a crop where they are expected, and the picture is searched while a place is empty. That search also finds a lone
performer who is too small or too faint for the landmarker.
"""

import math
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from capture.people.looks import looks_of
from capture.people.places import Places, is_double
from capture.people.sightings import STRANGER, Person, PersonSighting
from capture.trackers.body_view import is_inside
from capture.trackers.inference import UP, Crop
from capture.trackers.pose_networks import PoseNetworks, is_same_body
from capture.trackers.pose_tracker import MODEL, PoseTracker
from humanoid.arrays import Floats, Picture
from humanoid.layouts import MEDIAPIPE_POSE
from humanoid.observation import HELD_S, Camera, Observation

KEEP_PRESENCE, NEW_PRESENCE = 0.5, 0.95  # How sure the network must be to go on with a body, and to take one up.
WORTH_A_LOOK = 0.5  # The detector's score.
SEARCH_INTERVAL_S = 0.09
MAX_BYSTANDERS = 2  # Each costs as much time as a performer.
MAX_TILES = 4
CENSUS_INTERVAL_S, CENSUS_SIGHTINGS = 0.5, 2  # Of the search for people who have no place.
CROP_IN_SIZES = 5.0  # A standing body's crop, in the body sizes of `sightings`.

# The face and the hands have many points close together, which would outvote the rest.
_TELLING = [
    MEDIAPIPE_POSE.points.index(f"{side}_{name}")
    for name in ("shoulder", "hip", "ear", "elbow", "wrist", "knee", "ankle")
    for side in "lr"
]


class _Found(NamedTuple):
    observation: Observation
    sighting: PersonSighting
    next_crop: Crop | None  # None if the landmarker found it.

    @classmethod
    def of(cls, body: Observation, picture: Picture, next_crop: Crop | None) -> "_Found":
        return cls(body, PersonSighting(body.pixels[_TELLING], (), None, looks_of(picture, body.pixels)), next_crop)


class BodyFinder:
    """Give it one camera's pictures in order."""

    def __init__(self, people: int, field_of_view_deg: float) -> None:
        self._landmarker = PoseTracker(field_of_view_deg)
        self._places = Places(people)
        self._crops: dict[Person, Crop] = {}
        self._time_s = self._searched_s = -math.inf
        self._searches = self._censuses = self._spare_sightings = 0
        self._counted_s = -math.inf
        self._found: list[_Found] = []
        self.sees_anybody = False  # In the last picture, with a place or without.

    def track(self, picture: Picture, time_s: float, camera: Camera) -> list[Observation]:
        """One observation for each place, of nobody where it is empty."""
        owners, found = self._places.owners, list[_Found]()
        is_left_to_landmarker = len(owners) == 1 and not (owners[0] in self._crops and self._was_seen(owners[0]))
        if is_left_to_landmarker and (seen := self._landmarker.track(picture, time_s)).has_person:
            found.append(_Found.of(seen, picture, None))
        if not is_left_to_landmarker or not (found and self._could_be(owners[0], found[0], time_s)):
            # What the landmarker passes over although it is large is no body, but a face in close-up or furniture.
            largest_px = min(picture.shape[:2]) if is_left_to_landmarker and not found else math.inf
            self._find_in_crops(picture, time_s, camera, found, largest_px)
        points, looks = [body.sighting.points for body in found], [body.sighting.looks for body in found]
        chosen = self._places.assign(time_s, points, looks=looks)
        self._crops = {person: crop for person, crop in self._crops.items() if person in self._places.known}
        for index, person in self._places.present.items():
            self._crops.pop(person, None)
            if crop := found[index].next_crop:
                self._crops[person] = crop
        self._time_s, self.sees_anybody, self._found = time_s, bool(found), found
        nobody = Observation.of
        bodies = [nobody(time_s, MEDIAPIPE_POSE, camera=camera) if at is None else found[at][0] for at in chosen]
        for place, body in enumerate(bodies):
            body.person = place
        return bodies

    @property
    def bodies_px(self) -> list[Floats]:
        """The landmarks of everybody in the last picture, with a place or without."""
        return [body.observation.pixels for body in self._found]

    def start_afresh(self) -> None:
        """After a cut. The last picture may be tracked again."""
        self._landmarker.forget()
        self._places.lose_sight(self._time_s)
        self._crops, self._searches, self._searched_s = {}, 0, -math.inf

    @property
    def left_somebody_out(self) -> bool:
        return self._spare_sightings >= CENSUS_SIGHTINGS

    def look_for_others(self, picture: Picture, camera: Camera) -> None:
        """Now and then, after `track`, see whether more people are there than places. It changes no result."""
        is_due = self._time_s - self._counted_s >= CENSUS_INTERVAL_S and not self.left_somebody_out
        if is_due and len(self._found) >= len(self._places.owners):
            self._counted_s, self._censuses, found = self._time_s, self._censuses + 1, list(self._found)
            for crop in self._search(picture, camera, self._censuses):
                if len(found) <= len(self._places.owners) and not any(_is_on(crop, body) for body in found):
                    self._look(picture, crop, self._time_s, camera, found, is_new=True)
            self._spare_sightings += len(found) > len(self._places.owners)

    def close(self) -> None:
        self._landmarker.close()

    @cached_property
    def _networks(self) -> PoseNetworks:
        return PoseNetworks(MODEL.read_bytes())

    def _was_seen(self, person: Person | None) -> bool:
        return person is not None and person.seen_s == self._time_s

    def _could_be(self, person: Person | None, body: _Found, time_s: float) -> bool:
        return person is None or person.cost(time_s, body.sighting) < STRANGER

    def _look(
        self, picture: Picture, crop: Crop, time_s: float, camera: Camera, found: list[_Found], *, is_new: bool
    ) -> None:
        """Adds to `found`."""
        seen = self._networks.look(picture, crop)
        if is_new and seen.presence > KEEP_PRESENCE:  # A rough crop gets a second, better placed look.
            seen = self._networks.look(picture, seen.next_crop)
        points = seen.pixels[_TELLING]
        if seen.presence > (NEW_PRESENCE if is_new else KEEP_PRESENCE) and is_inside(points, camera).any():
            body = Observation.of(time_s, MEDIAPIPE_POSE, seen.positions_m, seen.visibility, seen.pixels, camera)
            new = _Found.of(body, picture, seen.next_crop)
            # The crop of somebody who is hidden shows whoever hides them.
            if not any(is_double(new.sighting, other.sighting) for other in found):
                found.append(new)

    def _find_in_crops(
        self, picture: Picture, time_s: float, camera: Camera, found: list[_Found], largest_px: float
    ) -> None:
        """Adds to `found`, from crops of up to `largest_px`."""

        def look(crop: Crop, *, is_new: bool) -> None:
            if crop.side_px <= largest_px:
                self._look(picture, crop, time_s, camera, found, is_new=is_new)

        owners = self._places.owners
        has_room = not all(map(self._was_seen, owners))
        bystanders = [person for person in self._crops if person not in owners and self._was_seen(person)]
        followed = [*filter(None, owners), *bystanders[: MAX_BYSTANDERS * has_room]]
        for person in sorted(followed, key=self._was_seen, reverse=True):
            if time_s - person.seen_s < HELD_S:
                look(self._expected_crop(person, time_s), is_new=not self._was_seen(person))
        if has_room and time_s - self._searched_s > SEARCH_INTERVAL_S:
            tries, self._searches = len(owners), self._searches + 1
            for crop in self._search(picture, camera, self._searches):
                if tries and not any(_is_on(crop, body) for body in found):
                    look(crop, is_new=True)
                    tries -= 1
            self._searched_s = time_s

    def _expected_crop(self, person: Person, time_s: float) -> Crop:
        last = person.last.points
        shoulders, hips = last[:2].mean(axis=0), last[2:4].mean(axis=0)
        crop = self._crops.get(person) or Crop.around(np.array([shoulders, hips]), shoulders - hips, 1.0)._replace(
            middle_px=hips, side_px=CROP_IN_SIZES * person.size
        )
        return crop._replace(middle_px=crop.middle_px + (person.expected(time_s) - last)[0])

    def _search(self, picture: Picture, camera: Camera, turn: int) -> Iterator[Crop]:
        """The whole picture and squares along it take turns, as the detector misses small people in the whole."""
        size_px = np.array([camera.width_px, camera.height_px], float)
        short_px, long_px = sorted(size_px)
        tiles = min(math.ceil(1.5 * long_px / short_px), MAX_TILES)
        middles_px = np.linspace(np.full(2, short_px / 2), size_px - short_px / 2, tiles)
        areas = [Crop(size_px / 2, long_px, UP), *(Crop(middle_px, short_px, UP) for middle_px in middles_px)]
        for area in areas if turn == 1 else [areas[turn % len(areas)]]:
            yield from self._networks.detect(picture, area, WORTH_A_LOOK)


def _is_on(crop: Crop, body: _Found) -> bool:
    return is_same_body(crop, crop._replace(middle_px=body.sighting.points[2:4].mean(axis=0)))
