"""All that the live solver knows about one performer, split by the module that may change it.

Positions are metres on the stage unless a comment says otherwise.
"""

from typing import Annotated

from humanoid.arrays import Floats
from retarget.body.anatomy import LINK_COUNT
from retarget.body.markers import HELD_COUNT, MAX_MARKERS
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
    across_bias_m2: float  # The variance of its lasting error.
    along_bias_m2: float
    accepted: Vec  # Where it was last seen and believed.
    unseen_s: float
    steady_s: float  # How long the sensor has been sure of it.
    guessed_s: float
    breaks_bone: bool


class Sightings:
    of: Annotated[list[Sighting], MAX_MARKERS]
    farther_m: float  # How much farther than the sensor says the fit has lately put all points.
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


class Hold:
    """One marker of `HELD`. A foot that is held is called planted."""

    is_held: bool
    is_seen: bool
    is_sure: bool  # Whether the sensor saw it rather than guessed.
    bears: bool  # Whether it is also on something, rather than merely still.
    anchor: Vec
    recent: Vec  # Where the evidence alone has lately put it.
    misfit: Vec  # From the anchor to that, when it was taken. Not for feet.
    strain: Vec
    seen: Vec
    velocity: Vec  # Of that, unsmoothed.
    stop: Vec  # Where it has stayed for `still_s`.
    speed_m_s: float
    still_s: float
    held_s: float
    free_s: float


class Levels:
    """Heights. The performer begins at 0."""

    feet_m: Annotated[Floats, 2]  # Of what each foot stands on, or last stood on.
    lowest_m: float
    is_new: Annotated[list[int], 2]  # Whether each foot found its level, rather than came back to it.
    under_feet_m: float  # Of the floor, which gives way under feet that go down,
    under_body_m: float  # and under a body that does.
    footprint: Vec  # The last one.
    tilt: Quat  # The stage's, when the feet were last on the first level.
    excess_m: float  # How far above their levels the feet that last bore weight were seen.
    aloft_s: float  # Since a foot bore weight.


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
    """The evidence for which way is up, in the space that `Stage.to_usual` leads to."""

    upright: Vec  # The mean direction of a standing body.
    upright_s: float
    has_stood: bool
    has_legs: bool
    steps_s: float
    steps_mean: Vec
    steps_spread: Annotated[list[Vec], 3]
    is_stated: bool  # Whether the sensor has an opinion of its own.
    is_known: bool


class Stroll:
    """A stretched body that is far from upright on the stage, in the sensor's space."""

    start: Vec  # Of the hips.
    up: Vec  # Zero while there is none.
    left: Vec
    feet: Vec  # From the right one to the left.
    has_walked: bool


class Carriage:
    """How a camera is carried over the floor."""

    velocity: Vec
    stated: Vec  # The recent velocity of the hips, as the sensor states it,
    seen: Vec  # and as they move relative to the sensor.
    hips: Vec  # From the sensor.
    has_hips: bool


class Stage:
    """Where the sensor stands."""

    sensor_turn: Quat  # `heading · level · to_usual`
    sensor_position: Vec
    to_usual: Quat  # From the sensor now to the sensor as its shot began, stood on its usual side.
    side: Quat  # The second part of that.
    level: Quat
    heading: Quat
    shot: int
    has_moved: bool  # In this shot.
    rejoins: bool  # Whether the performer is to be placed where they were last shown,
    keeps_heading: bool  # and facing the same way.
    is_shared: bool  # With other people. Then it is never turned about the vertical, as theirs would not be alike.
    tilt: Tilt
    stroll: Stroll
    carriage: Carriage
    floor_s: float  # How long the floor has been in evidence.
    aloft_s: float
    is_placed: bool
    keeps_place: bool  # Whether the performer starts where the sensor has them, rather than at the origin.


class Shown:
    """What was last put out."""

    position: Vec
    lift_m: float  # By which the body was raised to keep its soles out of the floor.
    turns: Annotated[list[Quat], LINK_COUNT]
    world_turns: Annotated[list[Quat], LINK_COUNT]
    joints: Annotated[list[Vec], LINK_COUNT]  # Room to work in.
    flatness: Annotated[Floats, 2]  # How far each hand's fingers are straightened by the floor, from 0 to 1.
    toes_rad: Annotated[Floats, 2]
    catch_up_s: Annotated[Floats, LINK_COUNT]  # The time left for a link to reach the fit after a jump.
    idle: Annotated[list[Quat], JOINT_COUNT]  # A joint's rotation if nothing drives it.


class Solver:
    sensor: Sensor  # tracker, which passes its hints on
    clock: Clock  # step
    sightings: Sightings  # reading, vetting
    jitter: Jitter  # jitter
    shape: Shape  # proportions
    learning: Learning  # proportions
    presence: Presence  # recovery
    recovery: Recovery  # recovery
    holds: Annotated[list[Hold], HELD_COUNT]  # feet, rests
    levels: Levels  # levels
    tracks: Annotated[list[Track], MAX_MARKERS]  # prediction
    touches: Annotated[list[Touch], 2]  # touches
    gaze: Gaze  # aiming
    cost: Cost  # Each term's part is written by one stage.
    equations: Equations  # fit
    body: Body  # fit, and recovery when it poses a part afresh
    stage: Stage  # stage, tilt, mounting, carrying
    shown: Shown  # showing
