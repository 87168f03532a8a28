"""Imitates the tracker on motion that was never filmed, which is a thousand times quicker than filming it.

A small network learns the mean and the spread of each landmark's error from the true pose. What it cannot foresee is
taken from filmed clips, a stretch at a time, so that errors last and go together as real ones do.
"""

from collections import defaultdict

import numpy as np
import torch
from scipy.spatial.transform import Rotation
from scipy.special import expit, logit
from torch import nn

from humanoid import rotations
from humanoid.arrays import Floats
from humanoid.observation import COLUMNS, CONFIDENCE, PIXEL, POSITION
from retarget.learned.features import POINTS, TRUNK
from training.sequences import Sequence, mirrored, pixels_of

_STEPS, _BATCH = 7000, 384
_OPTIMISM = 1.08  # The spread is fitted to the same clips that the residuals come from, so it is too small by this.
_UNITS = np.array([0.04, 0.04, 0.1, 3.0, 0.04, 0.04])  # Of an observation's columns, with pixels as metres.


class Imitator:
    def __init__(self, filmed: list[Sequence]) -> None:
        filmed = [*filmed, *map(mirrored, filmed)]
        inputs, ideals, scales = (np.concatenate(part) for part in zip(*map(_described, filmed), strict=True))
        seen = np.concatenate([one.seen for one in filmed])
        seen[..., CONFIDENCE] = logit(seen[..., CONFIDENCE].clip(1e-3, 1 - 1e-4))
        errors = ((seen - ideals) / scales).clip(-25, 25).reshape(len(seen), -1)
        self._network = _fitted(torch.from_numpy(inputs).float(), torch.from_numpy(errors).float())
        means, spreads = self._predicted(inputs)
        residuals = np.split(
            ((errors - means) / spreads).astype(np.float32), np.cumsum([len(one.times_s) for one in filmed])[:-1]
        )
        self._residuals: dict[int, list[Floats]] = defaultdict(list)  # By their rate.
        for one, own in zip(filmed, residuals, strict=True):
            if len(own) >= 16:
                self._residuals[round(1 / np.median(np.diff(one.times_s)))].append(own)

    def __call__(self, one: Sequence, random: np.random.Generator) -> Sequence:
        inputs, ideals, scales = _described(one)
        means, spreads = self._predicted(inputs)
        step_s = np.median(np.diff(one.times_s))
        stock = self._residuals[min(self._residuals, key=lambda rate_hz: abs(np.log(rate_hz * step_s)))]
        mix = random.uniform(0, np.pi / 2) * (random.random() < 0.5)
        first, second = (_stretch(stock[random.integers(len(stock))], len(means), random) for _ in range(2))
        residuals = (np.cos(mix) * first + np.sin(mix) * second).clip(-10, 10) * _OPTIMISM * random.uniform(0.6, 1.2)
        seen = ideals + scales * (means + spreads * residuals).reshape(ideals.shape)
        seen[..., CONFIDENCE] = expit(seen[..., CONFIDENCE])
        return one._replace(seen=seen)

    def _predicted(self, inputs: Floats) -> tuple[Floats, Floats]:
        with torch.no_grad():
            means, log_spreads = self._network(torch.from_numpy(inputs).float()).chunk(2, dim=-1)
        return means.numpy(), log_spreads.clamp(-4, 3).exp().numpy()


def exactly_seen(one: Sequence, random: np.random.Generator) -> Sequence:
    """By a tracker that is sure of everything and nearly right. The network must not spoil a better tracker."""
    _, seen, _ = _described(one)
    seen += random.normal(size=seen.shape) * (0.004, 0.004, 0.01, 0, 1, 1) * random.uniform(0.2, 1.5)
    seen[..., CONFIDENCE] = 1.0
    return one._replace(seen=seen)


def _described(one: Sequence) -> tuple[Floats, Floats, Floats]:
    """What the imitator reads, a perfect tracker's observations, and the unit of each of their errors."""
    middle_m = one.truth_m[:, TRUNK].mean(axis=1)
    turn, distance_m = _turn_towards(middle_m), np.linalg.norm(middle_m, axis=-1, keepdims=True)
    pose_m, pixels = (one.truth_m - middle_m[:, None]) @ turn, pixels_of(one.truth_m, one.lens_px)
    px_per_m = one.lens_px[:, 2:] / distance_m
    margin_m = (one.lens_px[:, None, :2] / 2 - np.abs(pixels - one.lens_px[:, None, :2] / 2)).min(axis=-1) / px_per_m
    whole = turn[:, :2, 2], 1 / distance_m, np.log(px_per_m / 150)
    inputs = np.hstack([3 * pose_m.reshape(len(pose_m), -1), np.tanh(6 * margin_m), *whole])
    ideals, scales = np.zeros((len(pose_m), len(POINTS), COLUMNS)), np.tile(_UNITS, (len(pose_m), 1, 1))
    ideals[..., POSITION], ideals[..., PIXEL] = pose_m - pose_m[:, TRUNK[2:]].mean(axis=1, keepdims=True), pixels
    scales[..., PIXEL] *= px_per_m[..., None]
    return inputs, ideals, scales


def _fitted(inputs: torch.Tensor, errors: torch.Tensor) -> nn.Module:
    layers = [
        nn.Linear(inputs.shape[1], 256),
        nn.SiLU(),
        nn.Linear(256, 256),
        nn.SiLU(),
        nn.Linear(256, 256),
        nn.SiLU(),
    ]
    network = nn.Sequential(*layers, nn.Linear(256, 2 * errors.shape[1]))
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 3e-3, total_steps=_STEPS, pct_start=0.1)
    for _ in range(_STEPS):
        chosen = torch.randint(len(inputs), (_BATCH,))
        means, log_spreads = network(inputs[chosen] + 0.03 * torch.randn(_BATCH, inputs.shape[1])).chunk(2, dim=-1)
        log_spreads = log_spreads.clamp(-4, 3)
        optimiser.zero_grad()
        ((errors[chosen] - means).abs() / log_spreads.exp() + log_spreads).mean().backward()
        optimiser.step()
        schedule.step()
    return network


def _stretch(residuals: Floats, frames: int, random: np.random.Generator) -> Floats:
    """From a random start, turning round at each end."""
    last = len(residuals) - 1
    stretch: Floats = residuals[np.abs((random.integers(2 * last) + np.arange(frames)) % (2 * last) - last)]
    return stretch


def _turn_towards(directions: Floats) -> Floats:
    """(frames, 3, 3): the least turns that take -Z to (frames, 3) directions."""
    x, y, z = rotations.unit(directions).T
    return np.asarray(Rotation.from_quat(np.column_stack([y, -x, 0 * z, 1 - z])).as_matrix())
