"""The one table of the kinds of source: how each is told, and which options it takes."""

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from capture.files.reading import is_video
from capture.network.address import DEFAULT_PORTS
from capture.skeletons import openpose
from formats import take
from formats.figure import is_figure
from formats.motions import is_motion
from hanim_live.sources.options import SourceOptions
from humanoid.errors import HanimLiveError

Source = str | int | os.PathLike[str]

KINECTS = "kinect-v2", "azure-kinect"
POSE_SCHEMES = "vmc", "mocopi"
VIDEO_SUFFIXES = frozenset(
    ".mp4 .m4v .mov .avi .mkv .webm .wmv .mpg .mpeg .mts .m2ts .flv .ogv .3gp .h264 .mjpeg".split()  # noqa: SIM905
)
MOTION_SUFFIXES = frozenset({".bvh", ".amc", ".asf", ".gltf", ".glb", ".fbx"})


class Rig(NamedTuple):
    """Several cameras on one person."""

    sources: tuple[str, ...]  # As typed: they may be folders or patterns.
    calibration: Path


class Kind(NamedTuple):
    noun: str  # Completes "It is …".
    flags: tuple[str, ...] = ()  # Its own options, of those that suit only some kinds.


TAKE = Kind("a take", ("--fov",))
TAKE_WITHOUT_CAMERA = Kind("a take that no camera filmed")
MOTION = Kind("a motion file", ("--map", "--save-map", "--animation"))
FIGURE = Kind("a figure with no animation")
IMAGE_POINTS = Kind("a file of image points", ("--fov", "--input-fps"))
POINTS = Kind("a skeleton or marker file", ("--layout", "--input-fps"))
VIDEO = Kind("a video", ("--fov", "--input-fps"))
CALIBRATED_CAMERAS = Kind("from calibrated cameras", ("--input-fps",))
CAMERA = Kind("a camera", ("--fov",))
POINT_SENDER = Kind("a live skeleton")
POSE_SENDER = Kind("a sender of finished poses")

# The first test that a file passes gives its kind. The content counts first, and the suffix only for a damaged file,
# which then gets its own reader's message.
_FILE_KINDS: list[tuple[Kind, Callable[[Path], bool]]] = [
    (IMAGE_POINTS, openpose.is_sequence),
    (TAKE, lambda path: take.is_take_file(path) and take.has_camera(path)),
    (TAKE_WITHOUT_CAMERA, take.is_take_file),
    (MOTION, is_motion),
    (POINTS, lambda path: not is_video(path)),
    (TAKE, lambda path: path.suffix.lower() == take.SUFFIX),
    (MOTION, lambda path: path.suffix.lower() in MOTION_SUFFIXES),
    (FIGURE, lambda path: is_figure(path.name)),
]


def kind_of(source: Source | Rig) -> Kind:
    """Raises HanimLiveError for a file that is missing or empty."""
    if isinstance(source, Rig):
        return CALIBRATED_CAMERAS
    if is_file(source):
        path = Path(str(source))
        return next((kind for kind, is_it in _FILE_KINDS if is_it(path)), VIDEO)
    return CAMERA if is_picture_feed(source) else POSE_SENDER if scheme_of(source) in POSE_SCHEMES else POINT_SENDER


def check_options(source: Source | Rig, kind: Kind, options: SourceOptions) -> None:
    """An option works on a source or is refused by name."""
    for flag in options.flags():
        if flag not in kind.flags:
            name = source if not isinstance(source, Rig) and is_file(source) else "The source"
            raise HanimLiveError(f"{name} is {kind.noun}, which {flag} is not for. Leave out {flag}.")


def suited_to(source: Source, options: SourceOptions) -> SourceOptions:
    """For options that were given for many files at once, each of which takes those of its own kind."""
    own_flags = kind_of(source).flags
    return options.without(flag for flag in options.flags() if flag not in own_flags)


def has_end(source: Source | Rig) -> bool:
    return all(map(is_file, source.sources if isinstance(source, Rig) else [source]))


def is_file(source: Source) -> bool:
    """Whether `source` names a file rather than a sensor or an address. A `Path` always does."""
    is_live = str(source).lower() in KINECTS or re.fullmatch(r"\d{1,9}|[A-Za-z][\w+.-]+://.*", str(source))
    return isinstance(source, os.PathLike) or not is_live


def is_picture_feed(source: Source) -> bool:
    """Whether it is a camera or a video stream."""
    return not (is_file(source) or scheme_of(source) in DEFAULT_PORTS or str(source).lower() in KINECTS)


def scheme_of(source: Source) -> str:
    return str(source).partition("://")[0].lower()
