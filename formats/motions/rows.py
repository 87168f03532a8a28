"""Channels and their rows of numbers, as BVH has them and HAnimMotion borrows them."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from formats.motions.clip import ClipJoint, MotionError, after_rest, euler_turns
from formats.soundness import LARGEST_NUMBER
from humanoid import rotations
from humanoid.arrays import Floats


class Channel(NamedTuple):
    kind: str  # "pos", "rot" or "sca".
    axis: int


def channel(word: str, line: int) -> Channel:
    if not (match := re.fullmatch("([xyz])_?(pos|rot|sca)[a-z]*", word.lower())):
        raise MotionError(f"line {line}: {word[:40]} is not a channel. Use names such as Xposition and Zrotation.")
    return Channel(match[2], "xyz".index(match[1]))


def number(word: str, line: int) -> float:
    """A decimal comma counts as a point: some exporters follow the computer's language."""
    try:
        value = float(word.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        value = np.nan
    if not abs(value) < LARGEST_NUMBER:
        raise MotionError(f"line {line}: {word[:40] or 'The end of the file'} is not a usable number. Mend it there.")
    return value


def whole_frames(count: int) -> str:
    return "1 frame was whole" if count == 1 else f"{count} frames were whole"


def animate(link: ClipJoint, channels: Sequence[Channel], columns: Floats, *, adds_positions: bool) -> None:
    """Give `link` its (frames, channels) values. Angles are degrees, applied in the order written."""
    turning = [place for place, (kind, _) in enumerate(channels) if kind == "rot"]
    if turning:
        turns = euler_turns([channels[place].axis for place in turning], np.radians(columns[:, turning]))
        link.turn = after_rest(link.turn if link.turn.ndim == 1 else rotations.identity(), turns)
    if any(kind == "pos" for kind, _ in channels):
        shift = np.broadcast_to(link.shift, (1 + len(columns), 3)).copy()
        for place, (kind, axis) in enumerate(channels):
            if kind == "pos":
                shift[1:, axis] = columns[:, place] + (shift[1:, axis] if adds_positions else 0.0)
        link.shift = shift
