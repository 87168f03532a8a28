"""One live step, from a sensor's points to a pose. Each stage changes its first argument, and reads the rest."""

import math

from humanoid.arrays import Floats
from retarget.body.kinematics import place_body, rebase_root
from retarget.body.markers import HANDS
from retarget.body.presence import HIDDEN_AFTER_S
from retarget.body.shape import reshape
from retarget.body.state import SLIDE, TRAVEL
from retarget.compiled import entry, kernel
from retarget.fit import improve_fit
from retarget.live.aiming import age_aims
from retarget.live.carrying import stop_carriage
from retarget.live.contacts import contact_bits
from retarget.live.feet import plant_feet
from retarget.live.jitter import measure_jitter
from retarget.live.levels import find_levels, forget_levels, ground_m, set_floors, were_found_askew, yield_to_drop
from retarget.live.mounting import follow_mount
from retarget.live.prediction import expect_markers, follow_fit, heed_contacts, set_goals
from retarget.live.priors import set_priors
from retarget.live.proportions import forget_proportions, learn_lengths, learn_offsets
from retarget.live.reading import read_points, slide_points, weigh_points
from retarget.live.recovery import pose_afresh, track_presence
from retarget.live.rests import hold_rests, weigh_ground
from retarget.live.showing import ease_jumps, most_turn_rad, write_pose
from retarget.live.stage import learn_stage
from retarget.live.state import Clock, Solver
from retarget.live.vetting import BACKWARDS, START_AGAIN, discard_all, refuse_outliers, shows_a_body, undo_swaps
from retarget.terms.aims import HEAD_AIM
from retarget.terms.soles import weigh_sole
from retarget.vectors import UP, put

_SHORTEST_STEP_S, _LONGEST_STEP_S = 0.002, 0.25
_ITERATIONS, _FRESH_ITERATIONS = 4, 16
_SETTLED = 0.04  # Radians: after a step this small, the next would be lost in the jitter.


@entry
def track(
    solvers: list[Solver], time_s: float, points: Floats, translation_m: Floats, rotations: Floats
) -> tuple[bool, int, int]:
    """Advance `solvers[0]` and write its pose. Gives whether anyone was seen, the contacts and the shape's version."""
    s = solvers[0]
    _tick(s.clock, time_s)
    _follow_sensor(s)
    is_seen = is_done = False
    while not is_done:  # The first frame is solved twice: once to find the stage, then on it.
        is_seen = _read(s, points)
        is_fresh = _prepare_body(s, is_seen)
        _set_cost(s)
        _fit(s, is_fresh)
        is_done = s.stage.is_placed or not is_seen
        _learn(s, is_seen)
    face = s.cost.aims[HEAD_AIM]
    is_measured = is_seen or (face.weight > 0 and face.age_s == 0)  # A face may be tracked with no body.
    s.clock.lost_s = 0.0 if is_seen else s.clock.lost_s + s.clock.step_s
    most_rad = most_turn_rad(s.sensor.tuning, s.clock.step_s, s.clock.has_started)
    s.clock.has_started = s.clock.has_started or is_measured
    write_pose(s.shown, translation_m, rotations, s.body, s.cost, s.shape.size, s.clock.step_s, most_rad)
    age_aims(s.cost.aims, s.clock.step_s)
    contacts = contact_bits(s.holds, s.body, s.tracks, s.cost.ground, s.clock.step_s)
    return is_measured, contacts * is_measured, s.body.shape_version


@kernel
def _tick(clock: Clock, time_s: float) -> None:
    elapsed_s, clock.time_s = time_s - clock.time_s, time_s
    if 0 < elapsed_s < math.inf:  # A time that repeats or runs backwards counts as one usual step.
        clock.step_s = min(max(elapsed_s, _SHORTEST_STEP_S), _LONGEST_STEP_S)
        clock.lost_s += max(elapsed_s - _LONGEST_STEP_S, 0.0)


@kernel
def _follow_sensor(s: Solver) -> None:
    """Forget what a cut, a sensor that turns out to be on its side, or a long absence has made worthless."""
    is_cut = s.sensor.mount.shot != s.stage.shot
    starts_afresh = follow_mount(s.stage, s.sensor, s.clock)
    if starts_afresh and not is_cut:
        forget_proportions(s.shape, s.learning)
    if s.sensor.tuning.floor_lasts_s < s.clock.lost_s < math.inf or were_found_askew(s.levels, s.stage):
        s.stage.floor_s = 0.0
        forget_levels(s.levels)
    elif s.presence.is_root_held or (starts_afresh and not is_cut):
        forget_levels(s.levels)
    if starts_afresh:
        s.clock.lost_s = math.inf
    if s.presence.is_root_held or s.clock.lost_s > HIDDEN_AFTER_S:
        stop_carriage(s.stage.carriage)
    put(s.stage.sensor_position, s.stage.sensor_position + s.stage.carriage.velocity * s.clock.step_s)


@kernel
def _read(s: Solver, points: Floats) -> bool:
    """Put the points on the stage and vet them. Without a body to fit, none of them counts."""
    expect_markers(s.tracks, s.body, s.sightings, s.sensor, s.stage, s.clock.step_s)
    read_points(s.sightings, points, s.sensor, s.body, s.stage, s.clock)
    is_seen = True
    if s.clock.lost_s <= HIDDEN_AFTER_S:  # Only a body that is being followed has a past to vet against.
        verdict = undo_swaps(s.sightings, s.body, s.tracks, s.stage, s.sensor.tuning, s.clock.step_s)
        is_seen = verdict != BACKWARDS
        if verdict == START_AGAIN:
            s.clock.lost_s = math.inf
        else:
            refuse_outliers(s.sightings, s.body, s.tracks, s.sensor, s.jitter.size_m, s.clock.step_s)
    if not (is_seen and shows_a_body(s.sightings, s.body, s.clock.lost_s)):
        discard_all(s.sightings)
        return False
    return True


@kernel
def _prepare_body(s: Solver, is_seen: bool) -> bool:
    """Give the body its lengths, weigh the points, and pose what has come into view. Says whether anything has."""
    if s.clock.has_started:
        measure_jitter(s.jitter, s.sightings, s.body, s.shape, s.sensor.tuning, s.clock.step_s)
    if not s.learning.are_lengths_known:
        learn_lengths(s.shape, s.sightings, s.sensor.tuning, s.jitter.size_m)
    if s.shape.is_stale:
        before_m = s.body.standing_height_m
        reshape(s.body, s.shape)
        if s.presence.holds_travel and before_m > 0:  # Hidden legs go on standing, however long they turn out to be.
            taller = UP * (s.body.standing_height_m - before_m)
            s.body.unknowns[TRAVEL + 1].value += taller.y
            put(s.stage.sensor_position, s.stage.sensor_position + taller)
    weigh_points(s.sightings, s.body, s.sensor, s.touches, s.stage, s.jitter.size_m, s.clock.step_s)
    restarts = track_presence(
        s.presence, s.recovery, s.sightings, s.body, s.tracks, s.cost.aims, s.sensor.tuning, s.clock, ground_m(s.levels)
    )
    pose_afresh(s.body, s.presence, s.sightings, s.shape, restarts)
    if not (is_seen or s.clock.has_started):
        s.body.unknowns[TRAVEL + 1].value = s.body.standing_height_m
    place_body(s.body)
    return ease_jumps(s.shown, s.presence, s.recovery.has_body_jumped, s.clock.has_started)


@kernel
def _set_cost(s: Solver) -> None:
    """The body is still in the last frame's pose."""
    step_s, jitter_m = s.clock.step_s, s.jitter.size_m
    plant_feet(s.holds, s.sightings, s.body, s.presence, s.levels, s.stage, s.sensor, jitter_m, step_s)
    find_levels(s.levels, s.holds, s.body, s.stage, s.sensor.tuning, step_s)
    hold_rests(s.holds, s.sightings, s.body, s.presence, s.levels, s.sensor, jitter_m, step_s)
    yield_to_drop(s.levels, s.sightings, s.stage)
    set_floors(s.cost, s.levels, s.holds, s.body, s.stage, s.sensor.tuning, step_s)
    weigh_ground(s.cost.ground, s.body, s.presence, s.sensor.tuning, (s.holds[HANDS].bears, s.holds[HANDS + 1].bears))
    for index in range(s.body.marker_count):
        s.cost.evidence[index] = s.sightings.of[index].seen
    set_goals(s.cost.goals, s.tracks, s.sightings, s.body, s.presence, s.sensor, jitter_m, step_s)
    heed_contacts(s.cost.goals, s.body, s.holds, s.touches, s.sensor.tuning)
    for side in range(2):
        weigh_sole(s.cost.soles[side], s.body, s.presence, s.sensor.tuning, side, s.holds[side].bears)
    set_priors(s.cost.priors, s.body, s.presence, s.cost.aims, s.sensor.tuning, step_s)


@kernel
def _fit(s: Solver, is_fresh: bool) -> None:
    for _ in range(_FRESH_ITERATIONS if is_fresh else _ITERATIONS):
        if improve_fit(s.body, s.equations, s.cost) < _SETTLED * (0.1 if is_fresh else 1.0):
            break
    slide_points(s.sightings, s.body, s.holds, s.sensor.tuning, s.clock.step_s)
    s.body.unknowns[SLIDE].value = 0.0
    follow_fit(s.tracks, s.sightings, s.body, s.cost.goals, s.sensor.tuning, s.clock.step_s)
    rebase_root(s.body)


@kernel
def _learn(s: Solver, is_seen: bool) -> None:
    if is_seen:
        was_placed = s.stage.is_placed
        learn_stage(s)
        if was_placed:
            learn_offsets(s.shape, s.learning, s.body, s.sightings, s.holds, s.sensor, s.jitter.size_m)
