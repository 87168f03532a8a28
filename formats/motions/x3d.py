"""Reads an H-Anim figure's animation: an HAnimMotion, that node's 2014 draft, or interpolators."""

import re
import zlib
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from formats.figure import folder_loader, read_limited
from formats.motions.clip import Clip, Link, MotionError, after_rest, chosen, clip_of, refuse_excess
from formats.motions.keys import frame_times_s, sampled
from formats.motions.rows import Channel, animate, channel, number, whole_frames
from formats.scene.graph import MAX_BYTES, read_scene
from formats.scene.node import MAX_NODES, Node, SceneError
from formats.scene.transforms import NO_TURN, ORIGIN
from humanoid import rotations
from humanoid.arrays import Floats
from humanoid.joints import standard_name
from humanoid.rotations import unit

_FRAME_DURATION_S = 0.1  # The standard's default.
_CURVES = {"OrientationInterpolator": "rotation", "PositionInterpolator": "translation"}
_PLACING = "Scene", "Transform", "HAnimHumanoid", "HAnimJoint"

Links = dict[Node, Link]


class _Animation(NamedTuple):
    name: str
    merit: tuple[float, ...]  # Without a choice, the greatest is read.
    apply: Callable[[], Floats]  # Gives the links their frames, and returns the times.


def is_animated_scene(head: bytes, path: Path) -> bool:
    is_zipped = head.startswith(b"\x1f\x8b")
    if not (is_zipped or re.search(rb"(?i)<X3D|#VRML|#X3D", head)):
        return False
    data = read_limited(path)
    try:
        data = zlib.decompressobj(wbits=31).decompress(data, MAX_BYTES) if is_zipped else data
    except zlib.error:
        return False
    data = data.lower()
    return len(data) > MAX_BYTES or b"hanimmotion" in data or (b"orientationinterpolator" in data and b"joint" in data)


def read_x3d(path: Path, animation: str | None = None) -> Clip:
    data = read_limited(path)
    try:
        scene = read_scene(data, folder_loader(path)).root
        links: Links = {}
        _collect(scene, None, links, {}, set())
        if not any(link.is_joint for link in links.values()):
            raise MotionError("It has no H-Anim joints. Keep the figure that it inlines beside it.")
        _zero_saved_pose(links)
        off = _switched_off(scene)
        animations = [*(_motion(node, links, off) for node in scene.find("HAnimMotion")), *_clocks(scene, links)]
        if not animations:
            raise MotionError("Nothing in it moves a joint. Use a file with an HAnimMotion or routed interpolators.")
        best = max(range(len(animations)), key=lambda place: animations[place].merit)
        place, notes = chosen([found.name for found in animations], animation, best)
        times_s = animations[place].apply()
    except SceneError as error:
        raise MotionError(f"{error}{_frames_before_cut(data)}") from None
    clip = clip_of(list(links.values()), times_s)
    clip.unit_m, clip.is_y_up, clip.notes = 1.0, True, notes
    return clip


def _frames_before_cut(data: bytes) -> str:
    """For a file that ends inside an HAnimMotion's values."""
    tag = data[data.rfind(b"<") :]
    values, channels = re.search(rb"values=['\"]([^'\"]*)$", tag), re.search(rb"channels=['\"]([^'\"]*)", tag)
    if not (values and channels and (width := len(re.findall(rb"(?i)[xyz](?:pos|rot)", channels[1])))):
        return ""
    return f" It is cut short; {whole_frames(max(len(values[1].replace(b',', b' ').split()) - 1, 0) // width)}."


def _collect(node: Node, parent: Node | None, links: Links, places: dict[Node, int], seen: set[Node]) -> None:
    """Each link has its origin at its node's centre."""
    if node in seen:
        return
    seen.add(node)
    if node.kind in _PLACING:
        shift = node.vector("translation", ORIGIN) + node.vector("center", ORIGIN)
        shift -= parent.vector("center", ORIGIN) if parent else 0.0
        name, turn = node.name or node.label or f"joint {len(links)}", _turns(node.vector("rotation", NO_TURN))
        places[node], scale = len(links), node.vector("scale", (1, 1, 1))
        links[node] = Link(name, places[parent] if parent else -1, shift, turn, scale, node.kind == "HAnimJoint")
    for child in node.held("skeleton", "children"):
        _collect(child, node if node in links else parent, links, places, seen)
    if node.kind != "HAnimJoint" and next(reversed(links), None) is node:  # It carries no joint.
        del links[node]


def _turns(axis_angles: Floats) -> Floats:
    return rotations.about(unit(axis_angles[..., :3]), axis_angles[..., 3] * axis_angles[..., :3].any(axis=-1))


def _zero_saved_pose(links: Links) -> None:
    """Where joints are placed by their centres, as in the standard, a saved rotation is no part of the rest pose."""
    joints = [node for node, link in links.items() if link.is_joint]
    if sum(joint.vector("translation", ORIGIN).any() for joint in joints[1:]) * 2 < len(joints):
        for joint in joints:
            links[joint].turn = rotations.identity()


def _field(node: Node, name: str) -> str:
    return next((text for key, text in node.fields.items() if key.lower() == name.lower()), "")


def _channel_groups(text: str, line: int) -> list[list[Channel]]:
    groups: list[list[Channel]] = []
    for word in re.findall(r"\w+", text):
        if word.isdecimal() or not groups:
            groups.append([])
        if not word.isdecimal():
            groups[-1].append(channel(word, line))
    return groups


def _switched_off(scene: Node) -> set[Node]:
    """The motions that their humanoid's `motionsEnabled` turns off."""
    off = set()
    for humanoid in scene.find("HAnimHumanoid"):
        switches = re.findall("true|false", _field(humanoid, "motionsEnabled").lower())
        off |= {node for node, switch in zip(humanoid.held("motions"), switches, strict=False) if switch == "false"}
    return off


def _motion(node: Node, links: Links, off: set[Node]) -> _Animation:
    apply = _apply_draft if node.find("SegmentTransform") else _apply_motion
    is_enabled = _field(node, "enabled").lower() != "false" and node not in off
    return _Animation(node.name or node.label or "motion", (1, is_enabled), partial(apply, node, links))


def _apply_motion(node: Node, links: Links) -> Floats:
    groups, names = _channel_groups(node.fields.get("channels", ""), node.line), node.fields.get("joints", "")
    wanted = re.findall(r'[^\s,"]+', names)
    if len(wanted) != len(groups):
        problem = f"The HAnimMotion has {len(wanted)} joints and {len(groups)} groups of channels."
        raise MotionError(f"line {node.line}: {problem} Give each joint one group.")
    joints = [(joint, link) for joint, link in reversed(links.items()) if link.is_joint]
    by_name = {standard_name(link.name): link for _, link in joints} | {joint.label: link for joint, link in joints}
    by_name |= {link.name: link for _, link in joints}
    driven = [by_name.get(name) or by_name.get(standard_name(name) or name) for name in wanted]
    step_s = float(node.vector("frameDuration", (_FRAME_DURATION_S,))[0])
    return _apply_rows(node, "values", list(zip(driven, groups, strict=True)), step_s, adds_positions=True)


def _apply_draft(node: Node, links: Links) -> Floats:
    """Joints or their segments carry BVH's offsets and channels."""
    driven: list[tuple[Link | None, list[Channel]]] = []
    for joint, link in links.items():
        for part in joint, *(child for child in joint.held("children") if child.kind == "HAnimSegment"):
            if offset := _field(part, "Offset"):
                link.shift = Node(part.kind, {"Offset": offset}, line=part.line).vector("Offset", ORIGIN)
            driven += [(link, group) for group in _channel_groups(_field(part, "Channels"), part.line)]
    stated = [(text, part.line) for part in node.find("FrameInformation") if (text := _field(part, "frametime"))]
    parts = node.find("SegmentTransform")
    rows = Node(parts[0].kind, {"transform": " ".join(_field(part, "transform") for part in parts)}, line=parts[0].line)
    step_s = number(*stated[0]) if stated else _FRAME_DURATION_S
    return _apply_rows(rows, "transform", driven, step_s, adds_positions=False)


def _apply_rows(
    node: Node, field: str, driven: list[tuple[Link | None, list[Channel]]], step_s: float, *, adds_positions: bool
) -> Floats:
    values, width = node.numbers(field), sum(len(group) for _, group in driven)
    if not (width and len(values)) or len(values) % width:
        problem = f"Its {len(values)} values do not fill frames of {width} channels"
        raise MotionError(f"line {node.line}: {problem}; {whole_frames(len(values) // (width or 1))}. Export it again.")
    if step_s <= 0:
        raise MotionError(f"line {node.line}: Its frames last {step_s:g} s. Give a time such as 0.0333.")
    rows, column = values.reshape(-1, width), 0
    refuse_excess(len(driven), len(rows))
    for link, group in driven:
        if link:
            animate(link, group, rows[:, column : column + len(group)], adds_positions=adds_positions)
        column += len(group)
    return np.arange(len(rows), dtype=np.float64) * step_s


def _clocks(scene: Node, links: Links) -> list[_Animation]:
    """An animation for each TimeSensor that reaches a joint through an interpolator."""
    nodes = {node.label: node for node in scene.walk() if node.label}
    targets: dict[Node, list[Node]] = defaultdict(list)
    for route in scene.find("ROUTE"):
        start, end = (nodes.get(_field(route, name)) for name in ("fromNode", "toNode"))
        if start and end and _field(route, "toField").removeprefix("set_") in ("fraction", _CURVES.get(start.kind)):
            targets[start].append(end)
    animations, reached = [], 0
    for clock in scene.find("TimeSensor"):
        curves = [curve for curve in targets[clock] if curve.kind in _CURVES and curve.fields.get("key", "").strip()]
        if (reached := reached + sum(len(targets[curve]) for curve in curves)) > MAX_NODES:
            raise MotionError(f"Its clocks reach more than {MAX_NODES:,} nodes by routes. Keep one animation in it.")
        driven = [(curve, node) for curve in curves for node in targets[curve] if node in links]
        if any(links[node].is_joint for _, node in driven):
            is_playing = (_field(clock, "loop").lower(), _field(clock, "enabled").lower() != "false") == ("true", True)
            merit = 0, is_playing, sum(len(curve.fields["key"]) for curve, _ in driven)
            animations.append(_Animation(clock.label, merit, partial(_apply_curves, clock, driven, links)))
    return animations


def _apply_curves(clock: Node, driven: list[tuple[Node, Node]], links: Links) -> Floats:
    cycle_s = abs(float(clock.vector("cycleInterval", (1.0,))[0]))
    keys_s = {curve: np.maximum.accumulate(curve.numbers("key").clip(0, 1)) * cycle_s for curve, _ in driven}
    times_s = frame_times_s([np.array([0.0, cycle_s]), *keys_s.values()])
    refuse_excess(len(links), len(times_s))
    for field, node, curve in {
        (_CURVES[curve.kind], node): (_CURVES[curve.kind], node, curve) for curve, node in driven
    }.values():
        link, values = links[node], curve.numbers("keyValue", 4 if field == "rotation" else 3)
        if not (count := min(len(values), len(keys_s[curve]))):  # Players ignore what has no partner.
            continue
        if field == "rotation":
            link.turn = after_rest(link.turn, sampled(keys_s[curve][:count], _turns(values), times_s))
        else:
            moves = sampled(keys_s[curve][:count], values, times_s) - node.vector("translation", ORIGIN)
            link.shift = after_rest(link.shift, link.shift + moves)
    return times_s
