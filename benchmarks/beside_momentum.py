"""The live solver beside Meta's Momentum: time and errors on the same simulated Kinect input, in one run.

    python benchmarks/beside_momentum.py REFEREE PEER_PYTHON

REFEREE is the referee's folder, with the CMU takes in ../mocap/cmu. PEER_PYTHON has pymomentum-core and scipy.
"""

import importlib
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import hanim_live
from formats.bvh.writing import write_bvh
from hanim_live import solve
from retarget.live import warm_up

ROUNDS = 3  # The two take turns, and each keeps its best time, so that a busy moment counts against neither.
Figures = dict[str, float]


def ours(takes: list[Path], noisy: bool) -> Figures:
    motion, score, sensor = map(importlib.import_module, ("motion", "score", "sensor"))
    rows = []
    for truth in map(motion.read_cmu, takes):
        with tempfile.TemporaryDirectory() as folder:
            seen, solved = Path(folder, "take.skeleton"), Path(folder, "take.bvh")
            sensor.write_skeleton(seen, *sensor.observe(truth, noisy))
            observations = list(hanim_live.observe(seen))
            write_bvh(solve(observations, causal=True), solved)
            figures = score.score(truth, motion.read_bvh(solved))
        step, durations_s = hanim_live.Retargeter().step, []
        for observation in observations:
            began_s = time.perf_counter()
            step(observation)
            durations_s.append(time.perf_counter() - began_s)
        rows.append(figures | {"us_per_frame": 1e6 * np.median(durations_s)})
    return {name: float(np.nanmean([row[name] for row in rows])) for name in rows[0]}


def momentum(referee: Path, peer_python: str, takes: list[Path]) -> dict[str, Figures]:
    lines = subprocess.check_output([peer_python, referee / "momentum_peer.py", *takes], text=True).splitlines()
    return {line.split()[0]: {name: float(x) for name, x in re.findall(r"(\w+)=([\d.]+)", line)} for line in lines}


def race(referee: Path, peer_python: str) -> dict[tuple[str, str], Figures]:
    """By kind of input and solver."""
    sys.path.insert(0, str(referee))
    takes = sorted((referee.parent / "mocap/cmu").glob("*.bvh"))
    warm_up()
    runs: dict[tuple[str, str], list[Figures]] = {}
    for _ in range(ROUNDS):
        for kind, figures in momentum(referee, peer_python, takes).items():
            runs.setdefault((kind, "hanim-live"), []).append(ours(takes, kind == "noisy"))
            runs.setdefault((kind, "Momentum"), []).append(figures)
    return {key: min(rounds, key=lambda figures: figures["us_per_frame"]) for key, rounds in runs.items()}


def main(referee: Path, peer_python: str) -> None:
    best = race(referee, peer_python)
    columns = list(best["noisy", "Momentum"])
    print(" " * 17, *columns)
    for (kind, solver), figures in best.items():
        print(f"{kind} {solver:11}", *(f"{figures[column]:{len(column)}.1f}" for column in columns))
    print(f"Time ratio: {best['noisy', 'hanim-live']['us_per_frame'] / best['noisy', 'Momentum']['us_per_frame']:.2f}")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]).resolve(), sys.argv[2])
