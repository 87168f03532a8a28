"""What Linux forgives, and Windows or macOS does not."""

import os
import subprocess
import sys
from pathlib import Path

from hanim_live import cli
from hanim_live.terminal import explained
from retarget.version import SOLVER_VERSION
from tests.stream.test_server import make_server

ROOT = Path(__file__).parents[1]
PACKAGES = "capture", "formats", "hanim_live", "humanoid", "retarget", "stream"


def test_nothing_is_timed_by_the_clock_that_ticks_every_16_ms_on_windows():
    """That is `time.monotonic` before Python 3.13, and half a frame. `time.perf_counter` is fine everywhere."""
    sources = [path for package in PACKAGES for path in (ROOT / package).rglob("*.py")]
    assert sources
    assert [path for path in sources if b"time.monotonic" in path.read_bytes()] == []


def test_a_name_outside_the_outputs_code_page_is_printed_with_escapes(tmp_path):
    (tmp_path / "走.x3d").write_text('<X3D><Scene><HAnimHumanoid name="a"/></Scene></X3D>')
    command = [sys.executable, "-m", "hanim_live", "check", "走.x3d"]
    settings = os.environ | {"PYTHONIOENCODING": "cp1252"}
    assert rb"\u8d70.x3d" in subprocess.run(command, cwd=tmp_path, env=settings, capture_output=True).stdout


def test_only_the_home_folder_is_expanded_in_arguments(monkeypatch):
    """Given no arguments, typer reads them itself, and on Windows replaces each pattern by the files that match."""
    given = []
    monkeypatch.setenv(cli.DEBUG_VARIABLE, "1")
    monkeypatch.setattr(cli, "app", lambda arguments, **_: given.extend(arguments))
    monkeypatch.setattr("sys.argv", ["hanim-live", "--allow-origin", "*", "~walk[1].mp4", "~/takes"])
    cli.main()
    assert given[:3] == sys.argv[1:4] and Path(given[3]) == Path.home() / "takes"


def test_a_file_that_another_program_holds_gets_that_cure():
    assert "Close any program" in explained(PermissionError(13, "Access is denied", "walk.csv"))


def test_the_compiled_solver_is_kept_by_version_under_a_short_path():
    """Windows allows 260 characters. Microsoft Store's Python takes 140 for its packages, and numba 21 for a draft."""
    from retarget.live import track, warm_up

    warm_up(hands_and_face=False)
    kept = list(Path(track.compiled.stats.cache_path).glob(f"*{SOLVER_VERSION}*.nbc"))
    assert kept and max(len(f"retarget/__pycache__/{path.name}") for path in kept) < 260 - 140 - 21
    assert SOLVER_VERSION not in track.compiled.stats.cache_path


def test_the_server_logs_faults_but_not_the_resets_that_windows_reports(caplog):
    def fail(error):
        raise error

    with make_server() as server:
        for error in ConnectionResetError(), ValueError():
            server._loop.call_soon_threadsafe(fail, error)
    assert [record.exc_info[0] for record in caplog.records if record.exc_info] == [ValueError]
