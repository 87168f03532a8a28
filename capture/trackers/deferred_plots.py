"""MediaPipe imports Matplotlib for one plotting function, which takes longer than all the rest of it."""

import importlib
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType

_PYPLOT = "matplotlib.pyplot"


class _Pyplot(ModuleType):
    def __getattr__(self, name: str) -> object:
        if name.startswith("__"):  # Importing asks for some of these.
            raise AttributeError(name)
        return getattr(importlib.import_module(_PYPLOT), name)


@contextmanager
def deferring_plots() -> Iterator[None]:
    """A module that imports pyplot meanwhile gets a stand-in, which loads the real one when it is first used."""
    if "matplotlib" in sys.modules:
        yield
        return
    sys.modules.update({"matplotlib": ModuleType("matplotlib"), _PYPLOT: _Pyplot(_PYPLOT)})
    try:
        yield
    finally:
        del sys.modules["matplotlib"], sys.modules[_PYPLOT]
