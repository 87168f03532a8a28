"""Remakes the learned model from public sources. Stop it at any time: the same command goes on where it stopped.

python -m training WORK              film, then train, and write retarget/learned/weights.npz
python -m training WORK --tune       search for the camera's settings in the fit, and print them
"""

import argparse
import multiprocessing
import os
from pathlib import Path

# Each process keeps to one core, which is quicker than sharing them.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", LP_NUM_THREADS="0")


def main() -> None:
    from retarget.learned.network import WEIGHTS
    from training import filming, learning, tuning
    from training.clips import FIRST_TUNING_CLIP, VALIDATION_EVERY

    parser = argparse.ArgumentParser(
        "python -m training", description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("work", type=Path, help="a folder for the sources, the clips and the state of the training")
    parser.add_argument("--clips", type=int, default=2600, help="how many to film")
    parser.add_argument("--steps", type=int, default=15000, help="of training")
    parser.add_argument("--tune", action="store_true")
    asked = parser.parse_args()
    filming.prepare(asked.work)
    cores = os.cpu_count() or 1
    tuning_clips = range(FIRST_TUNING_CLIP, FIRST_TUNING_CLIP + 100 * VALIDATION_EVERY, VALIDATION_EVERY)
    with multiprocessing.get_context("spawn").Pool(cores) as pool:
        pool.starmap(
            filming.film,
            [(asked.work, every[n::cores]) for every in (range(asked.clips), tuning_clips) for n in range(cores)],
        )
    if asked.tune:
        tuning.tune(asked.work, causal=False, start=tuning.tune(asked.work, causal=True))
    else:
        learning.learn(asked.work, asked.steps, WEIGHTS)


if __name__ == "__main__":
    main()
