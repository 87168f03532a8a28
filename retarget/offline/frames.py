"""Frames of a take as the whole-take solver keeps them, and the compiled passes over them."""

from typing import Annotated

from humanoid.arrays import Floats
from retarget.body.anatomy import LINK_COUNT, ROOT
from retarget.body.kinematics import place_body, rebase_root
from retarget.body.markers import HANDS, HELD_COUNT, MAX_MARKERS
from retarget.body.presence import Presence
from retarget.body.state import ANGLES, TRAVEL, UNKNOWN_COUNT, Body
from retarget.compiled import entry, kernel
from retarget.fit import improve_fit
from retarget.live.rests import weigh_ground
from retarget.live.showing import CATCH_UP_S, most_turn_rad, write_pose
from retarget.live.state import Solver
from retarget.terms.aims import Aim
from retarget.terms.priors import follow_palms, weigh_priors
from retarget.terms.seen import Evidence
from retarget.terms.soles import weigh_sole
from retarget.vectors import Quat, Vec, blend, put, put_turn, turn_value, value


class KeptFrame:
    step_s: float  # Since the frame before.
    root_turn: Quat
    values: Annotated[Floats, UNKNOWN_COUNT]
    presence: Presence
    aims: Annotated[list[Aim], 3]
    evidence: Annotated[list[Evidence], MAX_MARKERS]
    contact_logits: Annotated[Floats, HELD_COUNT]
    held: Annotated[list[int], HELD_COUNT]  # numba has no arrays of booleans in records.
    bears: Annotated[list[int], 2]  # The feet.
    levels_m: Annotated[Floats, 2]
    floors_m: Annotated[Floats, 2]
    ground_m: float
    shot: int
    flatness: Annotated[Floats, 2]  # Of each hand, in the last fit.


@kernel
def _keep_pose(frame: KeptFrame, body: Body) -> None:
    put_turn(frame.root_turn, turn_value(body.links[ROOT].neutral))
    for index in range(UNKNOWN_COUNT):
        frame.values[index] = body.unknowns[index].value


@entry
def keep_frame(solvers: list[Solver], frames: list[KeptFrame], at: int) -> None:
    """Store what the live solver has just weighed and found. In a whole take no link is without a past."""
    s, frame = solvers[0], frames[at]
    _keep_pose(frame, s.body)
    frame.step_s, frame.presence.holds_travel = s.clock.step_s, s.presence.is_root_held
    frame.presence.holds_pelvis = s.presence.holds_pelvis
    for index in range(LINK_COUNT):
        frame.presence.links[index].unseen_s = s.presence.links[index].unseen_s
    for index in range(s.body.marker_count):
        frame.evidence[index] = s.sightings.of[index].seen
    for index in range(len(frame.aims)):
        frame.aims[index] = s.cost.aims[index]
    for which in range(HELD_COUNT):
        frame.contact_logits[which], frame.held[which] = s.sensor.hints.contact_logits[which], s.holds[which].is_held
    for side, sole in enumerate(s.cost.soles):
        frame.bears[side], frame.levels_m[side], frame.floors_m[side] = s.holds[side].bears, sole.level_m, sole.floor_m
    frame.ground_m, frame.shot = s.cost.ground.height_m, s.stage.shot


@entry
def bridge_gaps(frames: list[KeptFrame]) -> None:
    """Lead each unseen link into the pose in which it is next seen."""
    for link in range(LINK_COUNT):
        left_s = 0.0
        for at in range(len(frames) - 2, -1, -1):
            frame, later = frames[at], frames[at + 1]
            if later.presence.links[link].unseen_s == 0:
                left_s = min(frame.presence.links[link].unseen_s + later.step_s, 1.5 * CATCH_UP_S)
            if frame.presence.links[link].unseen_s == 0 or left_s <= later.step_s:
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
    solvers: list[Solver],
    frames: list[KeptFrame],
    evidence_share: float,
    goals_m: Floats,
    goal_weights: Floats,
    references: Floats,
    reference_share: float,
    iterations: int,
    positions_m: Floats,
    translations_m: Floats,
    rotations: Floats,
) -> None:
    """Fit each frame to its evidence, to (frames, markers, 3) goals and to (frames, unknowns) references.

    Writes where the markers end up, and also the poses if there is room for them.
    """
    s = solvers[0]
    body, cost, tuning = s.body, s.cost, s.sensor.tuning
    for at in range(len(frames)):
        frame = frames[at]
        put_turn(body.links[ROOT].neutral, turn_value(frame.root_turn))
        for index in range(UNKNOWN_COUNT):
            body.unknowns[index].value, cost.priors[index].reference = frame.values[index], references[at, index]
        place_body(body)

        for index in range(body.marker_count):
            cost.evidence[index] = frame.evidence[index]
            cost.evidence[index].across_weight *= evidence_share
            cost.evidence[index].along_weight *= evidence_share
            put(cost.goals[index].position, Vec(goals_m[at, index, 0], goals_m[at, index, 1], goals_m[at, index, 2]))
            cost.goals[index].across_weight = cost.goals[index].along_weight = goal_weights[at, index]
        for index in range(len(frame.aims)):
            cost.aims[index] = frame.aims[index]
            cost.aims[index].weight *= evidence_share
        for side in range(2):
            cost.soles[side].level_m, cost.soles[side].floor_m = frame.levels_m[side], frame.floors_m[side]
            weigh_sole(cost.soles[side], body, frame.presence, tuning, side, frame.bears[side] > 0)
        cost.ground.height_m = frame.ground_m
        weigh_ground(cost.ground, body, frame.presence, tuning, (frame.held[HANDS] > 0, frame.held[HANDS + 1] > 0))
        weigh_priors(cost.priors, body, frame.presence, tuning, frame.step_s, (evidence_share, reference_share))
        follow_palms(cost.priors, body, cost.aims)

        for _ in range(iterations):
            improve_fit(body, s.equations, cost)
        rebase_root(body)
        _keep_pose(frame, body)
        for index in range(body.marker_count):
            for axis, coordinate_m in enumerate(value(body.markers[index].position)):
                positions_m[at, index, axis] = coordinate_m
        if at < len(rotations):
            most_rad = most_turn_rad(tuning, frame.step_s, at > 0 and frames[at - 1].shot == frame.shot)
            write_pose(s.shown, translations_m[at], rotations[at], body, cost, s.shape.size, frame.step_s, most_rad)
            frame.flatness[0], frame.flatness[1] = s.shown.flatness[0], s.shown.flatness[1]
