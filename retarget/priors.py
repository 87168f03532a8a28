"""What each unknown is drawn to in one frame, apart from the markers."""

import math

from retarget.anatomy import HAND, LINK_COUNT, ROOT, SIDE_STEP, THIGH
from retarget.compiled import kernel
from retarget.kinematics import angle_of
from retarget.rig import ABOUT_X, ABOUT_Z, ANGLES, HIDDEN_AFTER_S, SLIDE, TRAVEL, TWIST, Rig
from retarget.vectors import UP, Quat, clamp, compose, inverse, rotate, rotation_vector, turn_between, turn_value

_RELAX_S = 0.35  # The time constant with which a hidden part settles.
HELD_WEIGHT = 1 / 0.002**2
ROOT_HELD_WEIGHT = 100 * HELD_WEIGHT
_FAR_SHARE = 0.4  # Of the way, in one frame.
_LOOSE_WEIGHT = 1.0
_FRESH_WEIGHT = 2.0


@kernel
def is_root_held(rig: Rig) -> bool:
    """Without hips there is nothing to move it by. Without legs, one camera's distance only wanders."""
    thighs_s = min(rig.links[THIGH].unseen_s, rig.links[THIGH + SIDE_STEP].unseen_s)
    return rig.links[ROOT].unseen_s > HIDDEN_AFTER_S or (rig.is_hip_centered and thighs_s > HIDDEN_AFTER_S)


@kernel
def _settling(unseen_s: float, step_s: float) -> float:
    """The share of its way to rest that a hidden part goes in one frame. It eases in, to hide the start."""
    return (1 - math.exp(-step_s / _RELAX_S)) * clamp((unseen_s - HIDDEN_AFTER_S) / _RELAX_S, 0.0, 1.0)


@kernel
def set_priors(rig: Rig) -> None:
    """An angle stays near its rest and near its last value. A hidden part is led to rest, and a hidden root is held."""
    step_s, root = rig.step_s, rig.links[ROOT]
    rig.unknowns[SLIDE].weight = _LOOSE_WEIGHT if rig.is_hip_centered else 1e12
    is_held = is_root_held(rig) and not (root.is_fresh and rig.lost_s > HIDDEN_AFTER_S)
    for axis in range(3):
        travel = rig.unknowns[TRAVEL + axis]
        travel.target, travel.weight = travel.value, ROOT_HELD_WEIGHT if is_held else _LOOSE_WEIGHT
    if is_held:
        rise_m = rig.standing_height_m - root.position.y
        rig.unknowns[TRAVEL + 1].target += rise_m * _settling(rig.links[THIGH].unseen_s, step_s)

    upright = rotation_vector(turn_between(UP, rotate(inverse(turn_value(root.neutral)), UP)))
    for index in range(LINK_COUNT):
        link = rig.links[index]
        is_hidden = link.unseen_s > HIDDEN_AFTER_S
        for which in range(3):
            angle = rig.unknowns[ANGLES + 3 * index + which]
            if not angle.free:
                continue
            reach = math.inf if link.is_fresh else min(angle.top_speed * step_s, angle.top_step)
            angle.least, angle.most = max(angle.low, angle.value - reach), min(angle.high, angle.value + reach)
            to_rest, to_last = 1 / angle.spread**2, _FRESH_WEIGHT if link.is_fresh else 1 / (angle.pace**2 * step_s)
            angle.weight, share, rest = to_rest + to_last, to_rest / (to_rest + to_last), angle.rest
            if is_hidden:
                angle.weight, share = HELD_WEIGHT, _settling(link.unseen_s, step_s)
                if index in (ROOT, THIGH, THIGH + SIDE_STEP) and which != TWIST:  # These rest upright in the world.
                    rest += upright.x if which == ABOUT_X else upright.z
            angle.target = angle.value + share * (rest - angle.value)


@kernel
def follow_palms(rig: Rig) -> None:
    """Draw the forearm's twist and the wrist's angles to what a tracked palm needs of them, on the placed body.

    The shorter way round to a palm may lie beyond the twist's limit, so the twist is named outright. And a distant
    palm is too unsure to steer the arm, which it would do through the wrist's prior, so that prior follows it.
    """
    for hand in HAND, HAND + SIDE_STEP:
        link = rig.links[hand]
        if link.aim_weight == 0:
            continue
        needed = compose(inverse(turn_value(rig.links[hand - 1].turn)), turn_value(link.aim))
        half = math.atan2(needed.y, needed.w)
        twist = angle_of(rig, hand - 1, TWIST)
        wanted = clamp((twist.value + 2 * half + math.pi) % math.tau - math.pi, twist.low, twist.high)
        pull = link.aim_weight * clamp((wanted - twist.value) ** 2, 1 - link.aim_trust, 1.0)
        twist.weight += pull
        twist.target += (wanted - twist.target) * pull / twist.weight
        swing = rotation_vector(compose(Quat(0.0, -math.sin(half), 0.0, math.cos(half)), needed))
        for which, wanted in (ABOUT_X, swing.x), (ABOUT_Z, swing.z):
            angle = angle_of(rig, hand, which)
            angle.target += (clamp(wanted, angle.low, angle.high) - angle.target) * (1 - link.aim_trust) * _FAR_SHARE
