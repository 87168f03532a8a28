"""Runs an entry and its kernels as plain Python, hundreds of times slower, with the same effect on its arrays."""

from typing import Any

import numpy as np

from retarget.compiled import Entry
from retarget.record_views import viewed


class NeedsCompilingError(Exception):
    """Python refused something that compiled code goes on from, such as a division by zero. Nothing has changed."""


def run_uncompiled(entry: Entry, arguments: tuple[Any, ...]) -> Any:
    changeable = [array for array in arguments if isinstance(array, np.ndarray) and array.flags.writeable]
    before = [array.tobytes() for array in changeable]  # numpy would copy records field by field.
    try:
        with np.errstate(all="ignore"):
            return entry.function(*map(viewed, arguments))
    except Exception as error:
        for array, content in zip(changeable, before, strict=True):
            array[...] = np.frombuffer(content, array.dtype).reshape(array.shape)
        raise NeedsCompilingError(entry.function.__name__) from error
