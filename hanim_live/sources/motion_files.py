"""Motion files from other tools, for the commands: whether a file is taken as one, and its joint map."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from formats.figure import is_figure
from formats.motions import UnknownSkeletonError, is_motion, read_mapping, read_motion, write_mapping
from humanoid.errors import HanimLiveError
from humanoid.motion import Motion

_MOTION_SUFFIXES = ".bvh", ".amc", ".asf", ".gltf", ".glb", ".fbx"


@dataclass(frozen=True)
class ImportOptions:
    map_file: Path | None = None
    save_map: Path | None = None
    animation: str | None = None


def motion_in(
    source: Path, options: ImportOptions, say: Callable[[str], None], *, prefers_figure: bool = False
) -> Motion | None:
    """The motion of a motion file, or None for any other file. `say` hears what had to be guessed.

    An animated H-Anim figure is both a figure and a motion: with `prefers_figure` and no option, it gives None.
    """
    has_options = options != ImportOptions()
    if prefers_figure and not has_options and is_figure(source.name):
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
        say(f"{source.name}: {note}")
    _save_map(imported.whole_mapping, options, say)
    return imported.motion


def _save_map(mapping: dict[str, str], options: ImportOptions, say: Callable[[str], None]) -> None:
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
    say(f"Wrote {path}")
