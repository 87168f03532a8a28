"""Writes a solved motion in the format that a file's suffix names."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from formats.atomic import atomic_write
from formats.bvh import UNITS_PER_METER, write_bvh
from formats.figure import Figure
from formats.glb import write_glb
from formats.joint_table import write_csv
from formats.scene.node import Node
from formats.x3d import motion_x3d, write_x3d
from formats.x3d_figure import mannequin_node
from formats.x3d_skeleton import show_skeleton
from humanoid.arrays import Floats
from humanoid.errors import HanimLiveError
from humanoid.motion import Motion
from humanoid.other_rigs import in_t_pose, with_mixamo_names
from stream.standalone import standalone_page

MAX_FRAMES = 1_000_000  # Nine hours at 30 Hz.
MAX_JOINT_FRAMES = 150_000_000  # Less only for a figure with more joints than the standard has.
RATES_HZ = (1.0, 1000.0)
MOST_TOLERANCE_DEG = 10.0


@dataclass(frozen=True)
class ExportOptions:
    """The first three are for BVH, and the rest for X3D. Other formats pass over them."""

    units: str = "cm"
    t_pose: bool = False
    names: str = "hanim"
    interpolators: bool = False
    tolerance_deg: float = 0.25

    def __post_init__(self) -> None:
        if self.units not in UNITS_PER_METER:
            raise HanimLiveError(f"'{self.units}' is not a unit. Choose {', '.join(UNITS_PER_METER)}.")
        if self.names not in ("hanim", "mixamo"):
            raise HanimLiveError(f"'{self.names}' is not a set of joint names. Choose hanim or mixamo.")
        if not 0 <= self.tolerance_deg <= MOST_TOLERANCE_DEG:
            raise HanimLiveError(f"{self.tolerance_deg}° is no tolerance. Give 0 to {MOST_TOLERANCE_DEG:g}.")


def _bvh(motion: Motion, out: Path, _: Callable[[], Node], options: ExportOptions) -> None:
    motion = in_t_pose(motion) if options.t_pose else motion
    write_bvh(with_mixamo_names(motion) if options.names == "mixamo" else motion, out, options.units)


def _x3d(motion: Motion, out: Path, humanoid: Callable[[], Node], options: ExportOptions) -> None:
    write_x3d(motion, out, humanoid(), options.tolerance_deg if options.interpolators else None)


def _html(motion: Motion, out: Path, humanoid: Callable[[], Node], _: ExportOptions) -> None:
    with atomic_write(out) as temporary:
        temporary.write_bytes(standalone_page(out.stem, motion_x3d(motion, humanoid())))


# Each takes an evenly sampled motion, and writes all of the file or none of it. It builds the figure if it needs one.
WRITERS: dict[str, Callable[[Motion, Path, Callable[[], Node], ExportOptions], None]] = {
    ".bvh": _bvh,
    ".x3d": _x3d,
    ".glb": lambda motion, out, humanoid, _: write_glb(motion, out, humanoid()),
    ".csv": lambda motion, out, *_: write_csv(motion, out),
    ".html": _html,
}


def write_motion(
    motion: Motion,
    out: Path,
    rate_hz: float | None = None,
    *,
    figure: Figure | None = None,
    shows_skeleton: bool = False,
    options: ExportOptions | None = None,
) -> None:
    """Write evenly spaced frames over the motion's whole duration, by default at the rate at which most came.

    A format that holds a figure gets `figure`, whose skeleton the motion must have, or else our own.
    """
    if out.suffix.lower() not in WRITERS:
        raise HanimLiveError(f"Cannot write {out}. End its name with one of {', '.join(WRITERS)}.")

    def humanoid() -> Node:
        node = figure.self_contained() if figure else mannequin_node(motion.skeleton)
        if shows_skeleton:
            show_skeleton(node)
        return node

    WRITERS[out.suffix.lower()](evenly_sampled(motion, rate_hz), out, humanoid, options or ExportOptions())


def evenly_sampled(motion: Motion, rate_hz: float | None = None) -> Motion:
    if len(motion) < 2:
        return motion
    rate_hz = rate_hz or usual_rate_hz(motion.times_s)
    duration_s = float(np.ptp(motion.times_s))
    if duration_s * rate_hz >= (most := min(MAX_FRAMES, MAX_JOINT_FRAMES // len(motion.skeleton.names))):
        raise HanimLiveError(
            f"{duration_s:.0f} s at {rate_hz:g} Hz is over the limit of {most} frames. "
            "Lower --fps, split the input, or mend a wrong time in it."
        )
    times_s = motion.times_s[0] + np.arange(max(round(duration_s * rate_hz), 1) + 1) / rate_hz
    is_even = len(times_s) == len(motion) and np.abs(times_s - motion.times_s).max() < 1e-6
    return motion if is_even else motion.sampled_at(times_s)  # An hour's rotations are a quarter of a gigabyte.


def usual_rate_hz(times_s: Floats) -> float:
    """The median rate. Steps near the median are averaged, since 30 Hz in whole milliseconds goes 33, 33, 34."""
    steps_s = np.diff(times_s)
    median_s = np.percentile(steps_s, 50, method="lower")
    usual_s = steps_s[np.abs(steps_s - median_s) <= median_s / 4].mean()
    return round(float(np.clip(1 / usual_s, *RATES_HZ)), 2)
