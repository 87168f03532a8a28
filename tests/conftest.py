import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from benchmarks.accuracy import bvh

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared"

# With a folder of models named, nothing is downloaded, by the tests or by the commands that they start.
os.environ["HANIM_LIVE_MODELS"] = str(SHARED / "perception")


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="also run the tests that are marked slow")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--slow"):
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("slow")])
        items[:] = [item for item in items if not item.get_closest_marker("slow")]


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_setupnodes():
    """Before the workers start, or each of them and each command that they run would compile the solver."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Its idle threads spin, on the other workers' cores.
    subprocess.run([sys.executable, "-m", "tests.compiling"], cwd=ROOT, check=False)  # The tests will report a fault.


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    """Solved takes and keys are not left among the user's own."""
    os.environ["HANIM_LIVE_CACHE"] = str(tmp_path_factory.mktemp("cache"))
    os.environ["HANIM_LIVE_KEYS"] = str(tmp_path_factory.mktemp("keys"))


@pytest.fixture(scope="session")
def shared():
    """The folder of third-party test data that may lie beside the checkout."""
    if not SHARED.is_dir():
        pytest.skip("needs the third-party test data in ../shared")
    return SHARED


@pytest.fixture
def read_bvh():
    """A BVH reader that shares no code with the product."""
    return bvh.read_bvh
