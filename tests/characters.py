"""Builds small characters as other programs write them. It shares no code with the product's glTF writer."""

import io
import json
import struct
from itertools import product

import numpy as np
from PIL import Image
from scipy.spatial.transform import Rotation

_TRUNK = {
    "hips": (None, (0, 0.9, 0)),
    "spine": ("hips", (0, 1.0, 0)),
    "chest": ("spine", (0, 1.15, 0)),
    "neck": ("chest", (0, 1.4, 0)),
    "head": ("neck", (0, 1.48, 0)),
    "tail1": ("head", (0, 1.62, -0.16)),
    "tail2": ("tail1", (0, 1.47, -0.16)),
    "tail3": ("tail2", (0, 1.32, -0.16)),
}
_SIDE = {
    "UpperLeg": ("hips", (0.09, 0.86, 0)),
    "LowerLeg": ("UpperLeg", (0.1, 0.48, 0.01)),
    "Foot": ("LowerLeg", (0.11, 0.09, -0.01)),
    "Toes": ("Foot", (0.11, 0.03, 0.12)),
    "Shoulder": ("chest", (0.03, 1.35, 0)),
    "UpperArm": ("Shoulder", (0.16, 1.35, 0)),
    "LowerArm": ("UpperArm", (0.42, 1.35, 0)),
    "ArmTwist": ("LowerArm", (0.54, 1.35, 0)),
    "Hand": ("LowerArm", (0.66, 1.35, 0)),
    "Eye": ("head", (0.04, 1.6, 0.09)),
}
# Each bone's parent and place, in a T-pose that faces +Z.
BONES = _TRUNK | {
    side + name: (parent if parent in _TRUNK else side + parent, (sign * x, y, z))
    for side, sign in (("left", 1), ("right", -1))
    for name, (parent, (x, y, z)) in _SIDE.items()
}
NODES = {name: index for index, name in enumerate(BONES)}
MOUTH_M, JAW_DROP_M = np.array([0, 1.53, 0.11]), 0.03
_FACES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
_KINDS = {"int8": 5120, "uint8": 5121, "int16": 5122, "uint16": 5123, "uint32": 5125, "float32": 5126}


class Gltf:
    def __init__(self):
        self.json, self.binary = {"asset": {"version": "2.0"}}, b""

    def add(self, kind, **fields):
        self.json.setdefault(kind, []).append(fields)
        return len(self.json[kind]) - 1

    def view(self, data, **fields):
        index = self.add("bufferViews", buffer=0, byteOffset=len(self.binary), byteLength=len(data), **fields)
        self.binary += data + bytes(-len(data) % 4)
        return index

    def accessor(self, rows, kind="float32"):
        rows = np.asarray(rows).reshape(len(rows), -1).astype(kind)
        shape = {1: "SCALAR", 16: "MAT4"}.get(rows.shape[1], f"VEC{rows.shape[1]}")
        about = {"componentType": _KINDS[kind], "count": len(rows), "type": shape}
        bounds = {"min": rows.min(axis=0).tolist(), "max": rows.max(axis=0).tolist()}
        return self.add("accessors", bufferView=self.view(rows.tobytes()), **about, **bounds)

    def rows(self, index):
        accessor = self.json["accessors"][index]
        kind = next(name for name, code in _KINDS.items() if code == accessor["componentType"])
        width = {"SCALAR": 1, "MAT4": 16}.get(accessor["type"]) or int(accessor["type"][3])
        start = self.json["bufferViews"][accessor["bufferView"]]["byteOffset"]
        return np.frombuffer(self.binary, kind, accessor["count"] * width, start).reshape(-1, width)

    def glb(self):
        text = json.dumps({"buffers": [{"byteLength": len(self.binary)}]} | self.json).encode()
        text += b" " * (-len(text) % 4)
        chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(self.binary), b"BIN\0")
        return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks) + len(self.binary)) + chunks + self.binary

    def save(self, path):
        path.write_bytes(self.glb())
        return path

    @classmethod
    def read(cls, path):
        gltf, data = cls(), path.read_bytes()
        end = 20 + struct.unpack_from("<I", data, 12)[0]
        gltf.json, gltf.binary = json.loads(data[20:end]), data[end + 8 :]
        return gltf

    def world_matrices(self, frame=None):
        """Of each node, at rest or in a frame of the first animation."""
        nodes = [dict(node) for node in self.json["nodes"]]
        for channel in () if frame is None else self.json["animations"][0]["channels"]:
            values = self.rows(self.json["animations"][0]["samplers"][channel["sampler"]]["output"])
            nodes[channel["target"]["node"]][channel["target"]["path"]] = values[frame]
        parents = {child: index for index, node in enumerate(nodes) for child in node.get("children", ())}

        def world(index):
            node, local = nodes[index], np.eye(4)
            local[:3, :3] = Rotation.from_quat(node.get("rotation", (0, 0, 0, 1))).as_matrix() * node.get("scale", 1)
            local[:3, 3] = node.get("translation", 0)
            local = np.reshape(node["matrix"], (4, 4)).T if "matrix" in node else local
            return world(parents[index]) @ local if index in parents else local

        return np.array([world(index) for index in range(len(nodes))])


def picture(kind="PNG", size=(4, 4)):
    """Its left half is green, and its right half a hole."""
    image = Image.new("RGBA", size, (0, 255, 0, 255))
    image.paste((0, 255, 0, 0), (size[0] // 2, 0, *size))
    image.save(file := io.BytesIO(), kind)
    return file.getvalue()


def _boxes():
    """Each box's bone, its two corners and its material: the body's, the hair's or the mouth's."""
    for name, (parent, place) in BONES.items():
        if parent and not name.endswith(("Eye", "tail1")):
            carrier = name.replace("Hand", "ArmTwist") if name.endswith("Hand") else parent
            ends = np.sort([BONES[carrier][1], place], axis=0)
            yield carrier, ends[0] - 0.03, ends[1] + 0.03, int(name.startswith("tail"))
        if name.endswith(("Hand", "Eye")):
            yield name, np.subtract(place, 0.02), np.add(place, 0.02), 2
    yield "head", np.array([-0.1, 1.48, -0.1]), np.array([0.1, 1.7, 0.1]), 0
    yield "head", MOUTH_M - 0.01, MOUTH_M + 0.01, 2


def character(vrm=None, *, targets=("jawOpen",), unit_m=1.0):
    """A person of boxes. `vrm` is 0, 1 or None. Each morph target drops the mouth.

    Except in VRM 0.x, which allows neither, the bones have axes of their own and a scale of 0.01.
    """
    gltf, facing = Gltf(), np.array([-1, 1, -1] if vrm == 0 else [1, 1, 1]) / unit_m
    worlds = np.tile(np.eye(4), (len(BONES), 1, 1))
    worlds[:, :3, 3] = [place * facing for _, place in BONES.values()]
    if vrm != 0:
        worlds[:, :3, :3] = Rotation.random(len(BONES), 1).as_matrix() * 0.01
    for name, (parent, _) in BONES.items():
        local = np.linalg.inv(worlds[NODES[parent]]) @ worlds[NODES[name]] if parent else worlds[0]
        scale = np.linalg.norm(local[:3, 0])
        place = {"translation": local[:3, 3].tolist(), "scale": [scale] * 3}
        place["rotation"] = Rotation.from_matrix(local[:3, :3] / scale).as_quat().tolist()
        children = [NODES[child] for child, (above, _) in BONES.items() if above == name]
        gltf.add("nodes", name=name, **place, **({"children": children} if children else {}))

    primitives = []
    for material in range(3):
        boxes = [box for box in _boxes() if box[3] == material]
        signs = np.array(list(product((0, 1), repeat=3)))
        points = np.vstack([low + signs * (high - low) for _, low, high, _ in boxes])
        corners = np.array([(a, b, c, a, c, d) for a, b, c, d in _FACES]).ravel() + 8 * np.arange(len(boxes))[:, None]
        attributes = {
            "POSITION": gltf.accessor(points * facing),
            "NORMAL": gltf.accessor(np.tile(2 * signs - 1, (len(boxes), 1)) * np.sign(facing) / np.sqrt(3)),
            "TEXCOORD_0": gltf.accessor(np.tile(0.2 + 0.6 * signs[:, :0:-1], (len(boxes), 1))),
            "JOINTS_0": gltf.accessor(np.outer(np.repeat([NODES[box[0]] for box in boxes], 8), (1, 0, 0, 0)), "uint16"),
            "WEIGHTS_0": gltf.accessor(np.tile((1, 0, 0, 0), (len(points), 1))),
        }
        moves = np.outer(np.abs(points - MOUTH_M).max(axis=1) < 0.011, (0, -JAW_DROP_M, 0)) * facing
        drops = {"targets": [{"POSITION": gltf.accessor(moves)} for _ in targets]} if targets else {}
        indices = gltf.accessor(corners.ravel(), "uint16")
        primitives.append({"attributes": attributes, "indices": indices, "material": material, **drops})
    mesh = gltf.add("meshes", primitives=primitives, extras={"targetNames": list(targets)})
    skin = gltf.add("skins", joints=list(NODES.values()), inverseBindMatrices=gltf.accessor(np.linalg.inv(worlds).mT))
    gltf.json["scene"] = gltf.add("scenes", nodes=[0, gltf.add("nodes", name="body", mesh=mesh, skin=skin)])

    hair = gltf.add("textures", source=gltf.add("images", bufferView=gltf.view(picture()), mimeType="image/png"))
    gltf.add("materials", pbrMetallicRoughness={"baseColorFactor": [1, 0, 0, 1], "metallicFactor": 0})
    gltf.add("materials", pbrMetallicRoughness={"baseColorTexture": {"index": hair}, "metallicFactor": 0})
    gltf.json["materials"][1] |= {"alphaMode": "MASK", "doubleSided": True}
    gltf.add("materials", pbrMetallicRoughness={"baseColorFactor": [1, 1, 0, 1], "metallicFactor": 0})
    if vrm is not None:
        (_as_vrm_1 if vrm else _as_vrm_0)(gltf, bool(targets))
    return gltf


_HUMAN = {name: node for name, node in NODES.items() if not name.startswith("tail") and "Twist" not in name}
_SWING = {"hitRadius": 0.02, "gravityPower": 0.2, "dragForce": 0.4}


def _as_vrm_1(gltf, has_face):
    toon = {"specVersion": "1.0", "shadeColorFactor": [0, 0, 1], "shadingToonyFactor": 1}
    toon |= {"outlineWidthMode": "worldCoordinates", "outlineWidthFactor": 0.01, "outlineColorFactor": [1, 1, 1]}
    gltf.json["materials"][0]["extensions"] = {"VRMC_materials_mtoon": toon | {"outlineLightingMixFactor": 0}}
    binds = [{"node": len(BONES), "index": 0, "weight": 0.5}] * has_face
    joints = [{"node": NODES[f"tail{number}"], "stiffness": 0.5, **_SWING} for number in (1, 2, 3)]
    gltf.json["extensions"] = {
        "VRMC_vrm": {
            "specVersion": "1.0",
            "meta": {"name": "Boxes", "authors": ["The tests"], "licenseUrl": "https://vrm.dev/licenses/1.0/"},
            "humanoid": {"humanBones": {name: {"node": node} for name, node in _HUMAN.items()}},
            "expressions": {"preset": {"aa": {"morphTargetBinds": binds}}},
            "lookAt": {"type": "bone"},
        },
        "VRMC_springBone": {
            "specVersion": "1.0",
            "colliders": [{"node": NODES["chest"], "shape": {"sphere": {"offset": [0, 0, 0], "radius": 0.1}}}],
            "colliderGroups": [{"colliders": [0]}],
            "springs": [{"joints": joints, "colliderGroups": [0]}],
        },
    }
    gltf.json["extensionsUsed"] = [*gltf.json["extensions"], "VRMC_materials_mtoon"]


def _as_vrm_0(gltf, has_face):
    toon = {"shader": "VRM/MToon", "floatProperties": {"_ShadeToony": 1, "_OutlineWidthMode": 1, "_OutlineWidth": 1}}
    toon["vectorProperties"] = {"_Color": [1, 0, 0, 1], "_ShadeColor": [0, 0, 1, 1], "_OutlineColor": [1, 1, 1, 1]}
    ball = {"offset": {"x": 0, "y": 0, "z": 0.05}, "radius": 0.1}  # In Unity's axes, so ahead of the chest.
    shape = {"name": "A", "presetName": "a", "binds": [{"mesh": 0, "index": 0, "weight": 50}] * has_face}
    gltf.json["extensionsUsed"] = ["VRM"]
    gltf.json["extensions"] = {
        "VRM": {
            "meta": {"title": "Boxes", "author": "The tests", "licenseName": "CC0"},
            "humanoid": {"humanBones": [{"bone": name, "node": node} for name, node in _HUMAN.items()]},
            "blendShapeMaster": {"blendShapeGroups": [shape]},
            "materialProperties": [toon, *[{"shader": "VRM_USE_GLTFSHADER"}] * 2],
            "secondaryAnimation": {
                "boneGroups": [{"bones": [NODES["tail1"]], "stiffiness": 0.5, "colliderGroups": [0], **_SWING}],
                "colliderGroups": [{"node": NODES["chest"], "colliders": [ball]}],
            },
        }
    }
