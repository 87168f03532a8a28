"""How the solver uses numba: decorators, a cache that cannot go stale, and records described by annotated classes."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from pkgutil import resolve_name
from typing import Annotated, Any, ClassVar, TypeVar, cast, get_args, get_origin, get_type_hints

import numba
import numpy as np

from humanoid.arrays import Floats, Ints
from retarget.version import SOLVER_VERSION

Function = TypeVar("Function", bound=Callable[..., Any])

_njit: Any = numba.njit  # Its type stubs lack the options used here.
# Without numba's runtime nothing can allocate and nothing is reference counted. NaN checks must survive fast maths.
OPTIONS: Any = {"_nrt": False, "error_model": "numpy", "fastmath": {"contract", "arcp", "nsz", "reassoc"}}


def kernel(function: Function) -> Function:
    """Compile a function for the compiled code that calls it. For a caller in Python it stays as it is.

    numba takes any object that has a `_numba_type_` for what that says it is.
    """
    compiled = _njit(no_cpython_wrapper=True, no_cfunc_wrapper=True, **OPTIONS)(function)
    vars(function).update(compiled=compiled, _numba_type_=compiled._numba_type_)
    return function


class Entry:
    """A function that Python calls, whose compiled code is kept on disk."""

    # If set, it is given every call of an entry that has no compiled code in this process yet.
    stand_in: ClassVar[Callable[["Entry", tuple[Any, ...]], Any] | None] = None

    def __init__(self, function: Callable[..., Any]) -> None:
        # numba notices changes to the function's own file only, so each state of the solver's sources gets its own
        # name. A folder for each would take the path past the 260 characters that Windows allows.
        function.__qualname__ += f"_{SOLVER_VERSION}"
        self.function = function
        self.compiled = _njit(cache=True, nogil=True, no_cfunc_wrapper=True, **OPTIONS)(function)

    def __call__(self, *arguments: Any) -> Any:
        if (stand_in := Entry.stand_in) is None or self.compiled.overloads:
            return self.compiled(*arguments)
        return stand_in(self, arguments)

    def signature_of(self, arguments: tuple[Any, ...]) -> tuple[Any, ...]:
        return tuple(map(self.compiled.typeof_pyval, arguments))

    def compile(self, signature: tuple[Any, ...]) -> None:
        """Or load it, if it is on disk."""
        self.compiled.compile(signature)

    def __reduce__(self) -> tuple[Any, ...]:
        """By name, so that another process compiles its own into the same cache."""
        return resolve_name, (f"{self.function.__module__}:{self.function.__name__}",)


def entry(function: Function) -> Function:
    """Compile a function that Python calls, with positional arguments. Compiled code cannot call it."""
    return cast(Function, Entry(function))


def is_cached(function: Any) -> bool:
    """Whether an `entry` can run without compiling."""
    compiled = function.compiled
    return bool(compiled.overloads) or any(Path(compiled.stats.cache_path).glob(f"*.{compiled.__qualname__}-*.nbc"))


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
