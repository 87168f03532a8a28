"""The last steps of the one path: moves motions onto a figure, and writes them in the format that a suffix names."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from formats import take
from formats.atomic import atomic_write, check_output
from formats.bvh import writing as bvh
from formats.csv import writing as joint_table
from formats.gltf import writing as glb
from formats.x3d import writing as x3d
from formats.x3d.figure import Figure
from formats.x3d.mannequin import mannequin_node
from formats.x3d.scene.node import Node
from formats.x3d.skeleton_view import show_skeleton
from hanim_live.overwriting import Guard, Mark
from humanoid.errors import HanimLiveError
from humanoid.motion import Motion
from humanoid.other_rigs import in_t_pose, with_mixamo_names
from humanoid.sampling import check_rate, evenly_sampled
from humanoid.units import UNITS_M
from stream import standalone

MAX_TOLERANCE_DEG = 10.0
_PAGE_MARK = re.compile(rb'<template id="x3dom-licence">')


@dataclass(frozen=True, kw_only=True)
class ExportOptions:
    """`FORMATS` says which format takes which."""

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


class Format(NamedTuple):
    # Takes an evenly sampled motion, and writes all of the file or none of it. It builds the figure if it needs one.
    write: Callable[[Motion, Path, Callable[[], Node], ExportOptions], None]
    mark: Mark
    flags: tuple[str, ...] = ()  # Its own options, beyond those that every format takes.


def _bvh(motion: Motion, out: Path, _: Callable[[], Node], options: ExportOptions) -> None:
    motion = in_t_pose(motion) if options.t_pose else motion
    bvh.write_bvh(with_mixamo_names(motion) if options.names == "mixamo" else motion, out, options.units)


def _x3d(motion: Motion, out: Path, humanoid: Callable[[], Node], options: ExportOptions) -> None:
    x3d.write_x3d(motion, out, humanoid(), options.tolerance_deg if options.interpolators else None)


def _html(motion: Motion, out: Path, humanoid: Callable[[], Node], _: ExportOptions) -> None:
    with atomic_write(out) as temporary:
        temporary.write_bytes(standalone.standalone_page(out.stem, x3d.motion_x3d(motion, humanoid())))


FORMATS = {
    ".bvh": Format(_bvh, bvh.MARK, ("--units", "--t-pose", "--names")),
    ".x3d": Format(_x3d, x3d.MARK, ("--skeleton", "--interpolators", "--tolerance")),
    ".glb": Format(lambda motion, out, humanoid, _: glb.write_glb(motion, out, humanoid()), glb.MARK),
    ".csv": Format(lambda motion, out, *_: joint_table.write_csv(motion, out), joint_table.MARK),
    ".html": Format(_html, _PAGE_MARK, ("--skeleton",)),
}
FLAGS_OF_EVERY_FORMAT = "--fps", "--loa", "--avatar", "--causal"
SUFFIXES = *FORMATS, take.SUFFIX  # What `convert` writes.


def export(
    motions: Mapping[int, Motion],
    out: Path,
    options: ExportOptions,
    guard: Guard,
    *,
    figure: Figure | None = None,
    is_numbered: bool = False,
) -> list[Path]:
    """Write evenly spaced frames of each person's motion, on `figure` or else on our own, and give the files."""
    files = checked_files(out, list(motions), guard, is_numbered=is_numbered)
    chosen = FORMATS[out.suffix.lower()]
    for motion, file in zip(motions.values(), files, strict=True):
        if figure or options.loa is not None:
            from retarget.offline import on_figure

            motion = on_figure(motion, figure.skeleton if figure else None, options.loa)

        def humanoid(motion: Motion = motion) -> Node:
            node = figure.self_contained() if figure else mannequin_node(motion.skeleton)
            if options.shows_skeleton:
                show_skeleton(node)
            return node

        with guard.writing(file, chosen.mark, is_typed=not is_numbered):
            chosen.write(evenly_sampled(motion, options.rate_hz), file, humanoid, options)
    return files


def checked_files(out: Path, people: list[int], guard: Guard, *, is_numbered: bool) -> list[Path]:
    """Each person's file. If any may not be written, none is."""
    check_output(out, *FORMATS)
    files = [numbered(out, person) for person in people] if is_numbered else [out]
    for file in files:
        guard.check(file, FORMATS[out.suffix.lower()].mark, is_typed=not is_numbered)
    return files


def numbered(out: Path, person: int) -> Path:
    return out.with_stem(f"{out.stem}-{person}")
