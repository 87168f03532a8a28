"""One live step, from a sensor's points to a pose."""

import math

from humanoid.arrays import Floats
from retarget.anatomy import HEAD, ROOT
from retarget.compiled import entry, kernel
from retarget.feet import is_down, plant_feet
from retarget.fit import improve_fit
from retarget.kinematics import place_body, rebase_root
from retarget.output import write_pose
from retarget.prediction import expect_markers, follow_fit, set_goals
from retarget.priors import follow_palms, is_root_held, set_priors
from retarget.proportions import learn_lengths, learn_offsets
from retarget.reading import Lens, measure_jitter, read_points, weigh_points
from retarget.recovery import recover
from retarget.rig import HIDDEN_AFTER_S, TRAVEL, Rig
from retarget.shape import reshape
from retarget.stage import learn_stage
from retarget.vectors import (
    FORWARD,
    LEFT,
    clamp,
    compose,
    from_rotation_vector,
    normalized,
    put_turn,
    rotate,
    turn_value,
)
from retarget.vetting import refuse_outliers, shows_a_body, undo_swaps

_SHORTEST_STEP_S, _LONGEST_STEP_S = 0.002, 0.25
_ITERATIONS, _FRESH_ITERATIONS = 4, 16
_SETTLED = 0.04  # Radians: after a step this small, the next would be lost in the jitter.
_AIM_LASTS_S = 0.25
_HEAD_MEMORY_S = 60.0
_FACE_RAD = 0.015  # The jitter of a tracked face's direction.


@entry
def aim_head(rigs: list[Rig], turn: Floats) -> None:
    """Take in a face's rotation in the sensor's space, before `track`."""
    rig, head = rigs[0], rigs[0].links[HEAD]
    if 0.5 < turn[0] ** 2 + turn[1] ** 2 + turn[2] ** 2 + turn[3] ** 2 < 2:
        aim = compose(turn_value(rig.stage.sensor_turn), normalized(turn[0], turn[1], turn[2], turn[3]))
        # With the hips in view the trunk gives the vertical, and a face that looks at a low screen would always droop.
        is_seated = rig.has_started and is_root_held(rig) and rig.links[ROOT].unseen_s == 0
        rig.head_pitch_s = min(rig.head_pitch_s + rig.step_s, _HEAD_MEMORY_S) if is_seated else 0.0
        pitch_rad = is_seated * math.asin(clamp(rotate(aim, FORWARD).y, -0.5, 0.5))
        rig.head_pitch_rad += (pitch_rad - rig.head_pitch_rad) * rig.step_s / (rig.head_pitch_s + _LONGEST_STEP_S)
        put_turn(head.aim, compose(from_rotation_vector(LEFT * rig.head_pitch_rad), aim))
        head.aim_weight, head.aim_trust, head.aim_age_s = 1 / _FACE_RAD**2, 1.0, 0.0


@kernel
def _sees_body(rig: Rig, points: Floats, lens: Lens) -> bool:
    """Read and vet the points. Without a body to fit, none of them counts."""
    expect_markers(rig)
    read_points(rig, points, lens)
    is_seen = rig.lost_s > HIDDEN_AFTER_S or undo_swaps(rig)
    if rig.lost_s <= HIDDEN_AFTER_S:  # Undoing swaps may have given up on the past.
        refuse_outliers(rig)
    if is_seen and shows_a_body(rig):
        return True
    for index in range(rig.marker_count):
        rig.markers[index].confidence = 0.0
    return False


@entry
def track(
    rigs: list[Rig], time_s: float, points: Floats, lens: Lens, translation_m: Floats, rotations: Floats
) -> tuple[bool, bool, bool, int]:
    """Advance `rigs[0]` and write its pose. Returns whether anyone was seen, the two contacts, and `shape_version`."""
    rig = rigs[0]
    elapsed_s = time_s - rig.time_s
    if 0 < elapsed_s < math.inf:  # A time that repeats or runs backwards counts as one usual step.
        rig.step_s = min(max(elapsed_s, _SHORTEST_STEP_S), _LONGEST_STEP_S)
        rig.lost_s += max(elapsed_s - _LONGEST_STEP_S, 0.0)
    rig.time_s = time_s

    is_seen = False
    for _ in range(2):  # The first frame is solved twice: once to find the stage, then on it.
        is_seen = _sees_body(rig, points, lens)
        if rig.has_started:
            measure_jitter(rig)
        if not rig.are_lengths_known:
            learn_lengths(rig)
        if rig.is_shape_stale:
            reshape(rig)
        weigh_points(rig)
        is_fresh = recover(rig)
        if not (is_seen or rig.has_started):
            rig.unknowns[TRAVEL + 1].value = rig.standing_height_m
        place_body(rig)
        set_goals(rig)
        plant_feet(rig)
        set_priors(rig)
        follow_palms(rig)
        for _iteration in range(_FRESH_ITERATIONS if is_fresh else _ITERATIONS):
            if improve_fit(rig) < _SETTLED * (0.1 if is_fresh else 1.0):
                break
        follow_fit(rig)
        rebase_root(rig)
        if not is_seen:
            rig.lost_s += rig.step_s
            is_seen = rig.links[HEAD].aim_weight > 0 and rig.links[HEAD].aim_age_s == 0  # A face alone counts.
            rig.has_started = rig.has_started or is_seen
            break
        was_placed = rig.stage.is_placed
        learn_stage(rig)
        if was_placed:
            learn_offsets(rig)
            rig.lost_s, rig.has_started = 0.0, True
            break
    write_pose(rig, translation_m, rotations)
    for link in rig.links:  # A hand or face that is tracked at a lower rate than the body counts until the next look.
        link.aim_age_s += rig.step_s
        link.aim_weight *= link.aim_age_s < _AIM_LASTS_S
    return is_seen, is_down(rig, 0), is_down(rig, 1), rig.shape_version
