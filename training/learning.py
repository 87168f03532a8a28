"""Trains the network on filmed and on imitated clips. It saves its state as it goes, and goes on from there."""

import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch

from formats.atomic import atomic_write
from humanoid.layouts import MEDIAPIPE_POSE
from humanoid.observation import COLUMNS
from retarget.learned.features import TRUNK
from training.batches import Batch, batch_of, drawn_from
from training.clips import VALIDATION_EVERY, Clip
from training.imitation import Imitator, exactly_seen
from training.loss import loss_of, outputs_of, report
from training.network import Network
from training.optimiser import Optimiser
from training.sequences import Sequence, restaged, tracked_sequences, varied
from training.staging import Stager

FRAMES = 40  # Of a stretch.
FILMED, IMITATED, EXACT = 7, 7, 1  # New stretches for each step. A perfect tracker saw the last kind.
POOLED_STRETCHES = 1300
# Stretches and frames of the steps in turn. Frames of one stretch are alike, so short ones teach poses sooner.
SHAPES = (120, 8), (64, 16), (32, 40), (32, 40)
UNFILMED_SCENES = 14000
_RATES_HZ, _RATE_CHANCES = (5.0, 7.5, 15.0, 30.0, 60.0), (0.08, 0.2, 0.25, 0.35, 0.12)
_REPORT_STEPS, _RATE = 500, 1.5e-3


def learn(work: Path, steps: int, weights: Path) -> None:
    torch.manual_seed(0)
    paths = sorted((work / "clips").glob("[0-9]*.npz"))
    filmed, held_out = (
        tracked_sequences([path for path in paths if (int(path.stem) % VALIDATION_EVERY == 0) == is_held])
        for is_held in (False, True)
    )
    print(f"{sum(len(one.times_s) for one in filmed)} filmed frames", flush=True)
    unfilmed = _kept(work / "unfilmed.pickle", lambda: _unfilmed(work))
    imitator, validation = (
        _kept(work / "imitator.pickle", lambda: Imitator(filmed)),
        batch_of([one.at(slice(FRAMES)) for one in held_out]),
    )

    def fresh(random: np.random.Generator) -> Batch:
        chosen = [
            restaged(unfilmed[number], random) for number in random.integers(len(unfilmed), size=EXACT + IMITATED)
        ]
        stretches = [varied(exactly_seen(one, random), FRAMES, random, is_exact=True) for one in chosen[:EXACT]]
        stretches += [varied(imitator(one, random), FRAMES, random) for one in chosen[EXACT:]]
        stretches += [varied(filmed[number], FRAMES, random) for number in random.integers(len(filmed), size=FILMED)]
        return batch_of(stretches, FRAMES)

    checkpoint, network, count = work / "checkpoint.pickle", Network(), EXACT + IMITATED + FILMED
    network, optimiser, done = _kept(checkpoint, lambda: (network, Optimiser(network.parameters()), 0))
    random = np.random.default_rng(done)
    pool = Batch(*map(torch.cat, zip(*(fresh(random) for _ in range(POOLED_STRETCHES // count)), strict=True)))
    for step in range(done, steps):
        first = step % (POOLED_STRETCHES // count) * count
        for part, new in zip(pool, fresh(random), strict=True):
            part[first : first + count] = new
        batch = drawn_from(pool, *SHAPES[step % len(SHAPES)], random)
        loss_of(outputs_of(network, batch, is_warm=step % 8 == 3), batch).backward()
        if torch.nn.utils.clip_grad_norm_(network.parameters(), 2.0).isfinite():
            optimiser.step(_RATE * min((step + 1) / 60, 1.0, (steps - step) / (0.7 * steps)))
        network.zero_grad()
        if (step + 1) % _REPORT_STEPS == 0 or step + 1 == steps:
            print(f"step {step + 1}: {report(network, validation)}", flush=True)
            with atomic_write(checkpoint) as temporary:
                temporary.write_bytes(pickle.dumps((network, optimiser, step + 1)))
            with atomic_write(weights, ".part.npz") as temporary:
                network.export(temporary)


def _unfilmed(work: Path) -> list[Sequence]:
    stager, random, scenes = Stager(work, is_validation=False), np.random.default_rng(0), []
    for rate_hz in random.choice(_RATES_HZ, UNFILMED_SCENES, p=_RATE_CHANCES):
        scene = stager.scene(random, np.arange(FRAMES + 4) / rate_hz)
        one = Sequence.of(Clip.of(scene, np.zeros((len(scene.times_s), len(MEDIAPIPE_POSE.points), COLUMNS))))
        if (one.truth_m[:, TRUNK[:2], 2] < -0.3).all():
            scenes.append(Sequence._make(array.astype(np.float32) for array in one._replace(seen=one.seen[:, :0])))
    return scenes


def _kept(path: Path, make: Callable[[], Any]) -> Any:
    if not path.exists():
        with atomic_write(path) as temporary:
            temporary.write_bytes(pickle.dumps(make()))
    return pickle.loads(path.read_bytes())
