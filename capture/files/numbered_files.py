"""Frames that have a file each. The last number in a name is the frame's."""

import re
from collections.abc import Iterable
from pathlib import Path

from humanoid.errors import HanimLiveError

PICTURE_SUFFIXES = ".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".webp", ".ppm", ".pgm"
_LEFTOVERS = 5  # With this many times fewer files than a sequence, the rest of its folder is what a tool left there.


def sequences_among(files: Iterable[Path]) -> list[dict[int, Path]]:
    """The files that are named alike, by their numbers and in order."""
    sequences: dict[tuple[str, str], dict[int, Path]] = {}
    for file in sorted(files):
        if (parts := re.fullmatch(r"(.*?)(\d+)(\D*)", file.stem)) and not file.name.startswith("."):
            sequences.setdefault((parts[1], parts[3] + file.suffix.lower()), {})[int(parts[2])] = file
    return [dict(sorted(numbered.items())) for numbered in sequences.values()]


def only_sequence(folder: Path, sequences: list[dict[int, Path]], cure: str) -> dict[int, Path]:
    longest = max(sequences, key=len)
    if len(longest) <= _LEFTOVERS * (sum(map(len, sequences)) - len(longest)):
        examples = ", ".join(min(files.values()).name for files in sequences[:3])
        raise HanimLiveError(f"{folder} holds {len(sequences)} sequences, such as {examples}. {cure}")
    return longest


def picture_sequences(folder: Path) -> list[dict[int, Path]]:
    files = (file for file in folder.iterdir() if file.suffix.lower() in PICTURE_SUFFIXES) if folder.is_dir() else ()
    return [numbered for numbered in sequences_among(files) if len(numbered) > 1]
