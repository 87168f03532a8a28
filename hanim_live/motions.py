"""The public way to read and write motions, and to get a figure's skeleton."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Literal

from formats.format import ExportOptions
from hanim_live.export import export
from hanim_live.figures import open_figure, read_avatar
from hanim_live.overwriting import Guard
from hanim_live.sources import kinds
from hanim_live.sources.guesses import Guesses
from hanim_live.sources.opening import open_recording
from hanim_live.sources.options import SourceOptions
from hanim_live.terminal import warn
from humanoid.errors import HanimLiveError
from humanoid.motion import Motion
from humanoid.skeleton import Skeleton
from humanoid.units import Units

StrPath = str | PathLike[str]
Names = Literal["hanim", "mixamo"]


def read_motion(
    path: StrPath, *, map_file: StrPath | None = None, animation: str | None = None, up: str | None = None
) -> Motion:
    """A BVH, AMC, X3D, glTF or FBX file's motion, on H-Anim's joints. The options are those of `convert`."""
    if kinds.kind_of(Path(path)) not in (kinds.MOTION, kinds.FIGURE):
        raise HanimLiveError(f"{path} is not a motion file. Use Take(path) for a take, or else solve(observe(path)).")
    options = SourceOptions(map_file=None if map_file is None else Path(map_file), animation=animation, up=up)
    return open_recording(Path(path), options, Guesses(warn)).motions()[1]


def write_motion(
    motion: Motion,
    path: StrPath,
    *,
    fps: float | None = None,
    avatar: StrPath | None = None,
    units: Units = "cm",
    t_pose: bool = False,
    names: Names = "hanim",
    interpolators: bool = False,
    tolerance_deg: float = 0.25,
    overwrite: bool = False,
) -> None:
    """Write .bvh, .x3d, .glb, .fbx, .vrma, .csv or .html, whole or not at all. The options are `convert`'s.

    One that is for another format is passed over.
    """
    options = ExportOptions(
        rate_hz=fps, units=units, t_pose=t_pose, names=names, interpolators=interpolators, tolerance_deg=tolerance_deg
    )
    write_motions({1: motion}, path, options, avatar, Guard(overwrite=overwrite))


def write_motions(
    motions: Mapping[int, Motion],
    path: StrPath,
    options: ExportOptions,
    avatar: StrPath | None,
    guard: Guard,
    take_name: str = "",
) -> list[Path]:
    figure = None if avatar is None else open_figure(Path(avatar), warn)
    guard = guard if avatar is None else Guard((*guard.inputs, Path(avatar)), guard.overwrite, guard.origin)
    return export(motions, Path(path), options, guard, figure=figure, is_numbered=len(motions) > 1, take_name=take_name)


def avatar_skeleton(path: StrPath) -> Skeleton:
    """The skeleton of an H-Anim figure, or of a VRM, glTF or FBX character, for `Retargeter` and `solve`."""
    return read_avatar(Path(path)).skeleton
