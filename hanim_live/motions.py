"""The public way to read and write motions, and to get a figure's skeleton."""

from os import PathLike
from pathlib import Path
from typing import Literal

from formats.figure import read_figure
from hanim_live import export
from hanim_live.avatars import open_figure
from hanim_live.sources.motion_files import ImportOptions, motion_in
from hanim_live.terminal import warn
from humanoid.errors import HanimLiveError
from humanoid.motion import Motion
from humanoid.skeleton import Skeleton

Units = Literal["cm", "m", "mm", "in"]
Names = Literal["hanim", "mixamo"]


def read_motion(
    path: str | PathLike[str], *, map_file: str | PathLike[str] | None = None, animation: str | None = None
) -> Motion:
    """A BVH, AMC, X3D, glTF or FBX file's motion, on H-Anim's joints. The options are `--map` and `--animation`."""
    options = ImportOptions(None if map_file is None else Path(map_file), animation=animation)
    if (motion := motion_in(Path(path), options, warn)) is None:
        raise HanimLiveError(f"{path} is not a motion file. Use Take(path) for a take, or else solve(observe(path)).")
    return motion


def write_motion(
    motion: Motion,
    path: str | PathLike[str],
    *,
    fps: float | None = None,
    avatar: str | PathLike[str] | None = None,
    units: Units = "cm",
    t_pose: bool = False,
    names: Names = "hanim",
    interpolators: bool = False,
    tolerance_deg: float = 0.25,
) -> None:
    """Write .bvh, .x3d, .glb, .csv or .html, whole or not at all. The options are `convert`'s.

    One that is for another format is passed over.
    """
    options, figure = export.ExportOptions(units, t_pose, names, interpolators, tolerance_deg), None
    if avatar is not None:
        from retarget.whole_take import on_figure

        figure = open_figure(Path(avatar), Path(path), warn)
        motion = on_figure(motion, figure.skeleton)
    export.write_motion(motion, Path(path), fps, figure=figure, options=options)


def avatar_skeleton(path: str | PathLike[str]) -> Skeleton:
    """The skeleton of an H-Anim figure in X3D or VRML97, for `Retargeter` and `solve`."""
    return read_figure(Path(path)).skeleton
