"""Writes a solved motion in the format that a file's suffix names."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from formats import take
from formats.atomic import atomic_write, check_output
from formats.bvh import UNITS_PER_METER, write_bvh
from formats.figure import Figure
from formats.glb import write_glb
from formats.joint_table import write_csv
from formats.scene.node import Node
from formats.x3d import motion_x3d, write_x3d
from formats.x3d_figure import mannequin_node
from formats.x3d_skeleton import show_skeleton
from humanoid.errors import HanimLiveError
from humanoid.motion import Motion
from humanoid.other_rigs import in_t_pose, with_mixamo_names
from humanoid.sampling import evenly_sampled
from stream.standalone import standalone_page

MAX_TOLERANCE_DEG = 10.0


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
        if not 0 <= self.tolerance_deg <= MAX_TOLERANCE_DEG:
            raise HanimLiveError(f"{self.tolerance_deg}° is no tolerance. Give 0 to {MAX_TOLERANCE_DEG:g}.")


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
SUFFIXES = *WRITERS, take.SUFFIX  # What `convert` writes.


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
    check_output(out, *WRITERS)

    def humanoid() -> Node:
        node = figure.self_contained() if figure else mannequin_node(motion.skeleton)
        if shows_skeleton:
            show_skeleton(node)
        return node

    WRITERS[out.suffix.lower()](evenly_sampled(motion, rate_hz), out, humanoid, options or ExportOptions())


def files_for(out: Path, people: int) -> list[Path]:
    return [out] if people == 1 else [out.with_stem(f"{out.stem}-{person}") for person in range(1, people + 1)]
