"""A glTF document and its one buffer."""

import json
import re
import struct
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from humanoid import rotations
from humanoid.arrays import Floats
from humanoid.skeleton import Skeleton

Curve = tuple[int, str, Floats]  # A node, its field, and a row of values for each frame.

MARK = re.compile(rb'"generator":"hanim-live"')
VERTICES, INDICES = 34962, 34963  # What a buffer view is for.
_COMPONENT_TYPES = {"uint16": 5123, "uint32": 5125, "float32": 5126}
_SHAPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}


class Container:
    def __init__(self) -> None:
        self._lists: dict[str, list[Any]] = defaultdict(list)
        self._buffer = bytearray()

    def add(self, kind: str, **fields: Any) -> int:
        """Append to one of the document's lists, and return the index."""
        self._lists[kind].append(fields)
        return len(self._lists[kind]) - 1

    def view(self, data: bytes, **fields: Any) -> int:
        index = self.add("bufferViews", buffer=0, byteOffset=len(self._buffer), byteLength=len(data), **fields)
        self._buffer += data + bytes(-len(data) % 4)
        return index

    def accessor(self, rows: NDArray[Any], kind: str = "float32", target: int | None = None) -> int:
        rows = rows.reshape(len(rows), -1).astype(kind)
        view = self.view(_little_endian(rows), **({} if target is None else {"target": target}))
        return self.add("accessors", bufferView=view, **_description(rows))

    def sparse_accessor(self, rows: NDArray[Any]) -> int:
        """Stores only the rows that are not zero."""
        rows = rows.astype("float32")
        fields, used = _description(rows), np.flatnonzero(rows.any(axis=1)).astype("uint32")
        if len(used):
            indices = {"bufferView": self.view(_little_endian(used)), "componentType": _COMPONENT_TYPES["uint32"]}
            values = {"bufferView": self.view(_little_endian(rows[used]))}
            fields["sparse"] = {"count": len(used), "indices": indices, "values": values}
        return self.add("accessors", **fields)

    def animation(self, name: str, times_s: Floats, curves: Sequence[Curve]) -> None:
        times = self.accessor(times_s - times_s[0])
        samplers, channels = list[Any](), list[Any]()
        for node, field, values in curves:
            if field == "rotation":  # Some readers blend the four numbers.
                values = rotations.unit(rotations.continuous(values))
            channels.append({"sampler": len(samplers), "target": {"node": node, "path": field}})
            samplers.append({"input": times, "output": self.accessor(values.ravel() if field == "weights" else values)})
        self.add("animations", name=name, samplers=samplers, channels=channels)

    def skeleton(self, skeleton: Skeleton, names: Sequence[str]) -> None:
        """Its joints become the first nodes."""
        for joint, (name, parent) in enumerate(zip(names, skeleton.parents, strict=True)):
            bone_m = skeleton.centers_m[joint] - (skeleton.centers_m[parent] if parent >= 0 else 0)
            children = [child for child, its_parent in enumerate(skeleton.parents) if its_parent == joint]
            self.add("nodes", name=name, translation=bone_m.tolist(), **({"children": children} if children else {}))

    def to_bytes(self, **others: Any) -> bytes:
        """`others` are further members of the document."""
        fixed = {
            "asset": {"generator": "hanim-live", "version": "2.0"} | others.pop("asset", {}),
            "scene": 0,
            "buffers": [{"byteLength": len(self._buffer)}],
        }
        text = json.dumps(fixed | others | self._lists, separators=(",", ":"), allow_nan=False).encode()
        text += b" " * (-len(text) % 4)
        chunks = (
            struct.pack("<I4s", len(text), b"JSON")
            + text
            + struct.pack("<I4s", len(self._buffer), b"BIN\0")
            + self._buffer
        )
        return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def _little_endian(rows: NDArray[Any]) -> bytes:
    return rows.astype(rows.dtype.newbyteorder("<")).tobytes()


def _description(rows: NDArray[Any]) -> dict[str, Any]:
    return {
        "componentType": _COMPONENT_TYPES[rows.dtype.name],
        "count": len(rows),
        "type": _SHAPES[rows.shape[1]],
        "min": rows.min(axis=0).tolist(),
        "max": rows.max(axis=0).tolist(),
    }
