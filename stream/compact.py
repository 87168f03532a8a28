"""A pose in few bytes, for networks. Each message stands alone, so any may be skipped and all viewers share one."""

import struct
from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from humanoid import rotations
from humanoid.arrays import Ints
from humanoid.contacts import as_bits
from humanoid.joints import LEGS
from humanoid.leaving_out import FINGER_JOINTS
from humanoid.pose import Pose

KIND = 3
# By grade. An error in a leg moves a planted foot, and one in a finger hardly shows.
STEPS_RAD = np.array([2.0**-12, 2.0**-9, 2.0**-6])
EXPRESSION_STEPS, EXPRESSIONS_TOGETHER = 127, 4
_FINE, _USUAL, _COARSE = range(3)
_BEARING = {"humanoid_root", "sacroiliac", *(joint for leg in LEGS for joint in leg)}
_HEADER = struct.Struct("<BBHId3fH")  # Kind, flags, joints, frame, time, translation, contacts.


def compact_pose(frame: int, pose: Pose, flags: int) -> bytes:
    grades = _grades(pose.skeleton.names)
    turns = np.where(pose.rotations[:, 3:] < 0, -pose.rotations, pose.rotations)
    steps = np.rint(np.nan_to_num(rotations.as_vector(turns)) / STEPS_RAD[grades, None]).astype(int)
    fields: list[tuple[int, int]] = []
    for grade, signed in zip(grades.tolist(), np.where(steps < 0, -2 * steps - 1, 2 * steps).tolist(), strict=True):
        fields += _group(signed) + [(grade, 2)] * any(signed)
    if pose.expressions is not None:
        weights = np.rint(np.nan_to_num(pose.expressions).clip(0, 1) * EXPRESSION_STEPS).astype(int)
        fields += [field for some in weights.reshape(-1, EXPRESSIONS_TOGETHER).tolist() for field in _group(some)]
    about = len(turns), frame % 2**32, pose.time_s, *pose.translation_m.astype("<f4"), int(as_bits(pose.contacts))
    return _HEADER.pack(KIND, flags, *about) + _packed(fields)


@lru_cache(maxsize=64)
def _grades(names: tuple[str, ...]) -> Ints:
    return np.array([_FINE if name in _BEARING else _COARSE if name in FINGER_JOINTS else _USUAL for name in names])


def _group(numbers: list[int]) -> list[tuple[int, int]]:
    """Numbers with their widths in bits: how wide the widest is, and then each at that width."""
    width = max(numbers).bit_length()
    return [(width, 4), *((number, width) for number in numbers)]


def _packed(fields: Iterable[tuple[int, int]]) -> bytes:
    bits = length = 0
    for number, width in fields:
        bits, length = bits | number << length, length + width
    return bits.to_bytes(-(-length // 8), "little")
