"""Adam in the eigenbasis of each weight matrix's gradients, after SOAP (Vyas and others, 2024).

Landmarks are so alike that plain Adam needs several times as many steps, and two cores have few to spare.
"""

from collections.abc import Iterable

import torch
from torch import Tensor

_MOMENTUM, _MEMORY, _DECAY = 0.9, 0.98, 0.02
_GATHERING_STEPS, _TURNING_STEPS = 4, 40


class Optimiser:
    def __init__(self, weights: Iterable[Tensor]) -> None:
        self._states, self._steps = [_State(each) for each in weights], 0

    @torch.no_grad()
    def step(self, rate: float) -> None:
        """Takes the weights' gradients, and clears them."""
        for state in self._states:
            state.step(rate, self._steps)
        self._steps += 1


class _State:
    def __init__(self, weights: Tensor) -> None:
        self._weights, self._mean, self._square = weights, torch.zeros(weights.shape), torch.zeros(weights.shape)
        self._spreads = [torch.zeros(size, size) for size in weights.shape] if weights.dim() == 2 else []
        self._bases = [torch.eye(len(spread)) for spread in self._spreads]

    def step(self, rate: float, steps: int) -> None:
        gradient, self._weights.grad = self._weights.grad, None
        assert gradient is not None
        if self._spreads:
            if steps % _GATHERING_STEPS == 0 or steps < _TURNING_STEPS:
                for spread, rows in zip(self._spreads, (gradient, gradient.T), strict=True):
                    spread.addmm_(rows, rows.T, beta=_MEMORY, alpha=1 - _MEMORY)
            if steps % _TURNING_STEPS == 0 or steps == _TURNING_STEPS // 4:
                self._turn()
            gradient = self._bases[0].T @ gradient @ self._bases[1]
        self._mean.lerp_(gradient, 1 - _MOMENTUM)
        self._square.lerp_(gradient * gradient, 1 - _MEMORY)
        size = (self._square / (1 - _MEMORY ** (steps + 1))).sqrt() + 1e-8
        change = self._mean / (1 - _MOMENTUM ** (steps + 1)) / size
        if self._spreads:
            change = self._bases[0] @ change @ self._bases[1].T + _DECAY * self._weights
        self._weights -= rate * change

    def _turn(self) -> None:
        """Finds the bases afresh, and carries the running means over to them."""
        new = [torch.linalg.eigh(spread + 1e-12 * torch.eye(len(spread)))[1] for spread in self._spreads]
        left, right = (now.T @ before for now, before in zip(new, self._bases, strict=True))
        self._mean, self._square = left @ self._mean @ right.T, left**2 @ self._square @ right.T**2
        self._bases = new
