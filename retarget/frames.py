"""Frames of a take as the whole-take solver keeps them, and the compiled passes over them."""

from typing import Annotated

from humanoid.arrays import Floats
from retarget.anatomy import HAND, HEAD, LINK_COUNT, ROOT, SIDE_STEP
from retarget.compiled import entry
from retarget.feet import hold_sole
from retarget.fit import improve_fit
from retarget.kinematics import place_body, rebase_root
from retarget.output import write_pose
from retarget.priors import HELD_WEIGHT, ROOT_HELD_WEIGHT, follow_palms, is_root_held
from retarget.recovery import CATCH_UP_S
from retarget.rig import ANGLES, HIDDEN_AFTER_S, SLIDE, TRAVEL, UNKNOWN_COUNT, Evidence, Rig
from retarget.sensor_points import MAX_MARKERS
from retarget.vectors import Quat, Vec, blend, put, put_turn, turn_value, value

_AIMED = HEAD, HAND, HAND + SIDE_STEP


class Frame:
    step_s: float  # Since the frame before.

    root_turn: Quat
    values: Annotated[Floats, UNKNOWN_COUNT]
    unseen_s: Annotated[Floats, LINK_COUNT]
    aims: Annotated[list[Quat], 3]  # Of the links in _AIMED.
    aim_weights: Annotated[Floats, 3]
    aim_trusts: Annotated[Floats, 3]
    evidence: Annotated[list[Evidence], MAX_MARKERS]
    planted: Annotated[list[int], 2]  # numba has no arrays of booleans in records.


@entry
def keep_frame(rigs: list[Rig], frames: list[Frame], at: int) -> None:
    """Store what the live solver has just weighed and found."""
    rig, frame = rigs[0], frames[at]
    frame.step_s = rig.step_s
    put_turn(frame.root_turn, turn_value(rig.links[ROOT].neutral))
    for index in range(UNKNOWN_COUNT):
        frame.values[index] = rig.unknowns[index].value
    for index in range(LINK_COUNT):
        frame.unseen_s[index] = rig.links[index].unseen_s
    for index in range(rig.marker_count):
        frame.evidence[index] = rig.markers[index].seen
    for index, link in enumerate(_AIMED):
        put_turn(frame.aims[index], turn_value(rig.links[link].aim))
        frame.aim_weights[index], frame.aim_trusts[index] = rig.links[link].aim_weight, rig.links[link].aim_trust


@entry
def bridge_gaps(frames: list[Frame]) -> None:
    """Lead each unseen link into the pose in which it is next seen."""
    for link in range(LINK_COUNT):
        left_s = 0.0
        for at in range(len(frames) - 2, -1, -1):
            frame, later = frames[at], frames[at + 1]
            if later.unseen_s[link] == 0:
                left_s = min(frame.unseen_s[link] + later.step_s, 1.5 * CATCH_UP_S)
            if frame.unseen_s[link] == 0 or left_s <= later.step_s:
                left_s = 0.0
                continue
            share, left_s = 1 - later.step_s / left_s, left_s - later.step_s
            first = TRAVEL if link == ROOT else ANGLES + 3 * link
            for index in range(first, first + 3):
                frame.values[index] += share * (later.values[index] - frame.values[index])
            if link == ROOT:
                put_turn(frame.root_turn, blend(turn_value(frame.root_turn), turn_value(later.root_turn), share))


@entry
def refit_frames(
    rigs: list[Rig],
    frames: list[Frame],
    evidence_share: float,
    goals_m: Floats,
    goal_weights: Floats,
    targets: Floats,
    target_share: float,
    iterations: int,
    positions_m: Floats,
    translations_m: Floats,
    rotations: Floats,
) -> None:
    """Fit each frame to its evidence, to (frames, markers, 3) goals and to (frames, unknowns) targets for its angles.

    Writes where the markers end up, and also the poses if there is room for them.
    """
    rig = rigs[0]
    for at in range(len(frames)):
        frame = frames[at]
        put_turn(rig.links[ROOT].neutral, turn_value(frame.root_turn))
        for index in range(LINK_COUNT):
            rig.links[index].unseen_s = frame.unseen_s[index]
        is_held = is_root_held(rig)
        for index in range(UNKNOWN_COUNT):
            unknown = rig.unknowns[index]
            unknown.value = unknown.target = frame.values[index]
            if index != SLIDE:
                unknown.weight = 1.0
            if index >= ANGLES + 3 and unknown.free:
                to_rest, to_target = evidence_share / unknown.spread**2, target_share / (unknown.pace**2 * frame.step_s)
                unknown.weight, unknown.least, unknown.most = to_rest + to_target, unknown.low, unknown.high
                unknown.target = (to_rest * unknown.rest + to_target * targets[at, index]) / unknown.weight
            if index >= ANGLES and frame.unseen_s[unknown.link] > HIDDEN_AFTER_S:
                unknown.weight, unknown.target = HELD_WEIGHT, targets[at, index]
            if TRAVEL <= index < ANGLES and is_held:
                unknown.weight, unknown.target = ROOT_HELD_WEIGHT, targets[at, index]
        for index in range(rig.marker_count):
            marker = rig.markers[index]
            put(marker.seen.position, value(frame.evidence[index].position))
            put(marker.seen.ray, value(frame.evidence[index].ray))
            marker.seen.across_weight = evidence_share * frame.evidence[index].across_weight
            marker.seen.along_weight = evidence_share * frame.evidence[index].along_weight
            put(marker.goal, Vec(goals_m[at, index, 0], goals_m[at, index, 1], goals_m[at, index, 2]))
            marker.goal_across_weight = marker.goal_along_weight = goal_weights[at, index]
        for index, link in enumerate(_AIMED):
            put_turn(rig.links[link].aim, turn_value(frame.aims[index]))
            rig.links[link].aim_weight = evidence_share * frame.aim_weights[index]
            rig.links[link].aim_trust = frame.aim_trusts[index]
        place_body(rig)
        follow_palms(rig)
        for side in range(2):
            hold_sole(rig, side, frame.planted[side] > 0)
        for _ in range(iterations):
            improve_fit(rig)
        rebase_root(rig)
        put_turn(frame.root_turn, turn_value(rig.links[ROOT].neutral))
        for index in range(UNKNOWN_COUNT):
            frame.values[index] = rig.unknowns[index].value
        for index in range(rig.marker_count):
            positions_m[at, index, 0], positions_m[at, index, 1], positions_m[at, index, 2] = value(
                rig.markers[index].position
            )
        if at < len(rotations):
            write_pose(rig, translations_m[at], rotations[at])
