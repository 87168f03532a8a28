"""Turns a file's statements into a graph: USEs are joined, prototypes expanded and Inlines read. Nothing is run."""

import gzip
import io
import posixpath
import zlib
from collections import ChainMap
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from urllib.parse import unquote

from formats.x3d.scene.node import Node, SceneError, numbers, quoted, refuse_excess
from formats.x3d.scene.vocabulary import KINDS, usual_field
from formats.x3d.scene.vrml_reader import read_vrml
from formats.x3d.scene.xml_reader import read_xml

Load = Callable[[str], bytes | None]  # Gives the file at a relative path, which never has "..", if there is one.

MAX_BYTES = 64 * 2**20  # Of a figure with its Inlines, unzipped; and of its textures together.
_MAX_EXPANDED_BYTES = 4 * MAX_BYTES  # Of field text, counting each USE and each instance of a prototype.
_MAX_ADDRESSES = 8  # Tried from one url field.
_H_ANIM = {f"HAnim{kind}".lower(): f"HAnim{kind}" for kind in ("Humanoid", "Joint", "Segment", "Site", "Displacer")}
_SPELLINGS = {kind.lower(): kind for kind in (*KINDS, "HAnimMotion", "Inline", "Scene")}
_FIELD_SPELLINGS = {name.lower(): name for kind in KINDS.values() for name in kind.values}
_OLDER_FIELDS = {"humanoidBody": "skeleton", "choice": "children", "level": "children"}
_LISTS = {"HAnimJoint": "joints", "HAnimSegment": "segments", "HAnimSite": "sites"}


@dataclass
class Scene:
    root: Node = field(default_factory=lambda: Node("Scene"))
    is_xml: bool = False
    redefined: list[tuple[Node, Node]] = field(default_factory=list)  # Nodes with one DEF: the earlier, the later.
    dangling: list[Node] = field(default_factory=list)  # USEs of nothing.
    unread: list[Node] = field(default_factory=list)  # Inlines and prototypes that are not beside the file.


def read_scene(data: bytes, load: Load) -> Scene:
    builder = _Builder(load)
    statements = builder.statements(data)
    builder.scene.is_xml = statements.kind == "XML"
    builder.fill(builder.scene.root, statements, _Scope(), 0)
    _measure(builder.scene.root, {}, 0)
    return builder.scene


def local_paths(addresses: list[str], folder: str = "") -> Iterator[str]:
    """Where to look inside the figure's folder: at each relative address, then for its last name alone."""
    paths = [unquote(address).replace("\\", "/") for address in addresses[:_MAX_ADDRESSES] if len(address) < 1000]
    for path in dict.fromkeys([*paths, *map(posixpath.basename, paths)]):
        inside = posixpath.normpath(posixpath.join(folder, path))
        if inside.isprintable() and ":" not in inside and inside.split("/")[0] not in ("", ".", ".."):
            yield inside


@dataclass
class _Scope:
    labels: dict[str, Node] = field(default_factory=dict)
    prototypes: ChainMap[str, tuple[Node, "_Scope"]] = field(default_factory=ChainMap)
    arguments: Node = field(default_factory=lambda: Node(""))  # The instance whose body is being expanded.
    files: tuple[str, ...] = ()  # The Inlines that led here.
    radians_per_unit: float = 1.0

    @property
    def folder(self) -> str:
        return posixpath.dirname(self.files[-1]) if self.files else ""


class _Builder:
    def __init__(self, load: Load) -> None:
        self.load, self.scene, self.count, self.bytes_left = load, Scene(), 0, MAX_BYTES
        self.unfinished: set[Node] = set()
        self.beside: dict[str, Node | None] = {}

    def statements(self, data: bytes) -> Node:
        if data.startswith(b"\x1f\x8b"):
            try:
                data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(self.bytes_left + 1)
            except (OSError, EOFError, zlib.error):
                raise SceneError(1, "Its gzip data is damaged or cut short.", "Copy it again.") from None
        self.bytes_left -= len(data)
        if self.bytes_left < 0:
            raise SceneError(1, f"It is larger than {MAX_BYTES >> 20} MB.", "Reduce its meshes or drop its animations.")
        encoding = "utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"
        opening = data[:4096].decode(encoding, "replace").lstrip().upper()
        if opening.startswith("<"):
            blank = data[: len(data) - len(data.lstrip())]
            return read_xml(data.lstrip().replace(b">", b">" + blank, 1) if blank else data)
        if opening.startswith("#") and not opening.startswith("#VRML V1"):
            return read_vrml(io.TextIOWrapper(io.BytesIO(data), encoding, "replace").read())
        raise SceneError(1, "It is neither X3D XML nor VRML97.", "Export the figure as .x3d or .wrl.")

    def fill(self, node: Node, written: Node, scope: _Scope, depth: int, into: str = "") -> None:
        """Give `node` what is written inside `written`, all in the field `into` if that is given."""
        for held_in, child in written.links:
            self.count += 1
            refuse_excess(child.line, depth, self.count)
            if child.kind in ("X3D", "x3d", "head", "Scene", "scene"):
                self.fill(node, child, scope, depth + 1)
            elif child.kind == "unit" and child.fields.get("category") == "angle":
                scope.radians_per_unit = float(child.vector("conversionFactor", (1.0,))[0])
            elif child.kind == "unit" and child.fields.get("category") == "length":
                node.fields["scale"] = numbers(child.vector("conversionFactor", (1.0,)).repeat(3), 9)
            elif child.kind in ("ProtoDeclare", "ExternProtoDeclare"):
                scope.prototypes[child.name] = child, scope
            elif child.kind == "IS":
                for _, connect in child.links:
                    self.connect(node, connect, scope.arguments)
            elif child.kind == "fieldValue":
                if "value" in child.fields:
                    node.fields[child.name] = child.fields["value"]
                self.fill(node, child, scope, depth + 1, child.name)
            elif built := self.build(child, scope, depth + 1):
                node.add(built, to=into or held_in or _unstated_field(node, built, "USE" in child.fields))

    def connect(self, node: Node, connect: Node, arguments: Node) -> None:
        ours, theirs = connect.fields.get("nodeField", ""), connect.fields.get("protoField", "")
        if theirs in arguments.fields:
            node.fields[ours] = arguments.fields[theirs]
        node.add(*arguments.held(theirs), to=ours)
        self.count += len(arguments.links)

    def build(self, written: Node, scope: _Scope, depth: int) -> Node | None:
        if "USE" in written.fields:
            used = scope.labels.get(written.fields["USE"])
            if used is None:
                self.scene.dangling.append(written)
            return None if used in self.unfinished else used  # A Script may name its own ancestor.
        node = Node(written.kind, label=written.label, line=written.line)
        if written.kind != "ProtoInstance":
            node.fields.update(written.fields)
        if node.label:
            if node.label in scope.labels:
                self.scene.redefined.append((scope.labels[node.label], node))
            scope.labels[node.label] = node
        kind = written.name if written.kind == "ProtoInstance" else written.kind
        # The H-Anim prototypes stand for the nodes of those names, whatever their bodies do.
        native = _H_ANIM.get("hanim" + kind.lower().removeprefix("hanim"))
        is_instance = not native and kind in scope.prototypes
        node.kind = native or (kind if is_instance else _SPELLINGS.get(kind.lower(), kind))
        self.unfinished.add(node)
        self.fill(node, written, scope, depth)
        if is_instance:
            self.expand(node, *scope.prototypes[kind], depth + 2)
        else:
            self.settle(node, scope, depth)
        self.unfinished.remove(node)
        return node

    def settle(self, node: Node, scope: _Scope, depth: int) -> None:
        node.fields = {_FIELD_SPELLINGS.get(name.lower(), name): text for name, text in node.fields.items()}
        node.links = [(_OLDER_FIELDS.get(held_in, held_in), child) for held_in, child in node.links]
        if scope.radians_per_unit != 1:
            for name in {"rotation", "scaleOrientation", "orientation", "creaseAngle"} & node.fields.keys():
                values = node.numbers(name)
                values[-1:] *= scope.radians_per_unit
                node.fields[name] = numbers(values, 7)
        if node.kind == "ImageTexture" and scope.folder:
            addresses = node.strings("url")
            node.fields["url"] = quoted([*local_paths(addresses, scope.folder), *addresses])
        if node.kind == "Inline":
            node.kind = "Transform"
            if found := self.read_beside(node, scope):
                self.fill(node, found[0], found[1], depth + 2)
            else:
                self.scene.unread.append(node)

    def read_beside(self, node: Node, scope: _Scope) -> tuple[Node, _Scope] | None:
        for path in local_paths([address.partition("#")[0] for address in node.strings("url")], scope.folder):
            if path not in self.beside:
                data = self.load(path)
                try:
                    self.beside[path] = None if data is None else self.statements(data)
                except SceneError as error:
                    problem = f"In {path}, line {error.line}: {error.problem}"
                    raise SceneError(node.line, problem, error.cure) from None
            if (statements := self.beside[path]) and path not in scope.files:
                return statements, _Scope(files=(*scope.files, path))
        return None

    def expand(self, node: Node, declared: Node, home: _Scope, depth: int) -> None:
        """Make `node`, which holds an instance's arguments, into the first node of the prototype's body."""
        if declared.kind == "ExternProtoDeclare":
            if not (found := self.read_beside(declared, home)):
                node.kind, node.fields = "ProtoInstance", {"url": declared.fields.get("url", "")}
                self.scene.unread.append(node)
                return
            self.fill(Node(""), *found, depth)
            wanted, offered = declared.strings("url")[0].partition("#")[2], found[1].prototypes
            if not offered:
                return
            declared, home = offered.get(wanted) or next(iter(offered.values()))
        parts = {part.kind: part for _, part in declared.links}
        arguments = Node("", dict(node.fields), list(node.links))
        inner = replace(home, labels={}, prototypes=home.prototypes.new_child(), arguments=arguments)
        for _, default in parts.get("ProtoInterface", Node("")).links:
            self.count += 1
            if default.name not in node.fields and not node.held(default.name):
                if "value" in default.fields:
                    arguments.fields[default.name] = default.fields["value"]
                self.fill(arguments, default, inner, depth, default.name)
        body = Node("")
        self.fill(body, parts.get("ProtoBody", Node("")), inner, depth)
        if body.links:
            first = body.links[0][1]
            node.kind, node.fields, node.links = first.kind, first.fields, first.links


def _unstated_field(parent: Node, child: Node, is_used: bool) -> str:
    """Many files leave out the containerField that a humanoid's children need."""
    if parent.kind == "MetadataSet":
        return "value"
    if parent.kind == "HAnimHumanoid":
        if is_used and child.kind in _LISTS:
            return _LISTS[child.kind]
        meant = {"Coordinate": "skinCoord", "Normal": "skinNormal", "Shape": "skin", "Viewpoint": "viewpoints"}
        return meant.get(child.kind, usual_field(child.kind).replace("children", "skeleton"))
    return usual_field(child.kind)


def _measure(node: Node, known: dict[Node, tuple[int, int, int]], depth: int) -> tuple[int, int, int]:
    """Height, nodes and bytes once every USE is drawn, as a few lines of USEs can stand for billions."""
    if node not in known:
        refuse_excess(node.line, depth, 0)
        height, count, size = 0, 1, sum(map(len, node.fields.values()))
        for held_in, child in node.links:
            its_height, its_count, its_size = _measure(child, known, depth + 1)
            height = max(height, its_height + 1)
            if node.kind != "HAnimHumanoid" or held_in not in _LISTS.values():
                count, size = count + its_count, size + its_size
        refuse_excess(node.line, height, count)
        if size > _MAX_EXPANDED_BYTES:
            problem = f"With every USE, this is more than {_MAX_EXPANDED_BYTES >> 20} MB."
            raise SceneError(node.line, problem, "Reduce its meshes.")
        known[node] = height, count, size
    return known[node]
