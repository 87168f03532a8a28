"""The lines that a user reads in a terminal."""

import logging
import sys

from humanoid.errors import HanimLiveError, printable

warn = logging.getLogger("hanim_live").warning  # In place of `say`, for callers from Python.


def say(line: str) -> None:
    print(printable(line), file=sys.stderr, flush=True)  # A progress bar keeps what goes to `sys.stderr` above itself.


def explained(error: HanimLiveError | OSError | MemoryError | ModuleNotFoundError) -> str:
    if isinstance(error, ModuleNotFoundError):
        # pyproject.toml leaves numba out where it has no wheels, since building it fails with no advice.
        pythons = ", with Python 3.11 to 3.13 on an Intel Mac or 3.12 to 3.14 on Windows for ARM"
        cure = f"Reinstall hanim-live{pythons if error.name == 'numba' else ''}."
        return f"The Python package {error.name} is not installed. {cure}"
    if isinstance(error, HanimLiveError):
        return str(error)
    if isinstance(error, MemoryError):
        return "There is not enough memory for this. Close other programs, lower --fps, or work in shorter parts."
    place = f"{error.filename}: " if error.filename else ""
    if isinstance(error, PermissionError):  # As Windows answers for a file that another program has open.
        return f"{place}{error.strerror or error}. Close any program that has it open, and check its permissions."
    return f"{place}{error.strerror or error}. Check the path, its permissions and the free space."
