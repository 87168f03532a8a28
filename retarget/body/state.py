"""The body as a record that compiled code changes in place.

Positions are metres on the stage: the floor is Y = 0, and +Z points towards the sensor.
"""

from typing import Annotated

from humanoid.skeleton import standard_skeleton
from retarget.body.anatomy import LINK_COUNT
from retarget.body.markers import MAX_MARKERS
from retarget.vectors import Quat, Vec

SOLVED_LOA = 2
SKELETON = standard_skeleton(SOLVED_LOA)  # The joints of a solved pose.
JOINT_COUNT = len(SKELETON.names)

# The unknowns: the slide of all seen points along their rays, the root's X, Y and Z, then each link's three angles.
SLIDE, TRAVEL, ANGLES = 0, 1, 4
UNKNOWN_COUNT = ANGLES + 3 * LINK_COUNT
ABOUT_X, ABOUT_Z, TWIST = range(3)


class Unknown:
    value: float
    link: int
    free: bool
    low: float  # These seven are the anatomy's `Range`.
    high: float
    rest: float
    spread: float
    pace: float
    top_speed: float
    top_step: float
    axis: Vec  # What an angle turns its link about, on the stage.


class Link:
    parent: int
    standard_offset: Vec  # From the parent's joint, in the default pose.
    offset: Vec
    scale: float  # Of the performer's part to the standard figure's.
    neutral: Quat
    local: Quat
    turn: Quat
    position: Vec


class Marker:
    """A place on a link, where a sensor's point is expected."""

    link: int
    joint: int
    opposite: int
    is_leg: bool
    is_trunk: bool
    standard_offset: Vec  # From the joint.
    offset: Vec  # From the link's own joint.
    floor_height_m: float  # Of a sole's marker when it touches the floor.
    position: Vec


class Joint:
    link: int
    standard_offset: Vec  # From its link's own joint.
    offset: Vec
    is_pivot: bool


class Body:
    """`shape` sets its offsets, the fit changes its unknowns, and `kinematics` places it."""

    unknowns: Annotated[list[Unknown], UNKNOWN_COUNT]
    links: Annotated[list[Link], LINK_COUNT]
    markers: Annotated[list[Marker], MAX_MARKERS]
    marker_count: int
    joints: Annotated[list[Joint], JOINT_COUNT]
    standing_height_m: float  # Of the root.
    shape_version: int  # Changes whenever the joints' centres do.
