"""A realistic body, in proportions that can be varied, performing a take of the library."""

import base64
import json
from dataclasses import dataclass, fields, replace
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from humanoid import rotations
from humanoid.arrays import Floats
from retarget.learned.features import POINTS
from training.library import BONES, PARENTS, Performance

# The points whose truth is kept, with the avatar's joint that each is, or is measured from.
_SIDE_POINTS = {"shoulder": "Arm", "elbow": "ForeArm", "wrist": "Hand", "pinky": "HandPinky1", "index": "HandIndex1"}
_SIDE_POINTS |= {"hip": "UpLeg", "knee": "Leg", "ankle": "Foot", "heel": "Foot", "toe": "ToeBase"}
_JOINTS = {"nose": "Head", "l_ear": "Head", "r_ear": "Head"}
_JOINTS |= {
    f"{side[0].lower()}_{point}": side + joint for point, joint in _SIDE_POINTS.items() for side in ("Left", "Right")
}
assert tuple(_JOINTS) == POINTS

_FEET = [BONES.index("LeftFoot"), BONES.index("RightFoot")]
_AIMED = [BONES.index(side + limb) for side in ("Left", "Right") for limb in ("Arm", "ForeArm", "UpLeg", "Leg")]
_EAR_FROM_NOSE_M, _HEEL_BACK_M, _HEEL_HEIGHT_M = (0.075, 0.018, -0.11), 0.045, 0.03


def bones_with(*endings: str) -> list[int]:
    return [bone for bone, name in enumerate(BONES) if name.removeprefix("Left").removeprefix("Right") in endings]


@dataclass(frozen=True)
class Avatar:
    """At rest, in metres. Each vertex follows the nearest driven bones, so fingers and toes are stiff."""

    rest_m: Floats  # (bones, 3)
    points_m: Floats  # (POINTS, 3)
    point_bones: NDArray[np.int64]  # (POINTS,)
    vertices_m: Floats  # (vertices, 3)
    normals: Floats  # (vertices, 3)
    uv: Floats  # (vertices, 2)
    weights: Floats  # (vertices, bones)
    triangles: NDArray[np.int32]
    texture: NDArray[np.uint8]

    @classmethod
    def from_json(cls, path: Path) -> "Avatar":
        """Of what avatar.mjs wrote."""
        data = json.loads(path.read_text())
        bones = {bone["name"]: bone for bone in data["bones"]}

        def driver(name: str) -> int:
            return BONES.index(name) if name in BONES else driver(bones[name]["parent"])

        vertices, normals, uv, joints, shares = (
            np.array(data[key]) for key in ("points", "normals", "uv", "joints", "weights")
        )
        binds = np.reshape(data["binds"], (-1, 4, 4)) @ np.reshape(
            [bone["world"] for bone in data["bones"]], (-1, 4, 4)
        )
        blend = (binds[joints] * shares[..., None, None]).sum(axis=1)
        vertices_m = np.einsum("vi,vij->vj", np.c_[vertices, np.ones(len(vertices))], blend)[:, :3]
        normals = np.einsum("vi,vij->vj", normals, blend[:, :3, :3])
        weights = np.zeros((len(vertices), len(BONES)), np.float32)
        np.add.at(weights, (np.arange(len(vertices))[:, None], np.array(list(map(driver, bones)))[joints]), shares)
        points_m = {point: np.array(bones[joint]["world"][12:15]) for point, joint in _JOINTS.items()}
        near_m = vertices_m - points_m["nose"]
        face_m = vertices_m[(np.abs(near_m[:, 0]) < 0.02) & (near_m[:, 1] > -0.01) & (near_m[:, 1] < 0.07)]
        points_m["nose"] = face_m[face_m[:, 2].argmax()] * (0, 1, 1)
        for side, sign in ("l", 1), ("r", -1):
            points_m[f"{side}_ear"] = points_m["nose"] + np.multiply(_EAR_FROM_NOSE_M, (sign, 1, 1))
            points_m[f"{side}_heel"] = points_m[f"{side}_ankle"] * (1, 0, 1) + (0, _HEEL_HEIGHT_M, -_HEEL_BACK_M)
        picture = cv2.imdecode(np.frombuffer(base64.b64decode(data["texture"]), np.uint8), cv2.IMREAD_COLOR)
        assert picture is not None
        return cls(
            np.array([bones[name]["world"][12:15] for name in BONES]),
            np.array(list(points_m.values())),
            np.array(list(map(driver, _JOINTS.values()))),
            vertices_m,
            normals / np.linalg.norm(normals, axis=1, keepdims=True),
            uv,
            weights,  # type: ignore[arg-type]
            np.array(data["triangles"], np.int32),
            cv2.resize(picture, (512, 512), interpolation=cv2.INTER_AREA).astype(np.uint8),
        )

    def save(self, path: Path) -> None:
        np.savez(path, *(getattr(self, field.name) for field in fields(self)))

    @classmethod
    def load(cls, path: Path) -> "Avatar":
        with np.load(path) as arrays:
            return cls(*arrays.values())

    def varied(self, random: np.random.Generator) -> "Avatar":
        """With other lengths of limbs and trunk, another build, and looser or tighter clothes."""
        stretch, build = np.tile(np.eye(3), (len(BONES), 1, 1)), random.uniform(0.88, 1.22)
        arm, leg = random.normal(1, 0.04, 2)
        for ending, whole in ("Arm", arm), ("ForeArm", arm), ("UpLeg", leg), ("Leg", leg):
            length, girth = whole * random.normal(1, 0.025), build * random.normal(1, 0.05)
            for bone in bones_with(ending):
                along = rotations.unit(self.rest_m[bone + 1] - self.rest_m[bone])
                stretch[bone] = girth * np.eye(3) + (length - girth) * np.outer(along, along)
        height, shoulders, hips = random.normal(1, (0.04, 0.05, 0.05))
        stretch[bones_with("Hips")] = np.diag([hips, height, build])
        stretch[bones_with("Spine1", "Spine2", "Shoulder")] = np.diag([shoulders, height, build])
        stretch[bones_with("Head")] *= random.normal(1, 0.04)
        rest_m = self.rest_m.copy()
        for bone, parent in list(enumerate(PARENTS))[1:]:
            rest_m[bone] = rest_m[parent] + stretch[parent] @ (self.rest_m[bone] - self.rest_m[parent])
        points_m, vertices_m = self.points_at(stretch, rest_m), self.skin(stretch, rest_m)[0]
        for endings in ("Hips", "Spine1", "Spine2", "Arm"), ("UpLeg", "Leg"):
            looseness_m = max(random.normal(0, 0.012), -0.004)
            vertices_m += self.normals * self.weights[:, bones_with(*endings)].sum(axis=1, keepdims=True) * looseness_m
        return replace(self, rest_m=rest_m, points_m=points_m, vertices_m=vertices_m)

    def perform(self, performance: Performance) -> tuple[Floats, Floats]:
        """Bone matrices (frames, bones, 3, 3) and places (frames, bones, 3). The lower foot keeps the take's path."""
        turns = Rotation.from_quat(performance.turns.reshape(-1, 4)).as_matrix().reshape(-1, len(BONES), 3, 3)
        for bone in _AIMED:
            theirs, ours = (rest_m[bone + 1] - rest_m[bone] for rest_m in (performance.rest_m, self.rest_m))
            aim = Rotation.align_vectors(theirs, ours)[0].as_matrix()
            turns[:, bone : bone + 1 + ("ForeArm" in BONES[bone])] @= aim
        places_m = np.zeros(performance.places_m.shape)
        for bone, parent in list(enumerate(PARENTS))[1:]:
            places_m[:, bone] = places_m[:, parent] + turns[:, parent] @ (self.rest_m[bone] - self.rest_m[parent])
        own_m, their_m = (np.linalg.norm(m[_FEET[0]] - m[_FEET[0] - 2]) for m in (self.rest_m, performance.rest_m))
        feet_m = performance.places_m[:, _FEET] * own_m / their_m
        load = np.exp(-(feet_m[..., 1:2] - feet_m[..., 1:2].min(axis=1, keepdims=True)) / 0.05)
        places_m += ((feet_m - places_m[:, _FEET]) * load).sum(axis=1, keepdims=True) / load.sum(axis=1, keepdims=True)
        floor_m = np.quantile(self.points_at(turns, places_m)[..., 1].min(axis=1), 0.2) - _HEEL_HEIGHT_M
        return turns, places_m - (places_m[:, 0, 0].mean(), floor_m, places_m[:, 0, 2].mean())

    def points_at(self, turns: Floats, places_m: Floats) -> Floats:
        """(…, POINTS, 3) for bone matrices (…, bones, 3, 3) and places (…, bones, 3)."""
        offsets_m = (self.points_m - self.rest_m[self.point_bones])[..., None]
        points_m: Floats = places_m[..., self.point_bones, :] + (turns[..., self.point_bones, :, :] @ offsets_m)[..., 0]
        return points_m

    def skin(self, turns: Floats, places_m: Floats) -> tuple[Floats, Floats]:
        """One frame's vertices and normals."""
        moves = np.concatenate([turns, (places_m - np.einsum("bij,bj->bi", turns, self.rest_m))[..., None]], axis=2)
        blend = (self.weights @ moves.reshape(-1, 12).astype(np.float32)).reshape(-1, 3, 4)
        vertices_m = np.einsum("vij,vj->vi", blend[..., :3], self.vertices_m) + blend[..., 3]
        return vertices_m, np.einsum("vij,vj->vi", blend[..., :3], self.normals)
