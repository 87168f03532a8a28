"""Writes a graph of nodes as an X3D 4 document."""

import re
from collections import Counter

from lxml import etree

from formats.x3d.scene.node import Node
from formats.x3d.scene.vocabulary import usual_field

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def document(*nodes: Node) -> bytes:
    root = etree.Element("X3D", profile="Immersive", version="4.0")
    head = etree.SubElement(root, "head")
    etree.SubElement(head, "component", name="HAnim", level="3")
    etree.SubElement(head, "meta", name="generator", content="hanim-live")
    scene = Node("Scene").add(*nodes)
    labels = _labels(scene)
    written: set[Node] = set()

    def write(node: Node, held_in: str, parent: etree._Element) -> None:
        element = etree.SubElement(parent, node.kind)
        if node.kind == "ROUTE":
            for name, text in [*((end, labels[target]) for end, target in node.links), *node.fields.items()]:
                element.set(name, text)
            return
        if node in labels:
            element.set("USE" if node in written else "DEF", labels[node])
        if held_in != usual_field(node.kind) or node.kind.startswith("Metadata") or node.kind == "HAnimMotion":
            element.set("containerField", held_in)
        if node not in written:
            written.add(node)
            for name, text in node.fields.items():
                element.set(name, _NOT_XML.sub(" ", text))
            for child_held_in, child in node.links:
                write(child, child_held_in, element)

    write(scene, "children", root)
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True)


def route(start: Node, from_field: str, end: Node, to_field: str) -> Node:
    """Both nodes must come before it in the document."""
    return Node("ROUTE", {"fromField": from_field, "toField": to_field}, [("fromNode", start), ("toNode", end)])


def identifier(text: str) -> str:
    """Text as a name that XML, X3D and BVH all accept."""
    word = re.sub(r"[^\w-]", "_", text[:100], flags=re.ASCII)
    return word if re.match("[A-Za-z_]", word) else f"_{word}"


class Names:
    """Gives out each name once. A second asker gets a number after it."""

    def __init__(self) -> None:
        self._asked: Counter[str] = Counter()

    def unique(self, wanted: str) -> str:
        name = wanted
        while name in self._asked:
            self._asked[wanted] += 1
            name = f"{wanted}-{self._asked[wanted]}"
        self._asked[name] = 1
        return name


def _labels(scene: Node) -> dict[Node, str]:
    """A DEF for each node that has one or is used twice. Joints choose first, as programs find them by it."""
    nodes, names = list(scene.walk()), Names()
    uses = Counter(child for node in nodes for _, child in node.links)
    return {
        node: names.unique(identifier(node.label or node.kind))
        for node in sorted(nodes, key=lambda node: node.kind != "HAnimJoint")
        if node.label or uses[node] > 1
    }
