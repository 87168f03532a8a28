"""How a table of joints is laid out, as far as the user says. What is left out is worked out from the table."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

import msgspec
import numpy as np

from capture.files.tables.joint_names import points_named
from capture.files.toml_files import parse_toml
from humanoid.arrays import Floats
from humanoid.errors import HanimLiveError
from humanoid.layouts import AZURE_KINECT, AZURE_KINECT_26_POINTS, KINECT_V1, KINECT_V2, MEDIAPIPE_POSE, Layout
from humanoid.units import Units

KINECT_AXES, AZURE_AXES = "left up away", "right down away"
DIRECTIONS = {
    **{"right": (1, 0, 0), "up": (0, 1, 0), "toward": (0, 0, 1)},
    **{"left": (-1, 0, 0), "down": (0, -1, 0), "away": (0, 0, -1)},
}
TIME_UNITS_S = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ticks": 1e-7, "ns": 1e-9}
MAX_FILE_BYTES = 1 << 16

_MSR = """l_shoulder r_shoulder shoulder_center spine l_hip r_hip pelvis l_elbow r_elbow l_wrist r_wrist
    l_hand r_hand l_knee r_knee l_ankle r_ankle l_foot r_foot head"""
COCO = """nose l_eye r_eye l_ear r_ear l_shoulder r_shoulder l_elbow r_elbow l_wrist r_wrist
    l_hip r_hip l_knee r_knee l_ankle r_ankle"""
_HUMAN_36M = """pelvis r_hip r_knee r_ankle l_hip l_knee l_ankle spine neck nose -
    l_shoulder l_elbow l_wrist r_shoulder r_elbow r_wrist"""


def _named(names: Sequence[str]) -> tuple[Layout, tuple[str, ...]]:
    layout, points = points_named(names, {})
    return layout, tuple(points)


ORDERS: dict[str, tuple[Layout, tuple[str, ...]]] = {
    **{layout.name: (layout, layout.points) for layout in (KINECT_V1, KINECT_V2, AZURE_KINECT)},
    "msr_action3d": (KINECT_V1, tuple(_MSR.split())),
    "azure_kinect_26": (AZURE_KINECT, AZURE_KINECT_26_POINTS),
    "mediapipe": _named(MEDIAPIPE_POSE.points),
    "coco": _named(COCO.split()),
    "human36m": _named(_HUMAN_36M.split()),
}

Column = Annotated[int, msgspec.Meta(ge=1)] | str  # A number counted from 1, or a heading.


class Legend(msgspec.Struct, forbid_unknown_fields=True, frozen=True):
    """The keys of the file that `--layout` names."""

    joints: str | list[str] | None = None  # One of `ORDERS`, or names in order, with "" for one to pass over.
    names: dict[str, str] = {}  # From the table's names for joints to ones that are known.
    rows: Literal["frame", "joint"] | None = None
    columns: list[Literal["x", "y", "z", "state", "confidence", ""]] | None = None  # Each joint's.
    first_column: Column | None = None
    joint_column: Column | None = None
    person_column: Column | None = None
    time_column: Column | None = None
    time_unit: Literal["s", "ms", "us", "ticks", "ns", "frames"] | None = None
    rate: Annotated[float, msgspec.Meta(ge=0.5, le=500)] | None = None  # Frames a second.
    units: Units | Annotated[float, msgspec.Meta(gt=0, le=1e6)] | None = None
    axes: str | None = None

    def __post_init__(self) -> None:
        if isinstance(self.joints, str) and self.joints not in ORDERS:
            raise ValueError(f"`joints` is a list of names or one of {', '.join(ORDERS)}")
        for name in (*(self.joints if isinstance(self.joints, list) else ()), *self.names.values()):
            if name and not points_named([name], self.names)[1][0]:
                raise ValueError(f"{name!r} is no joint that is known, such as l_elbow or SpineBase")
        if self.columns is not None and sorted(c for c in self.columns if c in ("x", "y", "z")) != [*"xyz"]:
            raise ValueError("`columns` needs x, y and z, once each")
        if self.axes is not None and not abs(np.linalg.det(axes_matrix(self.axes))):
            raise ValueError(f'`axes` says where x, y and z point, in three of {", ".join(DIRECTIONS)}: "left up away"')
        if self.rate and self.time_unit not in (None, "frames"):
            raise ValueError("`rate` is for a table without times, so it cannot go with this `time_unit`")


def axes_matrix(axes: str) -> Floats:
    """A row of the table's x, y and z, times this, is in our axes. Singular if `axes` is not three directions."""
    words = axes.lower().replace(",", " ").split()
    return np.array([DIRECTIONS.get(word, (0, 0, 0)) for word in words], float) if len(words) == 3 else np.zeros((3, 3))


def read_legend(path: Path | None) -> Legend:
    """`path` may also be the name of a joint order."""
    if path is None:
        return Legend()
    if not path.is_file():
        if (name := str(path).lower().replace("-", "_")) in ORDERS:
            return Legend(name)
        raise HanimLiveError(f"There is no layout file {path}. Name one, or one of {', '.join(ORDERS)}.")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise HanimLiveError(f"{path} is too large for a layout. Name a TOML file of up to {MAX_FILE_BYTES} bytes.")
    try:
        return msgspec.convert(parse_toml(path.read_bytes()), Legend)
    except (ValueError, msgspec.ValidationError) as error:
        raise HanimLiveError(f"Cannot use the layout {path}: {error}. See docs/sources.md for its keys.") from error
