"""Refuses once, before any work, what would fail for every input."""

from pathlib import Path

from capture.files.patterns import expanded
from capture.files.tables.legend import read_legend
from capture.sources import refuse_endless
from hanim_live.conversion import Conversion
from hanim_live.export import SUFFIXES
from hanim_live.figures import read_avatar
from humanoid.errors import HanimLiveError


def check_request(typed: list[str], template: Conversion, suffix: str) -> None:
    out = template.out
    if suffix not in SUFFIXES:
        raise HanimLiveError(f"'{suffix[1:]}' is not a format. Choose {', '.join(each[1:] for each in SUFFIXES)}.")
    if not out.is_dir() and (out.exists() or out.suffix.lower() in SUFFIXES):
        raise HanimLiveError(f"A folder or several inputs cannot go into {out}. Name a folder, and a --format.")
    if template.preview or template.reading.save_map:
        raise HanimLiveError("--preview and --save-map write one file. Use them with one input and one output.")
    template.check_options(suffix, lambda other: f"add --format {other[1:]}")
    refuse_endless(*(text for text in typed if not Path(text).exists()))
    if not any([Path(name).exists() for text in typed for name in expanded(text)]):
        raise HanimLiveError(f"{typed[0]} does not exist. Name recordings, or folders of them.")
    read_legend(template.reading.legend)
    if (path := template.reading.map_file) and not path.is_file():
        raise HanimLiveError(f"{path} is not a file. Check its name.")
    if template.avatar:
        read_avatar(template.avatar)
