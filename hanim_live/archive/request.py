"""Refuses once, before any work, what would fail for every input."""

from pathlib import Path

from capture.table_layout import read_layout
from hanim_live.conversion import Conversion
from hanim_live.export import WRITERS, ExportOptions
from hanim_live.figure import open_figure
from hanim_live.patterns import expanded
from hanim_live.source_kinds import is_file
from humanoid.errors import HanimLiveError

SUFFIXES = (*WRITERS, ".take")


def check_request(typed: list[str], model: Conversion, suffix: str) -> None:
    out, options, usual = model.out, model.exporting, ExportOptions()
    if suffix not in SUFFIXES:
        raise HanimLiveError(f"'{suffix[1:]}' is not a format. Choose {', '.join(each[1:] for each in SUFFIXES)}.")
    if not out.is_dir() and (out.exists() or out.suffix.lower() in SUFFIXES):
        raise HanimLiveError(f"A folder or several inputs cannot go into {out}. Name a folder, and a --format.")
    if model.preview or model.importing.save_map:
        raise HanimLiveError("--preview and --save-map write one file. Use them with one input and one output.")
    for flag, is_given, formats in (
        ("--units", options.units != usual.units, [".bvh"]),
        ("--t-pose", options.t_pose, [".bvh"]),
        ("--names", options.names != usual.names, [".bvh"]),
        ("--interpolators", options.interpolators, [".x3d"]),
        ("--skeleton", model.shows_skeleton, [".x3d", ".html"]),
        ("--avatar", model.avatar, list(WRITERS)),
    ):
        if is_given and suffix not in formats:
            raise HanimLiveError(f"{flag} is not for {suffix} files. Leave it out, or add --format {formats[0][1:]}.")
    if options.tolerance_deg != usual.tolerance_deg and not options.interpolators:
        raise HanimLiveError("--tolerance is for interpolators. Add --interpolators, or leave it out.")
    if not all(is_file(text) or Path(text).exists() for text in typed):
        raise HanimLiveError("A camera or stream has no end to convert. Record it first with `live --record`.")
    if not any([Path(name).exists() for text in typed for name in expanded(text)]):
        raise HanimLiveError(f"{typed[0]} does not exist. Name recordings, or folders of them.")
    read_layout(model.tracking.layout)
    if (path := model.importing.map_file) and not path.is_file():
        raise HanimLiveError(f"{path} is not a file. Check its name.")
    if model.avatar:
        open_figure(model.avatar, out)
