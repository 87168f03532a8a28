"""A joint mapping as a text file that a person can edit: one `file's name = H-Anim name` a line."""

import difflib
import io
import json
import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path

from formats.atomic import write_bytes
from formats.soundness import MAX_JOINTS
from humanoid.errors import HanimLiveError
from humanoid.joints import JOINT_NAMES, standard_name

VERSION = 1
MAX_CHARACTERS = 2**20
MAX_LINES = 2 * MAX_JOINTS
_TITLE = "# hanim-live joint map, version"
_HELP = (
    "# The file's joint = its H-Anim name. Nothing after = leaves a joint out. Unlisted joints are matched as usual."
)
_MARKER_HELP = (
    "# The file's label = a site such as l_asis, a joint such as l_knee, a segment such as l_thigh, or as in LASI."
)


def write_mapping(mapping: Mapping[str, str], path: Path, *, of_markers: bool = False) -> None:
    """An empty H-Anim name marks a joint that is left out."""
    names = [name if re.fullmatch(r'[^#"\s]([^\n\r]*\S)?', name) else json.dumps(name) for name in mapping]
    width = max(map(len, names), default=0)
    lines = (f"{name:{width}} = {ours}".rstrip() for name, ours in zip(names, mapping.values(), strict=True))
    text = os.linesep.join([f"{_TITLE} {VERSION}", _MARKER_HELP if of_markers else _HELP, *lines, ""])
    write_bytes(path, text.encode())


def read_mapping(path: Path, marker_name: Callable[[str], str] | None = None) -> dict[str, str]:
    """The file's joint names, each with an H-Anim 2 name, or with "" if it is to be left out.

    For a marker file, `marker_name` takes the place of `h_anim_name`. Several markers may then have one name.
    """
    if not path.is_file():
        raise HanimLiveError(f"There is no joint map {path}. Write one with --save-map, then edit it.")
    with path.open("rb") as file:
        return parse_mapping(file.read(4 * MAX_CHARACTERS + 4), str(path), marker_name)


def parse_mapping(content: bytes, path: str, marker_name: Callable[[str], str] | None = None) -> dict[str, str]:
    """`path` is for the messages."""
    text = io.TextIOWrapper(io.BytesIO(content), "utf-8-sig", "replace").read(MAX_CHARACTERS + 1)
    if len(text) > MAX_CHARACTERS:
        raise HanimLiveError(f"{path} is over 1 MB, too large for a joint map. Write one with --save-map.")
    if not text.strip():
        raise HanimLiveError(f"{path} is empty. Write it again with --save-map, then edit it.")
    if (version := re.match(rf"{_TITLE} (\d{{1,9}})", text)) and int(version[1]) > VERSION:
        raise HanimLiveError(f"{path} is from a later hanim-live. Upgrade to read it.")
    mapping: dict[str, str] = {}
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if line and not line.startswith("#"):
            try:
                if number > MAX_LINES:
                    raise HanimLiveError(f"A joint map has at most {MAX_LINES} lines. Write one with --save-map.")
                theirs, ours = _entry(line, marker_name or h_anim_name)
                rival = next((k for k, v in mapping.items() if v == ours and k != theirs), None)
                if ours and rival and not marker_name:
                    raise HanimLiveError(f"{ours} is already given to {rival}. Give it to one joint only.")
            except HanimLiveError as error:
                raise HanimLiveError(f"{path}, line {number}: {error}") from None
            mapping[theirs] = ours
    return mapping


def h_anim_name(written: str) -> str:
    """The H-Anim 2 name for one of any version or letter case."""
    if name := standard_name(written):
        return name
    likely = difflib.get_close_matches(written[:60].lower(), JOINT_NAMES, 1) or ["l_shoulder"]
    raise HanimLiveError(f"{written[:60]} is not an H-Anim joint. Use a name such as {likely[0]}.")


def _entry(line: str, name_of: Callable[[str], str]) -> tuple[str, str]:
    line = re.sub(r"\s#\s.*", "", line)
    divider = next((mark for mark in ("=", "->", "\t", ";", ",", ": ", " ") if mark in line), None)
    if divider is None:
        raise HanimLiveError("This is not a pair of names. Write it as in: LeftArm = l_shoulder")
    theirs, _, ours = line.rpartition(divider)
    theirs, ours = theirs.strip(), ours.partition("#")[0].strip(' \t"-')
    if re.fullmatch(r'"([^"\\\x00-\x1f]|\\["\\nrt]|\\u[0-9a-f]{4})*"', theirs):
        theirs = json.loads(theirs)
    return theirs, ours and name_of(ours)
