"""Axes as users name them."""

import numpy as np

from humanoid.arrays import Floats
from humanoid.errors import HanimLiveError


def axis_named(name: str) -> Floats:
    """A unit vector, from a name such as "z", "+Z" or "-x"."""
    sign, letter = name.strip().lower()[:-1], name.strip().lower()[-1:]
    if sign not in ("", "+", "-") or letter not in ("x", "y", "z"):
        raise HanimLiveError(f"{name!r} is not an axis for --up. Give x, y, z, -x, -y or -z.")
    return np.where(np.array(["x", "y", "z"]) == letter, -1.0 if sign == "-" else 1.0, 0.0)
