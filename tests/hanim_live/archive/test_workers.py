"""With real processes."""

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from hanim_live.archive.batch import convert_archive
from humanoid.errors import HanimLiveError
from tests.hanim_live.archive.stand_in import copying
from tests.sensor_files import v2_csv_text


def command(*arguments):
    return subprocess.run([sys.executable, "-m", "hanim_live", "convert", *arguments], capture_output=True, text=True)


def wait_for_the_stall():
    deadline_s = time.monotonic() + 120
    while not Path("stalled").exists():
        assert time.monotonic() < deadline_s
        time.sleep(0.05)


@pytest.fixture
def cluster(make):
    distributed = pytest.importorskip("distributed")
    on_loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, **on_loopback) as local:
        yield local


def test_a_file_that_crashes_its_worker_stops_only_itself(make, written, statuses):
    make("lab/a.mp4", "lab/c.mp4", "lab/d.mp4")
    make("lab/b.mp4", text="crash")
    with pytest.raises(HanimLiveError, match="1 of 4"):
        convert_archive(["lab"], copying("out"), ".bvh", 2, None)
    assert written().keys() == {"a.bvh", "c.bvh", "d.bvh"}
    assert statuses()["lab/b.mp4"] == "failed"


def test_a_killed_run_loses_only_the_file_in_hand(make, written, statuses):
    make("lab/a.mp4", "lab/c.mp4")
    make("lab/b.mp4", text="stall")
    imports = f"from {convert_archive.__module__} import *; from {copying.__module__} import *"
    code = f"{imports}; convert_archive(['lab'], copying('out'), '.bvh', 1, None)"
    with subprocess.Popen([sys.executable, "-c", code]) as first:
        try:
            wait_for_the_stall()
        finally:
            first.kill()
    assert not Path("out/b.bvh").exists()
    convert_archive(["lab"], copying("out"), ".bvh", 1, None)
    assert list(statuses().values()) == ["up to date", "converted", "converted"]
    assert written().keys() == {"a.bvh", "b.bvh", "c.bvh"}


@pytest.mark.slow
def test_one_file_a_folder_and_a_cluster_write_the_same_bytes(make, written, cluster):
    for frames in (20, 30):
        make(f"lab/{frames}.csv", text=v2_csv_text(np.arange(frames) / 30))
    make("lab/empty.csv", text="")
    assert command("lab/20.csv", "-o", "alone.bvh").returncode == 0
    for out, options in (("here", ["--jobs", "2"]), ("there", ["--cluster", cluster.scheduler_address])):
        done = command("lab", "-o", out, *options)
        assert (done.returncode, len(done.stderr.splitlines())) == (1, 1), done.stderr
        assert "empty.csv is empty" in done.stdout
    assert written("here").keys() == {"20.bvh", "30.bvh"}
    assert written("here") == written("there")
    assert written("here")["20.bvh"] == Path("alone.bvh").read_bytes().decode()


@pytest.mark.slow
def test_a_cluster_survives_a_killed_worker(make, written, cluster):
    make("lab/a.mp4", "lab/c.mp4")
    make("lab/b.mp4", text="stall")
    with ThreadPoolExecutor(1) as thread:
        converting = thread.submit(convert_archive, ["lab"], copying("out"), ".bvh", 1, cluster.scheduler_address)
        wait_for_the_stall()
        pytest.importorskip("psutil").Process(cluster.workers[0].pid).kill()
        converting.result()
    assert written() == {"a.bvh": "lab/a.mp4", "b.bvh": "stall", "c.bvh": "lab/c.mp4"}
