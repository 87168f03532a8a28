import importlib.util
import os
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")

SHARED = Path(__file__).resolve().parents[2] / "shared"

# With a folder of models named, nothing is downloaded, by the tests or by the commands that they start.
os.environ["HANIM_LIVE_MODELS"] = str(SHARED / "perception")


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    """Solved takes are not left in the user's cache."""
    os.environ["HANIM_LIVE_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def shared():
    """The folder of third-party test data that may lie beside the checkout."""
    if not SHARED.is_dir():
        pytest.skip("needs the third-party test data in ../shared")
    return SHARED


@pytest.fixture
def read_bvh(shared, monkeypatch):
    """A BVH reader that shares no code with ours."""
    spec = importlib.util.spec_from_file_location("referee_motion", shared / "referee/motion.py")
    module = importlib.util.module_from_spec(spec)
    monkeypatch.setitem(sys.modules, spec.name, module)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    spec.loader.exec_module(module)
    return module.read_bvh
