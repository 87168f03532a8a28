"""Records as compiled code sees them, for a kernel that runs as plain Python.

A view reads and writes the array's own memory, so compiled code can take over between any two calls. numpy's own
records would do the same, but their fields are far slower to read.
"""

import ctypes
from functools import cache, lru_cache
from operator import attrgetter
from typing import Any

import numpy as np

# By their fields' names, the classes whose arithmetic a record has too.
VALUE_TYPES: dict[tuple[str, ...], type] = {}
_OPERATORS = "__add__", "__sub__", "__mul__"


def viewed(argument: Any) -> Any:
    """An array of records as a list of views, which last as long as the array does. Anything else stays as it is."""
    if isinstance(argument, np.ndarray) and argument.dtype.names:
        (count,), (stride,) = argument.shape, argument.strides
        return _kept_views(argument.ctypes.data, argument.dtype, count, stride)
    return argument.item() if isinstance(argument, np.number | np.bool_) else argument


class _Views(list[Any]):
    def __setitem__(self, index: Any, record: Any) -> None:
        _copy(self[index], record)


def _copy(view: Any, record: Any) -> None:
    ctypes.memmove(ctypes.addressof(view), ctypes.addressof(record), ctypes.sizeof(view))


def _views(address: int, dtype: np.dtype[Any], count: int, stride: int) -> _Views:
    return _Views(_view(address + index * stride, dtype) for index in range(count))


_kept_views = lru_cache(maxsize=64)(_views)  # Those of a freed array suit the next one that has its place and form.


def _view(address: int, dtype: np.dtype[Any]) -> Any:
    if dtype.subdtype:
        item, shape = dtype.subdtype
        if item.names:
            return _views(address, item, shape[0], item.itemsize)
        return np.ndarray(shape, item, memoryview((ctypes.c_char * dtype.itemsize).from_address(address)))
    view = _view_type(dtype).from_address(address)
    for name, (field, offset, *_) in (dtype.fields or {}).items():
        if field.kind == "V":
            setattr(view, f"_{name}", _view(address + offset, field))
    return view


@cache
def _view_type(dtype: np.dtype[Any]) -> Any:
    """Numbers are fields of a C structure. The views of inner records and arrays are made once, and kept."""
    layout: list[tuple[str, Any]] = []
    members: dict[str, Any] = {"_fields_": layout}
    end = 0
    for name, (field, offset, *_) in (dtype.fields or {}).items():
        if field.kind == "V":
            members[name] = _inner_field(attrgetter(f"_{name}"))
        else:
            layout += (f"before {name}", ctypes.c_char * (offset - end)), (name, np.ctypeslib.as_ctypes_type(field))
            end = offset + field.itemsize
    layout.append(("the rest", ctypes.c_char * (dtype.itemsize - end)))
    if value_type := VALUE_TYPES.get(dtype.names or ()):
        members |= {name: getattr(value_type, name) for name in _OPERATORS}
    return type("View", (ctypes.Structure,), members)


def _inner_field(read: Any) -> property:
    return property(read, lambda view, record: _copy(read(view), record))
