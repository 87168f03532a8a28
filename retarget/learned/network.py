"""The network's layers in numpy. `training/network.py` has the same ones in PyTorch."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

WEIGHTS = Path(__file__).with_name("weights.npz")

Numbers = NDArray[np.float32]


@cache
def _weights() -> dict[str, Numbers]:
    with np.load(WEIGHTS) as stored:
        return {name: array.astype(np.float32) for name, array in stored.items()}


def run(features: NDArray[Any], memory: Numbers | None, forgets: NDArray[np.bool_]) -> tuple[Numbers, Numbers]:
    """Reads (frames, sequences, FEATURE_COUNT). Gives the raw outputs, and the memory after the last frame.

    The memory is wiped at a frame that `forgets`.
    """
    w = _weights()
    x = _block("before", _layer("read", features.astype(np.float32)))
    heard = _times(w["memory.weight_ih_l0"], _normalised(x)) + w["memory.bias_ih_l0"]
    size = heard.shape[-1] // 3
    memories = np.empty((*x.shape[:2], size), np.float32)
    for frame, news in enumerate(heard):  # A gated recurrent unit.
        memory = np.zeros_like(memories[0]) if memory is None or forgets[frame] else memory
        old = _times(w["memory.weight_hh_l0"], memory) + w["memory.bias_hh_l0"]
        gates = _sigmoid(news[:, : 2 * size] + old[:, : 2 * size])
        new = np.tanh(news[:, 2 * size :] + gates[:, :size] * old[:, 2 * size :])
        memories[frame] = memory = new + gates[:, size:] * (memory - new)
    return _layer("write", _block("after", x + _layer("recall", memories))), memories[-1]


def _times(matrix: Numbers, x: Numbers) -> Numbers:
    """Row by row, which is quickest for so few, and keeps BLAS from starting threads beside the tracker's."""
    return (matrix @ x[..., None])[..., 0]


def _layer(name: str, x: Numbers) -> Numbers:
    return _times(_weights()[f"{name}.weight"], x) + _weights()[f"{name}.bias"]


def _block(name: str, x: Numbers) -> Numbers:
    inner = _layer(f"{name}.0", _normalised(x))
    return x + _layer(f"{name}.1", inner * _sigmoid(inner))


def _normalised(x: Numbers) -> Numbers:
    centred = x - x.sum(axis=-1, keepdims=True) / x.shape[-1]
    scaled: Numbers = centred / np.sqrt((centred * centred).sum(axis=-1, keepdims=True) / x.shape[-1] + 1e-5)
    return scaled


def _sigmoid(x: Numbers) -> Numbers:
    share: Numbers = 0.5 + 0.5 * np.tanh(0.5 * x)
    return share
