"""A clip as a Motion on an H-Anim skeleton that has the clip's proportions.

A matched joint's turn in our world is  world * own(t) * own(reference)^-1 * correction.  Bones are turned back by the
same correction, so each matched joint goes where the file has it.
"""

from typing import NamedTuple

import numpy as np

from formats.motions.clip import REST, Clip, MotionError, refuse_excess
from formats.motions.rest import Points, body_axes, corrections, reference_pose
from formats.motions.world import AXES, X, Y, Z, floor_and_contacts, height_of, unit_of, up_axis
from formats.soundness import has_lengths
from humanoid import rotations
from humanoid.arrays import Floats, Ints
from humanoid.contacts import touching_points_m
from humanoid.joints import BALL, JOINTS, LIMB_BONES, SIDES, SPINE, STANDARD_HEIGHT_M, ancestors
from humanoid.mapper import Tree
from humanoid.mapper.names import named
from humanoid.motion import Motion
from humanoid.skeleton import DEFAULT_LOA, Skeleton, standard_skeleton

_GLIMPSES = 400
_RIGID = 1e-5  # Of a bone's length: how far its end may stray before the bone is aimed frame by frame.


class World(NamedTuple):
    """What a file's space was found to be."""

    unit_m: float
    up: Floats
    floor_m: float


def glimpses(clip: Clip) -> Ints:
    """The rest pose, and enough frames to measure the skeleton by."""
    frames = len(clip.times_s)
    return np.append(REST, np.linspace(1, frames, min(frames, _GLIMPSES)).astype(np.int64))


def conform(
    clip: Clip, tree: Tree, matched: dict[str, int], shared: World | None = None, stated_up: Floats | None = None
) -> tuple[Motion, World, list[str]]:
    """`matched` gives H-Anim names the clip's joints, and has the root. `shared` sets the unit and the vertical."""
    placed, turned = _sources(tree, matched)
    names, some = list(placed), glimpses(clip)
    points = {name: clip.positions[joint, some] for name, joint in placed.items()}
    moving = {name: positions[1:] for name, positions in points.items()}
    height = height_of(moving) or _height_by_extent(moving) or STANDARD_HEIGHT_M / (clip.unit_m or 1.0)
    unit_m, notes = (shared.unit_m, []) if shared else unit_of(height, clip.unit_m)

    pose, body = reference_pose(points)
    if pose != REST:
        notes.append(f"Its rest pose is not a standing person, so frame {some[pose]} was taken as the reference.")
    rest_up = rotations.rotate(body, Y) if pose == REST else Y
    up = up_axis(np.array(list(moving.values())), body_axes(moving)[1], rest_up, height, clip.is_y_up)
    up = shared.up if shared else up
    if stated_up is not None:
        up = stated_up
    elif up is not AXES[0] and not shared:
        notes.append(f"Its {'+' if up.sum() > 0 else '-'}{'XYZ'[np.abs(up).argmax()]} axis is taken to be up.")
    world = rotations.between(up, Y)

    undo = {name: rotations.inverse(clip.turns[turned[name], some[pose]]) for name in names}
    since = {name: rotations.multiply(clip.turns[turned[name], some[1:]], undo[name]) for name in names}
    above = {name: next(joint for joint in ancestors(name) if joint in placed) for name in names[1:]}
    knuckles = [(f"{name[:2]}radiocarpal", name) for name in names if "metacarpophalangeal" in name]
    bones, loose = {}, set()
    for start, end in [*((start, end) for end, start in above.items()), *knuckles]:
        if start in placed:
            seen = rotations.rotate(rotations.inverse(since[start]), moving[end] - moving[start])
            bones[start, end] = bone = np.median(seen, axis=0)
            if LIMB_BONES.get(start) == end and np.abs(seen - bone).max() > _RIGID * np.linalg.norm(bone) > 0:
                loose.add(start)
    fixes = corrections(bones, names, body)
    _level_feet(fixes, since, moving, body, up)

    centers_m = {names[0]: np.zeros(3)}
    for name, start in above.items():
        bone_m = rotations.rotate(rotations.inverse(fixes[start]), bones[start, name]) * unit_m
        centers_m[name] = centers_m[start] + bone_m
    skeleton = _skeleton(centers_m, height * unit_m)
    refuse_excess(len(skeleton.names), len(clip.times_s))
    if not has_lengths(skeleton):
        raise MotionError("Its legs have no length, or a bone is kilometres long. Check its offsets and its mapping.")

    turns = {}
    for name in names:
        turn = rotations.multiply(clip.turns[turned[name], 1:], rotations.multiply(undo[name], fixes[name]))
        if name in loose:  # Position channels or unmatched joints move its end.
            bone = clip.positions[placed[LIMB_BONES[name]], 1:] - clip.positions[placed[name], 1:]
            turn = rotations.multiply(rotations.between(rotations.rotate(turn, -Y), bone), turn)
        turns[name] = turn
    root_m = rotations.rotate(world, clip.positions[placed[names[0]], 1:]) * unit_m
    has_legs = any(f"{side}_knee" in placed for side in SIDES)
    motion, floor_m = _motion(skeleton, clip.times_s, root_m, turns, above, world, has_legs=has_legs)
    return motion, World(unit_m, up, floor_m), notes


def _sources(tree: Tree, matched: dict[str, int]) -> tuple[dict[str, int], dict[str, int]]:
    """The joints that give each H-Anim joint its position and its turn, in the standard's order."""
    if "humanoid_root" not in matched:
        raise MotionError("No joint is mapped to humanoid_root. Give that name to the pelvis in the --map file.")
    placed = dict(matched)
    for start, end in LIMB_BONES.items():  # A limb may end in a tip rather than a joint.
        if start in matched and end not in matched:
            placed.update((end, tip) for tip in tree.children[matched[start]] if not tree.names[tip])
    placed = {name: placed[name] for name in JOINTS if name in placed}
    turned = dict(placed)
    for side in SIDES:  # CMU's wrist only twists, and the joint after it bends the hand.
        if (wrist := matched.get(f"{side}_radiocarpal")) is not None:
            palm = named(tree, "palm", side, tree.children[wrist])
            if palm is not None and palm not in matched.values():
                turned[f"{side}_radiocarpal"] = palm
    return placed, turned


def _height_by_extent(points: Points) -> float:
    """For a skeleton with no whole limb."""
    own, ours = np.array([p[0] for p in points.values()]), np.array([JOINTS[name].center_m for name in points])
    spans = [float(np.linalg.norm(places - places[0], axis=1).max()) for places in (own, ours)]
    return STANDARD_HEIGHT_M * spans[0] / spans[1] if spans[1] else 0.0


def _level_feet(fixes: Points, since: Points, points: Points, body: Floats, up: Floats) -> None:
    """At rest, some rigs' feet are flat and others' lean with a splayed leg. The motion shows which."""
    for ankle in (name for side in SIDES if (name := f"{side}_talocrural") in fixes):
        heights = points[ankle] @ up
        low = since[ankle][heights <= np.median(heights)]
        shin_x = rotations.rotate(rotations.inverse(body), rotations.rotate(fixes[ankle], X))
        leaning = rotations.multiply(body, rotations.about(Z, np.arctan2(shin_x[1], shin_x[0])))
        flat_roll, leaning_roll = (
            np.abs(rotations.rotate(low, rotations.rotate(fix, X)) @ up).mean() for fix in (body, leaning)
        )
        fix = leaning if leaning_roll < flat_roll else body
        fixes |= {name: fix for name in fixes if name == ankle or ankle in ancestors(name)}


def _skeleton(known_m: Points, height_m: float) -> Skeleton:
    """A whole level of articulation. Joints that the file lacks keep our own figure's places among their neighbours."""
    standard = standard_skeleton(max(DEFAULT_LOA, *(JOINTS[name].loa for name in known_m)), height_m)
    ours = dict(zip(standard.names, standard.centers_m, strict=True))
    moves = {name: center_m - ours[name] for name, center_m in known_m.items()}
    spine = [name for name in SPINE if name in known_m]
    for name, parent in zip(standard.names[1:], standard.parents[1:], strict=True):
        if name in moves:
            continue
        shoulder = moves.get(f"{name[:2]}shoulder") if name.endswith("clavicular") else None
        if name in SPINE:
            heights_m, columns = [ours[known][1] for known in spine], np.transpose([moves[known] for known in spine])
            moves[name] = np.array([np.interp(ours[name][1], heights_m, column) for column in columns])
        elif shoulder is not None:
            moves[name] = shoulder * (name.endswith("acromioclavicular"), 1, 1)
        else:
            moves[name] = moves[standard.names[parent]]
    centers_m = standard.centers_m + [moves[name] for name in standard.names]
    feet = [index for index, name in enumerate(standard.names) if name[2:] in ("talocrural", BALL)]
    lift_m = (standard.centers_m[feet, 1] - centers_m[feet, 1]).reshape(2, 2).mean(axis=0)
    # The ball is near the sole in any rig, while ankles stand at many heights.
    centers_m[:, 1] += max(lift_m[1], lift_m[0] - 0.02 * height_m)
    return Skeleton(standard.names, standard.parents, centers_m)


def _motion(
    skeleton: Skeleton,
    times_s: Floats,
    root_m: Floats,
    turns: Points,
    above: dict[str, str],
    world: Floats,
    *,
    has_legs: bool,
) -> tuple[Motion, float]:
    """Also returns how high in the file's world the floor was, on which the motion now stands."""
    local = rotations.identity(len(times_s), len(skeleton.names))
    for name, turn in turns.items():
        outer = rotations.inverse(turns[above[name]]) if name in above else world
        local[:, skeleton.names.index(name)] = _tidy(rotations.multiply(outer, turn))
    travel_m = root_m - skeleton.centers_m[0]
    floor_m, contacts = floor_and_contacts(times_s, touching_points_m(skeleton, travel_m, local))
    travel_m[:, 1] -= floor_m
    measured = np.ones(len(times_s), bool)
    return Motion(skeleton, times_s - times_s[0], travel_m, local, contacts & has_legs, measured), floor_m


def _tidy(turns: Floats) -> Floats:
    """Unit length, no change of sign from frame to frame, and no turn at all where there is only rounding."""
    if np.abs(turns[:, :3]).max() < 1e-7:
        return rotations.identity()
    return rotations.unit(rotations.continuous(-turns if turns[0, 3] < 0 else turns))
