"""Finds the body of whoever has each place, in pictures.

A lone performer whom MediaPipe's landmarker finds is left to `PoseTracker` for as long as it stays on them. Otherwise
each person is looked for in a crop where they are expected, and the picture is searched while a place is empty. That
search also finds a lone performer who is too small, too faint or too far from upright for the landmarker.

Whoever is found first may only be passing by, so others are looked for too until the choice is settled.
"""

import math
import os
from itertools import islice
from typing import Literal, NamedTuple

import numpy as np

from capture.people.audition import Audition
from capture.people.looks import looks_of
from capture.people.places import Places, is_double
from capture.people.sightings import STRANGER, Person, PersonSighting
from capture.trackers.body_view import is_inside
from capture.trackers.inference import UP, Crop, unit
from capture.trackers.pose_networks import BodySighting, PoseNetworks, is_same_body
from capture.trackers.pose_tracker import KEEP_PRESENCE, PoseTracker
from capture.trackers.righting import Righting
from capture.trackers.search import areas_about, likely_areas, unlikely_areas
from capture.tracking import Spot, Tracking
from humanoid.arrays import Floats, Picture
from humanoid.layouts import MEDIAPIPE_POSE
from humanoid.observation import HELD_S, Camera, Observation

NEW_PRESENCE = 0.95  # How sure the network must be to take up a body.
MOST_MIRROR_GAP = 0.04  # Furniture can pass for a body too, but in a mirror it passes for another.
WORTH_A_LOOK = 0.5  # The detector's score.
SEARCH_INTERVAL_S = 0.09
MAX_BYSTANDERS = 2  # Each costs as much time as a performer.
RIVALS_INTERVAL_S, CENSUS_INTERVAL_S = 0.25, 1.0  # Of the search for others, before and after the choice is settled.
RIVAL_PAUSE_S = 0.15
CENSUS_SIGHTINGS = 4
ANOTHER_BODY = 1.3  # Body sizes from the middle of one that has a place.
PLAIN_BODY = 0.78  # The mean visibility of the points in the picture. Objects that pass for people score less.
PICKING_S = 1.5  # How long somebody is looked for where the user has pointed.
PICKED_WITHIN = 0.7  # Body sizes from one of a person's joints.
UPRIGHT, LONGER_LYING = 0.5, 2.5  # The cosine of a lean, and how much larger a crop may be beyond it.
CROP_IN_SIZES = 5.0  # A standing body's crop, in the body sizes of `sightings`.

# The face and the hands have many points close together, which would outvote the rest.
TELLING = [
    MEDIAPIPE_POSE.points.index(f"{side}_{name}")
    for name in ("shoulder", "hip", "ear", "elbow", "wrist", "knee", "ankle")
    for side in "lr"
]

_Trust = Literal["followed", "expected", "unknown"]


class _Found(NamedTuple):
    observation: Observation
    sighting: PersonSighting
    seen: BodySighting
    is_landmarkers: bool

    @classmethod
    def of(cls, body: Observation, picture: Picture, seen: BodySighting, *, is_landmarkers: bool) -> "_Found":
        sighting = PersonSighting(body.pixels[TELLING], (), None, looks_of(picture, body.pixels))
        return cls(body, sighting, seen, is_landmarkers)

    @classmethod
    def in_crop(cls, seen: BodySighting, picture: Picture, time_s: float, camera: Camera) -> "_Found":
        body = Observation.of(time_s, MEDIAPIPE_POSE, seen.positions_m, seen.visibility, seen.pixels, camera)
        return cls.of(body, picture, seen, is_landmarkers=False)


class BodyFinder:
    """Give it one camera's pictures in order."""

    def __init__(self, tracking: Tracking, landmarker: PoseTracker | None = None) -> None:
        self._landmarker = landmarker or PoseTracker(tracking.field_of_view_deg, _threads_for(tracking))
        self._places = Places(tracking.people)
        self._rightings = [Righting(self.networks) for _ in self._places.owners]
        self._is_thorough = tracking.looks_ahead
        self._may_glide = not tracking.is_calibrated  # Carried points would upset the views' timing.
        self._audition = Audition(tracking.follow, is_final=not tracking.looks_ahead)
        self._crops: dict[Person, Crop] = {}
        self._time_s = self._searched_s = self._picked_s = -math.inf
        self._searches = self._spare_sightings = 0
        self.bodies_px: list[Floats] = []  # The landmarks of everybody in the last picture.
        self._settled: Person | None = None
        self._picked: Spot | None = None
        self.present: dict[Person, Observation] = {}  # Everybody in the last picture, with a place or without.

    def track(self, picture: Picture, time_s: float, camera: Camera, *, counts: bool = False) -> list[Observation]:
        """One observation for each place, of nobody where it is empty. `counts` looks out for people without one."""
        owners, found = self._places.owners, list[_Found]()
        # Whoever is carried along with the picture is the same person, so there is nothing to decide.
        is_alone = len(owners) == 1 and [*self.present] == owners and owners[0] not in self._crops and not self._picked
        if self._may_glide and is_alone and (carried := self._landmarker.glide(picture, time_s)):
            self.present, self.bodies_px = dict.fromkeys(self.present, carried), [carried.pixels]
            return [carried]
        is_left_to_landmarker = len(owners) == 1 and not (owners[0] in self._crops and self._was_seen(owners[0]))
        if is_left_to_landmarker and (seen := self._landmarker.track(picture, time_s)).has_person:
            assert self._landmarker.sighting
            found.append(_Found.of(seen, picture, self._landmarker.sighting, is_landmarkers=True))
        if not is_left_to_landmarker or not (found and self._could_be(owners[0], found[0], time_s)):
            # What the landmarker passes over although it is large is no body, but a face in close-up or furniture.
            largest_px = min(picture.shape[:2]) if is_left_to_landmarker and not found else math.inf
            self._find_owners(picture, time_s, camera, found, largest_px)
        else:
            largest_px = math.inf
        self._find_others(picture, time_s, camera, found, largest_px, counts=counts)
        points, looks = [body.sighting.points for body in found], [body.sighting.looks for body in found]
        self._places.assign(time_s, points, looks=looks)
        self._put_right(picture, time_s, camera, found)
        self._crops = {person: crop for person, crop in self._crops.items() if person in self._places.known}
        for index, person in self._places.present.items():
            self._crops.pop(person, None)
            if not found[index].is_landmarkers:
                self._crops[person] = found[index].seen.next_crop
        self._time_s, self.bodies_px = time_s, [body.observation.pixels for body in found]
        self.present = {person: found[index].observation for index, person in self._places.present.items()}
        self._spare_sightings += any(map(self._is_left_out, self.present))
        self._choose(camera)
        nobody = Observation.of(time_s, MEDIAPIPE_POSE, camera=camera)
        bodies = [self.present[one] if one in self.present else nobody.of_nobody(time_s, 0) for one in owners]
        for place, body in enumerate(bodies):
            body.person = place
        return bodies

    @property
    def first(self) -> Person | None:
        return self._places.owners[0]

    @property
    def left_somebody_out(self) -> bool:
        return self._spare_sightings >= CENSUS_SIGHTINGS

    def settle_on(self, person: Person) -> None:
        """Give them the first place, if they are still about, and look for no rival."""
        if person is not self.first and self._is_in_view(person):
            self._places.put_first(person)
            self._landmarker.forget()
        self._settled = person

    def pick(self, spot: Spot) -> None:
        """Settle on whoever is at that spot in the next pictures, if anybody is."""
        self._picked, self._picked_s = spot, self._time_s

    def start_afresh(self) -> None:
        """After a cut. The last picture may be tracked again."""
        self._landmarker.forget()
        self._places.lose_sight(self._time_s)
        self._crops, self._searches, self._searched_s, self._settled = {}, 0, -math.inf, None

    def close(self) -> None:
        self._landmarker.close()

    @property
    def networks(self) -> PoseNetworks:
        return self._landmarker.networks

    @property
    def _is_open(self) -> bool:
        """Whether a lone performer has yet to be settled on."""
        return len(self._places.owners) == 1 and self.first is not self._settled

    def _choose(self, camera: Camera) -> None:
        if self._picked:
            point_px = np.multiply(self._picked, (camera.width_px, camera.height_px))
            gaps = {one: np.hypot(*(one.last.points - point_px).T).min() / one.size for one in self.present}
            if gaps and gaps[nearest := min(gaps, key=gaps.__getitem__)] < PICKED_WITHIN:
                self.settle_on(nearest)
                self._picked = None
            elif self._time_s - self._picked_s > PICKING_S:
                self._picked = None
        elif self._is_open and (first := self.first) in self.present:
            chosen = self._audition.hear(first, self.present)
            if chosen:
                self.settle_on(chosen if self._is_in_view(chosen) else first)

    def _is_left_out(self, person: Person) -> bool:
        """Somebody who lies is often found a second time, another way up."""
        owners, seen = [owner for owner in self._places.owners if owner in self.present], self.present[person]
        assert seen.camera
        inside = seen.confidence[TELLING][is_inside(seen.pixels[TELLING], seen.camera)]
        if inside.sum() <= PLAIN_BODY * len(inside):
            return False
        gaps = (math.dist(person.last.middle, owner.last.middle) / owner.size for owner in owners if owner)
        return len(self.present) > len(self._places.owners) and min(gaps, default=math.inf) > ANOTHER_BODY

    def _was_seen(self, person: Person | None) -> bool:
        return person is not None and person.seen_s == self._time_s

    def _is_in_view(self, person: Person, pause_s: float = RIVAL_PAUSE_S) -> bool:
        return self._time_s - person.seen_s <= pause_s

    def _could_be(self, person: Person | None, body: _Found, time_s: float) -> bool:
        return person is None or person.cost(time_s, body.sighting) < STRANGER

    def _look(
        self, picture: Picture, crop: Crop, time_s: float, camera: Camera, found: list[_Found], trust: _Trust
    ) -> None:
        """Adds to `found`."""
        seen, is_new = self.networks.look(picture, crop), trust != "followed"
        if is_new and seen.presence > KEEP_PRESENCE:  # A rough crop gets a second, better placed look.
            seen = self.networks.look(picture, seen.next_crop)
        points = seen.pixels[TELLING]
        if seen.presence > (NEW_PRESENCE if is_new else KEEP_PRESENCE) and is_inside(points, camera).any():
            new = _Found.in_crop(seen, picture, time_s, camera)
            # The crop of somebody who is hidden shows whoever hides them.
            if not any(is_double(new.sighting, other.sighting) for other in found) and (
                trust != "unknown" or self.networks.mirror_gap(picture, seen, TELLING) < MOST_MIRROR_GAP
            ):
                found.append(new)

    def _put_right(self, picture: Picture, time_s: float, camera: Camera, found: list[_Found]) -> None:
        """Replaces any performer in `found` who was read the wrong way round."""
        for index, person in self._places.present.items():
            if person.place is None or person not in self._places.owners:
                continue
            if better := self._rightings[person.place].better(picture, found[index].seen, time_s):
                found[index] = _Found.in_crop(better, picture, time_s, camera)
                person.correct(found[index].sighting)
                self._landmarker.forget()

    def _find_owners(
        self, picture: Picture, time_s: float, camera: Camera, found: list[_Found], largest_px: float
    ) -> None:
        """Adds to `found`, from upright crops of up to `largest_px`."""
        for person in sorted(filter(None, self._places.owners), key=self._was_seen, reverse=True):
            if time_s - person.seen_s < HELD_S and _fits(crop := self._expected_crop(person, time_s), largest_px):
                self._look(picture, crop, time_s, camera, found, "followed" if self._was_seen(person) else "expected")

    def _find_others(
        self, picture: Picture, time_s: float, camera: Camera, found: list[_Found], largest_px: float, *, counts: bool
    ) -> None:
        owners, size_px = self._places.owners, (camera.width_px, camera.height_px)
        has_room = not all(map(self._was_seen, owners)) and (len(owners) > 1 or not found or self.first is not None)
        wants_rivals = self._is_open and self._audition.wants_rivals
        if not (has_room or wants_rivals or not self.first or self._picked or (counts and not self.left_somebody_out)):
            return
        # Live, rivals get a glance now and then, so that the performer keeps their frame rate.
        pause_s = RIVAL_PAUSE_S if wants_rivals and not (self._is_thorough or has_room or self._picked) else 0.0
        bystanders = [one for one in self._places.known if one not in owners and self._is_in_view(one, pause_s)]
        for person in sorted(bystanders, key=lambda person: -person.size)[:MAX_BYSTANDERS]:
            crop = self._expected_crop(person, time_s)
            is_due = time_s - person.seen_s > pause_s
            if is_due and _fits(crop, largest_px) and not any(_is_on(crop, body) for body in found):
                self._look(picture, crop, time_s, camera, found, "followed")
        interval_s = SEARCH_INTERVAL_S if has_room else RIVALS_INTERVAL_S if wants_rivals else CENSUS_INTERVAL_S
        likely, unlikely, turn = likely_areas(*size_px), unlikely_areas(*size_px), self._searches
        if self._picked:
            about = areas_about(np.multiply(self._picked, size_px), min(size_px))
            areas = [about[turn % len(about)]]
        elif time_s - self._searched_s <= interval_s:
            return
        elif turn == 0 and (has_room or self._is_thorough):
            areas = likely + unlikely * (self._is_thorough and not found)
        else:
            areas = [likely[turn % len(likely)], *[unlikely[turn % len(unlikely)]] * (has_room or wants_rivals)]
        self._searches, self._searched_s = turn + 1, time_s
        for area in areas:
            crops = self.networks.detect(picture, area, WORTH_A_LOOK)
            fresh = (crop for crop in crops if _fits(crop, largest_px) and not any(_is_on(crop, it) for it in found))
            for crop in islice(fresh, len(owners)):
                self._look(picture, crop, time_s, camera, found, "expected" if self._picked else "unknown")

    def _expected_crop(self, person: Person, time_s: float) -> Crop:
        crop = self._crops.get(person) or crop_around(person)
        return crop._replace(middle_px=crop.middle_px + (person.expected(time_s) - person.last.points)[0])


def _threads_for(tracking: Tracking) -> int:
    """A second halves the wait for a tenth more work, if a core is spare. Workers and several cameras have none."""
    is_sharing = tracking.is_calibrated or os.environ.get("OMP_NUM_THREADS") == "1"
    return 2 if not is_sharing and (os.cpu_count() or 1) >= 2 + 2 * (tracking.hands or tracking.face) else 1


def crop_around(person: Person) -> Crop:
    shoulders, hips = person.last.points[:2].mean(axis=0), person.last.points[2:4].mean(axis=0)
    return Crop(hips, CROP_IN_SIZES * person.size, unit(shoulders - hips))


def _fits(crop: Crop, largest_px: float) -> bool:
    """The landmarker cannot find a body that is far from upright, so its passing over one says nothing."""
    return crop.side_px <= largest_px * (1 if crop.up @ UP > UPRIGHT else LONGER_LYING)


def _is_on(crop: Crop, body: _Found) -> bool:
    return is_same_body(crop, crop._replace(middle_px=body.sighting.points[2:4].mean(axis=0)))
