"""A VRM's spring bones, which swing its hair and clothes, and the shapes that they bounce off."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from formats.characters.default_pose import DefaultPose
from formats.characters.limits import MAX_COLLIDERS, refuse_over
from formats.characters.rig import Rig
from formats.gltf.document import Json, extension
from formats.soundness import MAX_JOINTS, check_numbers
from formats.x3d.scene.node import numbers
from formats.x3d.scene.transforms import applied
from humanoid import rotations
from humanoid.arrays import Floats

_LAST_BONE_M = 0.07  # VRM 0.x gives a chain's last joint a bone of this length.


class _Spring(NamedTuple):
    tail: int | None  # The node at the end of its bone.
    stiffness: float
    drag: float
    gravity: Floats
    radius: float
    center: int | None  # The node whose movement it does not feel.
    colliders: list[int]


class _Collider(NamedTuple):
    node: int
    ends: Floats  # (2, 3) of a capsule, in the node's space. A ball's are the same.
    radius: float


@dataclass(eq=False)
class Springs:
    springs: dict[int, _Spring] = field(default_factory=dict)  # By node.
    colliders: list[_Collider] = field(default_factory=list)

    def nodes(self) -> set[int]:
        return {*self.springs, *(collider.node for collider in self.colliders)}

    def rows(self, rig: Rig, pose: DefaultPose, names: Mapping[int, str]) -> dict[str, list[str]]:
        """As the figure's metadata has them. Places are offsets from a joint's centre, in the default pose."""

        def row(node: int, offsets: Floats, *values: float) -> str:
            check_numbers(every := np.append(offsets @ pose.matrices[node, :3, :3].T, values))
            return f"{names[node]} {numbers(every, 5)}"

        springs, colliders = [], []
        for node, (tail, stiffness, drag, gravity, radius, center, touched) in self.springs.items():
            onwards = rotations.unit(rig.place(node) - rig.place(rig.parents[node])) * _LAST_BONE_M / pose.unit_m
            bone = onwards if tail is None else rig.place(tail) - rig.place(node)
            settings = row(node, bone, stiffness, drag, *gravity, radius * pose.unit_m)
            springs.append(" ".join([settings, names.get(-1 if center is None else center, "-"), *map(str, touched)]))
        for node, ends, radius in self.colliders:
            colliders.append(row(node, applied(rig.worlds[node], ends) - rig.place(node), radius * pose.unit_m))
        return {"springs": springs, "colliders": colliders}


def read_springs(rig: Rig) -> Springs:
    found, whole = Springs(), rig.document.json
    if new := extension(whole, "VRMC_springBone"):
        _read_version_1(new, found)
    else:
        _read_version_0(extension(whole, "VRM").get("secondaryAnimation") or {}, rig, found)
    refuse_over(len(found.colliders), MAX_COLLIDERS, "colliders")
    refuse_over(len(found.springs), MAX_JOINTS, "spring bones")
    found.springs = {node: spring for node, spring in found.springs.items() if node in rig.parents}
    return found


def _spring(fields: Json, tail: int | None, way: Floats, chain: Json, groups: list[list[int]]) -> _Spring:
    stiffness = float(
        fields["stiffness"] if "stiffness" in fields else fields.get("stiffiness", 1)
    )  # So VRM 0.x spells it.
    drag, gravity = float(np.clip(fields.get("dragForce", 0.5), 0, 1)), way.reshape(3) * fields.get("gravityPower", 0)
    touched = {int(own) for group in {*chain.get("colliderGroups", ())} if group < len(groups) for own in groups[group]}
    return _Spring(tail, stiffness, drag, gravity, fields.get("hitRadius", 0), chain.get("center"), sorted(touched))


def _read_version_1(listed: Json, found: Springs) -> None:
    for collider in listed.get("colliders", ()):
        shape = collider["shape"].get("capsule") or collider["shape"].get("sphere") or {}
        ends = [start := shape.get("offset", (0, 0, 0)), shape.get("tail", start)]
        found.colliders.append(_Collider(collider["node"], np.array(ends, float), shape.get("radius", 0)))
    groups = [group.get("colliders", [])[:MAX_COLLIDERS] for group in listed.get("colliderGroups", ())]
    for chain in listed.get("springs", ()):
        for joint, following in pairwise(chain["joints"]):
            way = np.array(joint.get("gravityDir", (0, -1, 0)), float)
            found.springs[joint["node"]] = _spring(joint, following["node"], way, chain, groups)


def _read_version_0(listed: Json, rig: Rig, found: Springs) -> None:
    def vector(fields: Json) -> Floats:
        return np.array([fields.get(axis, 0) for axis in "xyz"], float)

    groups = []
    for group in listed.get("colliderGroups", ()):
        first = len(found.colliders)
        for ball in group.get("colliders", ()) if group.get("node") in rig.parents else ():
            offset = vector(ball.get("offset", {})) * (1, 1, -1)  # It was left in Unity's axes.
            found.colliders.append(_Collider(group["node"], np.array([offset, offset]), ball.get("radius", 0)))
        groups.append(list(range(first, len(found.colliders))))
    for chain in listed.get("boneGroups", ()):
        way = vector(chain.get("gravityDir", {"y": -1})) * (-1, 1, 1)  # From Unity's axes to the humanoid's.
        shared, waiting = _spring(chain, None, way, chain, groups), list(chain.get("bones", ()))
        while waiting:
            if (node := waiting.pop()) in rig.parents and node not in found.springs:
                waiting += (children := rig.nodes[node].get("children", []))
                found.springs[node] = shared._replace(tail=children[0] if children else None)
