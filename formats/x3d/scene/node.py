"""A node of a scene, whatever its encoding, and the values of its fields."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np

from humanoid.arrays import Floats, Ints
from humanoid.errors import HanimLiveError

MAX_DEPTH = 200  # LOA 4 nests 40 joints, and prototypes double that.
MAX_NODES = 200_000  # Counting each USE as the whole of what it names.
QUOTED = r'"[^"\\]*+(?:\\.[^"\\]*+)*+"'


class SceneError(HanimLiveError):
    """A fault at a line of a file. Whoever opened the file adds its name."""

    def __init__(self, line: int, problem: str, cure: str) -> None:
        super().__init__(f"line {line}: {problem} {cure}")
        self.line, self.problem, self.cure = line, problem, cure


@dataclass(slots=True, eq=False)
class Node:
    """A USE is the same object in a second place."""

    kind: str
    fields: dict[str, str] = field(default_factory=dict)  # As X3D's XML encoding spells the values.
    links: list[tuple[str, "Node"]] = field(default_factory=list)  # Each child, with the field that holds it.
    label: str = ""  # Its DEF.
    line: int = 0

    @property
    def name(self) -> str:
        return self.fields.get("name", "").strip()

    def add(self, *children: "Node", to: str = "children") -> "Node":
        self.links.extend((to, child) for child in children)
        return self

    def held(self, *fields: str) -> list["Node"]:
        return [child for held_in, child in self.links if held_in in fields]

    def walk(self) -> Iterator["Node"]:
        """This node and all below it, once each, in the file's order."""
        seen, waiting = set(), [self]
        while waiting:
            node = waiting.pop()
            if node not in seen:
                seen.add(node)
                yield node
                waiting.extend(child for _, child in reversed(node.links))

    def find(self, kind: str) -> list["Node"]:
        return [node for node in self.walk() if node.kind == kind]

    def numbers(self, name: str, width: int = 1) -> Floats:
        """A list of numbers, or of (n, width) tuples."""
        try:
            values = np.fromstring(self.fields.get(name, "").replace(",", " ").strip(), sep=" ")
        except ValueError:
            values = np.array([np.nan])
        if not (np.abs(values) < 1e30).all():
            raise SceneError(self.line, f"The {name} of {self.kind} is not all numbers.", "Write them as in -0.25.")
        if len(values) % width:
            problem = f"The {name} of {self.kind} has {len(values)} numbers."
            raise SceneError(self.line, problem, f"Give them in groups of {width}.")
        return values if width == 1 else values.reshape(-1, width)

    def indices(self, name: str) -> Ints:
        return self.numbers(name).clip(-(2**31), 2**31).astype(np.int64)

    def vector(self, name: str, default: tuple[float, ...]) -> Floats:
        values = self.numbers(name)
        if len(values) not in (0, len(default)):
            raise SceneError(
                self.line, f"The {name} of {self.kind} has {len(values)} numbers.", f"Give {len(default)}."
            )
        return values if len(values) else np.array(default, float)

    def strings(self, name: str) -> list[str]:
        text = self.fields.get(name, "").strip()
        if not text.startswith('"'):  # Players take a bare value as one string.
            return [text] if text else []
        return [unquoted(string) for string in re.findall(QUOTED, text, re.DOTALL)]


def unquoted(string: str) -> str:
    return re.sub(r'\\(["\\])', r"\1", string[1:-1])


def quoted(strings: Iterable[str]) -> str:
    return " ".join('"' + re.sub(r'(["\\])', r"\\\1", string) + '"' for string in strings)


def numbers(values: Floats | Ints, decimals: int) -> str:
    """An X3D field's text, without trailing zeros."""
    return " ".join([f"{value:.12g}" for value in (values.round(decimals) + 0).ravel().tolist()])


def refuse_excess(line: int, depth: int, count: int) -> None:
    if depth > MAX_DEPTH:
        raise SceneError(line, f"Nodes nest more than {MAX_DEPTH} deep.", "Flatten the groups around the figure.")
    if count > MAX_NODES:
        raise SceneError(line, f"There are more than {MAX_NODES} nodes.", "Save the figure alone, or simplify it.")


def painted(geometry: Node, **material: str) -> Node:
    """A Shape with a Material of its own."""
    appearance = Node("Appearance").add(Node("Material", material), to="material")
    return Node("Shape").add(appearance, to="appearance").add(geometry, to="geometry")
