"""An X3D shape's appearance as a glTF material."""

import base64
from typing import Any

import numpy as np

from formats.gltf.container import Container
from formats.x3d.scene.node import Node
from humanoid.arrays import Floats

_REPEAT, _CLAMP = 10497, 33071
_WHITE, _BLACK = (1.0, 1.0, 1.0), (0.0, 0.0, 0.0)
_PNG, _JPEG = "data:image/png", "data:image/jpeg"  # glTF has no other kinds.
_PNG_COLOR_TYPE_AT, _PNG_TYPES_WITH_ALPHA = 25, (b"\4", b"\6")


def linear(colors: Floats) -> Floats:
    """X3D players show colours as they are written, and glTF's are linear."""
    colors = colors.clip(0, 1)
    return np.where(colors < 0.04045, colors / 12.92, ((colors + 0.055) / 1.055) ** 2.4)


def shown(colors: Floats) -> Floats:
    """The inverse of `linear`."""
    return np.where(colors < 0.0031308, colors * 12.92, 1.055 * colors ** (1 / 2.4) - 0.055)


def texture_places(shape: Node, uvs: Floats) -> Floats:
    """(n, 2) points after the shape's TextureTransform, and from the picture's top left corner."""
    change = _held(_held(shape, "appearance"), "textureTransform")
    center, (angle_rad,) = change.vector("center", (0, 0)), change.vector("rotation", (0,))
    turn = np.array([[np.cos(angle_rad), np.sin(angle_rad)], [-np.sin(angle_rad), np.cos(angle_rad)]])
    uvs = (uvs + change.vector("translation", (0, 0)) + center) @ turn * change.vector("scale", (1, 1)) - center
    return np.column_stack([uvs[:, 0], 1 - uvs[:, 1]])


class Materials:
    """Stores each picture once."""

    def __init__(self, gltf: Container) -> None:
        self._gltf = gltf
        self._textures: dict[Node, tuple[int, bool] | None] = {}

    def of(self, shape: Node, *, has_colors: bool, has_uvs: bool) -> dict[str, Any]:
        appearance = _held(shape, "appearance")
        paint = _held(appearance, "material")
        own = paint.held("emissiveTexture" if paint.kind == "UnlitMaterial" else "diffuseTexture", "baseTexture")
        texture = next(iter(own or appearance.held("texture")), None)
        if has_uvs and texture and texture not in self._textures:
            self._textures[texture] = self._store(texture)
        stored = self._textures[texture] if has_uvs and texture else None

        surface: dict[str, Any] = {"metallicFactor": 0, "roughnessFactor": 0.7}
        color, glow = linear(paint.vector("diffuseColor", (0.8, 0.8, 0.8))), paint.vector("emissiveColor", _BLACK)
        if paint.kind == "PhysicalMaterial":  # X3D took it from glTF, so its numbers hold as they are.
            color, glow = paint.vector("baseColor", _WHITE).clip(0, 1), glow.clip(0, 1)
            surface = {f"{name}Factor": _share(paint, name, 1) for name in ("metallic", "roughness")}
        elif paint.kind == "UnlitMaterial":
            color, glow = linear(paint.vector("emissiveColor", _WHITE)), np.zeros(3)
        else:
            color, glow = np.ones(3) if stored else color, linear(glow)
        opacity = 1 - _share(paint, "transparency", 0)
        surface["baseColorFactor"] = [*(_WHITE if has_colors else color.tolist()), opacity]
        if stored:
            surface["baseColorTexture"] = {"index": stored[0]}

        material: dict[str, Any] = {"pbrMetallicRoughness": surface, "doubleSided": True}
        if (mode := appearance.fields.get("alphaMode")) not in ("OPAQUE", "MASK", "BLEND"):
            # A picture's holes are cut out: blending would let a body's far side show through its near side.
            mode = "BLEND" if opacity < 1 else "MASK" if stored and stored[1] else "OPAQUE"
        if mode == "MASK":
            material["alphaCutoff"] = _share(appearance, "alphaCutoff", 0.5)
        if glow.any() and not paint.held("emissiveTexture"):  # Without its picture, all of the shape would glow.
            material["emissiveFactor"] = glow.tolist()
        return material | {"alphaMode": mode}

    def _store(self, texture: Node) -> tuple[int, bool] | None:
        """Its index, and whether it can have holes."""
        head, _, text = "".join(texture.strings("url")[:1]).partition(";base64,")
        if head not in (_PNG, _JPEG):
            return None
        gltf, data = self._gltf, base64.b64decode(text)
        image = gltf.add("images", bufferView=gltf.view(data), mimeType=head.removeprefix("data:"))
        wraps = {f"wrap{axis}": _CLAMP if texture.fields.get(f"repeat{axis}") == "false" else _REPEAT for axis in "ST"}
        has_alpha = head == _PNG and (data.startswith(_PNG_TYPES_WITH_ALPHA, _PNG_COLOR_TYPE_AT) or b"tRNS" in data)
        return gltf.add("textures", source=image, sampler=gltf.add("samplers", **wraps)), has_alpha


def _held(node: Node, field: str) -> Node:
    """An absent node has every default."""
    return next(iter(node.held(field)), Node(""))


def _share(node: Node, field: str, default: float) -> float:
    return float(node.vector(field, (default,)).clip(0, 1)[0])
