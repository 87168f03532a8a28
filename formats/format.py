"""What a format of motion files offers. Its package holds a `READER`, a `WRITER` or both, and `known.py` lists it."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from formats.motions.clip import Clip
from humanoid.errors import HanimLiveError
from humanoid.motion import Motion
from humanoid.sampling import check_rate
from humanoid.units import UNITS_M

if TYPE_CHECKING:
    from formats.gltf.character import Character
    from formats.x3d.scene.node import Node  # X3D is a format itself.

MAX_TOLERANCE_DEG = 10.0


@dataclass(frozen=True, kw_only=True)
class ExportOptions:
    """A `Writer` says which of them it takes."""

    rate_hz: float | None = None  # None is the rate at which most frames came.
    loa: int | None = None  # None keeps the motion's own joints.
    shows_skeleton: bool = False
    units: str = "cm"
    t_pose: bool = False
    names: str = "hanim"
    interpolators: bool = False
    tolerance_deg: float = 0.25

    def __post_init__(self) -> None:
        check_rate(self.rate_hz)
        if self.units not in UNITS_M:
            raise HanimLiveError(f"'{self.units}' is not a unit. Choose {', '.join(UNITS_M)}.")
        if self.names not in ("hanim", "mixamo"):
            raise HanimLiveError(f"'{self.names}' is not a set of joint names. Choose hanim or mixamo.")
        if not 0 <= self.tolerance_deg <= MAX_TOLERANCE_DEG:
            raise HanimLiveError(f"{self.tolerance_deg}° is no tolerance. Give 0 to {MAX_TOLERANCE_DEG:g}.")

    def flags(self) -> list[str]:
        """The options that were given."""
        return [flag for flag, field in _FIELDS.items() if getattr(self, field) != getattr(ExportOptions, field)]


_FIELDS = {
    "--fps": "rate_hz",
    "--loa": "loa",
    "--skeleton": "shows_skeleton",
    "--units": "units",
    "--t-pose": "t_pose",
    "--names": "names",
    "--interpolators": "interpolators",
    "--tolerance": "tolerance_deg",
}


class Reader(NamedTuple):
    suffixes: tuple[str, ...]  # They count only where the content does not tell, as in a damaged file.
    recognizes: Callable[[bytes, Path], bool]  # Takes the start of the file.
    read: Callable[[Path, str | None], Clip]  # Takes the name of the animation that is wanted.


class Subject(NamedTuple):
    """What a motion is written with."""

    humanoid: Callable[[], "Node"]  # Builds the figure, with its textures inside it.
    take_name: str
    character: "Character | None" = None  # What the figure was made from, if that was a VRM, glTF or FBX file.


class Writer(NamedTuple):
    suffix: str
    # Takes an evenly sampled motion, and writes all of the file or none of it.
    write: Callable[[Motion, Path, Subject, ExportOptions], None]
    mark: re.Pattern[bytes]  # Found near the start or the end of every file that it writes.
    flags: tuple[str, ...] = ()  # Its own options, beyond those that every format takes.
    check_ready: Callable[[], object] = lambda: None  # Raises HanimLiveError if it lacks a program that it needs.
