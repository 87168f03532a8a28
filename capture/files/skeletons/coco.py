"""2D keypoints of all frames in one JSON file: COCO's results and annotations, and AlphaPose's and MMPose's forms."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from capture.errors import BadContentError
from capture.files.skeletons.image_points import MAX_BODIES, body_of, observed
from capture.notes import Say
from capture.tracking import Tracking
from humanoid.arrays import Floats
from humanoid.observation import Observation

MAX_FILE_BYTES = 256 << 20
MAX_OBJECTS = 2_000_000

Named = Iterator[tuple[int | str, list["_Entry"]]]  # A picture's name or number, and some of its bodies.


class _Entry(msgspec.Struct):
    """A body or a frame. Each writer uses a few of these keys."""

    image_id: int | str | None = None
    frame_id: int | None = None
    keypoints: list[float | list[float | None] | None] = []
    keypoint_scores: list[float | None] = []
    pose_keypoints_2d: list[float | None] = []
    joints: list[float | None] = []
    instances: list["_Entry"] = []
    people: list["_Entry"] = []
    bodies: list["_Entry"] = []


class _Image(msgspec.Struct):
    id: int | str
    file_name: str = ""
    width: int = 0
    height: int = 0


class _Annotations(msgspec.Struct):
    images: list[_Image] = []
    annotations: list[_Entry] = []
    instance_info: list[_Entry] = []


def recognizes(head: str) -> bool:
    keys = r'"(keypoints|instance_info|keypoint_id2name|pose_keypoints_2d)"\s*:|"images"\s*:\s*\[\s*\{'
    by_picture = r'"bodies"\s*:\s*\[\s*\{\s*"joints"\s*:\s*\[\s*[-\d]'
    return head.lstrip().startswith(("[", "{")) and bool(re.search(f"{keys}|{by_picture}", head))


def read(path: Path, tracking: Tracking, say: Say) -> Iterator[list[Observation]]:
    """For each frame, an observation for each of `tracking.people`."""
    try:
        frames, size_px = _frames(path)
    except BadContentError as error:
        raise error.refusal(path) from error
    yield from observed(path, frames, tracking, say, size_px)


def _frames(path: Path) -> tuple[dict[int, list[Floats]], tuple[int, int] | None]:
    text = path.read_text("utf-8-sig", "replace") if path.stat().st_size <= MAX_FILE_BYTES else ""
    text = re.sub(r"(?:NaN|-?Infinity)(?=\s*[],}])", "null", text)  # Python writes these, which JSON lacks.
    if not text or text.count("{") > MAX_OBJECTS:
        raise BadContentError(f"it has over {MAX_FILE_BYTES >> 20} MB or {MAX_OBJECTS:,} objects", "Split it.")
    by_name: dict[int | str, list[Floats]] = {}
    try:
        document = (
            _Annotations()
            if text.lstrip().startswith("[")
            else msgspec.json.decode(text, type=_Annotations, strict=False)
        )
        for name, bodies in _pictures(text, document):
            by_name.setdefault(name, []).extend(body for entry in bodies if (body := _body(entry)) is not None)
            if len(by_name[name]) > MAX_BODIES:
                raise BadContentError(f"a picture has over {MAX_BODIES} people", "Track fewer.")
    except (msgspec.DecodeError, RecursionError, TypeError, ValueError) as error:
        raise BadContentError(f"its JSON is broken, cut short or not a list of keypoints ({error})") from error
    if not any(by_name.values()):
        raise BadContentError("it has no keypoints", "Export the results of a pose model.")
    sizes = {(image.width, image.height) for image in document.images}
    is_stated = len(sizes) == 1 and all(0 < side_px < 1e6 for size in sizes for side_px in size)
    return _numbered(by_name), sizes.pop() if is_stated else None


def _pictures(text: str, document: _Annotations) -> Named:
    if text.lstrip().startswith("["):
        entries = msgspec.json.decode(text, type=list[_Entry], strict=False)
    elif not (entries := document.annotations or document.instance_info) and not document.images:
        for name, frame in msgspec.json.decode(text, type=dict[str, _Entry], strict=False).items():
            yield name, frame.people or frame.bodies
    names = {image.id: image.file_name or image.id for image in document.images}
    yield from ((name, []) for name in names.values())
    for place, entry in enumerate(entries):
        key = next(key for key in (entry.image_id, entry.frame_id, place) if key is not None)
        yield names.get(key, key), entry.instances or [entry]


def _body(entry: _Entry) -> Floats | None:
    numbers: Any = np.array(entry.keypoints or entry.pose_keypoints_2d or entry.joints, float)
    if numbers.ndim == 2 and numbers.shape[1] == 2:
        numbers = np.column_stack([numbers, np.array(entry.keypoint_scores or [1.0] * len(numbers), float)])
    elif numbers.ndim == 2 and entry.keypoint_scores:
        raise BadContentError("its keypoints are in 3D", "Export them as a table of joints, or in 2D.")
    return body_of(numbers.ravel()) if numbers.size else None


def _numbered(by_name: dict[int | str, list[Floats]]) -> dict[int, list[Floats]]:
    """By the last number in each picture's name."""
    found = {name: re.findall(r"\d{1,18}", re.sub(r"\.[A-Za-z]\w*$", "", str(name))) for name in by_name}
    numbered = {int(numbers[-1]): by_name[name] for name, numbers in found.items() if numbers}
    if len(by_name) == 1:
        return dict(enumerate(by_name.values()))
    if len(numbered) < len(by_name):
        raise BadContentError("its pictures are not the numbered frames of one video", "Export one video's results.")
    return numbered
