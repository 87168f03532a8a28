"""Which joints of one skeleton drive each joint of another, worked out once for a pair of skeletons."""

import math
from functools import lru_cache
from typing import Annotated, Any

import numpy as np

from humanoid import rotations
from humanoid.arrays import Floats, Ints
from humanoid.joints import ARMS, JOINTS, LEGS, LIMB_BONES, SPINE, STANDARD_HEIGHT_M
from humanoid.skeleton import Skeleton
from retarget.body.anatomy import ANKLE_HEIGHT_M, BALL
from retarget.compiled import records
from retarget.vectors import IDENTITY, Quat, Vec

HIP, KNEE, ANKLE, BALL_OF_FOOT = range(4)
SHOULDER, ELBOW, WRIST = range(3)
_LEG_PER_ROOT_HEIGHT = 1 - ANKLE_HEIGHT_M / JOINTS["humanoid_root"].center_m[1]


class Bone:
    """A joint of either skeleton. Only the driven one uses the fields from `first` on."""

    parent: int
    center: Vec
    turn: Quat  # In the world.
    position: Vec
    first: int  # The driving joint, or -1 to follow the parent.
    second: int  # Its rotation is `share` of the way from the first's to this one's.
    share: float
    correction: Quat  # Brings this joint's bone from its own default pose to the driver's.
    is_restricted: bool
    least: Vec  # Of the rotation vector.
    most: Vec
    freedom: Vec


class Limbs:
    """Joint indices by side, then from the hip or the shoulder outwards. A missing joint is -1."""

    has_legs: bool  # Both hips, knees and ankles are there.
    has_arms: bool  # Both shoulders, elbows and wrists are there, and the head.
    legs: Annotated[Ints, 2, 4]
    arms: Annotated[Ints, 2, 3]
    head: int


@lru_cache(maxsize=32)
def limbs_of(names: tuple[str, ...]) -> Any:
    limbs, index_of = records(Limbs, 1), {name: index for index, name in enumerate(names)}
    for field, chains in ("legs", [(*leg, leg[0][:2] + BALL) for leg in LEGS]), ("arms", ARMS):
        limbs[field] = [[index_of.get(joint, -1) for joint in chain] for chain in chains]
    limbs["head"] = index_of.get("skullbase", -1)
    limbs["has_legs"] = (limbs["legs"][..., :BALL_OF_FOOT] >= 0).all()
    limbs["has_arms"] = (limbs["arms"] >= 0).all() and "skullbase" in names
    return limbs


def leg_length_m(skeleton: Skeleton) -> float:
    """Thigh plus calf, or what the root's height suggests if they are missing."""
    limbs = limbs_of(skeleton.names)[0]
    if not limbs["has_legs"]:
        return _LEG_PER_ROOT_HEIGHT * float(skeleton.centers_m[0, 1]) or STANDARD_HEIGHT_M / 2
    return float(
        np.linalg.norm(np.diff(skeleton.centers_m[limbs["legs"][:, :BALL_OF_FOOT]], axis=1), axis=-1).sum() / 2
    )


def bones_of(skeleton: Skeleton) -> Any:
    bones = records(Bone, len(skeleton.names))
    bones["parent"] = skeleton.parents
    _store(bones["center"], skeleton.centers_m)
    return bones


def _store(field: Any, columns: Floats) -> None:
    for name, column in zip(field.dtype.names, columns.T, strict=True):
        field[name] = column


def _spine_heights(names: tuple[str, ...]) -> tuple[list[int], list[float]]:
    """A skeleton's spine joints, and the standard height of the middle of the bone above each."""
    present = [name for name in SPINE if name in names]
    heights = [JOINTS[name].center_m[1] for name in present]
    return [names.index(name) for name in present], [
        (low + high) / 2 for low, high in zip(heights, [*heights[1:], *heights[-1:]], strict=True)
    ]


@lru_cache(maxsize=32)
def _drivers(source: tuple[str, ...], figure: tuple[str, ...]) -> list[tuple[int, int, float]]:
    """A joint follows its namesake. A vertebra takes the rotation that the other spine has at its height."""
    drivers = [(source.index(name), 0, 0.0) if name in source else (-1, 0, 0.0) for name in figure]
    joints, heights = _spine_heights(source)
    for joint, height in zip(*_spine_heights(figure), strict=True):
        if joints and figure[joint].startswith("v"):
            share, whole = math.modf(np.interp(height, heights, range(len(joints))))
            drivers[joint] = joints[int(whole)], joints[min(int(whole) + 1, len(joints) - 1)], share
    drivers[0] = 0, 0, 0.0
    return drivers


def _correction(source: Skeleton, figure: Skeleton, start: str) -> Floats | None:
    end = LIMB_BONES.get(start)
    if end is None or not all(name in skeleton.names for name in (start, end) for skeleton in (source, figure)):
        return None
    wanted, own = (skeleton.center_m(end) - skeleton.center_m(start) for skeleton in (source, figure))
    turn = np.append(np.cross(own, wanted), np.linalg.norm(own) * np.linalg.norm(wanted) + own @ wanted)
    return turn / np.linalg.norm(turn) if turn.any() else None


def matched_bones(source: Skeleton, figure: Skeleton) -> Any:
    """The figure's bones, ready to be driven by the source's."""
    bones, count = bones_of(figure), len(figure.names)
    bones["first"], bones["second"], bones["share"] = zip(*_drivers(source.names, figure.names), strict=True)
    corrections = rotations.identity(count)
    for joint, (name, parent) in enumerate(zip(figure.names, figure.parents, strict=True)):
        own = _correction(source, figure, name)
        # Hands lie in line with the forearm in any default pose, while feet are flat whatever the legs do.
        corrections[joint] = (
            own if own is not None else IDENTITY if parent < 0 or name.endswith("talocrural") else corrections[parent]
        )
    _store(bones["correction"], corrections)
    limits = np.tile([[-np.inf], [np.inf]], (count, 1, 3)) if figure.limits_rad is None else figure.limits_rad
    stiffness = np.zeros((count, 3)) if figure.stiffness is None else figure.stiffness
    for field, columns in ("least", limits[:, 0]), ("most", limits[:, 1]), ("freedom", 1 - stiffness):
        _store(bones[field], columns)
    bones["is_restricted"] = np.isfinite(limits).any(axis=(1, 2)) | stiffness.any(axis=1)
    return bones
