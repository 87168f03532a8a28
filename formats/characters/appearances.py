"""A character's materials and pictures as X3D's nodes."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from formats.characters.limits import MAX_PIXELS, MAX_SIDE_PX, refuse_over
from formats.characters.materials import Paint
from formats.gltf.document import Document
from formats.gltf.materials import shown
from formats.gltf.pictures import DAMAGE, opened, portable, source_of
from formats.soundness import check_numbers
from formats.x3d.figure.cleaning import picture_type
from formats.x3d.scene.node import Node, numbers, quoted
from humanoid.errors import listed

# With these, the figure's file stays within a figure's limits, and its textures fit any graphics card.
_KEPT_BYTES, _KEPT_SIDE_PX = 32 * 2**20, 4096
_CLAMP, _NEAREST = 33071, 9728
_PHYSICAL_USES = "base", "emissive", "metallicRoughness", "normal", "occlusion"


class Appearances:
    def __init__(self, document: Document, paints: Sequence[Paint]) -> None:
        self.files: dict[str, bytes] = {}
        self.notes: list[str] = []
        self.spares = Node("Switch", {"whichChoice": "-1"})  # Holds the textures for which X3D has no field.
        self._document = document
        self._nodes: dict[int, Node | None] = {}
        self._spare_places: dict[Node, int] = {}
        textures = {texture for paint in paints for texture in _textures_of(paint).values()}
        sources = {source_of(document.json["textures"][texture]) for texture in textures}
        if None in sources:
            self.notes.append("Its KTX2 or AVIF textures are left out. Export it with PNG, JPEG or WebP textures.")
        self._urls = self._keep_pictures(sorted(source for source in sources if source is not None))

    def of(self, paint: Paint, *, has_colors: bool) -> Node:
        """With colours by point, which X3D puts in place of the material's, those must include the paint's."""
        textures = {use: node for use, index in _textures_of(paint).items() if (node := self._texture(index))}
        color = np.ones(3) if has_colors else paint.color[:3]
        check_numbers(paint.color, paint.glow, np.array([paint.metallic, paint.roughness, paint.cutoff]))
        if paint.is_lit:
            fields = {"baseColor": numbers(color, 4), "emissiveColor": numbers(paint.glow, 4)}
            fields |= {"metallic": f"{paint.metallic:.4g}", "roughness": f"{paint.roughness:.4g}"}
            material = Node("PhysicalMaterial", fields)
            material.links += [(f"{use}Texture", textures[use]) for use in _PHYSICAL_USES if use in textures]
        else:
            material = Node("UnlitMaterial", {"emissiveColor": numbers(shown(color), 4)})
            material.links += [("emissiveTexture", textures.pop("base"))] if "base" in textures else []
        if paint.mode != "OPAQUE":
            material.fields["transparency"] = f"{1 - paint.color[3]:.4f}"
        appearance = Node("Appearance", {"alphaMode": paint.mode, "alphaCutoff": f"{paint.cutoff:.4f}"})
        if paint.toon:
            check_numbers(*paint.toon.values())
            terms = [f"{name}={numbers(value, 5)}" for name, value in (paint.toon | {"glow": paint.glow}).items()]
            terms += [f"{use}Texture={self._spare(node)}" for use, node in textures.items()]
            appearance.add(Node("MetadataString", {"name": "toon", "value": quoted(terms)}), to="metadata")
        return appearance.add(material, to="material")

    def _spare(self, texture: Node) -> int:
        if texture not in self._spare_places:
            self._spare_places[texture] = len(self._spare_places)
            self.spares.add(Node("Shape").add(Node("Appearance").add(texture, to="texture"), to="appearance"))
        return self._spare_places[texture]

    def _texture(self, index: int) -> Node | None:
        texture = self._document.json["textures"][index]
        if (source := source_of(texture)) not in self._urls or source is None:
            return None
        sampler = self._document.json["samplers"][texture["sampler"]] if "sampler" in texture else {}
        fields = {f"repeat{axis}": "false" for axis in "ST" if sampler.get(f"wrap{axis}") == _CLAMP}
        fields["url"] = quoted([self._urls[source]])
        is_blocky = sampler.get("magFilter") == _NEAREST
        same = (node for node in self._nodes.values() if node and node.fields == fields)
        if (node := next(same, None)) is None:
            filters = {"magnificationFilter": "NEAREST_PIXEL" if is_blocky else "AVG_PIXEL", "generateMipMaps": "true"}
            properties = Node("TextureProperties", filters | {"minificationFilter": "AVG_PIXEL_AVG_MIPMAP"})
            properties.fields |= {f"boundaryMode{name[-1]}": "CLAMP_TO_EDGE" for name in fields if name != "url"}
            node = self._nodes[index] = Node("ImageTexture", fields).add(properties, to="textureProperties")
        return node

    def _keep_pictures(self, sources: list[int]) -> dict[int, str]:
        found = {source: self._document.picture(source) or b"" for source in sources}
        try:
            pictures = {source: picture for source, data in found.items() if (picture := opened(data))}
            widest_px = max((max(picture.size) for picture in pictures.values()), default=0)
        except Image.DecompressionBombError:
            pictures, widest_px = {}, MAX_SIDE_PX + 1
        refuse_over(widest_px, MAX_SIDE_PX, "pixels along a picture's side")
        refuse_over(sum(own.width * own.height for own in pictures.values()), MAX_PIXELS, "pixels in its pictures")
        shrinks = {source: 1 + (max(picture.size) > _KEPT_SIDE_PX) for source, picture in pictures.items()}
        sizes = {source: len(found[source]) / shrink**2 for source, shrink in shrinks.items()}
        while sum(sizes.values()) > _KEPT_BYTES:
            largest = max(sizes, key=sizes.__getitem__)
            shrinks[largest], sizes[largest] = 2 * shrinks[largest], sizes[largest] / 4
        urls = {}
        for source, shrink in shrinks.items():
            try:
                data = portable(found[source], pictures.pop(source), shrink)
            except DAMAGE:
                continue
            urls[source] = f"texture-{source}.{picture_type(data)}"
            self.files[urls[source]] = data
        images = self._document.all("images")
        if lost := [images[own].get("uri") or images[own].get("name") or own for own in sources if own not in urls]:
            self.notes.append(f"These textures are not PNG, JPEG or WebP pictures in its folder: {listed(lost)}.")
        if count := sum(shrink > 1 for shrink in shrinks.values()):
            self.notes.append(f"{count} of its textures are shown at a smaller size.")
        return urls


def _textures_of(paint: Paint) -> dict[str, int]:
    """Only those that show."""
    if paint.is_lit:
        return paint.textures
    idle = ("metallicRoughness", "occlusion", *(() if paint.glow.any() else ["emissive"]))
    return {use: index for use, index in paint.textures.items() if use == "base" or (paint.toon and use not in idle)}
