"""Reads the animation of a glTF 2 skeleton: .gltf, .glb, and what is built on them, such as VRM."""

from pathlib import Path
from typing import Any

import numpy as np

from formats.gltf.document import Document, placement, reporting_damage
from formats.gltf.skins import Skin, animated_skins, bind_pose
from formats.motions.clip import (
    MAX_BYTES,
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
from formats.x3d.figure import folder_loader
from humanoid.arrays import Floats

_FIELDS = {"translation": "shift", "rotation": "turn", "scale": "scale"}


def read_gltf(path: Path, animation: str | None = None) -> Clip:
    with reporting_damage():
        return _clip(Document(path.read_bytes(), folder_loader(path, MAX_BYTES)), animation)


def _keys(document: Document, accessor: int) -> Floats:
    refuse_excess(frames=document.json["accessors"][accessor]["count"] // 3)
    return document.values(accessor)


def _clip(document: Document, wanted: str | None) -> Clip:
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
    keys_s = {index: _keys(document, index)[:, 0].copy() for index in inputs}
    times_s = frame_times_s(keys_s.values())
    refuse_excess(len(links), len(times_s))
    for (node, field), sampler in channels.items():
        method, link = sampler.get("interpolation", "LINEAR"), links[link_of[node]]
        frames = sampled(keys_s[sampler["input"]], _keys(document, sampler["output"]), times_s, method)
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


def _unbinds(document: Document, skin: Skin, link_of: dict[int, int]) -> dict[int, Floats]:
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
        parent, name = link_of[parent_of[index]] if index in parent_of else -1, str(node.get("name") or f"node {index}")
        link_of[index] = len(links)
        refuse_excess(len(links))
        links.append(ClipJoint(name, parent, *placement(node), not joints or index in joints))
        waiting += [child for child in reversed(node.get("children", ())) if child in needed or not joints]
    return links, link_of
