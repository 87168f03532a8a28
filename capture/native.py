"""Turns a failure to load OpenCV or MediaPipe into advice, and gives them names that they can take."""

import os
import platform
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import cast

from humanoid.errors import HanimLiveError

DEBIAN_PACKAGES = "libegl1 libgles2 libgl1 libglib2.0-0"
VIDEO_SYSTEMS = ("linux", "x86_64"), ("darwin", "arm64"), ("win32", "AMD64")
NEWEST_VIDEO_PYTHON = 3, 14

# OpenCV reads these as it loads. Its threads would otherwise spin after each call, for about 2 ms a frame in all.
os.environ.setdefault("OPENCV_THREAD_POOL_ACTIVE_WAIT_WORKER", "0")
os.environ.setdefault("OPENCV_THREAD_POOL_ACTIVE_WAIT_MAIN", "0")


@contextmanager
def loading_native_libraries() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        lacking = f"Video needs the Python package {error.name}, which is not installed."
        raise HanimLiveError(f"{lacking} {_cure_for_package()} Other sources work without it.") from error
    except (ImportError, OSError) as error:
        if library := re.search(r"(lib[\w.+-]+): cannot open shared object", str(error)):
            problem = f"the system library {library[1]}"
        else:
            problem = f"a library that does not load ({error})"
        cures = {
            "linux": f"On Debian or Ubuntu, run: sudo apt-get install {DEBIAN_PACKAGES}",
            "win32": "Install Microsoft's Visual C++ Redistributable and, on Windows N, the Media Feature Pack.",
        }
        raise HanimLiveError(f"Video needs {problem}. {cures.get(sys.platform, 'Reinstall hanim-live.')}") from error


def _cure_for_package() -> str:
    """It follows the markers in pyproject.toml."""
    if (sys.platform, platform.machine()) not in VIDEO_SYSTEMS:
        return "Use x86-64 Windows or Linux, or Apple silicon with a Python for arm64."
    if sys.version_info[:2] > NEWEST_VIDEO_PYTHON:
        return "Install hanim-live with Python 3.11 to {}.{}.".format(*NEWEST_VIDEO_PYTHON)
    return "Reinstall hanim-live."


def for_opencv(name: str | os.PathLike[str]) -> str:
    """OpenCV crashes on a name that is not valid Unicode. It takes the name's bytes, though its stubs do not say so."""
    return cast(str, os.fsencode(name))
