"""All that the live solver knows about one performer, split by the module that may change it.

Positions are metres on the stage unless a comment says otherwise.
"""

from typing import Annotated

from humanoid.arrays import Floats
from retarget.body.anatomy import LINK_COUNT
from retarget.body.markers import MAX_MARKERS
from retarget.body.presence import Presence
from retarget.body.shape import Shape
from retarget.body.state import JOINT_COUNT, Body
from retarget.sensors.sensor import Sensor
from retarget.terms import Cost
from retarget.terms.equations import Equations
from retarget.terms.seen import Evidence
from retarget.vectors import Quat, Vec

SURE = 0.9  # The confidence from which a point teaches anything.


class Clock:
    time_s: float
    step_s: float
    lost_s: float  # Since a body was last fitted.
    has_started: bool


class Sighting:
    """What the sensor says of one marker."""

    seen: Evidence
    confidence: float  # 0 for anything that is not to be used.
    doubt_m: float  # Error beyond the sensor's usual.
    accepted: Vec  # Where it was last seen and believed.
    unseen_s: float
    steady_s: float  # How long the sensor has been sure of it.
    guessed_s: float
    breaks_bone: bool
    depth_error_m: float  # How much farther it was seen than fitted, in the last frame.
    inherited_m: float  # The part of that error of the marker before it which has been taken off `seen`.


class Sightings:
    of: Annotated[list[Sighting], MAX_MARKERS]
    distance_m: float  # From a camera to the hips.
    swapped_s: float


class Jitter:
    size_m: float
    count: float
    history: Annotated[list[Vec], 3 * MAX_MARKERS]  # Each marker's last three places, the newest first.
    history_counts: Annotated[list[int], MAX_MARKERS]


class Variances:
    """The covariance of a position and its velocity in one direction."""

    position: float
    both: float
    velocity: float
    velocity_gain: float  # Per second.


class Track:
    """One marker's motion."""

    previous: Vec
    expected: Vec
    velocity: Vec
    misfit: Vec  # The lasting part of where it is seen less where it is fitted.
    surprise: Vec
    across: Variances
    along: Variances


class Foot:
    is_planted: bool
    is_seen: bool
    anchor: Vec
    recent: Vec  # Where the evidence alone has lately put the ball.
    strain: Vec
    planted_s: float
    free_s: float


class Learning:
    are_lengths_known: bool
    offsets_count: float
    seen_slopes: Annotated[Floats, 2]
    slope_counts: Annotated[Floats, 2]


class Recovery:
    stuck_s: Annotated[Floats, 4]  # How long each arm and leg has missed its points.
    has_body_jumped: bool  # Whether every link may be far from where it was shown.


class Touch:
    distance_m: float  # Of the wrist from the sensor, if its hand touches something.
    weight: float


class Gaze:
    pitch_rad: float  # The mean of a seated performer's head.
    watched_s: float


class Tilt:
    """The evidence for which way is up, in the sensor's space."""

    upright: Vec  # The mean direction of a standing body.
    upright_s: float
    watched_s: float
    has_stood: bool
    has_legs: bool
    steps_s: float
    steps_mean: Vec
    steps_spread: Annotated[list[Vec], 3]
    walking_sideways_s: float
    is_known: bool


class Stage:
    """Where the sensor stands."""

    sensor_turn: Quat
    sensor_position: Vec
    tilt: Tilt
    floor_s: float  # How long the floor has been in evidence.
    aloft_s: float
    is_placed: bool
    keeps_place: bool  # Whether the performer starts where the sensor has them, rather than at the origin.


class Shown:
    """What was last put out."""

    position: Vec
    turns: Annotated[list[Quat], LINK_COUNT]
    catch_up_s: Annotated[Floats, LINK_COUNT]  # The time left for a link to reach the fit after a jump.
    idle: Annotated[list[Quat], JOINT_COUNT]  # A joint's rotation if nothing drives it.


class Solver:
    sensor: Sensor  # Never changes.
    clock: Clock  # step
    sightings: Sightings  # reading, vetting
    jitter: Jitter  # jitter
    shape: Shape  # proportions
    learning: Learning  # proportions
    presence: Presence  # recovery
    recovery: Recovery  # recovery
    feet: Annotated[list[Foot], 2]  # feet
    tracks: Annotated[list[Track], MAX_MARKERS]  # prediction
    touches: Annotated[list[Touch], 2]  # touches
    gaze: Gaze  # aiming
    cost: Cost  # Each term's part is written by one stage.
    equations: Equations  # fit
    body: Body  # fit, and recovery when it poses a part afresh
    stage: Stage  # stage, tilt
    shown: Shown  # showing
