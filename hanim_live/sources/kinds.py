"""The one table of the kinds of source: how each is told, and which options it takes."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from capture.files.folders import SENSOR_SUFFIXES
from capture.files.markers.labels import marker_name
from capture.files.reading import content_of
from capture.sources import CameraSet, Source, has_end, is_file, is_picture_feed, scheme_of
from formats import take
from formats.characters import contents
from formats.known import READERS
from formats.motions.reading import is_motion, read_mapping
from formats.take.edits import starts_from_motion
from formats.x3d.figure import is_figure
from hanim_live.sources.options import SourceOptions
from humanoid.errors import HanimLiveError

POSE_SCHEMES = "vmc", "mocopi"


class Kind(NamedTuple):
    noun: str  # Completes "It is …".
    flags: tuple[str, ...] = ()  # Its own options, of those that suit only some kinds.


_SPAN = "--start", "--end"
TAKE = Kind("a take", ("--fov", "--up", *_SPAN))
TAKE_WITHOUT_CAMERA = Kind("a take that no camera filmed", ("--up", *_SPAN))
TAKE_OF_POSES = Kind("a take of finished poses", _SPAN)
MOTION = Kind("a motion file", ("--map", "--save-map", "--animation", "--up", *_SPAN))
FIGURE = Kind("a figure with no animation")
IMAGE_POINTS = Kind("a file of image points", ("--fov", "--input-fps", "--follow", "--up", *_SPAN))
POINTS = Kind("a skeleton file", ("--layout", "--input-fps", "--follow", "--up", *_SPAN))
MARKERS = Kind("a marker file", ("--map", "--save-map", "--up", *_SPAN))
VIDEO = Kind("a video", ("--fov", "--input-fps", "--follow", "--up", *_SPAN))
CALIBRATED_CAMERAS = Kind("from calibrated cameras", ("--input-fps", *_SPAN))
LIVE_CALIBRATED_CAMERAS = Kind("from live calibrated cameras")
CAMERA = Kind("a camera", ("--fov", "--follow", "--up"))
POINT_SENDER = Kind("a live skeleton", ("--up",))
POSE_SENDER = Kind("a sender of finished poses")

_BY_CONTENT = {"openpose": IMAGE_POINTS, "coco": IMAGE_POINTS, "markers": MARKERS, "skeletons": POINTS}
_BY_SUFFIX = {take.SUFFIX: TAKE} | {suffix: MOTION for reader in READERS for suffix in reader.suffixes}
RECORDING_SUFFIXES = SENSOR_SUFFIXES.union(_BY_SUFFIX)


def kind_of(source: Source | CameraSet) -> Kind:
    """Raises HanimLiveError for a file that is missing or empty."""
    if isinstance(source, CameraSet):
        return CALIBRATED_CAMERAS if has_end(source) else LIVE_CALIBRATED_CAMERAS
    if is_file(source):
        return _kind_of_file(Path(str(source)))
    return CAMERA if is_picture_feed(source) else POSE_SENDER if scheme_of(source) in POSE_SCHEMES else POINT_SENDER


def _kind_of_file(path: Path) -> Kind:
    """The content counts first, and the suffix only for a damaged file, which then gets its own reader's message."""
    if take.is_take_file(path):
        return TAKE if take.has_camera(path) else TAKE_OF_POSES if starts_from_motion(path) else TAKE_WITHOUT_CAMERA
    has_mesh, has_animation = contents(path)
    if (has_mesh or path.suffix.lower() == ".vrm") and not has_animation:
        return FIGURE
    if is_motion(path):
        return MOTION
    by_name = _BY_SUFFIX.get(path.suffix.lower(), FIGURE if is_figure(path.name) else VIDEO)
    return _BY_CONTENT.get(content_of(path), by_name)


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
