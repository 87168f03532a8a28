"""How much sooner an archive of skeleton files converts with two jobs than with one, and whether memory stays flat.

python -m benchmarks.speed.archives [FILES]

Each run is the whole command, start-up included, after one that compiles the solver. It needs two idle cores.
"""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
import psutil

from tests.retarget.performances import walk_squat_jump
from tests.retarget.sensors import kinect
from tests.sensor_files import ntu_text

FRAMES = 80  # About the usual length of a clip in NTU RGB+D.
SAMPLING_S = 0.5


class Run(NamedTuple):
    wall_s: float
    cpu_s: float
    own_cpu_s: float  # Of the process that shares out the work.
    memory_mb: list[float]  # Of all its processes, over time.


def write_archive(folder: Path, files: int) -> None:
    """Stretches of a walk, a squat and a jump, as a noisy Kinect would record them."""
    points = [observation.points[:, :3] for observation in kinect(walk_squat_jump())]
    texts = [ntu_text([{1: each} for each in points[at : at + FRAMES]]) for at in range(0, len(points) - FRAMES, 10)]
    for number in range(files):
        path = folder / f"subject{number % 10}" / f"clip{number}.skeleton"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(texts[number % len(texts)])


def convert(source: Path, out: Path, jobs: int) -> Run:
    command = [sys.executable, "-m", "hanim_live", "convert", str(source), "-o", str(out), "--jobs", str(jobs)]
    began_s, memory_mb, cpu_s = time.perf_counter(), [], {}
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as child:
        root = psutil.Process(child.pid)
        while child.returncode is None:
            with suppress(psutil.Error):
                family = [root, *root.children(recursive=True)]
                memory_mb.append(sum(each.memory_info().rss for each in family) / 1e6)
                cpu_s |= {each.pid: sum(each.cpu_times()[:2]) for each in family}
            with suppress(subprocess.TimeoutExpired):
                child.wait(SAMPLING_S)
    if child.returncode:
        sys.exit(f"This failed: {' '.join(command)}")
    return Run(time.perf_counter() - began_s, sum(cpu_s.values()), cpu_s[child.pid], memory_mb)


def main() -> None:
    files = int(sys.argv[1]) if len(sys.argv) > 1 else 1000
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_archive(folder / "few", 4)
        write_archive(folder / "all", files)
        convert(folder / "few", folder / "warm", 1)
        runs = {jobs: convert(folder / "all", folder / f"out{jobs}", jobs) for jobs in (1, 2)}
        for jobs, run in runs.items():
            quarters = ", ".join(f"{part.max(initial=0):.0f}" for part in np.array_split(run.memory_mb, 4))
            print(
                f"--jobs {jobs}: {run.wall_s:.1f} s, and {run.cpu_s:.1f} s of CPU, of which {run.own_cpu_s:.1f} s "
                f"share out the work. Most memory in each quarter of the run: {quarters} MB."
            )
        print(f"Two jobs are {runs[1].wall_s / runs[2].wall_s:.2f} times as fast as one.")
        pairs = zip(*(sorted((folder / f"out{jobs}").rglob("*.bvh")) for jobs in runs), strict=True)
        print(f"{sum(a.read_bytes() == b.read_bytes() for a, b in pairs)} of {files} outputs are identical.")
        print(f"With nothing to do: {convert(folder / 'all', folder / 'out2', 2).wall_s:.1f} s.")


if __name__ == "__main__":
    main()
