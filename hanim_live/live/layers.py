"""Parts of built-in behaviours, laid over the live performer's poses."""

from collections.abc import Iterable, Mapping
from typing import get_args

import numpy as np

from humanoid.behaviours import BEHAVIOURS, behaviour
from humanoid.edits.kinds import Part
from humanoid.edits.layers import layered_pose
from humanoid.errors import HanimLiveError
from humanoid.motion import Motion
from humanoid.pose import Pose
from retarget.transfer import Transfer

_PARTS: tuple[Part, ...] = get_args(Part)
_REFIT_M = 0.01  # The performer's proportions are learned while running.


def parse_layers(typed: Iterable[str]) -> dict[Part, str]:
    """Of texts such as `legs=walk`."""
    layers = {}
    for text in typed:
        part, _, name = (word.strip() for word in text.lower().replace("-", "_").partition("="))
        if part not in _PARTS or name not in BEHAVIOURS:
            raise HanimLiveError(
                f"--layer {text} is not PART=BEHAVIOUR, such as legs=walk. "
                f"The parts are {', '.join(_PARTS)}. The behaviours are {', '.join(BEHAVIOURS)}."
            )
        layers[part] = name
    return layers


class LiveLayers:
    def __init__(self, chosen: Mapping[Part, str]) -> None:
        self.chosen = dict(chosen)
        self._cycles: dict[tuple[str, int], Motion] = {}  # By behaviour and place, since proportions differ.

    def choose(self, part: Part, name: str | None) -> None:
        """None gives the part back to the performer."""
        self.chosen = {other: its for other, its in {**self.chosen, part: name}.items() if its}

    def over(self, pose: Pose, place: int = 0) -> Pose:
        for part in _PARTS:  # Larger parts come first, so an arm's layer shows over the upper body's.
            if name := self.chosen.get(part):
                pose = layered_pose(pose, self._cycle(name, pose, place), [part])
        return pose

    def _cycle(self, name: str, pose: Pose, place: int) -> Motion:
        cycle, skeleton = self._cycles.get((name, place)), pose.skeleton
        if (
            cycle is None
            or cycle.skeleton.names != skeleton.names
            or np.abs(cycle.skeleton.centers_m - skeleton.centers_m).max() > _REFIT_M
        ):
            cycle = self._cycles[name, place] = Transfer(skeleton).apply(behaviour(name))
        return cycle
