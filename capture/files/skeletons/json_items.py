"""Frames out of a JSON array, one at a time, so that a file's size does not matter."""

import codecs
from collections.abc import Callable, Iterator
from typing import Any, BinaryIO

import ijson
import numpy as np

from capture.bodies import SensorFrame
from capture.errors import BadContentError

MAX_ITEM_BYTES = 4 << 20  # Six bodies, indented, are a tenth of a megabyte.
MAX_DEPTH = 32  # ijson's memory grows with the square of this.

_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{}'))


def read_items(file: BinaryIO, prefix: str, to_frame: Callable[[Any], SensorFrame]) -> Iterator[SensorFrame]:
    """`prefix` is ijson's path to the items."""
    file.seek(len(codecs.BOM_UTF8) if file.read(3) == codecs.BOM_UTF8 else 0)
    limited = _LimitedJson(file)
    try:
        for item in ijson.items(limited, prefix, use_float=True):
            limited.item_bytes = 0
            yield to_frame(item)
    except ijson.JSONError as error:
        reason = str(error).partition("\n")[0].rstrip(".")
        raise BadContentError(f"its JSON is cut short or broken ({reason})") from error
    except KeyError as error:
        raise BadContentError(f"a frame lacks {error}") from error
    except (AttributeError, OverflowError, TypeError, ValueError) as error:
        raise BadContentError(f"a frame has a value of the wrong kind or size ({error})") from error


class _LimitedJson:
    """A file that refuses to give the parser more than it can hold."""

    def __init__(self, file: BinaryIO) -> None:
        self.item_bytes = 0
        self._file, self._depth = file, 0
        self._open_string = self._open_escape = b""

    def read(self, size: int) -> bytes:
        chunk = self._file.read(size)
        self.item_bytes += len(chunk)
        if self.item_bytes > MAX_ITEM_BYTES:
            raise BadContentError(f"it has over {MAX_ITEM_BYTES >> 20} MB in or between frames")
        unescaped = (self._open_escape + chunk).replace(b"\\\\", b"").replace(b'\\"', b"")
        pieces = (self._open_string + unescaped.translate(None, _NOT_STRUCTURE)).split(b'"')
        self._open_escape, self._open_string = b"\\" * unescaped.endswith(b"\\"), b'"' * (len(pieces) % 2 == 0)
        brackets = np.frombuffer(b"".join(pieces[::2]), np.uint8)
        depths = np.append(self._depth, np.where(np.isin(brackets, list(b"[{")), 1, -1)).cumsum()
        self._depth = int(depths[-1])
        if depths.max() > MAX_DEPTH:
            raise BadContentError(f"its JSON nests more than {MAX_DEPTH} deep")
        return chunk
