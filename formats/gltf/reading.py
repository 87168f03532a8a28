"""Reads the animation of a glTF 2 skeleton: .gltf, .glb, and what is built on them, such as VRM."""

import base64
import json
import struct
from pathlib import Path
from typing import Any

import numpy as np

from formats.gltf.skins import Skin, animated_skins, bind_pose
from formats.motions.clip import (
    MAX_BYTES,
    MAX_FRAMES,
    MAX_JOINT_FRAMES,
    REST,
    Clip,
    ClipJoint,
    MotionError,
    after_rest,
    chosen,
    clip_of,
    refuse_excess,
)
from formats.motions.keys import frame_times_s, sampled, split_matrices
from formats.motions.rows import whole_frames
from formats.x3d.scene.graph import local_paths
from humanoid.arrays import Floats

MAX_JSON_VALUES = 5_000_000
_COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC3": 3, "VEC4": 4, "MAT4": 16}
_FIELDS = {"translation": "shift", "rotation": "turn", "scale": "scale"}
_GLB_HEADER_BYTES, _CHUNK_HEADER_BYTES = 12, 8
_KEYS = b'"accessors"', b'"asset"', b'"bufferViews"', b'"scenes"', b'"samplers"'


def is_gltf(head: bytes, _path: Path) -> bool:
    is_object = head.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{")
    return head.startswith(b"glTF") or (is_object and any(key in head for key in _KEYS))


def read_gltf(path: Path, animation: str | None = None) -> Clip:
    try:
        return _clip(_Document(path), animation)
    except json.JSONDecodeError as error:
        problem = f"Its JSON is damaged or cut short; {whole_frames(0)}"
        raise MotionError(f"line {error.lineno}: {problem}. Export it again.") from None
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError, RecursionError, struct.error) as error:
        raise MotionError(f"It is not valid glTF 2 ({str(error)[:80]}). Export it again.") from None


class _Document:
    def __init__(self, path: Path) -> None:
        data, self._folder = path.read_bytes(), path.absolute().parent.resolve()
        self._buffers: dict[int, bytes] = {}
        self._binary = b""
        if data.startswith(b"glTF"):
            version, whole, text_bytes = struct.unpack_from("<III", data, 4)
            if version != 2:
                raise MotionError(f"It is glTF {version}. Export it as glTF 2.")
            if len(data) < whole:
                raise MotionError(f"It is cut short at byte {len(data)} of {whole}; {whole_frames(0)}. Copy it again.")
            start = _GLB_HEADER_BYTES + _CHUNK_HEADER_BYTES
            data, self._binary = data[start : start + text_bytes], data[start + text_bytes + _CHUNK_HEADER_BYTES :]
        if sum(map(data.count, b",[{")) > MAX_JSON_VALUES:
            raise MotionError(f"Its JSON has more than {MAX_JSON_VALUES:,} values. Export one animation alone.")
        self.json: dict[str, Any] = json.loads(data.decode("utf-8-sig", "replace").rstrip("\0"))

    def values(self, index: int) -> Floats:
        """An accessor's (count, width) numbers."""
        accessor = self.json["accessors"][index]
        count, width, kind = accessor["count"], _WIDTHS[accessor["type"]], accessor["componentType"]
        refuse_excess(frames=count // 3)
        values = self._view(accessor, kind, count, width) if "bufferView" in accessor else np.zeros((count, width))
        if sparse := accessor.get("sparse"):
            changed = min(sparse["count"], MAX_FRAMES)
            places = self._view(sparse["indices"], sparse["indices"]["componentType"], changed, 1)
            values[places[:, 0].astype(int)] = self._view(sparse["values"], kind, changed, width)
        if not np.isfinite(values).all():
            raise ValueError(f"accessor {index} is not all numbers")
        return (values / np.iinfo(_COMPONENTS[kind]).max).clip(-1) if accessor.get("normalized") else values

    def _view(self, user: dict[str, Any], kind: int, count: int, width: int) -> Floats:
        view, item = self.json["bufferViews"][user["bufferView"]], np.dtype(_COMPONENTS[kind])
        if any("meshopt" in extension for extension in view.get("extensions", ())):
            raise MotionError("Its animation is compressed with meshopt. Export it without compression.")
        start = view.get("byteOffset", 0) + user.get("byteOffset", 0)
        strides = view.get("byteStride") or width * item.itemsize, item.itemsize
        data = self._buffer(view["buffer"])
        if start < 0 or strides[0] < 0 or start + (count - 1) * strides[0] + width * item.itemsize > len(data):
            raise MotionError(f"Its buffer is cut short at byte {len(data)}; {whole_frames(0)}. Copy it again.")
        return np.ndarray((count, width), item, data, start, strides).astype(float)

    def _buffer(self, index: int) -> bytes:
        if index not in self._buffers:
            address = self.json["buffers"][index].get("uri")
            if address is None:
                self._buffers[index] = self._binary
            elif address.startswith("data:"):
                self._buffers[index] = base64.b64decode(address.partition(",")[2])
            else:
                paths = ((self._folder / relative).resolve() for relative in local_paths([address]))
                path = next((path for path in paths if path.is_relative_to(self._folder) and path.is_file()), None)
                if path is None:
                    raise MotionError(f"It needs {address[:100]}. Put that in the same folder, or export a .glb.")
                if path.stat().st_size + sum(map(len, self._buffers.values())) > MAX_BYTES:
                    raise MotionError(f"Its buffers are larger than {MAX_BYTES >> 20} MB. Export it without meshes.")
                self._buffers[index] = path.read_bytes()
        return self._buffers[index]


def _clip(document: _Document, wanted: str | None) -> Clip:
    animations = [animation for animation in document.json.get("animations", ()) if _channels(animation)]
    if not animations:
        raise MotionError("It has no animation of joints. Export it with its animations.")
    names = [str(animation.get("name") or number) for number, animation in enumerate(animations, 1)]

    def duration_s(place: int) -> float:
        inputs = (document.json["accessors"][sampler["input"]] for sampler in animations[place]["samplers"])
        return float(max(accessor.get("max", [0])[0] for accessor in inputs))

    place, notes = chosen(names, wanted, max(range(len(names)), key=duration_s))
    channels = _channels(animations[place])
    animated = {node for node, _ in channels}
    nodes = document.json["nodes"]
    parent_of = {child: index for index, node in enumerate(nodes) for child in node.get("children", ())}
    skins = animated_skins(document.json.get("skins", ()), parent_of, animated)
    links, link_of = _links(nodes, parent_of, {joint for skin in skins for joint in skin["joints"]}, animated)
    unbinds = [_unbinds(document, skin, link_of) for skin in skins if "inverseBindMatrices" in skin]
    bound = bind_pose(links, unbinds) if unbinds else None
    channels = {target: sampler for target, sampler in channels.items() if target[0] in link_of}
    inputs = {sampler["input"] for sampler in channels.values()}
    if sum(abs(document.json["accessors"][index]["count"]) for index in inputs) > MAX_JOINT_FRAMES:
        raise MotionError(f"Its curves have more than {MAX_JOINT_FRAMES:,} key times. Export it in parts.")
    keys_s = {index: document.values(index)[:, 0].copy() for index in inputs}
    times_s = frame_times_s(keys_s.values())
    refuse_excess(len(links), len(times_s))
    for (node, field), sampler in channels.items():
        method, link = sampler.get("interpolation", "LINEAR"), links[link_of[node]]
        frames = sampled(keys_s[sampler["input"]], document.values(sampler["output"]), times_s, method)
        setattr(link, field, after_rest(getattr(link, field), frames))
    clip = clip_of(links, times_s)
    if bound is not None:  # The nodes may have been saved in any pose, but the skin was bound at rest.
        bound = _handed_like(bound, clip)
        clip.positions[:, REST], clip.turns[:, REST], _ = split_matrices(bound)
    clip.unit_m, clip.is_y_up, clip.notes = 1.0, True, notes
    return clip


def _handed_like(bound: Floats, clip: Clip) -> Floats:
    """A skin may have been bound before a node above it was mirrored."""
    differs = (np.linalg.det(bound[:, :3, :3]) < 0) != np.isin(np.arange(len(bound)), [*clip.mirrored])
    return np.where(differs[:, None, None], np.diag([-1.0, 1.0, 1.0, 1.0]) @ bound, bound)


def _unbinds(document: _Document, skin: Skin, link_of: dict[int, int]) -> dict[int, Floats]:
    """A skin's inverse bind matrices, by link. It may have more of them than joints."""
    refuse_excess(document.json["accessors"][skin["inverseBindMatrices"]]["count"])
    matrices = document.values(skin["inverseBindMatrices"]).reshape(-1, 4, 4).mT
    return {link_of[node]: matrices[place] for place, node in enumerate(skin["joints"])}


def _channels(animation: dict[str, Any]) -> dict[tuple[int, str], dict[str, Any]]:
    """The sampler for each node and field."""
    return {
        (target["node"], _FIELDS[target["path"]]): animation["samplers"][channel["sampler"]]
        for channel in animation["channels"]
        if "node" in (target := channel["target"]) and target["path"] in _FIELDS
    }


def _links(
    nodes: list[dict[str, Any]], parent_of: dict[int, int], joints: set[int], animated: set[int]
) -> tuple[list[ClipJoint], dict[int, int]]:
    """The joints and the nodes that carry them, with each node's place among them. With no skin, all are joints."""
    needed: set[int] = set()
    for index in joints or animated:
        while index not in needed:
            needed.add(index)
            index = parent_of.get(index, index)
    links: list[ClipJoint] = []
    link_of: dict[int, int] = {}
    waiting = sorted(needed - parent_of.keys(), reverse=True)
    while waiting:
        if (index := waiting.pop()) in link_of:
            raise ValueError(f"node {index} has two parents")
        node = nodes[index]
        if "matrix" in node:
            shift, turn, scale = (part[0] for part in split_matrices(np.reshape(node["matrix"], (1, 4, 4)).mT))
        else:
            defaults = ("translation", (0, 0, 0)), ("rotation", (0, 0, 0, 1)), ("scale", (1, 1, 1))
            shift, turn, scale = (np.array(node.get(key, usual), float).reshape(len(usual)) for key, usual in defaults)
        parent, name = link_of[parent_of[index]] if index in parent_of else -1, str(node.get("name") or f"node {index}")
        link_of[index] = len(links)
        refuse_excess(len(links))
        links.append(ClipJoint(name, parent, shift, turn / np.linalg.norm(turn), scale, not joints or index in joints))
        waiting += [child for child in reversed(node.get("children", ())) if child in needed or not joints]
    return links, link_of
