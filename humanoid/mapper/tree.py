"""A foreign skeleton as the mapper sees it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from humanoid.arrays import Floats


@dataclass(eq=False)
class Tree:
    """Parents come before their children. A joint with no name is only the tip of its parent's bone."""

    names: tuple[str, ...]
    parents: tuple[int, ...]  # -1 for a root.
    poses: Floats  # (joints, poses, 3): a few frames' world positions, in any unit and axes.

    @cached_property
    def children(self) -> list[list[int]]:
        children: list[list[int]] = [[] for _ in self.parents]
        for joint, parent in enumerate(self.parents):
            if parent >= 0:
                children[parent].append(joint)
        return children

    @cached_property
    def lengths(self) -> list[float]:
        """From each joint to its parent."""
        return [self.distance(joint, parent) if parent >= 0 else 0.0 for joint, parent in enumerate(self.parents)]

    @cached_property
    def reaches(self) -> list[float]:
        """Along the bones, from each joint's parent to the farthest end beyond the joint."""
        reaches = list(self.lengths)
        for joint in reversed(range(len(reaches))):
            reaches[joint] += max((reaches[child] for child in self.children[joint]), default=0.0)
        return reaches

    def distance(self, one: int, other: int) -> float:
        return float(np.linalg.norm(self.poses[one] - self.poses[other], axis=-1).mean())

    def lineage(self, joint: int) -> list[int]:
        """From the root down to `joint`."""
        line = [joint]
        while self.parents[line[-1]] >= 0:
            line.append(self.parents[line[-1]])
        return line[::-1]

    def between(self, upper: int, lower: int) -> list[int]:
        """Without either end. Empty unless `lower` descends from `upper`."""
        line = self.lineage(lower)
        return line[line.index(upper) + 1 : -1] if upper in line else []

    def below(self, joint: int) -> list[int]:
        """All descendants, the nearest first."""
        found = list(self.children[joint])
        for descendant in found:
            found.extend(self.children[descendant])
        return found

    def fork(self, *joints: int) -> int | None:
        """The last joint that all of `joints` are or descend from."""
        shared = [level[0] for level in zip(*map(self.lineage, joints), strict=False) if len(set(level)) == 1]
        return shared[-1] if shared else None

    def longest_chain(self, joint: int) -> list[int]:
        chain = [joint]
        while self.children[chain[-1]]:
            chain.append(max(self.children[chain[-1]], key=self.reaches.__getitem__))
        return chain
