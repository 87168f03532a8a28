"""How large a character may be. The counts come from its JSON, so that nothing is unpacked before it is refused."""

from formats.gltf.document import Document
from formats.motions.clip import MotionError

MAX_BYTES = 256 * 2**20
MAX_NODES = 10_000
MAX_PRIMITIVES = 2000
MAX_POINTS = 1_000_000
MAX_TRIANGLES = 1_000_000
MAX_MORPH_TARGETS = 1000
MAX_MOVES = 10_000_000  # Of one point by one morph target.
MAX_PICTURES = 500
MAX_SIDE_PX = 8192
MAX_PIXELS = 1 << 30  # Of all its pictures.
MAX_COLLIDERS = 500


def refuse_over(count: float, most: int, what: str) -> None:
    if count > most:
        raise MotionError(f"It has more than {most:,} {what}, the limit for a character. Simplify it.")


def check_counts(document: Document) -> None:
    nodes, accessors = document.all("nodes"), document.all("accessors")
    refuse_over(len(nodes), MAX_NODES, "nodes")
    refuse_over(len(document.all("images")), MAX_PICTURES, "pictures")
    meshes = [document.json["meshes"][node["mesh"]] for node in nodes if "mesh" in node]
    refuse_over(sum(len(mesh["primitives"]) for mesh in meshes), MAX_PRIMITIVES, "primitives")
    primitives = [primitive for mesh in meshes for primitive in mesh["primitives"]]
    points = [primitive["attributes"]["POSITION"] for primitive in primitives]
    refuse_over(sum(abs(accessors[index]["count"]) for index in {*points}), MAX_POINTS, "points")
    corners = (accessors[own.get("indices", index)]["count"] for own, index in zip(primitives, points, strict=True))
    refuse_over(sum(map(abs, corners)) / 3, MAX_TRIANGLES, "triangles")
    targets = (max((len(own.get("targets", ())) for own in mesh["primitives"]), default=0) for mesh in meshes)
    refuse_over(sum(targets), MAX_MORPH_TARGETS, "morph targets")
