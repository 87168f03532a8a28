"""TOML from a user's file."""

import re
import tomllib
from typing import Any

MAX_KEY_PARTS = 32  # tomllib's memory grows with the square of this.
_LONG_KEY = re.compile(rf"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){{{MAX_KEY_PARTS}}}""")


def parse_toml(content: bytes) -> dict[str, Any]:
    """Raises ValueError."""
    text = content.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    if _LONG_KEY.search(text):
        raise ValueError(f"a key has more than {MAX_KEY_PARTS} parts")
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise ValueError("its values nest too deeply") from None
