"""The one table of the kinds of source: how each is told, and which options it takes."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from capture.files.markers.labels import marker_name
from capture.files.reading import is_image_points, is_marker_file, is_video
from capture.sources import CameraSet, Source, is_file, is_picture_feed, scheme_of
from formats import take
from formats.motions.reading import is_motion, read_mapping
from formats.x3d.figure import is_figure
from hanim_live.sources.options import SourceOptions
from humanoid.errors import HanimLiveError

POSE_SCHEMES = "vmc", "mocopi"
MOTION_SUFFIXES = frozenset({".bvh", ".amc", ".asf", ".gltf", ".glb", ".fbx"})


class Kind(NamedTuple):
    noun: str  # Completes "It is …".
    flags: tuple[str, ...] = ()  # Its own options, of those that suit only some kinds.


TAKE = Kind("a take", ("--fov",))
TAKE_WITHOUT_CAMERA = Kind("a take that no camera filmed")
MOTION = Kind("a motion file", ("--map", "--save-map", "--animation"))
FIGURE = Kind("a figure with no animation")
IMAGE_POINTS = Kind("a file of image points", ("--fov", "--input-fps"))
POINTS = Kind("a skeleton file", ("--layout", "--input-fps"))
MARKERS = Kind("a marker file", ("--map", "--save-map"))
VIDEO = Kind("a video", ("--fov", "--input-fps"))
CALIBRATED_CAMERAS = Kind("from calibrated cameras", ("--input-fps",))
CAMERA = Kind("a camera", ("--fov",))
POINT_SENDER = Kind("a live skeleton")
POSE_SENDER = Kind("a sender of finished poses")

# The first test that a file passes gives its kind. The content counts first, and the suffix only for a damaged file,
# which then gets its own reader's message.
_FILE_KINDS: list[tuple[Kind, Callable[[Path], bool]]] = [
    (IMAGE_POINTS, is_image_points),
    (TAKE, lambda path: take.is_take_file(path) and take.has_camera(path)),
    (TAKE_WITHOUT_CAMERA, take.is_take_file),
    (MOTION, is_motion),
    (MARKERS, is_marker_file),
    (POINTS, lambda path: not is_video(path)),
    (TAKE, lambda path: path.suffix.lower() == take.SUFFIX),
    (MOTION, lambda path: path.suffix.lower() in MOTION_SUFFIXES),
    (FIGURE, lambda path: is_figure(path.name)),
]


def kind_of(source: Source | CameraSet) -> Kind:
    """Raises HanimLiveError for a file that is missing or empty."""
    if isinstance(source, CameraSet):
        return CALIBRATED_CAMERAS
    if is_file(source):
        path = Path(str(source))
        return next((kind for kind, is_it in _FILE_KINDS if is_it(path)), VIDEO)
    return CAMERA if is_picture_feed(source) else POSE_SENDER if scheme_of(source) in POSE_SCHEMES else POINT_SENDER


def check_options(source: Source | CameraSet, kind: Kind, options: SourceOptions) -> None:
    """An option works on a source or is refused by name."""
    for flag in options.flags():
        if flag not in kind.flags:
            name = source if not isinstance(source, CameraSet) and is_file(source) else "The source"
            raise HanimLiveError(f"{name} is {kind.noun}, which {flag} is not for. Leave out {flag}.")


def suited_to(source: Source, options: SourceOptions) -> SourceOptions:
    """For options that were given for many files at once, each of which takes those of its own kind."""
    kind = kind_of(source)
    unsuited = [flag for flag in options.flags() if flag not in kind.flags]
    if options.map_file and _kinds_mapped_by(options.map_file) == {MOTION, MARKERS} - {kind}:
        unsuited.append("--map")
    return replace(options.without(unsuited), is_shared=True)


def _kinds_mapped_by(map_file: Path) -> set[Kind]:
    suited = set()
    for kind, name_of in (MOTION, None), (MARKERS, marker_name):
        with suppress(HanimLiveError):
            read_mapping(map_file, name_of)
            suited.add(kind)
    return suited
