"""How the solver uses numba: decorators, a cache that cannot go stale, and records described by annotated classes."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Annotated, Any, TypeVar, cast, get_args, get_origin, get_type_hints

import numba
import numpy as np

from humanoid.arrays import Floats, Ints
from retarget.version import SOLVER_VERSION

Function = TypeVar("Function", bound=Callable[..., Any])

_njit: Any = numba.njit  # Its type stubs lack the options used here.
# Without numba's runtime nothing can allocate and nothing is reference counted. NaN checks must survive fast maths.
OPTIONS: Any = {"_nrt": False, "error_model": "numpy", "fastmath": {"contract", "arcp", "nsz", "reassoc"}}


def kernel(function: Function) -> Function:
    """Compile a function that only compiled code calls. Python cannot call it: it has no wrapper, to compile sooner."""
    return cast(Function, _njit(no_cpython_wrapper=True, no_cfunc_wrapper=True, **OPTIONS)(function))


def entry(function: Function) -> Function:
    """Compile a function that Python calls, and keep the result on disk.

    numba notices changes to the function's own file only, so each state of the solver's sources gets its own name. A
    folder for each would take the path past the 260 characters that Windows allows.
    """
    function.__qualname__ += f"_{SOLVER_VERSION}"
    return cast(Function, _njit(cache=True, nogil=True, no_cfunc_wrapper=True, **OPTIONS)(function))


def is_cached(function: Any) -> bool:
    """Whether an `entry` can run without compiling."""
    return bool(function.signatures) or any(Path(function.stats.cache_path).glob(f"*.{function.__qualname__}-*.nbc"))


@cache  # numba also compares equal records field by field at every call, unless they are one object.
def dtype_of(description: Any) -> np.dtype[Any]:
    """The numpy record for a class of annotated fields. `Annotated[array type, *shape]` is an array.

    Compiled code gets such records by reference, and mypy checks it against the class.
    """
    if get_origin(description) is Annotated:
        container, *shape = get_args(description)
        item = float if container == Floats else int if container == Ints else get_args(container)[0]
        return np.dtype((dtype_of(item), tuple(shape)))
    if description in (int, float, bool):
        return cast(np.dtype[Any], np.dtype(description))
    fields = get_type_hints(description, include_extras=True)
    return np.dtype([(name, dtype_of(field)) for name, field in fields.items()], align=True)


def records(description: type, count: int) -> Any:
    """Zeroed records. Python hands a record to compiled code as an array of one."""
    return np.zeros(count, dtype_of(description))
