"""A glTF 2 file that is being read: its JSON, and the numbers and pictures in its buffers."""

import base64
import json
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from formats.gltf.compression import DRACO, MESHOPT, draco_mesh, meshopt_bytes
from formats.motions.clip import MAX_BYTES, MotionError
from formats.motions.keys import split_matrices
from formats.motions.rows import whole_frames
from formats.x3d.scene.graph import Load, local_paths
from humanoid.arrays import Floats, Ints

Json = dict[str, Any]

MAX_JSON_VALUES = 5_000_000
MAX_NUMBERS = 300_000_000  # Read from one file, in all. A few bytes can stand for any number of zeros.
_MAX_ACCESSOR_NUMBERS = 16_000_000
_COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
_GLB_HEADER_BYTES, _CHUNK_HEADER_BYTES = 12, 8
_KEYS = b'"accessors"', b'"asset"', b'"bufferViews"', b'"scenes"', b'"samplers"'


def is_gltf(head: bytes, _path: object = None) -> bool:
    is_object = head.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{")
    return head.startswith(b"glTF") or (is_object and any(key in head for key in _KEYS))


@contextmanager
def reporting_damage() -> Iterator[None]:
    """Around code that takes a document's JSON to have the shape that glTF gives it."""
    try:
        yield
    except json.JSONDecodeError as error:
        problem = f"Its JSON is damaged or cut short; {whole_frames(0)}"
        raise MotionError(f"line {error.lineno}: {problem}. Export it again.") from None
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError, RecursionError, struct.error) as error:
        raise MotionError(f"It is not valid glTF 2 ({str(error)[:80]}). Export it again.") from None


def extension(owner: Json, name: str) -> Json:
    """Empty if it is absent."""
    return dict((owner.get("extensions") or {}).get(name) or {})


def placement(node: Json) -> tuple[Floats, Floats, Floats]:
    """A node's shift, turn and scale."""
    if "matrix" in node:
        shift, turn, scale = (part[0] for part in split_matrices(np.reshape(node["matrix"], (1, 4, 4)).mT))
    else:
        defaults = ("translation", (0, 0, 0)), ("rotation", (0, 0, 0, 1)), ("scale", (1, 1, 1))
        shift, turn, scale = (np.array(node.get(key, usual), float).reshape(len(usual)) for key, usual in defaults)
    return shift, turn / np.linalg.norm(turn), scale


class Document:
    """`load` gives the files beside it."""

    def __init__(self, data: bytes, load: Load) -> None:
        self._load, self._binary, self._numbers_read = load, memoryview(b""), 0
        self._beside: dict[str, bytes | None] = {}
        self._unpacked: dict[int, bytes] = {}
        if data.startswith(b"glTF"):
            version, whole, text_bytes = struct.unpack_from("<III", data, 4)
            if version != 2:
                raise MotionError(f"It is glTF {version}. Export it as glTF 2.")
            if len(data) < whole:
                raise MotionError(f"It is cut short at byte {len(data)} of {whole}; {whole_frames(0)}. Copy it again.")
            start = _GLB_HEADER_BYTES + _CHUNK_HEADER_BYTES
            self._binary = memoryview(data)[start + text_bytes + _CHUNK_HEADER_BYTES :]
            data = data[start : start + text_bytes]
        if sum(map(data.count, b",[{")) > MAX_JSON_VALUES:
            raise MotionError(f"Its JSON has more than {MAX_JSON_VALUES:,} values. Export one animation alone.")
        self.json: Json = json.loads(data.decode("utf-8-sig", "replace").rstrip("\0"))

    def all(self, kind: str) -> list[Json]:
        return list(self.json.get(kind) or ())

    def values(self, index: int) -> Floats:
        """An accessor's (count, width) numbers."""
        accessor = self.json["accessors"][index]
        count, width, kind = accessor["count"], _WIDTHS[accessor["type"]], accessor["componentType"]
        self._count(count * width)
        values = self._rows(accessor, kind, count, width) if "bufferView" in accessor else np.zeros((count, width))
        if sparse := accessor.get("sparse"):
            changed = min(sparse["count"], count)
            places = self._rows(sparse["indices"], sparse["indices"]["componentType"], changed, 1)
            values[places[:, 0].astype(int)] = self._rows(sparse["values"], kind, changed, width)
        return self._meant(values, index)

    def vertices(self, primitive: Json) -> tuple[dict[str, Floats], Ints | None]:
        """A primitive's attributes by name, and its indices if it has any."""
        listed, columns, indices = primitive["attributes"], {}, None
        if draco := extension(primitive, DRACO):
            stored, corners = draco_mesh(bytes(self.view(draco["bufferView"])), draco["attributes"])
            self._count(corners.size + sum(rows.size for rows in stored.values()))
            columns = {name: self._meant(rows.astype(float), listed[name]) for name, rows in stored.items()}
            indices = corners.ravel().astype(np.int64)
        elif "indices" in primitive:
            indices = self.values(primitive["indices"]).ravel().astype(np.int64)
        columns |= {name: self.values(index) for name, index in listed.items() if name not in columns}
        if len({len(rows) for rows in columns.values()}) != 1:
            raise ValueError("a mesh's attributes differ in length")
        if indices is not None and ((indices < 0) | (indices >= len(columns["POSITION"]))).any():
            raise ValueError("a mesh names points that it lacks")
        return columns, indices

    def picture(self, index: int) -> bytes | None:
        image = self.json["images"][index]
        return bytes(self.view(image["bufferView"])) if "bufferView" in image else self._file(image.get("uri", ""))

    def view(self, index: int, *, is_open_ended: bool = False) -> memoryview:
        """Some exporters understate a view's length, and an accessor knows its own."""
        view = self.json["bufferViews"][index]
        if not (packed := next(filter(None, (extension(view, name) for name in MESHOPT)), None)):
            return self._stored(view)[: None if is_open_ended else view["byteLength"]]
        if index not in self._unpacked:
            size = packed["count"] * packed["byteStride"]
            if not 0 <= size <= MAX_BYTES - sum(map(len, self._unpacked.values())):
                raise MotionError(f"It unpacks to more than {MAX_BYTES >> 20} MB. Simplify its meshes.")
            self._unpacked[index] = meshopt_bytes(bytes(self._stored(packed)[: packed["byteLength"]]), packed)
        return memoryview(self._unpacked[index])

    def _count(self, numbers: int) -> None:
        self._numbers_read += abs(numbers)
        if numbers > _MAX_ACCESSOR_NUMBERS or self._numbers_read > MAX_NUMBERS:
            limits = f"{MAX_NUMBERS:,} numbers, or {_MAX_ACCESSOR_NUMBERS:,} in one accessor"
            raise MotionError(f"It has more than {limits}. Simplify it, or export it in parts.")

    def start_afresh(self) -> None:
        """Before all of it is read once more."""
        self._numbers_read = 0

    def _meant(self, values: Floats, index: int) -> Floats:
        accessor = self.json["accessors"][index]
        if not np.isfinite(values).all():
            raise ValueError(f"accessor {index} is not all numbers")
        kind = np.dtype(_COMPONENTS[accessor["componentType"]])
        return (values / np.iinfo(kind).max).clip(-1) if accessor.get("normalized") and kind.kind != "f" else values

    def _rows(self, user: Json, kind: int, count: int, width: int) -> Floats:
        data, item, start = (
            self.view(user["bufferView"], is_open_ended=True),
            np.dtype(_COMPONENTS[kind]),
            user.get("byteOffset", 0),
        )
        stride = self.json["bufferViews"][user["bufferView"]].get("byteStride") or width * item.itemsize
        if start < 0 or stride < 0 or start + (count - 1) * stride + width * item.itemsize > len(data):
            raise MotionError(f"Its buffer is cut short at byte {len(data)}; {whole_frames(0)}. Copy it again.")
        rows: NDArray[Any] = np.ndarray((count, width), item, data, start, (stride, item.itemsize))
        with np.errstate(invalid="ignore"):  # `_meant` reports what is no number.
            return rows.astype(float)

    def _stored(self, view: Json) -> memoryview:
        address, start = self.json["buffers"][view["buffer"]].get("uri"), view.get("byteOffset", 0)
        if (data := self._binary if address is None else self._file(address)) is None:
            raise MotionError(f"It needs {address[:100]}. Put that in the same folder, or export a .glb.")
        if start < 0:
            raise ValueError("a buffer view starts before its buffer")
        return memoryview(data)[start:]

    def _file(self, address: str) -> bytes | None:
        if address not in self._beside:
            if address.startswith("data:"):
                self._beside[address] = base64.b64decode(address.partition(",")[2])
            else:
                found = (data for path in local_paths([address]) if (data := self._load(path)) is not None)
                self._beside[address] = next(found, None)
            if sum(len(data or b"") for data in self._beside.values()) > MAX_BYTES:
                raise MotionError(f"Its buffers are larger than {MAX_BYTES >> 20} MB. Export it without meshes.")
        return self._beside[address]
