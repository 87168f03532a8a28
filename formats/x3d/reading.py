"""Reads an H-Anim figure's animation: an HAnimMotion, that node's 2014 draft, or interpolators."""

import re
import zlib
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from formats.motions.clip import Clip, ClipJoint, MotionError, after_rest, chosen, clip_of, refuse_excess
from formats.motions.keys import frame_times_s, sampled
from formats.motions.rows import Channel, animate, channel, number, whole_frames
from formats.x3d.figure import folder_loader, read_limited
from formats.x3d.scene.graph import MAX_BYTES, read_scene
from formats.x3d.scene.node import MAX_NODES, Node, SceneError
from formats.x3d.scene.transforms import NO_TURN, ORIGIN
from humanoid import rotations
from humanoid.arrays import Floats
from humanoid.joints import standard_name
from humanoid.rotations import unit

_FRAME_DURATION_S = 0.1  # The standard's default.
_CURVES = {"OrientationInterpolator": "rotation", "PositionInterpolator": "translation"}
_PLACING = "Scene", "Transform", "HAnimHumanoid", "HAnimJoint"

Links = dict[Node, ClipJoint]


class _Animation(NamedTuple):
    name: str
    merit: tuple[float, ...]  # Without a choice, the greatest is read.
    apply: Callable[[], Floats]  # Gives the links their frames, and returns the times.
    owner: Node | None = None  # The humanoid that it belongs to, if it moves no other.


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
        saved = _zero_saved_pose(links)
        off = _switched_off(scene)
        owners = {node: humanoid for humanoid in scene.find("HAnimHumanoid") for node in humanoid.held("motions")}
        motions = [_motion(node, links, off, owners.get(node)) for node in scene.find("HAnimMotion")]
        animations = [*motions, *_clocks(scene, links)]
        if not animations:
            raise MotionError("Nothing in it moves a joint. Use a file with an HAnimMotion or routed interpolators.")
        best = max(range(len(animations)), key=lambda place: animations[place].merit)
        names = [found.name for found in animations]
        place, notes = chosen(names, animation, best)
        playing = {animations[place].owner: animations[place]}
        for found in motions if animations[place].owner else ():
            if found.owner and found.merit[1]:
                playing.setdefault(found.owner, found)
        refuse_excess(len(links))
        first, *others = (_clip(found, links, saved) for found in playing.values())
    except SceneError as error:
        raise MotionError(f"{error}{_frames_before_cut(data)}") from None
    return replace(first, notes=notes if len(playing) < len(animations) else [], others=tuple(others))


def _clip(animation: _Animation, links: Links, saved: dict[Node, Floats]) -> Clip:
    times_s, own = animation.apply(), _links_of(animation.owner, links)
    for node in saved.keys() & own.keys():
        if own[node].turn.ndim == 1:  # A joint that nothing drives stays as it was saved.
            own[node].turn = after_rest(own[node].turn, np.tile(saved[node], (len(times_s), 1)))
    whole = list(links.values())
    needed = {at for at, node in enumerate(links) if node in own}
    for at in reversed(range(len(whole))):  # With whatever carries them.
        needed |= {whole[at].parent} if at in needed else set()
    places = {at: place - 1 for place, at in enumerate(sorted({-1, *needed}))}
    kept = [replace(whole[at], parent=places[whole[at].parent]) for at in places if at >= 0]
    return replace(clip_of(kept, times_s), unit_m=1.0, is_y_up=True)


def _links_of(owner: Node | None, links: Links) -> Links:
    """A humanoid's own, or all of them if it has none: its skeleton may be in an Inline."""
    within = set(owner.find("HAnimJoint")) & links.keys() if owner else set()
    return {node: link for node, link in links.items() if node in within} or links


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
        links[node] = ClipJoint(name, places[parent] if parent else -1, shift, turn, scale, node.kind == "HAnimJoint")
    for child in node.held("skeleton", "children"):
        _collect(child, node if node in links else parent, links, places, seen)
    if node.kind != "HAnimJoint" and next(reversed(links), None) is node:  # It carries no joint.
        del links[node]


def _turns(axis_angles: Floats) -> Floats:
    return rotations.about(unit(axis_angles[..., :3]), axis_angles[..., 3] * axis_angles[..., :3].any(axis=-1))


def _zero_saved_pose(links: Links) -> dict[Node, Floats]:
    """Where joints are placed by their centres, as in the standard, a saved rotation is no part of the rest pose.

    Returns the turns that it took away.
    """
    joints, saved = [node for node, link in links.items() if link.is_joint], {}
    if sum(joint.vector("translation", ORIGIN).any() for joint in joints[1:]) * 2 < len(joints):
        for joint in joints:
            if links[joint].turn[:3].any():
                saved[joint], links[joint].turn = links[joint].turn, rotations.identity()
    return saved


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


def _switches(node: Node, name: str) -> list[bool]:
    return [word == "true" for word in re.findall("true|false", _field(node, name).lower())]


def _switched_off(scene: Node) -> set[Node]:
    """The motions that their humanoid's `motionsEnabled` turns off."""
    off = set()
    for humanoid in scene.find("HAnimHumanoid"):
        switches = _switches(humanoid, "motionsEnabled")
        off |= {node for node, is_on in zip(humanoid.held("motions"), switches, strict=False) if not is_on}
    return off


def _motion(node: Node, links: Links, off: set[Node], owner: Node | None) -> _Animation:
    apply = _apply_draft if node.find("SegmentTransform") else _apply_motion
    is_enabled = _field(node, "enabled").lower() != "false" and node not in off
    name = node.name or node.label or "motion"
    return _Animation(name, (1, is_enabled), lambda: apply(node, _links_of(owner, links)), owner)


def _apply_motion(node: Node, links: Links) -> Floats:
    groups, names = _channel_groups(node.fields.get("channels", ""), node.line), node.fields.get("joints", "")
    wanted = re.findall(r'[^\s,"]+', names)
    if len(wanted) != len(groups):
        problem = f"The HAnimMotion has {len(wanted)} joints and {len(groups)} groups of channels."
        raise MotionError(f"line {node.line}: {problem} Give each joint one group.")
    joints = [joint for joint, link in reversed(links.items()) if link.is_joint]
    by_name = {standard_name(links[joint].name): joint for joint in joints} | {joint.label: joint for joint in joints}
    by_name |= {links[joint].name: joint for joint in joints}
    step_s = float(node.vector("frameDuration", (_FRAME_DURATION_S,))[0])
    rows, column = _played(node, _rows(node, "values", groups, step_s)), 0
    for name, group, are_on in zip(wanted, groups, _enabled(node, groups), strict=True):
        if joint := by_name.get(name) or by_name.get(standard_name(name) or name):
            link, on = links[joint], [group[at] for at in are_on]
            animate(link, on, rows[:, [column + at for at in are_on]], adds_positions=True)
            if any(kind == "pos" for kind, _ in on):  # The values take the place of the joint's translation.
                link.shift[1:] -= joint.vector("translation", ORIGIN)
        column += len(group)
    return np.arange(len(rows), dtype=np.float64) * step_s


def _enabled(node: Node, groups: list[list[Channel]]) -> list[list[int]]:
    """Which channels of each group are on. X_ITE has a switch for each joint, and some files one a channel."""
    switches = _switches(node, "channelsEnabled")
    remaining = iter(switches)
    if len(switches) == sum(map(len, groups)):
        return [[at for at in range(len(group)) if next(remaining)] for group in groups]
    return [list(range(len(group))) if next(remaining, True) else [] for group in groups]


def _played(node: Node, rows: Floats) -> Floats:
    """From `startFrame` to `endFrame`, whose default of 0 stands for the last."""
    start, end = (int(node.vector(name, (0,))[0].clip(0, len(rows) - 1)) for name in ("startFrame", "endFrame"))
    first, last = sorted((start, end or len(rows) - 1))
    return rows[first : last + 1]


def _apply_draft(node: Node, links: Links) -> Floats:
    """Joints or their segments carry BVH's offsets and channels."""
    driven: list[tuple[ClipJoint, list[Channel]]] = []
    for joint, link in links.items():
        for part in joint, *(child for child in joint.held("children") if child.kind == "HAnimSegment"):
            if offset := _field(part, "Offset"):
                link.shift = Node(part.kind, {"Offset": offset}, line=part.line).vector("Offset", ORIGIN)
            driven += [(link, group) for group in _channel_groups(_field(part, "Channels"), part.line)]
    stated = [(text, part.line) for part in node.find("FrameInformation") if (text := _field(part, "frametime"))]
    parts = node.find("SegmentTransform")
    whole = Node(
        parts[0].kind, {"transform": " ".join(_field(part, "transform") for part in parts)}, line=parts[0].line
    )
    step_s = number(*stated[0]) if stated else _FRAME_DURATION_S
    rows, column = _rows(whole, "transform", [group for _, group in driven], step_s), 0
    for link, group in driven:
        animate(link, group, rows[:, column : column + len(group)], adds_positions=False)
        column += len(group)
    return np.arange(len(rows), dtype=np.float64) * step_s


def _rows(node: Node, field: str, groups: list[list[Channel]], step_s: float) -> Floats:
    values, width = node.numbers(field), sum(map(len, groups))
    if not (width and len(values)) or len(values) % width:
        problem = f"Its {len(values)} values do not fill frames of {width} channels"
        raise MotionError(f"line {node.line}: {problem}; {whole_frames(len(values) // (width or 1))}. Export it again.")
    if step_s <= 0:
        raise MotionError(f"line {node.line}: Its frames last {step_s:g} s. Give a time such as 0.0333.")
    refuse_excess(len(groups), len(values) // width)
    return values.reshape(-1, width)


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
