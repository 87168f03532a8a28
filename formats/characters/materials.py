"""A character's materials in one form: glTF's own, the unlit ones, and MToon of either version of VRM."""

from dataclasses import dataclass, field

import numpy as np

from formats.gltf.document import Document, Json, extension
from formats.gltf.materials import linear
from humanoid.arrays import Floats

# Our names for MToon's settings, with its own and their defaults.
_TOON = {
    "shade": ("shadeColorFactor", (0, 0, 0)),
    "shift": ("shadingShiftFactor", 0),
    "toony": ("shadingToonyFactor", 0.9),
    "matcap": ("matcapFactor", (1, 1, 1)),
    "rim": ("parametricRimColorFactor", (0, 0, 0)),
    "rimPower": ("parametricRimFresnelPowerFactor", 5),
    "rimLift": ("parametricRimLiftFactor", 0),
    "outline": ("outlineColorFactor", (0, 0, 0)),
    "outlineLit": ("outlineLightingMixFactor", 1),
    "writesDepth": ("transparentWithZWrite", 0),
}
_TOON_TEXTURES = {"shade": "shadeMultiply", "shift": "shadingShift", "matcap": "matcap", "rim": "rimMultiply"}
_TOON_TEXTURES |= {"outline": "outlineWidthMultiply"}
_OUTLINES = {"worldCoordinates": "outlineWidth", "screenCoordinates": "outlineShare"}
_MODES = "OPAQUE", "MASK", "BLEND"


@dataclass(eq=False)
class Paint:
    """Colours are linear."""

    name: str
    color: Floats  # With its opacity.
    glow: Floats
    metallic: float
    roughness: float
    mode: str
    cutoff: float
    is_two_sided: bool
    is_lit: bool
    base: Json  # The base texture's reference, whose coordinates all of its textures take.
    textures: dict[str, int] = field(default_factory=dict)  # By their use.
    toon: dict[str, Floats] = field(default_factory=dict)
    queue: float = 0  # Among those that blend, a higher one is drawn later.

    @property
    def uv_set(self) -> int:
        return _uv_set(self.base)

    @property
    def order(self) -> tuple[int, bool, float]:
        return _MODES.index(self.mode), not self.toon.get("writesDepth", False), self.queue

    def placed(self, uvs: Floats) -> Floats:
        change = extension(self.base, "KHR_texture_transform")
        cosine, sine = np.cos(angle_rad := change.get("rotation", 0)), np.sin(angle_rad)
        turned: Floats = uvs * change.get("scale", 1) @ np.array([[cosine, -sine], [sine, cosine]])
        turned += np.array(change.get("offset", 0), float)
        return turned


def read_paints(document: Document) -> list[Paint]:
    """The last is glTF's default."""
    old = dict(enumerate(extension(document.json, "VRM").get("materialProperties", ())))
    return [_paint(_upgraded(own, old.get(index, {}))) for index, own in enumerate(document.all("materials"))] + [
        _paint({"pbrMetallicRoughness": {"metallicFactor": 0}})
    ]


def _uv_set(reference: Json) -> int:
    return int((reference | extension(reference, "KHR_texture_transform")).get("texCoord", 0))


def _paint(material: Json) -> Paint:
    surface, extensions = material.get("pbrMetallicRoughness", {}), material.get("extensions") or {}
    if older := extension(material, "KHR_materials_pbrSpecularGlossiness"):
        surface = {"metallicFactor": 0, "roughnessFactor": 1 - older.get("glossinessFactor", 1) / 2}
        surface |= {f"baseColor{part}": older.get(f"diffuse{part}") for part in ("Factor", "Texture")}
    paint = Paint(
        name=str(material.get("name", "")),
        color=np.array(surface.get("baseColorFactor") or (1, 1, 1, 1), float).reshape(4).clip(0, 1),
        glow=np.array(material.get("emissiveFactor", (0, 0, 0)), float)[[0, 1, 2]].clip(0, 1),
        metallic=float(np.clip(surface.get("metallicFactor", 1), 0, 1)),
        roughness=float(np.clip(surface.get("roughnessFactor", 1), 0, 1)),
        mode=_MODES[_MODES.index(material.get("alphaMode", "OPAQUE"))],
        cutoff=float(np.clip(material.get("alphaCutoff", 0.5), 0, 1)),
        is_two_sided=bool(material.get("doubleSided")),
        is_lit={"KHR_materials_unlit", "VRMC_materials_mtoon"}.isdisjoint(extensions),
        base=surface.get("baseColorTexture") or {},
    )
    references = {"base": paint.base, "metallicRoughness": surface.get("metallicRoughnessTexture")}
    references |= {use: material.get(f"{use}Texture") for use in ("normal", "emissive", "occlusion")}
    if "VRMC_materials_mtoon" in extensions:
        toon = extension(material, "VRMC_materials_mtoon")
        paint.toon = {ours: np.array(toon.get(own, usual), float) for ours, (own, usual) in _TOON.items()}
        paint.toon["shiftScale"] = np.array((toon.get("shadingShiftTexture") or {}).get("scale", 1), float)
        if way := _OUTLINES.get(toon.get("outlineWidthMode", "")):
            paint.toon[way] = np.array(toon.get("outlineWidthFactor", 0), float)
        paint.queue = float(toon.get("renderQueueOffsetNumber", 0))
        references |= {ours: toon.get(f"{own}Texture") for ours, own in _TOON_TEXTURES.items()}
    paint.textures = {use: own["index"] for use, own in references.items() if own and _uv_set(own) == paint.uv_set}
    return paint


def _upgraded(material: Json, old: Json) -> Json:
    """VRM 0.x lists the settings of Unity's shaders. This gives the material that VRM 1.0 would have."""
    shader = str(old.get("shader"))
    if shader != "VRM/MToon" and not shader.startswith("VRM/Unlit"):
        return material
    number, vectors = old.get("floatProperties", {}).get, old.get("vectorProperties", {})

    def color(name: str, usual: float) -> list[float]:
        *shown, opacity = vectors.get(name, [usual] * 3 + [1])
        return [*linear(np.array(shown, float)).tolist(), opacity]

    def texture(name: str) -> Json:
        return {} if (index := old.get("textureProperties", {}).get(name)) is None else {"index": index}

    left, bottom, width, height = vectors.get("_MainTex", (0, 0, 1, 1))
    change = {"KHR_texture_transform": {"offset": [left, 1 - height - bottom], "scale": [width, height]}}
    base = texture("_MainTex") and texture("_MainTex") | {"extensions": change}
    words = old.get("keywordMap", {})
    blends = words.get("_ALPHABLEND_ON") or "Transparent" in shader
    toon = {"transparentWithZWrite": bool(blends and (number("_ZWrite") == 1 or "ZWrite" in shader))}
    upgraded = {
        **material,
        "pbrMetallicRoughness": {"baseColorFactor": color("_Color", 1), "baseColorTexture": base},
        "alphaMode": "BLEND" if blends else "MASK" if words.get("_ALPHATEST_ON") or "Cutout" in shader else "OPAQUE",
        "alphaCutoff": number("_Cutoff", 0.5),
    }
    if shader != "VRM/MToon":
        return upgraded | {"extensions": {"KHR_materials_unlit": {}}}
    # The old shader goes from shade to light between these cosines.
    dark = number("_ShadeShift", 0)
    light = 1 + (dark - 1) * number("_ShadeToony", 0.9)
    settings = {
        "renderQueueOffsetNumber": old.get("renderQueue", 0),
        "shadeColorFactor": color("_ShadeColor", 0.85)[:3],
        "shadeMultiplyTexture": texture("_ShadeTexture"),
        "shadingShiftFactor": -(light + dark) / 2,
        "shadingToonyFactor": 1 - (light - dark) / 2,
        "matcapTexture": texture("_SphereAdd"),
        "rimMultiplyTexture": texture("_RimTexture"),
        "parametricRimColorFactor": color("_RimColor", 0)[:3],
        "parametricRimFresnelPowerFactor": number("_RimFresnelPower", 1),
        "parametricRimLiftFactor": number("_RimLift", 0),
        "outlineWidthMode": dict(enumerate(_OUTLINES, 1)).get(number("_OutlineWidthMode", 0), "none"),
        "outlineWidthFactor": number("_OutlineWidth", 0) / (200 if number("_OutlineWidthMode") == 2 else 100),
        "outlineWidthMultiplyTexture": texture("_OutlineWidthTexture"),
        "outlineColorFactor": color("_OutlineColor", 0)[:3],
        "outlineLightingMixFactor": number("_OutlineLightingMix", 1) * (number("_OutlineColorMode") == 1),
    }
    return upgraded | {
        "doubleSided": number("_CullMode", 2) == 0,
        "normalTexture": texture("_BumpMap"),
        "emissiveTexture": texture("_EmissionMap"),
        "emissiveFactor": color("_EmissionColor", 0),
        "extensions": {"VRMC_materials_mtoon": toon | settings},
    }
