"""The skeleton that has a fitted body's proportions."""

from functools import lru_cache
from typing import Any

import numpy as np

from humanoid.arrays import Floats
from humanoid.joints import JOINTS
from humanoid.skeleton import Skeleton, standard_skeleton
from retarget.body.state import JOINT_COUNT, SKELETON, Body
from retarget.compiled import entry
from retarget.vectors import UP


@entry
def write_centers(bodies: list[Body], centers_m: Floats) -> None:
    body = bodies[0]
    for index in range(JOINT_COUNT):
        joint = body.joints[index]
        center, link = joint.offset + UP * body.standing_height_m, joint.link
        while link > 0:
            center, link = center + body.links[link].offset, body.links[link].parent
        centers_m[index, 0], centers_m[index, 1], centers_m[index, 2] = center


def skeleton_of(bodies: Any) -> Skeleton:
    centers_m = np.empty((JOINT_COUNT, 3))
    write_centers(bodies, centers_m)
    return Skeleton(SKELETON.names, SKELETON.parents, centers_m)


@lru_cache(maxsize=32)
def _neighbours(loa: int, names: tuple[str, ...]) -> tuple[Skeleton, Floats, Floats]:
    """A level's standard skeleton, how much each of its joints moves with each of `names`, and their usual centres."""
    standard, usual_m = standard_skeleton(loa), np.array([JOINTS[name].center_m for name in names])
    weights = 1 / (np.linalg.norm(standard.centers_m[:, None] - usual_m, axis=-1) ** 4 + 1e-24)
    return standard, weights / weights.sum(axis=1, keepdims=True), usual_m


def at_level(performer: Skeleton, loa: int) -> Skeleton:
    """The performer's proportions at another level of articulation. An added joint keeps its place among the others."""
    standard, weights, usual_m = _neighbours(loa, performer.names)
    return Skeleton(standard.names, standard.parents, standard.centers_m + weights @ (performer.centers_m - usual_m))
