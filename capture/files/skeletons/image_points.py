"""Bodies that another tracker found in pictures: their order, their camera, and who is who."""

from collections.abc import Hashable, Iterator, Sequence
from itertools import tee
from pathlib import Path

import numpy as np

from capture.bodies import SensorFrame
from capture.errors import BadContentError
from capture.files.tables.legend import COCO
from capture.notes import Say, say_assumed_rate, say_people_left_out
from capture.people.crowd import Crowd
from capture.people.performer import performers, pictured_body, slopes_of
from capture.people.places import Places
from capture.tracking import Tracking
from humanoid.arrays import Floats
from humanoid.errors import HanimLiveError
from humanoid.layouts import MEDIAPIPE_POSE, OPENPOSE
from humanoid.observation import GUESSED, Camera, Observation

MAX_FRAMES = 1_000_000
MAX_BODIES = 1000  # In a frame.
RATE_HZ = 30.0  # The files do not say.
_SURE = 0.5  # OpenPose's score for a point that it has plainly found.
_NOISE = 0.1
_PICTURES_PX = (640, 360), (640, 480), (1280, 720), (1920, 1080), (2560, 1440), (3840, 2160)

_ARMS, _LEGS = "r_shoulder r_elbow r_wrist l_shoulder l_elbow l_wrist", "r_hip r_knee r_ankle l_hip l_knee l_ankle"
_FEET = "l_toe l_toe l_heel r_toe r_toe r_heel"  # The big and the small toe count as one point.
_BODY_25 = f"nose - {_ARMS} - {_LEGS} r_eye l_eye r_ear l_ear {_FEET}"
_BODY_25B = f"{COCO} - - {_FEET}"
_HALPE = f"{COCO} - - - l_toe r_toe l_toe r_toe l_heel r_heel"
_MEDIAPIPE = " ".join(MEDIAPIPE_POSE.points)
_HUMAN_36M = f"- {_LEGS} - - nose - l_shoulder l_elbow l_wrist r_shoulder r_elbow r_wrist"
_RIVALS = {17: [_HUMAN_36M], 25: [_BODY_25B]}  # Orders with the same count, told apart by their proportions.
# By the count of points. Other trackers write OpenPose's JSON in orders of their own.
_ORDERS = {
    15: f"- - {_ARMS} {_LEGS}",  # MPI
    17: COCO,
    18: f"nose - {_ARMS} {_LEGS} r_eye l_eye r_ear l_ear",
    25: _BODY_25,
    23: f"{COCO} {_FEET}",  # COCO with feet
    26: _HALPE,
    33: _MEDIAPIPE,
    133: f"{COCO} {_FEET}",  # COCO-WholeBody
    135: _BODY_25B,
    136: _HALPE,
}


def body_of(numbers: Sequence[float | None] | Floats) -> Floats:
    """(points, 3) from each point's u, v and score."""
    if len(numbers) / 3 not in _ORDERS:
        known = ", ".join(map(str, _ORDERS))
        raise BadContentError(f"a body has {len(numbers) / 3:g} points", f"Use a model with one of {known}.")
    body = np.array(numbers, float).reshape(-1, 3)
    body[~(np.abs(body).sum(axis=1) < 1e6) | ~(body[:, 2] > _NOISE)] = np.nan, np.nan, 0.0
    return body


def observed(
    path: Path, numbered: dict[int, list[Floats]], tracking: Tracking, say: Say, size_px: tuple[int, int] | None = None
) -> Iterator[list[Observation]]:
    """For each numbered frame of bodies, an observation for each of `tracking.people`."""
    frames = {number: [body for body in numbered[number] if body[:, 2].any()] for number in sorted(numbered)}
    everybody = [body for frame in frames.values() for body in frame]
    if len(counts := {len(body) for body in everybody}) > 1:
        raise HanimLiveError(f"{path} mixes bodies of {sorted(counts)} points. Keep each model's results apart.")
    if max(frames) - min(frames) > MAX_FRAMES:
        raise HanimLiveError(f"The frame numbers in {path} span more than {MAX_FRAMES:,}. Split the sequence.")
    to_ours, rate_hz, first = _to_our_order(everybody), tracking.rate_hz or RATE_HZ, min(frames)
    camera = likely_camera(path, everybody, tracking, say, size_px)
    if not tracking.rate_hz:
        say_assumed_rate(say, RATE_HZ)
    places, crowd = Places(tracking.people), Crowd()

    def matched() -> Iterator[tuple[SensorFrame, dict[Hashable, Floats], list[Floats | None]]]:
        """Each frame's bodies to choose a performer from, by person, and by place."""
        for number, frame in frames.items():
            time_s, seen = (number - first) / rate_hz, sorted((_ours(body, to_ours) for body in frame), key=_faintness)
            chosen = places.assign(time_s, [np.where(body[:, 2:] > GUESSED, body[:, :2], np.nan) for body in seen])
            crowd.count(len(seen))
            present: dict[Hashable, Floats] = {person: seen[at] for at, person in places.present.items()}
            bodies = [pictured_body(person, body[:, :2], body[:, 2], camera) for person, body in present.items()]
            yield SensorFrame(time_s, OPENPOSE, bodies), present, [None if at is None else seen[at] for at in chosen]

    ahead, behind = tee(matched())
    choices = performers((each[0] for each in ahead), slopes_of(tracking.follow, camera), is_pictured=True)
    for (sensed, present, placed), (_, main, bystanders) in zip(behind, choices, strict=True):
        if tracking.people == 1 and (main or any(present[one] is placed[0] for one in present.keys() & bystanders)):
            placed = [present[main.identity] if main else None]
        yield [
            Observation.of(sensed.time_s, OPENPOSE, camera=camera, person=person)
            if body is None
            else Observation.of(sensed.time_s, OPENPOSE, None, body[:, 2], body[:, :2], camera, person)
            for person, body in enumerate(placed)
        ]
    say_people_left_out(say, crowd.size, tracking.people, can_follow=not tracking.is_calibrated)


def _to_our_order(everybody: list[Floats]) -> Floats:
    """A matrix with a 1 where a point of theirs is a point of ours."""
    count = len(everybody[0]) if everybody else 25
    orders = [(order.split() + ["-"] * count)[:count] for order in (_ORDERS[count], *_RIVALS.get(count, ()))]
    matrices = [np.array([[float(name == other) for other in order] for name in OPENPOSE.points]) for order in orders]

    def bones_px(to_ours: Floats) -> float:
        """A wrong order joins points that are far apart."""
        pixels = np.array([_ours(body, to_ours)[:, :2] for body in everybody[:: len(everybody) // 200 + 1]])
        lengths_px = np.linalg.norm(np.diff(pixels[:, OPENPOSE.bones], axis=2), axis=-1)
        return float(np.ma.masked_invalid(lengths_px).mean() or 0.0)

    return min(matrices, key=bones_px) if everybody else matrices[0]


def _ours(body: Floats, to_ours: Floats) -> Floats:
    weights = to_ours * body[:, 2]
    total = weights.sum(axis=1, keepdims=True)
    pixels = weights @ np.nan_to_num(body[:, :2]) / np.where(total > 0, total, np.nan)
    return np.column_stack([pixels, np.minimum(weights.max(axis=1) / _SURE, 1.0)])


def _faintness(body: Floats) -> float:
    """Of those who come together, the largest and clearest is the performer."""
    found = body[body[:, 2] > 0]
    return -float(found[:, 2].sum() * np.ptp(found[:, :2], axis=0).max()) if len(found) else 0.0


def likely_camera(
    path: Path, everybody: list[Floats], tracking: Tracking, say: Say, size_px: tuple[int, int] | None = None
) -> Camera:
    """Without a size, that of the smallest usual picture that holds all points."""
    right_px, bottom_px = np.nanmax([(0, 0), *(np.nanmax(body[:, :2], axis=0) for body in everybody)], axis=0)
    if everybody and max(right_px, bottom_px) < 2:
        raise HanimLiveError(
            f"The points in {path} are not in pixels. Export them so; OpenPose does with --keypoint_scale 0."
        )
    if size_px is None:
        sizes = [size for landscape in _PICTURES_PX for size in (landscape, landscape[::-1])]
        fitting = (size for size in sizes if right_px <= 1.01 * size[0] and bottom_px <= 1.01 * size[1])
        size_px = next(fitting, (int(right_px) + 1, int(bottom_px) + 1))
        if not tracking.is_calibrated:
            say(f"Its points are in a picture, taken to be {size_px[0]} by {size_px[1]} pixels, so depth is a guess.")
    return Camera.from_field_of_view(*size_px, tracking.field_of_view_deg)
