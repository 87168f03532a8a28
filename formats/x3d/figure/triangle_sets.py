"""Strips, fans and quads as plain triangles: X3DOM's usual build lacks most, and quads lie outside our X3D profile."""

import numpy as np

from formats.x3d.scene.node import Node, numbers
from humanoid.arrays import Ints

_COUNTED_BY = {"TriangleFanSet": "fanCount", "TriangleStripSet": "stripCount"}
_KINDS = {*_COUNTED_BY, "IndexedTriangleFanSet", "IndexedTriangleStripSet", "QuadSet", "IndexedQuadSet"}


def with_plain_triangles(node: Node) -> Node:
    """Any other node is returned as it is."""
    if node.kind not in _KINDS:
        return node
    count = sum(len(coord.numbers("point", 3)) for coord in node.held("coord")[:1])
    listed = node.indices("index") if node.kind.startswith("Indexed") else np.arange(count)
    corners = listed[_places(node, listed)]
    fields = {name: text for name, text in node.fields.items() if name in ("ccw", "solid", "normalPerVertex")}
    fields["index"] = numbers(corners[((corners >= 0) & (corners < count)).all(axis=1)], 0)
    # Normals by face no longer fit the faces. Without them a player shades each triangle flat, as they did.
    links = [link for link in node.links if link[0] != "normal" or fields.get("normalPerVertex") != "false"]
    return Node("IndexedTriangleSet", fields, links, node.label, node.line)


def _places(node: Node, listed: Ints) -> Ints:
    """The (triangles, 3) corners, as positions in `listed`."""
    if node.kind.endswith("QuadSet"):
        return np.arange(len(listed) // 4 * 4).reshape(-1, 4)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
    if node.kind in _COUNTED_BY:
        starts = np.append(0, node.indices(_COUNTED_BY[node.kind]).clip(0).cumsum())
        lasts = np.arange(min(starts[-1], len(listed)))
    else:
        starts, lasts = np.append(0, np.flatnonzero(listed < 0) + 1), np.flatnonzero(listed >= 0)
    firsts = starts[np.searchsorted(starts, lasts, "right") - 1]
    firsts, lasts = firsts[lasts >= firsts + 2], lasts[lasts >= firsts + 2]
    if "Fan" in node.kind:
        return np.column_stack([firsts, lasts - 1, lasts])
    is_odd = (lasts - firsts) % 2  # Every other triangle of a strip is listed the other way round.
    return np.column_stack([lasts - 2 + is_odd, lasts - 1 - is_odd, lasts])
