"""Copies what a figure is made of, and nothing that could run, react, animate or fetch."""

import base64
import binascii
import re
from pathlib import PurePosixPath

from formats.x3d.figure.triangle_sets import with_plain_triangles
from formats.x3d.scene.graph import MAX_BYTES, Load, local_paths
from formats.x3d.scene.node import Node, SceneError, painted, quoted
from formats.x3d.scene.vocabulary import BOOLEANS, KINDS, STRING_LISTS, STRINGS, usual_field
from formats.x3d.scene.writer import Names, identifier

_PICTURES = {b"\x89PNG": "png", b"\xff\xd8\xff": "jpeg", b"GIF8": "gif", b"RIFF": "webp", b"BM": "bmp"}
_PLAIN_KINDS = {
    **dict.fromkeys(("Anchor", "Collision", "StaticGroup", "LOD", "CADAssembly", "CADLayer"), "Group"),
    "CoordinateDouble": "Coordinate",
}
_HELD_AS = {"skeleton": "children", "skin": "children", "viewpoints": "children", "skinCoord": "coord"}
_HELD_AS |= {"skinNormal": "normal", "value": "metadata"}


def picture_type(data: bytes) -> str | None:
    return next((kind for magic, kind in _PICTURES.items() if data.startswith(magic)), None)


class Cleaner:
    def __init__(self, load: Load) -> None:
        self.files: dict[str, bytes] = {}
        self.missing: dict[str, Node] = {}  # Textures, by their first address.
        self.copies: dict[Node, Node | None] = {}
        self._load, self._names, self._bytes = load, Names(), 0
        self._urls: dict[str, str | None] = {}
        self._textures: dict[tuple[tuple[str, str], ...], Node] = {}

    def clean(self, node: Node) -> Node | None:
        if node not in self.copies:
            self.copies[node] = self._copy(node)
        return self.copies[node]

    def _copy(self, node: Node) -> Node | None:
        if node.kind in ("MultiTexture", "MultiTextureCoordinate") and node.links:
            return self.clean(node.links[0][1])
        kind = _PLAIN_KINDS.get(node.kind, node.kind)
        if kind not in KINDS:
            return None
        fields = {name: _value(node, name) for name in node.fields if name in KINDS[kind].values}
        copy = Node(kind, {name: text for name, text in fields.items() if text}, [], node.label, node.line)
        if kind == "ImageTexture":
            url = self._texture_url(node)
            copy.fields["url"] = quoted([url or ""])
            filters = (own for own in node.held("textureProperties")[:1] if own.kind == "TextureProperties")
            copy.add(*filter(None, map(self.clean, filters)), to="textureProperties")
            return self._textures.setdefault(tuple(copy.fields.items()), copy) if url else None
        # An LOD's first level is its finest.
        for held_in, child in (
            [("children", level) for level in node.held("children")[:1]] if node.kind == "LOD" else node.links
        ):
            if held_in not in KINDS[kind].holds:
                continue
            cleaned = self.clean(child)
            if cleaned and held_in == "skin" and usual_field(cleaned.kind) == "geometry":
                cleaned = painted(cleaned)
            wanted = "texture" if held_in.endswith("Texture") else _HELD_AS.get(held_in, held_in)
            if cleaned and usual_field(cleaned.kind) == wanted:
                copy.add(cleaned, to=held_in)
            elif kind == "Switch" and held_in == "children":
                copy.add(Node("Group"))  # The others keep their numbers.
        copy.links.sort(key=lambda link: link[0] != "metadata")
        return with_plain_triangles(copy)

    def _texture_url(self, node: Node) -> str | None:
        addresses = node.strings("url")
        embedded = [address for address in addresses if address.startswith("data:")]
        for path in [*embedded, *local_paths([address for address in addresses if not address.startswith("data:")])]:
            if path not in self._urls:
                self._urls[path] = self._keep(path, node.line)
            if self._urls[path]:
                return self._urls[path]
        self.missing.update({address[:100]: node for address in addresses[:1]})
        return None

    def _keep(self, path: str, line: int) -> str | None:
        is_embedded = path.startswith("data:")
        try:
            data = base64.b64decode(path.partition(",")[2]) if is_embedded else self._load(path)
        except (binascii.Error, ValueError):
            return None
        if not data or not (kind := picture_type(data)):
            return None
        self._bytes += len(data)
        if self._bytes > MAX_BYTES:
            raise SceneError(line, f"The textures are larger than {MAX_BYTES >> 20} MB.", "Scale them down.")
        url = f"{self._names.unique('texture' if is_embedded else identifier(PurePosixPath(path).stem))}.{kind}"
        self.files[url] = data
        return url


def _value(node: Node, name: str) -> str:
    text = node.fields[name]
    if name in STRING_LISTS or (name, node.kind) == ("value", "MetadataString"):
        return quoted(node.strings(name))
    if name in STRINGS:
        return text
    if name in BOOLEANS:
        return "true" if text.strip().lower() == "true" else "false"
    if name == "image":
        return text if re.fullmatch(r"[\s,0-9a-fA-FxX]*", text) else ""
    node.numbers(name)  # Raises unless they are.
    return " ".join(text.replace(",", " ").split())
