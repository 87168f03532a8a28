"""What a character has and H-Anim lacks. It is kept in the humanoid's metadata, as docs/characters.md describes."""

from collections.abc import Iterable, Mapping

from formats.x3d.scene.node import Node, quoted
from humanoid.followers import Follower, parse_followers

_SET_NAME = "character"


def rigging_node(lists: Mapping[str, Iterable[str]]) -> Node:
    """Its presence tells our browser code to draw the skin itself."""
    members = (Node("MetadataString", {"name": name, "value": quoted(rows)}) for name, rows in lists.items())
    return Node("MetadataSet", {"name": _SET_NAME}).add(*members, to="value")


def has_rigging(humanoid: Node) -> bool:
    return any(node.name == _SET_NAME for node in humanoid.held("metadata"))


def followers_of(humanoid: Node) -> tuple[Follower, ...]:
    members = (member for node in humanoid.held("metadata") if node.name == _SET_NAME for member in node.held("value"))
    rows = (row for member in members if member.name == "followers" for row in member.strings("value"))
    return parse_followers(rows, [joint.name for joint in humanoid.find("HAnimJoint")])
