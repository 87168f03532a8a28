"""Reads the tables of VRM 0.x and of VRM 1.0 into one form. A file that is no VRM has empty ones."""

import math

from formats.gltf.character import Target
from formats.gltf.document import Document, Json, extension
from humanoid import vrm

_BONES_0 = {joint: name[0].lower() + name[1:] for joint, name in vrm.BONES.items()}
# VRM 1.0's name for each of H-Anim's joints. It names the thumb's bones anew.
BONES = {
    joint: name.replace("ThumbProximal", "ThumbMetacarpal").replace("ThumbIntermediate", "ThumbProximal")
    for joint, name in _BONES_0.items()
}
# The presets of VRM 0.x that VRM 1.0 spells otherwise.
PRESETS = {
    **{"a": "aa", "i": "ih", "u": "ou", "e": "ee", "o": "oh", "blink_l": "blinkLeft", "blink_r": "blinkRight"},
    **{"joy": "happy", "sorrow": "sad", "fun": "relaxed"},
    **{f"look{way.lower()}": f"look{way}" for way in ("Up", "Down", "Left", "Right")},
}
# H-Anim's keys for `info`, with the fields of either version that hold them. Other fields keep their names.
_INFO_KEYS = {"author": "authorName", "authors": "authorName", "copyrightInformation": "copyright"}
_INFO_KEYS |= {"version": "humanoidVersion", "name": "title"}
_USUAL_GAZE_DEG = 10.0


class Vrm:
    def __init__(self, document: Document) -> None:
        self.old, self.new = extension(document.json, "VRM"), extension(document.json, "VRMC_vrm")
        self.old = {} if self.new else self.old
        self._document = document

    def __bool__(self) -> bool:
        return bool(self.old or self.new)

    def joints(self) -> dict[str, int]:
        """The node of each H-Anim joint."""
        listed = (self.old or self.new).get("humanoid", {}).get("humanBones", {})
        bones = {bone.get("bone"): bone for bone in listed} if self.old else listed
        nodes = {joint: bones.get(name, {}).get("node") for joint, name in (_BONES_0 if self.old else BONES).items()}
        way = self.old.get("firstPerson", {}).get("lookAtTypeName") or self.new.get("lookAt", {}).get("type")
        idle = vrm.EYES if way in ("BlendShape", "expression") else ()
        return {joint: node for joint, node in nodes.items() if node not in (None, -1) and joint not in idle}

    def gaze_rad(self) -> tuple[float, float]:
        """How far the eyes' bones may turn, about X and about Y."""

        def most_rad(*ways: str) -> float:
            old, new = self.old.get("firstPerson", {}), self.new.get("lookAt", {})
            ranges = (old.get(f"lookAt{way}") or new.get(f"rangeMap{way}") or {} for way in ways)
            return math.radians(max(own.get("yRange", own.get("outputScale", _USUAL_GAZE_DEG)) for own in ranges))

        return most_rad("VerticalDown", "VerticalUp"), most_rad("HorizontalInner", "HorizontalOuter")

    def expressions(self) -> dict[str, dict[Target, float]]:
        """Each expression's morph targets with their weights. Presets have VRM 1.0's names."""
        found = {}
        for name, expression in self._listed().items():
            binds = expression.get("binds") or expression.get("morphTargetBinds") or ()
            found[name] = {
                (bind["mesh"] if self.old else self._document.json["nodes"][bind["node"]].get("mesh"), bind["index"]): (
                    float(bind.get("weight", 0)) / (100 if self.old else 1)
                )
                for bind in binds
            }
        return found

    def painted_expressions(self) -> list[str]:
        """Those that change a material."""
        ways = "materialValues", "materialColorBinds", "textureTransformBinds"
        return [name for name, expression in self._listed().items() if any(map(expression.get, ways))]

    def info(self) -> dict[str, str]:
        """Who made it, and its licence."""
        meta = (self.old or self.new).get("meta", {})
        told = {
            _INFO_KEYS.get(key, key): ", ".join(map(str, value)) if isinstance(value, list) else str(value)
            for key, value in meta.items()
            if key not in ("texture", "thumbnailImage") and value not in ("", [], None)
        }
        licence = [told[key] for key in ("licenseName", "licenseUrl", "otherLicenseUrl") if key in told]
        return told | ({"usageRestrictions": " ".join(licence)} if licence else {})

    def _listed(self) -> dict[str, Json]:
        if self.new:
            listed = self.new.get("expressions", {})
            return {**listed.get("custom", {}), **listed.get("preset", {})}
        named = {}
        for group in self.old.get("blendShapeMaster", {}).get("blendShapeGroups", ()):
            preset = str(group.get("presetName") or "unknown").lower()
            named[str(group.get("name")) if preset == "unknown" else PRESETS.get(preset, preset)] = group
        return named
