"""File names that mean the same on Windows, macOS and Linux."""

import os
import re
import unicodedata

MAX_NAME_LENGTH = 60  # Characters of up to four bytes each, within the 255 bytes that file systems allow.

_WINDOWS_DEVICE = re.compile(r"(con(in\$|out\$)?|prn|aux|nul|(com|lpt)[0-9¹²³]) *(\..*)?", re.IGNORECASE)


def legal_name(name: str) -> str:
    """`name` as a file name that stays in its folder and is legal on every system. It may be empty."""
    legal = re.sub(r'[\x00-\x1f<>:"/\\|?*\ud800-\udfff]', "_", name)[:MAX_NAME_LENGTH].strip(". ")
    return f"_{legal}" if _WINDOWS_DEVICE.fullmatch(legal) else legal


def folded(name: str | os.PathLike[str]) -> str:
    """Equal for names that may be one file's. Windows and macOS ignore case, and macOS how an accent is encoded."""
    return unicodedata.normalize("NFD", os.fspath(name)).casefold()
