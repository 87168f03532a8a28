"""Stretches of frames as the tensors that one step of training reads."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from retarget.learned.features import features_of, view_of
from training.sequences import Sequence


class Batch(NamedTuple):
    """(stretches, frames, …). The truth is in the camera's space."""

    features: Tensor
    slopes: Tensor
    distance_m: Tensor
    world_m: Tensor
    turn: Tensor
    truth_m: Tensor
    up: Tensor
    velocity_m_s: Tensor
    contacts: Tensor
    steps_s: Tensor
    is_desk: Tensor
    is_moving: Tensor
    is_real: Tensor  # 0 for padding.


def batch_of(stretches: list[Sequence], length: int = 0) -> Batch:
    """Padded to the longest, or to `length`."""
    counts = np.array([len(one.times_s) for one in stretches])
    length = max(length, counts.max())
    frames = np.minimum(np.arange(length), counts[:, None] - 1)
    whole = Sequence(*map(np.concatenate, zip(*stretches, strict=True)))
    starts = (np.cumsum(counts) - counts)[:, None]
    now, before = starts + frames, starts + np.maximum(frames - 1, 0)
    view = view_of(whole.seen, whole.lens_px)
    steps_s = np.where(now == before, 1 / 30, whole.times_s[now] - whole.times_s[before])
    features = features_of(view, now.ravel(), before.ravel(), steps_s.ravel(), whole.is_moving[now.ravel()])
    parts = (
        view.slopes,
        view.distance_m,
        view.world_m,
        view.turn,
        whole.truth_m,
        whole.up,
        whole.velocity_m_s,
        whole.contacts(),
    )
    arrays = (
        features.reshape(*now.shape, -1),
        *(part[now] for part in parts),
        steps_s,
        whole.is_desk[now],
        whole.is_moving[now],
    )
    return Batch(
        *(torch.from_numpy(array.astype(np.float32)) for array in (*arrays, np.arange(length) < counts[:, None]))
    )


def drawn_from(pool: Batch, stretches: int, frames: int, random: np.random.Generator) -> Batch:
    long_enough = np.flatnonzero(pool.is_real[:, frames * 5 // 8].numpy())  # Padding is wasted work.
    rows = random.choice(long_enough, stretches)
    starts = random.integers(np.maximum(pool.is_real[rows].sum(dim=1).numpy().astype(int) - frames, 0) + 1)
    return Batch(*(part[rows[:, None], starts[:, None] + np.arange(frames)] for part in pool))
