"""What a user can name as a source, told from the name alone."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from capture.addresses import without_secrets
from capture.network.address import DEFAULT_PORTS
from humanoid.errors import HanimLiveError

Source = str | int | os.PathLike[str]

KINECTS = "kinect-v2", "azure-kinect"
PHONE = "phone"  # A browser that sends its camera. Several are phone:1, phone:2 and so on.
VIDEO_SUFFIXES = frozenset(
    ".mp4 .m4v .mov .avi .mkv .webm .wmv .mpg .mpeg .mts .m2ts .flv .ogv .3gp .h264 .mjpeg".split()  # noqa: SIM905
)


class CameraSet(NamedTuple):
    """Several cameras on one person."""

    sources: tuple[str, ...]  # As typed: they may be folders or patterns.
    calibration: Path


def has_end(source: Source | CameraSet) -> bool:
    return all(map(is_file, source.sources if isinstance(source, CameraSet) else [source]))


def refuse_endless(*sources: Source | CameraSet) -> None:
    """Also for a mistyped address, before it is taken for a file's name and so printed or stored."""
    for source in sources:
        name = "" if isinstance(source, CameraSet) else str(source)
        if not has_end(source) or (without_secrets(name) != name and not os.path.lexists(name)):
            raise HanimLiveError("A camera or stream has no end to convert. Record it first with `live --record`.")


def is_file(source: Source) -> bool:
    """Whether `source` names a file rather than a sensor or an address. A `Path` always does."""
    is_live = (
        str(source).lower() in KINECTS
        or phone_number(source)
        or re.fullmatch(r"\d{1,9}|[A-Za-z][\w+.-]+://.*", str(source))
    )
    return isinstance(source, os.PathLike) or not is_live


def is_picture_feed(source: Source) -> bool:
    """Whether it is a camera or a video stream."""
    return not (is_file(source) or scheme_of(source) in DEFAULT_PORTS or str(source).lower() in KINECTS)


def scheme_of(source: Source) -> str:
    return str(source).partition("://")[0].lower()


def phone_number(source: Source) -> int | None:
    named = re.fullmatch(rf"{PHONE}(?::([1-9]\d?))?", str(source).lower())
    return int(named[1] or 1) if named and not isinstance(source, os.PathLike) else None
