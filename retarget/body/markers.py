"""Markers: the places on the body where sensors see their points. A sensor's point is seldom a joint's centre.

Plans give the left side of the standard figure; the right is its mirror image.
"""

from collections.abc import Iterable
from typing import NamedTuple

from humanoid.joints import opposite
from retarget.body.anatomy import ANKLE_HEIGHT_M, BALL, FOOT, HEEL_BACK_M, LINKS, SIDE_STEP, Triple, link_of

NONE: Triple = (0.0, 0.0, 0.0)
HEIGHT: Triple = (0.0, 1.0, 0.0)
PROFILE: Triple = (0.0, 1.0, 1.0)


class MarkerPlan(NamedTuple):
    point: str  # A point of the layout. A marker with any other name is never seen, only predicted.
    joint: str
    offset_m: Triple = NONE  # From the joint, in the default pose.
    loose_m: float = 0.0  # How far it strays from there.
    learns: Triple = NONE  # 1 on each axis of the offset that differs between people or sensors.
    after: str | None = None  # The point nearer the trunk whose errors it shares.
    ball_share: float = 0.0  # How much it says about the ball of its foot.


# The left side's markers that every sensor's table begins with. The right side's are `SIDE_MARKERS` further on.
SHOULDER, ELBOW, WRIST, HIP, KNEE, ANKLE, BALL_OF_FOOT, HEEL = range(8)
SIDE_MARKERS = 8
MAX_MARKERS = 40

# The markers that can be held still in the world, left and right in turn. The first eight are in the order of contacts.
HELD = tuple(
    part + side * SIDE_MARKERS for part in (BALL_OF_FOOT, KNEE, WRIST, ELBOW, HIP, SHOULDER) for side in (0, 1)
)
HELD_COUNT = len(HELD)
FEET, KNEES, HANDS, ELBOWS, SEAT, BACK = range(0, HELD_COUNT, 2)
# How far above a surface each pair of them lies when it rests there. Soles have heights of their own.
FLESH_M = 0.0, 0.055, 0.035, 0.045, 0.095, 0.075
# Each pair of joints' share of the body's mass, from the usual segment masses; the head's goes to the shoulders.
MASS = (SHOULDER, 0.35), (ELBOW, 0.04), (WRIST, 0.025), (HIP, 0.37), (KNEE, 0.15), (ANKLE, 0.065)

CORE = (
    MarkerPlan("l_shoulder", "l_shoulder"),
    MarkerPlan("l_elbow", "l_elbow", after="l_shoulder"),
    MarkerPlan("l_wrist", "l_radiocarpal", after="l_elbow"),
    MarkerPlan("l_hip", "l_hip"),
    MarkerPlan("l_knee", "l_knee", after="l_hip"),
    MarkerPlan("l_ankle", "l_talocrural", after="l_knee", ball_share=0.5),
    MarkerPlan("l_foot", f"l_{BALL}", loose_m=0.004, after="l_ankle", ball_share=1.0),
    MarkerPlan("heel_of_l_sole", "l_talocrural", (0.0, -ANKLE_HEIGHT_M, -HEEL_BACK_M)),
)


def on_hand(point: str, offset_m: Triple, loose_m: float, learns: Triple = NONE) -> MarkerPlan:
    return MarkerPlan(point, "l_radiocarpal", offset_m, loose_m, learns, after="l_wrist")


def on_face(loose_m: float) -> tuple[MarkerPlan, MarkerPlan, MarkerPlan]:
    return (
        MarkerPlan("nose", "skullbase", (0.0, 0.0, 0.110), loose_m, after="l_ear"),
        MarkerPlan("l_eye", "skullbase", (0.032, 0.036, 0.082), loose_m, after="l_ear"),
        MarkerPlan("l_ear", "skullbase", (0.075, 0.018, 0.0), loose_m, after="l_shoulder"),
    )


def with_core(plans: Iterable[MarkerPlan]) -> list[MarkerPlan]:
    """Both sides' markers, the core first. A plan for a point of the core takes its place."""
    left = list({plan.point: plan for plan in (*CORE, *plans)}.values())
    core, others = left[:SIDE_MARKERS], left[SIDE_MARKERS:]
    return [*core, *map(_mirrored, core), *others, *(_mirrored(m) for m in others if m.point.startswith("l_"))]


def link_carrying(index: int, plan: MarkerPlan) -> int:
    """A point at a joint says nothing about how that joint turns, so it belongs to the link before."""
    is_at_joint = index < 2 * SIDE_MARKERS and index % SIDE_MARKERS <= ANKLE
    return LINKS[link_of(plan.joint)].parent if is_at_joint else link_of(plan.joint)


def part_carrying(index: int, plan: MarkerPlan) -> int:
    """The same link of the trunk or of the left side."""
    link = link_carrying(index, plan)
    return link - SIDE_STEP if link > FOOT else link


def _mirrored(plan: MarkerPlan) -> MarkerPlan:
    x, y, z = plan.offset_m
    after = plan.after and opposite(plan.after)
    return plan._replace(point=opposite(plan.point), joint=opposite(plan.joint), offset_m=(-x, y, z), after=after)
