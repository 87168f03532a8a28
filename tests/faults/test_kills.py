import json
import os
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork, to start a hundred warm processes quickly")
@pytest.mark.slow
def test_a_hundred_kills_lose_under_a_second_and_leave_no_half_written_file(tmp_path):
    command = [sys.executable, "-m", "tests.faults.killing", tmp_path]
    run = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True, timeout=300)
    assert run.returncode == 0, run.stderr
    print(run.stdout)
    tally = json.loads(run.stdout)
    assert tally["kills"] >= 100 and tally["while writing"] and tally["recordings over a second"]
    assert tally["most frames lost"] < 30
