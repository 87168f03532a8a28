"""Which recordings a list of files, folders and patterns stands for."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from capture.files.folders import is_one_recording
from capture.files.patterns import expanded, is_pattern
from hanim_live.sources.kinds import FIGURE, RECORDING_SUFFIXES, VIDEO, kind_of
from humanoid.errors import HanimLiveError

TABLE_SUFFIXES = frozenset({".csv", ".tsv", ".txt", ".json"})
_PAPERWORK = re.compile(r"(read_?me|licen[cs]e|copying|notes?|changelog)(\.\w+)?|.*\.(md|asf|toml)", re.IGNORECASE)


class FoundInput(NamedTuple):
    path: Path  # As the user would write it.
    place: Path  # In the tree that all inputs share.
    is_stray: bool = False
    problem: str = ""  # Why it cannot be read at all.


def absolute(path: Path) -> Path:
    """One spelling for each entry of a folder. A link to a file keeps its own name."""
    return path.resolve() if path.is_dir() else path.parent.resolve() / path.name


def find(typed: list[str], is_ours: Callable[[Path, Path], bool], *, has_legend: bool) -> list[FoundInput]:
    """Each file once. `is_ours(file, start)` says whether a file found from the folder `start` is an output."""
    starts = [_start(text) for text in typed]
    shared = len(list(takewhile(lambda parts: len(set(parts)) == 1, zip(*(s.parts for s in starts), strict=False))))
    named: dict[Path, FoundInput] = {}
    met: dict[Path, FoundInput] = {}
    for text, start in zip(typed, starts, strict=True):
        for name in expanded(text):
            for path, problem in _within(Path(name)):
                whole = absolute(path)
                # A link may lead out of the tree, and inputs on two of Windows' drives share no root.
                inside = whole.parts[shared:] if whole.is_relative_to(start) else (*start.parts[shared:], path.name)
                found = FoundInput(path, Path(*(re.sub(r":?\\$", "", part) for part in inside)), problem=problem)
                if path == Path(text):
                    named[whole] = found._replace(is_stray=path.is_file() and _is_paperwork(path))
                elif not is_ours(whole, start):
                    met.setdefault(whole, found)
    kinds = defaultdict(list)
    for whole, found in met.items():
        if whole not in named:
            kinds[whole.parent, whole.suffix.lower()].append(found)
    sorted_out = (found for kind in kinds.values() for found in _with_strays_marked(kind, has_legend))
    return sorted([*named.values(), *sorted_out], key=lambda found: found.place.parts)


def _start(text: str) -> Path:
    """The folder from which an input's tree is kept."""
    if is_pattern(text):
        return Path(*takewhile(lambda part: not re.search(r"[*?[]", part), Path(text).parts)).expanduser().resolve()
    path = Path(text)
    return absolute(path) if path.is_dir() and not is_one_recording(path, RECORDING_SUFFIXES) else absolute(path).parent


def _within(path: Path) -> Iterator[tuple[Path, str]]:
    """With what stops each from being read. Hidden folders, and links to folders, are given but not entered."""
    waiting = [path]
    while waiting:
        entry = waiting.pop()
        try:
            if (
                entry.is_dir()
                and not is_one_recording(entry, RECORDING_SUFFIXES)
                and (entry == path or not _is_aside(entry))
            ):
                waiting += entry.iterdir()
            else:
                yield entry, "" if entry.exists() else f"{entry} does not exist. Check its name."
        except OSError as error:
            yield entry, f"{entry}: {error.strerror}. Check its permissions."


def _is_aside(folder: Path) -> bool:
    return folder.name.startswith(".") or folder.name == "__MACOSX" or folder.is_symlink()


def _is_paperwork(path: Path) -> bool:
    return path.name.startswith(".") or bool(_PAPERWORK.fullmatch(path.name))


def _with_strays_marked(kind: list[FoundInput], has_legend: bool) -> Iterator[FoundInput]:
    """Files of one folder and suffix. If one is a recording, another that seems not to be is taken to be damaged."""
    files = {found.path for found in kind if os.path.isfile(found.path) and not _is_paperwork(found.path)}
    suffix = kind[0].path.suffix.lower()
    is_known = suffix in RECORDING_SUFFIXES or (has_legend and suffix in TABLE_SUFFIXES)
    recordings = files if is_known or any(map(_is_recording, files)) else set()
    for found in kind:
        yield found._replace(
            is_stray=not (found.problem or found.path in recordings or is_one_recording(found.path, RECORDING_SUFFIXES))
        )


def _is_recording(path: Path) -> bool:
    try:
        return bool(path.stat().st_size) and kind_of(path) not in (VIDEO, FIGURE)
    except (HanimLiveError, OSError):  # Converting it will say what is wrong.
        return True
