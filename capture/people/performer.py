"""Follows one performer among the bodies that a sensor reports.

The performer is whoever is there longest, nearest and liveliest over the next seconds. Anybody seen beside them is a
bystander from then on. Sensors give a new id to a person they lose, so when the performer's id is gone for good, the
choice is made again among the newcomers, and the bystanders who stay and move.
"""

import math
from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Iterable, Iterator, Mapping, Set
from itertools import chain, repeat
from typing import TypeVar

import numpy as np

from capture.bodies import SensorBody, SensorFrame
from capture.people.places import Places
from capture.people.sightings import Person
from capture.tracking import Spot
from humanoid.arrays import Floats
from humanoid.observation import HELD_S, Camera, Observation

LOOKAHEAD_FRAMES = 300
STILL_M = 0.01  # The liveliness granted to a body that does not move at all.
LIVELY_M = 0.10  # Limbs that range further than this earn no more.
NEARBY_M = 0.5  # A body this far from where the performer is expected counts half.
SAME_PLACE_M = 0.15
UNBROKEN_S = 0.25  # A body that is missing no longer than this is the same whatever its new id.
STAYING_FRAMES, STAYING_M = 60, 0.5  # A bystander who is seen this often, and this near one spot, is not passing by.
OFF_CENTRE_M = 1.5  # As NEARBY_M, for a picture, in which people are framed more loosely.
CLEAR_LEAD = 2.5
GLIMPSE_FRAMES = 10
BODY_SIZE_M = 0.5  # The root-mean-square distance of a standing adult's points from their middle.
KINECT_VIEW = Camera.from_field_of_view(512, 424)

Who = TypeVar("Who", bound=Hashable)
Slopes = tuple[float, float]  # A direction from the sensor: metres to the right and up, for each metre ahead.


def follow_performer(frames: Iterable[SensorFrame], towards: Slopes | None = None) -> Iterator[Observation]:
    """One observation a frame, of nobody where the performer is missing."""
    for frame, body, _ in performers(_with_steady_ids(frames), towards):
        seen = (body.positions_m, body.confidence) if body else ()
        yield Observation.of(frame.time_s, frame.layout, *seen)


def performers(
    frames: Iterable[SensorFrame], towards: Slopes | None = None, *, is_pictured: bool = False
) -> Iterator[tuple[SensorFrame, SensorBody | None, Set[Hashable]]]:
    """Each frame, with its performer and the bystanders so far. With `towards`, the choice falls on who is there."""
    performer: Hashable = None
    last_seen: SensorBody | None = None
    bystanders: set[Hashable] = set()
    due_s = math.inf  # When the bystanders are next considered.
    for frame, ahead, appearances in _with_lookahead(frames):
        bodies = {body.identity: body for body in reversed(frame.bodies)}
        if not appearances[performer] and frame.time_s > due_s and not towards:
            bystanders -= {other for other in bodies if _is_performing(other, ahead)}
            due_s = frame.time_s + HELD_S / 2
        if not appearances[performer] and bodies.keys() - bystanders:
            performer = _choose(ahead, bystanders, last_seen, towards, is_pictured=is_pictured)
            if performer not in bodies:  # They are yet to come, and will be seen beside these.
                bystanders.update(bodies)
        if body := bodies.get(performer):
            last_seen, due_s = body, frame.time_s + HELD_S
            bystanders.update(other for other in bodies if other != performer and not _overlap(body, bodies[other]))
        yield frame, body, bystanders


def pictured_body(identity: Hashable, pixels: Floats, confidence: Floats, camera: Camera) -> SensorBody:
    """A body in a picture as a flat one in space, as far off as its size suggests. It serves only to compare people."""
    slopes = (pixels - (camera.width_px / 2, camera.height_px / 2)) * (1, -1) / camera.focal_px
    size = max(math.sqrt(slopes[confidence > 0].var(axis=0).sum()), 1e-3)
    return SensorBody(identity, np.column_stack([slopes, -np.ones(len(slopes))]) * BODY_SIZE_M / size, confidence)


def slopes_of(spot: Spot | None, camera: Camera = KINECT_VIEW) -> Slopes | None:
    if spot is None:
        return None
    return (spot[0] - 0.5) * camera.width_px / camera.focal_px, (0.5 - spot[1]) * camera.height_px / camera.focal_px


def _with_steady_ids(frames: Iterable[SensorFrame]) -> Iterator[SensorFrame]:
    """Ids that stay with a person, where the sensor's are missing, change, or only number the bodies of a frame."""
    places, by_sensors_id = None, dict[Hashable, object]()
    last: dict[Person, tuple[object, float]] = {}  # Each one's steady id, and when they were seen.
    for frame in frames:
        places = places or Places(0, frame.layout.bones)
        places.assign(frame.time_s, [body.sure_m for body in frame.bodies], [body.identity for body in frame.bodies])
        steady: dict[object, SensorBody] = {}
        for index, person in sorted(places.present.items(), key=lambda entry: entry[1] not in last):
            body, (identity, seen_s) = frame.bodies[index], last.get(person, (object(), -math.inf))
            if body.identity is not None and places.trusts_ids(frame.time_s):
                if frame.time_s - seen_s > UNBROKEN_S:
                    identity = by_sensors_id.get(body.identity, object())
                by_sensors_id[body.identity] = identity = object() if identity in steady else identity
            steady[identity], last[person] = body._replace(identity=identity), (identity, frame.time_s)
        last = {person: last[person] for person in places.known}
        yield frame._replace(bodies=list(steady.values()))


def _with_lookahead(
    frames: Iterable[SensorFrame],
) -> Iterator[tuple[SensorFrame, deque[SensorFrame], Counter[Hashable]]]:
    """Each frame, the frames from it onwards, and how often each id appears in those."""
    ahead: deque[SensorFrame] = deque()
    appearances: Counter[Hashable] = Counter()
    for incoming in chain(frames, repeat(None)):
        if incoming is not None:
            ahead.append(incoming._replace(bodies=[body for body in incoming.bodies if body.confidence.any()]))
            for body in ahead[-1].bodies:
                appearances[body.identity] += 1
            if len(ahead) < LOOKAHEAD_FRAMES:
                continue
        if not ahead:
            return
        yield ahead[0], ahead, appearances
        for body in ahead.popleft().bodies:
            appearances[body.identity] -= 1


def _choose(
    ahead: deque[SensorFrame],
    bystanders: set[Hashable],
    last_seen: SensorBody | None,
    towards: Slopes | None,
    *,
    is_pictured: bool,
) -> Hashable:
    """Among those in the first frame and whoever is seen beside them."""
    sightings: defaultdict[Hashable, list[SensorBody]] = defaultdict(list)
    present = {body.identity for body in ahead[0].bodies} - bystanders
    rivals = set(present)
    for frame in ahead:
        for body in frame.bodies:
            sightings[body.identity].append(body)
        if any(body.identity in present for body in frame.bodies):
            rivals.update(body.identity for body in frame.bodies)
    candidates = [identity for identity in sightings if identity in rivals - bystanders]
    if is_pictured and last_seen is None:
        return main_in_picture({identity: sightings[identity] for identity in candidates}, towards)
    return max(candidates, key=lambda identity: _claim(sightings[identity], last_seen, towards, NEARBY_M))


def main_in_picture(
    sightings: Mapping[Who, list[SensorBody]], towards: Slopes | None, *, counts_time: bool = True
) -> Who:
    """Among equals, such as a row of dancers, it is whoever is listed first, so that live and later choices agree."""
    claims = {
        who: _claim(bodies, None, towards, OFF_CENTRE_M) / (1 if counts_time or towards else len(bodies))
        for who, bodies in sightings.items()
    }
    first = next(iter(sightings))
    if not towards and stays(sightings[first]):
        claims[first] *= CLEAR_LEAD
    return max(claims, key=claims.__getitem__)


def stays(sightings: list[SensorBody]) -> bool:
    return bool(np.linalg.norm(np.std([_middle_m(body) for body in sightings], axis=0)) < STAYING_M)


def is_lively(sightings: list[SensorBody]) -> bool:
    return _range_m(sightings) > 2 * STILL_M


def _is_performing(identity: Hashable, ahead: deque[SensorFrame]) -> bool:
    sightings = [body for frame in ahead for body in frame.bodies if body.identity == identity]
    return len(sightings) >= STAYING_FRAMES and stays(sightings[:STAYING_FRAMES]) and _range_m(sightings) > STILL_M


def _range_m(sightings: list[SensorBody]) -> float:
    """How far the points move about the body's middle."""
    shapes_m = np.ma.masked_invalid([body.positions_m - _middle_m(body) for body in sightings])
    return float(shapes_m.std(axis=0).mean())


def _claim(sightings: list[SensorBody], last_seen: SensorBody | None, towards: Slopes | None, nearby_m: float) -> float:
    """Furniture taken for a person stands still, and a passer-by is brief, far or off to the side."""
    middles_m = np.array([_middle_m(body) for body in sightings])
    if towards and last_seen is None:
        aside = np.linalg.norm(middles_m[:, :2] / np.abs(middles_m[:, 2:]).clip(0.1) - towards, axis=1).mean()
        return min(len(sightings), GLIMPSE_FRAMES) / float(aside + 0.02) ** 2
    liveliness = STILL_M + min(_range_m(sightings), LIVELY_M)
    if last_seen is None:
        astray_m = np.abs(middles_m[:, 0]).mean()
    else:
        astray_m = np.linalg.norm(middles_m[0] - _middle_m(last_seen))
    distance_m = max(float(np.linalg.norm(middles_m, axis=1).mean()), 1.0)
    presence = sum(body.confidence.mean() for body in sightings)
    return float(presence * liveliness / distance_m / (1 + (astray_m / nearby_m) ** 2))


def _overlap(one: SensorBody, other: SensorBody) -> bool:
    """Whether two bodies are in one place, as when a sensor hands a person over to a new id."""
    return bool(np.linalg.norm(_middle_m(one) - _middle_m(other)) < SAME_PLACE_M)


def _middle_m(body: SensorBody) -> Floats:
    middle_m: Floats = body.positions_m[body.confidence > 0].mean(axis=0)
    return middle_m
