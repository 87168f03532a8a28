"""All that the solver knows about one performer, as one record that compiled code changes in place.

Positions are metres on the stage unless a comment says otherwise: the floor is Y = 0 and +Z points towards the sensor.
A weight is one over a variance.
"""

from typing import Annotated

from humanoid.arrays import Floats
from humanoid.skeleton import standard_skeleton
from retarget.anatomy import LENGTH_COUNT, LINK_COUNT
from retarget.sensor_points import MAX_MARKERS
from retarget.tuning import Tuning
from retarget.vectors import Quat, Vec

SOLVED_LOA = 2
SKELETON = standard_skeleton(SOLVED_LOA)  # The joints of a solved pose.
JOINT_COUNT = len(SKELETON.names)

# A small motion of a link has seven terms: a turn, a shift, and the slide of all seen points along their rays.
TERMS = 7
# The unknowns: that slide, the root's X, Y and Z, then each link's angles about X, Z and Y.
SLIDE, TRAVEL, ANGLES = 0, 1, 4
UNKNOWN_COUNT = ANGLES + 3 * LINK_COUNT
ABOUT_X, ABOUT_Z, TWIST = range(3)

HIDDEN_AFTER_S = 0.4  # A shorter gap is bridged by prediction; after a longer one the past is forgotten.
SURE = 0.9  # The confidence from which a point teaches anything.


class Unknown:
    value: float
    link: int
    free: bool
    low: float  # The anatomy's range and priors.
    high: float
    rest: float
    spread: float
    pace: float
    top_speed: float
    top_step: float
    least: float  # The range for this frame.
    most: float
    target: float  # The prior for this frame.
    weight: float
    axis: Vec
    gain: Annotated[Floats, TERMS]  # Its best step is `step - gain · (the motion that it inherits)`.
    step: float


class Link:
    parent: int
    standard_offset: Vec  # From the parent's joint, in the default pose.
    offset: Vec
    scale: float  # Of the performer's part to the standard figure's.
    neutral: Quat
    local: Quat
    turn: Quat
    position: Vec
    is_fresh: bool  # Its past says nothing about this frame.
    was_hidden: bool
    shown: Quat  # What was last put out for `local`.
    catch_up_s: float  # Time left for `shown` to reach `local` after a jump.
    unseen_s: float  # Since a marker on or beyond it was seen.
    is_grounded: bool  # Whether the floor holds it up. A leg that is not seen must not push the body about.
    aim: Quat  # A rotation in the world that a tracked hand or face says it has.
    aim_weight: float
    aim_trust: float  # From 0 to 1: how far it may also turn the links before this one.
    aim_age_s: float
    level_weight: float  # Draws the link's X axis to the horizontal.
    stiffness: Annotated[Floats, TERMS, TERMS]
    force: Annotated[Floats, TERMS]
    motion: Annotated[Floats, TERMS]


class Evidence:
    """Where a marker was seen."""

    position: Vec
    ray: Vec  # Unit, away from the sensor.
    across_weight: float
    along_weight: float


class Variances:
    """The covariance of a position and its velocity in one direction."""

    position: float
    both: float
    velocity: float
    velocity_gain: float  # Per second.


class Marker:
    point: int  # -1 if it is never seen.
    opposite: int
    after: int  # -1 for none.
    link: int
    joint: int
    standard_offset: Vec  # From the joint.
    learned_offset: Vec
    learns: Vec
    offset: Vec  # From the link's own joint.
    loose_m: float
    ball_share: float
    agility: float
    depth_gain: float
    bias_along_m: float
    is_leg: bool
    is_trunk: bool
    position: Vec
    previous: Vec
    velocity: Vec
    seen: Evidence
    confidence: float
    accepted: Vec  # Where it was last seen and believed.
    steady_s: float  # How long the sensor has been sure of it.
    unseen_s: float
    guessed_s: float
    misfit_s: float
    doubt_m: float  # Error beyond the sensor's usual.
    breaks_bone: bool
    touch_distance_m: float  # From the sensor, if its hand touches something.
    touch_weight: float
    depth_error_m: float  # How much farther it was seen than fitted, in the last frame.
    inherited_m: float
    history: Annotated[list[Vec], 3]
    history_count: int
    misfit: Vec  # The lasting part of `seen - position`.
    surprise: Vec
    across: Variances
    along: Variances
    expected: Vec
    goal: Vec
    goal_across_weight: float
    goal_along_weight: float
    floor_height_m: float  # The height of this marker when it touches the floor; -inf if it may pass through.
    floor_weight: float


class Foot:
    planted: bool
    anchor: Vec
    seen: Vec  # Where the evidence alone puts the ball.
    recent: Vec
    strain: Vec
    planted_s: float
    free_s: float
    slope: float  # The sine of the angle from the ankle down to the ball when the foot is flat.
    seen_slope: float
    slope_count: float
    is_seen: bool


class Length:
    ends: Annotated[list[int], 4]
    standard_m: float
    total_m: float
    count: float
    value_m: float


class Joint:
    link: int
    standard_offset: Vec  # From its link's own joint.
    offset: Vec
    is_pivot: bool
    idle: Quat  # Its rotation if nothing drives it.


class Stage:
    """Where the sensor stands, and the evidence for it."""

    sensor_turn: Quat
    sensor_position: Vec
    upright: Vec  # In the sensor's space, like the rest of the evidence: the mean direction of a standing body.
    upright_s: float
    watched_s: float
    has_stood: bool
    has_legs: bool
    steps_s: float
    steps_mean: Vec
    steps_spread: Annotated[list[Vec], 3]
    floor_s: float  # How long the floor has been in evidence.
    aloft_s: float
    walking_sideways_s: float
    is_placed: bool
    is_tilt_known: bool
    keeps_place: bool  # Whether the performer starts where the sensor has them, rather than at the origin.


class Rig:
    tuning: Tuning
    is_hip_centered: bool
    sees_backs: bool
    unknowns: Annotated[list[Unknown], UNKNOWN_COUNT]
    links: Annotated[list[Link], LINK_COUNT]
    markers: Annotated[list[Marker], MAX_MARKERS]
    marker_count: int
    feet: Annotated[list[Foot], 2]
    stage: Stage

    lengths: Annotated[list[Length], LENGTH_COUNT]
    size: float  # The performer's height over the standard figure's.
    offsets_count: float
    are_lengths_known: bool
    is_shape_stale: bool
    shape_version: int  # Changes whenever the joints' centres do.
    joints: Annotated[list[Joint], JOINT_COUNT]
    standing_height_m: float  # Of the root.

    time_s: float
    step_s: float
    has_started: bool
    lost_s: float
    swapped_s: float
    distance_m: float  # From a camera to the hips.
    jitter_m: float
    jitter_count: float
    head_pitch_rad: float  # The mean of a seated performer's.
    head_pitch_s: float
    shown_position: Vec
