"""Motion files from other tools, for the commands: whether a file is taken as one, its joint map, and its pace."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hanim_live.figure import is_figure
from hanim_live.terminal import printable
from humanoid.errors import HanimLiveError

if TYPE_CHECKING:
    from humanoid.motion import Motion
    from humanoid.pose import Pose

Map = Annotated[Path | None, typer.Option("--map", metavar="FILE", help="Which joint of a motion file is which.")]
SaveMap = Annotated[Path | None, typer.Option(metavar="FILE", help="Save a motion file's joint map, to edit.")]
Animation = Annotated[str | None, typer.Option(metavar="NAME", help="Which of a motion file's animations to read.")]

_SHOWN_RATE_HZ = 60.0
_MOTION_SUFFIXES = ".bvh", ".amc", ".asf", ".gltf", ".glb", ".fbx"


@dataclass(frozen=True)
class ImportOptions:
    map_file: Path | None = None
    save_map: Path | None = None
    animation: str | None = None


def motion_in(
    source: Path, options: ImportOptions, say: Callable[[str], None], *, prefers_figure: bool = False
) -> "Motion | None":
    """The motion of a motion file, or None for any other file. `say` hears what had to be guessed.

    An animated H-Anim figure is both a figure and a motion: with `prefers_figure` and no option, it gives None.
    """
    from formats.motions import UnknownSkeletonError, is_motion, read_mapping, read_motion

    has_options = options != ImportOptions()
    if prefers_figure and not has_options and is_figure(source):
        return None
    # A damaged file gets its own reader's message, not the video reader's.
    if not (is_motion(source) or source.suffix.lower() in _MOTION_SUFFIXES):
        if has_options:
            raise HanimLiveError(f"{source} is not a motion file. Leave out --map, --save-map and --animation.")
        return None
    mapping = read_mapping(options.map_file) if options.map_file else None
    try:
        imported = read_motion(source, mapping, animation=options.animation)
    except UnknownSkeletonError as error:
        _save_map(dict.fromkeys(error.joints, ""), options, say)
        raise
    for note in imported.notes:
        say(printable(f"{source.name}: {note}"))
    _save_map(imported.whole_mapping, options, say)
    return imported.motion


def _save_map(mapping: dict[str, str], options: ImportOptions, say: Callable[[str], None]) -> None:
    from formats.motions import read_mapping, write_mapping

    if (path := options.save_map) is None:
        return
    if path.exists() and not (options.map_file and path.samefile(options.map_file)):
        try:
            is_same = read_mapping(path) == mapping
        except HanimLiveError:
            is_same = False
        if not is_same:
            raise HanimLiveError(f"{path} exists and may hold your edits. Choose another name, or give it as --map.")
    write_mapping(mapping, path)
    say(printable(f"Wrote {path}"))


def paced(motion: "Motion", *, loop: bool) -> Iterator["Pose"]:
    """Each pose when it is due. Frames that are overdue, or come faster than a screen shows them, are passed over."""
    times_s, began_s = motion.times_s - motion.times_s[0], time.monotonic()
    lap_s = float(times_s[-1]) + (float(times_s[1]) if len(motion) > 1 else 1 / _SHOWN_RATE_HZ)
    for lap in count() if loop else (0,):
        frame, lap_began_s = 0, began_s + lap * lap_s
        while True:
            time.sleep(max(lap_began_s + times_s[frame] - time.monotonic(), 0.0))
            yield replace(motion.pose(frame), time_s=lap * lap_s + float(times_s[frame]))
            if frame == len(motion) - 1:
                break
            next_s = max(times_s[frame] + 0.9 / _SHOWN_RATE_HZ, time.monotonic() - lap_began_s)
            frame = min(int(times_s.searchsorted(next_s)), len(motion) - 1)
