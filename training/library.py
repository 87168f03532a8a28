"""Reads a take of CMU's library from its ASCII FBX 6.1 file."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from humanoid import rotations
from humanoid.arrays import Floats

RATE_HZ = 24
_TICKS_PER_S = 46186158000


def _bones() -> list[tuple[str, str, str]]:
    """Each driven bone's name in an avatar, its name in the library, and its parent."""
    chains = [("", "Hips:hip Spine1:abdomen Spine2:chest Neck:neck Head:head")]
    for side, s in ("Left", "l"), ("Right", "r"):
        chains.append(
            ("Spine2", f"{side}Shoulder:{s}Collar {side}Arm:{s}Shldr {side}ForeArm:{s}ForeArm {side}Hand:{s}Hand")
        )
        chains.append(("Hips", f"{side}UpLeg:{s}Thigh {side}Leg:{s}Shin {side}Foot:{s}Foot"))
    bones = []
    for parent, chain in chains:
        for ours, theirs in (pair.split(":") for pair in chain.split()):
            bones.append((ours, theirs, parent))
            parent = ours
    return bones


BONES = [ours for ours, _, _ in _bones()]
PARENTS = [BONES.index(parent) if parent else -1 for _, _, parent in _bones()]


class Performance(NamedTuple):
    """In metres, with +Y up. At rest the body is in a T-pose and faces +Z."""

    turns: Floats  # (frames, bones, 4): each bone's rotation in the world since the rest pose.
    places_m: Floats  # (frames, bones, 3)
    rest_m: Floats  # (bones, 3)

    def at(self, frames: Floats) -> "Performance":
        """Between the library's own frames."""
        before = np.minimum(frames.astype(int), len(self.turns) - 2)
        share = (frames - before)[:, None]
        places_m = self.places_m[before] + share[..., None] * (self.places_m[before + 1] - self.places_m[before])
        return Performance(rotations.slerp(self.turns[before], self.turns[before + 1], share), places_m, self.rest_m)

    def save(self, path: Path) -> None:
        np.savez(path, *(array.astype(np.float32) for array in self))

    @classmethod
    def load(cls, path: Path) -> "Performance":
        with np.load(path) as arrays:
            return cls(*arrays.values())


def read_fbx(text: str) -> Performance:
    """The first frames, which hold a T-pose, are left out."""
    head, animation = text.split("\nTakes:", 1)
    parents = dict(re.findall(r'Connect: "OO", "Model::([^"]+)", "Model::([^"]+)"', head))
    limbs = dict(re.findall(r'(?s)\n\tModel: "Model::([^"]+)", "Limb" \{(.*?)\n\t\}', head.split("\nRelations:")[0]))
    curves = {block.split('"', 1)[0]: block for block in animation.split('\t\tModel: "Model::')[1:]}
    end_s = int(re.findall(r"LocalTime: \d+,(\d+)", animation[:2000])[0]) / _TICKS_PER_S
    times_s = np.arange(2, round(end_s * RATE_HZ) + 1) / RATE_HZ
    world = {"Scene": (Rotation.identity(len(times_s) + 1), np.zeros((len(times_s) + 1, 3)))}

    def placed(name: str) -> tuple[Rotation, Floats]:
        """Row 0 is the rest pose."""
        if name not in world:
            still = re.findall(r'"Lcl (?:Translation|Rotation)", "A[^"]*",(.*)', limbs[name])
            values = np.tile(np.array(",".join(still).split(","), float), (len(times_s) + 1, 1))
            for column, keys in enumerate(re.findall(r"Key: ([^C]*)", curves.get(name, ""))[:6]):
                ticks, numbers = np.array(keys.replace("L", "").replace(",", " ").split(), float).reshape(-1, 2).T
                values[1:, column] = np.interp(times_s, ticks / _TICKS_PER_S, numbers)
            turn, origin_m = placed(parents[name])
            own = Rotation.from_euler("xyz", values[:, 3:], degrees=True)
            world[name] = turn * own, origin_m + turn.apply(values[:, :3] / 100)
        return world[name]

    posed = [placed(theirs) for _, theirs, _ in _bones()]
    turns = np.stack([(turn[1:] * turn[0].inv()).as_quat() for turn, _ in posed], axis=1)
    places_m = np.stack([place_m for _, place_m in posed], axis=1)
    return Performance(turns, places_m[1:], places_m[0])
