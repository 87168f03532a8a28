"""Frames out of a JSON array, one at a time, so that a file's size does not matter."""

import codecs
from collections.abc import Callable, Iterator
from typing import Any, BinaryIO

import ijson

from capture.kinect import BadContentError, SensorFrame


def read_items(file: BinaryIO, prefix: str, to_frame: Callable[[Any], SensorFrame]) -> Iterator[SensorFrame]:
    """`prefix` is ijson's path to the items."""
    file.seek(len(codecs.BOM_UTF8) if file.read(3) == codecs.BOM_UTF8 else 0)
    try:
        yield from map(to_frame, ijson.items(file, prefix, use_float=True))
    except ijson.JSONError as error:
        reason = str(error).partition("\n")[0].rstrip(".")
        raise BadContentError(f"its JSON is cut short or broken ({reason})") from error
    except KeyError as error:
        raise BadContentError(f"a frame lacks {error}") from error
    except (AttributeError, OverflowError, TypeError, ValueError) as error:
        raise BadContentError(f"a frame has a value of the wrong kind or size ({error})") from error
