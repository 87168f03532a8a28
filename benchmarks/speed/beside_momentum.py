"""The live solver beside Meta's Momentum: time and errors on the same simulated Kinect input, in one run."""

import argparse
import json
import os
import shutil
import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import hanim_live
from benchmarks.accuracy import cmu
from benchmarks.accuracy.data import Data, add_data_option
from benchmarks.accuracy.kinect import RATE_HZ, sense
from benchmarks.accuracy.score import Errors, mean_of, score
from benchmarks.accuracy.solving import solved
from benchmarks.accuracy.trajectories import Trajectories

ROOT = Path(__file__).resolve().parents[2]
ROUNDS = 3  # The two take turns, and each keeps its best time, so that a busy moment counts against neither.
PYTHON_HELP = "a Python 3.12 or later with pymomentum-core and scipy"


def ours(truth: Trajectories, noisy: bool) -> Errors:
    with TemporaryDirectory() as folder:
        path = sense(truth, noisy=noisy).write(Path(folder, "take.skeleton"))
        errors = score(truth, solved(path, causal=True, input_fps=RATE_HZ))
        observations = list(hanim_live.observe(path, input_fps=RATE_HZ))
    step, durations_s = hanim_live.Retargeter().step, []
    for observation in observations:
        began_s = time.perf_counter()
        step(observation)
        durations_s.append(time.perf_counter() - began_s)
    return errors | {"us_per_frame": 1e6 * float(np.median(durations_s))}


def momentum(python: str, takes: list[Path]) -> dict[str, Errors]:
    """By kind of input."""
    if not (program := shutil.which(python)):
        raise SystemExit(f"There is no program {python}. Name {PYTHON_HELP}.")
    command = [os.path.abspath(program), "-m", "benchmarks.speed.momentum_peer", *map(os.path.abspath, takes)]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    if done.returncode:
        cause = done.stderr.strip().rpartition("\n")[2]
        raise SystemExit(f"{python} could not run Momentum ({cause}). Name {PYTHON_HELP}.")
    return dict(json.loads(done.stdout))


def race(data: Data, python: str) -> dict[tuple[str, str], Errors]:
    """By kind of input and solver."""
    takes = data.files(cmu.FOLDER)
    truths = [cmu.read_cmu(path) for path in takes]
    runs: dict[tuple[str, str], list[Errors]] = {}
    for _ in range(ROUNDS):
        for kind, errors in momentum(python, takes).items():
            runs.setdefault((kind, "hanim-live"), []).append(mean_of([ours(each, kind == "noisy") for each in truths]))
            runs.setdefault((kind, "Momentum"), []).append(errors)
    return {key: min(rounds, key=lambda errors: errors["us_per_frame"]) for key, rounds in runs.items()}


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.speed.beside_momentum", description=__doc__)
    parser.add_argument("python", metavar="PYTHON", help=PYTHON_HELP)
    add_data_option(parser)
    options = parser.parse_args()
    best = race(Data(options.data), options.python)
    columns = list(best["noisy", "Momentum"])
    print(" " * 17, *columns)
    for (kind, solver), errors in best.items():
        print(f"{kind} {solver:11}", *(f"{errors[column]:{len(column)}.1f}" for column in columns))
    print(f"Time ratio: {best['noisy', 'hanim-live']['us_per_frame'] / best['noisy', 'Momentum']['us_per_frame']:.2f}")


if __name__ == "__main__":
    main()
