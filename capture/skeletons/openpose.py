"""OpenPose's JSON: a folder with a file of 2D keypoints for each frame."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

import msgspec
import numpy as np

from capture.people.places import Places
from capture.tracking import Tracking
from humanoid.arrays import Floats
from humanoid.errors import HanimLiveError
from humanoid.layouts import OPENPOSE
from humanoid.observation import GUESSED, Camera, Observation

MAX_FILE_BYTES = 1 << 24
MAX_FRAMES = 1_000_000
MAX_BODIES = 1000  # In a frame.
RATE_HZ = 30.0  # The files do not say.
_SURE = 0.5  # OpenPose's score for a point that it has plainly found.
_NOISE = 0.1
_LEFTOVERS = 5  # With this many times fewer files than a sequence, the rest of its folder is what a tool left there.
_PICTURES_PX = (640, 360), (640, 480), (1280, 720), (1920, 1080), (2560, 1440), (3840, 2160)

_COCO = """nose l_eye r_eye l_ear r_ear l_shoulder r_shoulder l_elbow r_elbow l_wrist r_wrist
    l_hip r_hip l_knee r_knee l_ankle r_ankle"""
_ARMS, _LEGS = "r_shoulder r_elbow r_wrist l_shoulder l_elbow l_wrist", "r_hip r_knee r_ankle l_hip l_knee l_ankle"
_FEET = "l_toe l_toe l_heel r_toe r_toe r_heel"  # The big and the small toe count as one point.
_BODY_25 = f"nose - {_ARMS} - {_LEGS} r_eye l_eye r_ear l_ear {_FEET}"
_BODY_25B = f"{_COCO} - - {_FEET}"
# By the count of points. Other trackers write OpenPose's JSON in orders of their own.
_ORDERS = {
    15: f"- - {_ARMS} {_LEGS}",  # MPI
    17: _COCO,
    18: f"nose - {_ARMS} {_LEGS} r_eye l_eye r_ear l_ear",
    25: _BODY_25,
    26: f"{_COCO} - - - l_toe r_toe l_toe r_toe l_heel r_heel",  # Halpe
    133: f"{_COCO} {_FEET}",  # COCO-WholeBody
    135: _BODY_25B,
}


class _Person(msgspec.Struct):
    pose_keypoints_2d: list[float | None] = []
    pose_keypoints: list[float | None] = []  # Before OpenPose 1.3.


class _Frame(msgspec.Struct):
    people: list[_Person]


def is_sequence(path: Path) -> bool:
    """Whether `path` is a folder of frames, or one of them."""
    files = sorted(path.glob("*.[jJ][sS][oO][nN]"))[-1:] if path.is_dir() else [path] * path.is_file()
    for file in files:
        with file.open("rb") as opened:
            head = opened.read(1024)
        return bool(re.search(rb'"people"\s*:\s*\[\s*(]\s*[,}]|\{[^}]*"pose_keypoints)', head))
    return False


def read_sequence(
    path: Path, tracking: Tracking, say: Callable[[str], None], on_progress: Callable[[float], None]
) -> Iterator[list[Observation]]:
    """For each frame, an observation for each of `tracking.people`. One file stands for all that are named like it."""
    numbered = _numbered_files(path)
    bodies = []
    for done, file in enumerate(numbered.values()):
        on_progress(done / len(numbered))
        bodies.append(_bodies(file))
    everybody = [body for frame in bodies for body in frame]
    if len(counts := {len(body) for body in everybody}) > 1:
        raise HanimLiveError(f"{path} mixes bodies of {sorted(counts)} points. Give each sequence its own folder.")
    to_ours = _to_our_order(everybody)
    camera, rate_hz = _likely_camera(path, everybody, tracking), tracking.rate_hz or RATE_HZ
    if not tracking.rate_hz:
        say(f"OpenPose's files have no times, so they are played at {RATE_HZ:g} Hz. --input-fps sets another rate.")
    places, first = Places(tracking.people), min(numbered)
    for number, frame in zip(numbered, bodies, strict=True):
        time_s, seen = (number - first) / rate_hz, sorted((_ours(body, to_ours) for body in frame), key=_faintness)
        chosen = places.assign(time_s, [np.where(body[:, 2:] > GUESSED, body[:, :2], np.nan) for body in seen])
        yield [
            Observation.of(time_s, OPENPOSE, camera=camera, person=person)
            if at is None
            else Observation.of(time_s, OPENPOSE, None, seen[at][:, 2], seen[at][:, :2], camera, person)
            for person, at in enumerate(chosen)
        ]


def _numbered_files(path: Path) -> dict[int, Path]:
    """The last number in a name is the frame's."""
    sequences: dict[tuple[str, str], dict[int, Path]] = {}
    for file in (path if path.is_dir() else path.parent).glob("*.[jJ][sS][oO][nN]"):
        if (parts := re.fullmatch(r"(.*?)(\d+)(\D*)", file.name)) and not file.name.startswith("."):
            sequences.setdefault((parts[1], parts[3]), {})[int(parts[2])] = file
    wanted = [files for files in sequences.values() if path.is_dir() or path in files.values()]
    if wanted and len(longest := max(wanted, key=len)) > _LEFTOVERS * (sum(map(len, wanted)) - len(longest)):
        wanted = [longest]
    if len(wanted) > 1:
        examples = ", ".join(min(files.values()).name for files in wanted[:3])
        raise HanimLiveError(f"{path} holds {len(wanted)} sequences, such as {examples}. Name a file of one of them.")
    if not wanted and path.is_dir():
        raise HanimLiveError(f"The files in {path} have no frame numbers in their names. Name one, for a still pose.")
    numbered = dict(sorted(wanted[0].items())) if wanted else {0: path}
    if max(numbered) - min(numbered) > MAX_FRAMES:
        raise HanimLiveError(f"The frame numbers in {path} span more than {MAX_FRAMES:,}. Split the sequence.")
    return numbered


def _bodies(file: Path) -> list[Floats]:
    """Each is (points, 3): u, v and score."""
    if file.stat().st_size > MAX_FILE_BYTES:
        raise HanimLiveError(f"{file} is over {MAX_FILE_BYTES >> 20} MB, so it is not one frame. Move it elsewhere.")
    try:
        # Pose2Sim writes NaN, which JSON lacks.
        people = msgspec.json.decode(file.read_text("utf-8-sig").replace("NaN", "null"), type=_Frame).people
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise HanimLiveError(f"{file} is not a frame of OpenPose ({error}). Mend it or delete it.") from error
    if len(people) > MAX_BODIES:
        raise HanimLiveError(f"{file} has over {MAX_BODIES} people. Run OpenPose with --number_people_max.")
    bodies = []
    for numbers in filter(None, (person.pose_keypoints_2d or person.pose_keypoints for person in people)):
        if len(numbers) / 3 not in _ORDERS:
            known = ", ".join(map(str, _ORDERS))
            raise HanimLiveError(f"{file} has a body of {len(numbers) / 3:g} points. Use a model with one of {known}.")
        body = np.array(numbers, float).reshape(-1, 3)
        body[~(np.abs(body).sum(axis=1) < 1e6) | ~(body[:, 2] > _NOISE)] = np.nan, np.nan, 0.0
        bodies.append(body)
    return [body for body in bodies if body[:, 2].any()]


def _to_our_order(everybody: list[Floats]) -> Floats:
    """A matrix with a 1 where a point of theirs is a point of ours."""
    count = len(everybody[0]) if everybody else 25
    orders = [(order.split() + ["-"] * count)[:count] for order in (_ORDERS[count], *[_BODY_25B] * (count == 25))]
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


def _likely_camera(path: Path, everybody: list[Floats], tracking: Tracking) -> Camera:
    """The smallest usual picture that holds all points."""
    right_px, bottom_px = np.nanmax([(0, 0), *(np.nanmax(body[:, :2], axis=0) for body in everybody)], axis=0)
    if everybody and max(right_px, bottom_px) < 2:
        raise HanimLiveError(f"The points in {path} are not in pixels. Run OpenPose with --keypoint_scale 0.")
    sizes = [size for landscape in _PICTURES_PX for size in (landscape, landscape[::-1])]
    fitting = (size for size in sizes if right_px <= 1.01 * size[0] and bottom_px <= 1.01 * size[1])
    width_px, height_px = next(fitting, (int(right_px) + 1, int(bottom_px) + 1))
    return Camera.from_field_of_view(width_px, height_px, tracking.field_of_view_deg)
