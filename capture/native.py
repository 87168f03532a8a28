"""Turns a failure to load OpenCV or MediaPipe into advice, and gives them names that they can take."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import cast

from humanoid.errors import HanimLiveError

DEBIAN_PACKAGES = "libegl1 libgles2 libgl1 libglib2.0-0"


@contextmanager
def loading_native_libraries() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise HanimLiveError(
            f"Video needs the Python package {error.name}, which is not installed. Reinstall hanim-live on x86-64 "
            "Windows or Linux or on Apple silicon, or use a skeleton file or a take."
        ) from error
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


def for_opencv(name: str | os.PathLike[str]) -> str:
    """OpenCV crashes on a name that is not valid Unicode. It takes the name's bytes, though its stubs do not say so."""
    return cast(str, os.fsencode(name))
