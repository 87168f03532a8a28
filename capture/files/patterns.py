"""Patterns of file names, which Windows' shells leave for programs to expand."""

import glob
import os
import re

from capture.addresses import without_secrets
from humanoid.errors import HanimLiveError


def is_pattern(text: str) -> bool:
    """The name of a file that exists is never one, nor is a URL."""
    is_address = "://" in text or without_secrets(text) != text
    return bool(re.search(r"[*?]|\[.+\]", text)) and not is_address and not os.path.lexists(text)


def expanded(text: str) -> list[str]:
    """What a pattern matches, with cam2 before cam10. Any other text stands for itself."""
    if not is_pattern(text):
        return [text]
    matches = glob.glob(os.path.expanduser(text), recursive=True)
    if not matches:
        raise HanimLiveError(f"{text} does not exist, and matches no file. Check its folder and its spelling.")
    return sorted(matches, key=natural_order)


def natural_order(name: str | os.PathLike[str]) -> tuple[str, str]:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(name)), str(name)
