"""The network in PyTorch. `retarget/learned/network.py` runs the same layers in numpy."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from retarget.learned.features import FEATURE_COUNT
from retarget.learned.outputs import OUTPUT_COUNT

WIDTH, MEMORY = 320, 192


class Network(nn.Module):
    """Layers that read one frame, a recurrent layer that remembers the others, and layers that read both."""

    def __init__(self) -> None:
        super().__init__()
        self.read = nn.Linear(FEATURE_COUNT, WIDTH)
        self.before = nn.ModuleList(nn.Linear(WIDTH, WIDTH) for _ in range(2))
        self.memory = nn.GRU(WIDTH, MEMORY, batch_first=True)
        self.recall = nn.Linear(MEMORY, WIDTH)
        self.after = nn.ModuleList(nn.Linear(WIDTH, WIDTH) for _ in range(2))
        self.write = nn.Linear(WIDTH, OUTPUT_COUNT)
        with torch.no_grad():
            self.write.weight *= 0.1
            self.memory.get_parameter("bias_hh_l0")[MEMORY : 2 * MEMORY] = torch.linspace(-1, 4, MEMORY)  # Some last.

    def forward(self, features: Tensor, *, is_warm: bool = False) -> Tensor:
        """A warm memory has been through the stretch and back already, as if the take had been going on for long."""
        x = _block(self.before, self.read(features))
        heard = _normalised(x)
        with torch.no_grad():
            memory = self.memory(torch.cat([heard[:, 1:], heard[:, 1:].flip(1)] * 2, dim=1))[1] if is_warm else None
        raw: Tensor = self.write(_block(self.after, x + self.recall(self.memory(heard, memory)[0])))
        return raw

    def export(self, path: Path) -> None:
        np.savez(path, **{name: value.numpy().astype(np.float16) for name, value in self.state_dict().items()})


def _block(layers: nn.ModuleList, x: Tensor) -> Tensor:
    change: Tensor = layers[1](nn.functional.silu(layers[0](_normalised(x))))
    return x + change


def _normalised(x: Tensor) -> Tensor:
    return nn.functional.layer_norm(x, (WIDTH,))
