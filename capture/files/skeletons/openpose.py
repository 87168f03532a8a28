"""OpenPose's JSON: a folder with a file of 2D keypoints for each frame."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

import msgspec

from capture.errors import BadContentError
from capture.files.numbered_files import only_sequence, sequences_among
from capture.files.skeletons.image_points import MAX_BODIES, body_of, observed
from capture.notes import Say
from capture.tracking import Tracking
from humanoid.arrays import Floats
from humanoid.errors import HanimLiveError
from humanoid.observation import Observation

MAX_FILE_BYTES = 1 << 24


class _Keypoints(msgspec.Struct):
    pose_keypoints_2d: list[float | None] = []
    pose_keypoints: list[float | None] = []  # Before OpenPose 1.3.


class _Frame(msgspec.Struct):
    people: list[_Keypoints]


def is_sequence(path: Path) -> bool:
    """Whether `path` is a folder of frames, or one of them."""
    files = sorted(path.glob("*.[jJ][sS][oO][nN]"))[-1:] if path.is_dir() else [path] * path.is_file()
    for file in files:
        with file.open("rb") as opened:
            head = opened.read(1024)
        is_nested = re.match(rb'\W*"[^"]*"\s*:\s*\{\s*"(version|people)"', head)  # AlphaPose's, with all frames.
        return not is_nested and bool(re.search(rb'"people"\s*:\s*\[\s*(]\s*[,}]|\{[^}]*"pose_keypoints)', head))
    return False


def read_sequence(
    path: Path, tracking: Tracking, say: Say, on_progress: Callable[[float], None]
) -> Iterator[list[Observation]]:
    """For each frame, an observation for each of `tracking.people`. One file stands for all that are named like it."""
    files, frames = _numbered_files(path), dict[int, list[Floats]]()
    for number, file in files.items():
        on_progress(len(frames) / len(files))
        frames[number] = _bodies(file)
    yield from observed(path, frames, tracking, say)


def _numbered_files(path: Path) -> dict[int, Path]:
    sequences = sequences_among((path if path.is_dir() else path.parent).glob("*.[jJ][sS][oO][nN]"))
    if not path.is_dir():
        return next((files for files in sequences if path in files.values()), {0: path})
    if not sequences:
        raise HanimLiveError(f"The files in {path} have no frame numbers in their names. Name one, for a still pose.")
    return only_sequence(path, sequences, "Name a file of one of them.")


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
    try:
        return [body_of(numbers) for one in people if (numbers := one.pose_keypoints_2d or one.pose_keypoints)]
    except BadContentError as error:
        raise error.refusal(file) from error
