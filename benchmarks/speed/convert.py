"""`hanim-live convert` of a video to BVH, from the command to its end, in turns with an earlier release."""

import statistics
import subprocess
import sys
import tarfile
import time
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.speed.result import Result
from benchmarks.speed.start import COMMAND, ENVIRONMENT
from hanim_live.cache import cache_folder

RELEASE, RUNS = "f5c5847", 3


def installed_release() -> Path:
    """Built from this clone's history the first time. It runs on this environment's libraries."""
    folder = cache_folder() / "benchmarks" / RELEASE
    if not folder.exists():
        with TemporaryDirectory() as source:
            archive = Path(source, "source.tar")
            subprocess.run(["git", "archive", "-o", archive, RELEASE], cwd=Path(__file__).parents[2], check=True)
            with tarfile.open(archive) as files:
                files.extractall(source, filter="data")
            pip = sys.executable, "-m", "pip", "install", "--quiet", "--no-deps"
            subprocess.run([*pip, "--target", folder, source], check=True)
    return folder


def convert_s(video: Path, out: Path, release: Path | None = None) -> float:
    command, began_s = [*COMMAND, "convert", video.resolve(), "-o", out], time.perf_counter()
    subprocess.run(command, cwd=release, env=ENVIRONMENT, capture_output=True, check=True)
    return time.perf_counter() - began_s


def measure(options: Namespace) -> Iterator[Result]:
    release = installed_release()
    with TemporaryDirectory() as folder:
        runs, outputs = [], set()
        for run in range(1 + RUNS):  # The first compiles.
            ours, theirs = Path(folder, f"ours_{run}.bvh"), Path(folder, f"theirs_{run}.bvh")
            runs.append((convert_s(options.video, ours), convert_s(options.video, theirs, release)))
            outputs.add(ours.read_bytes())
    ours_s, release_s = map(statistics.median, zip(*runs[1:], strict=True))
    detail = f"{ours_s:.1f} s, {release_s:.1f} s"
    yield Result(f"Converting a video, wall time over {RELEASE}'s", ours_s / release_s, 0.5, detail)
    yield Result(f"Different outputs in {len(runs)} conversions", len(outputs), 1)
