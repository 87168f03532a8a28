"""What a source's name says about its kind."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from capture.network.address import DEFAULT_PORTS

Source = str | int | os.PathLike[str]

KINECTS = "kinect-v2", "azure-kinect"
POSE_SCHEMES = "vmc", "mocopi"
VIDEO_SUFFIXES = frozenset(
    ".mp4 .m4v .mov .avi .mkv .webm .wmv .mpg .mpeg .mts .m2ts .flv .ogv .3gp .h264 .mjpeg".split()  # noqa: SIM905
)


class Rig(NamedTuple):
    """Several cameras on one person."""

    sources: tuple[str, ...]  # As typed: they may be folders or patterns.
    calibration: Path


def is_file(source: Source) -> bool:
    """Whether `source` names a file rather than a sensor or an address. A `Path` always does."""
    is_live = str(source).lower() in KINECTS or re.fullmatch(r"\d{1,9}|[A-Za-z][\w+.-]+://.*", str(source))
    return isinstance(source, os.PathLike) or not is_live


def is_picture_feed(source: Source) -> bool:
    """Whether it is a camera or a video stream."""
    return not (is_file(source) or scheme_of(source) in DEFAULT_PORTS or str(source).lower() in KINECTS)


def scheme_of(source: Source) -> str:
    return str(source).partition("://")[0].lower()
