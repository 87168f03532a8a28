"""The live solver's references for the priors: each unknown's last value, which leads to rest for what is hidden."""

import math

from retarget.body.anatomy import CHEST, LOWER_BACK, ROOT, SIDE_STEP, THIGH, UPPER_BACK
from retarget.body.kinematics import angle_of
from retarget.body.presence import HIDDEN_AFTER_S, Presence
from retarget.body.state import ABOUT_X, ABOUT_Z, ANGLES, TRAVEL, TWIST, UNKNOWN_COUNT, Body
from retarget.compiled import kernel
from retarget.live.rests import faces_floor
from retarget.sensors.tuning import Tuning
from retarget.terms.aims import Aim
from retarget.terms.priors import Prior, follow_palms, weigh_priors
from retarget.vectors import UP, Vec, clamp, inverse, rotate, rotation_vector, turn_between, turn_value

_SEATED_TWIST_RAD, _TURNING_S = 0.75, 0.08
_RELAX_S = 0.35  # The time constant with which a hidden part settles.


@kernel
def _settling(unseen_s: float, step_s: float) -> float:
    """The share of its way to rest that a hidden part goes in one frame. It eases in, to hide the start."""
    return (1 - math.exp(-step_s / _RELAX_S)) * clamp((unseen_s - HIDDEN_AFTER_S) / _RELAX_S, 0.0, 1.0)


@kernel
def set_priors(
    priors: list[Prior], body: Body, presence: Presence, aims: list[Aim], tuning: Tuning, step_s: float
) -> None:
    root = body.links[ROOT]
    upright = rotation_vector(turn_between(UP, rotate(inverse(turn_value(root.neutral)), UP)))
    for index in range(UNKNOWN_COUNT):
        unknown, which = body.unknowns[index], (index - ANGLES) % 3
        priors[index].reference, unseen_s = unknown.value, presence.links[unknown.link].unseen_s
        if index >= ANGLES and unseen_s > HIDDEN_AFTER_S:
            rest = unknown.rest
            is_base = unknown.link in (ROOT, THIGH, THIGH + SIDE_STEP)
            if is_base and presence.is_down:
                if which == ABOUT_X and not faces_floor(body):  # They lie on the floor, or else in line with the trunk.
                    rest -= math.asin(clamp(rotate(root.turn, UP).y, 0.0, 1.0))
            elif is_base and which != TWIST:  # These rest upright in the world.
                rest += upright.x if which == ABOUT_X else upright.z
            priors[index].reference += (rest - unknown.value) * _settling(unseen_s, step_s)
    if presence.holds_pelvis:  # It turns only when the back has twisted far, as it does for someone who turns round.
        twist_rad = 0.0
        for link in LOWER_BACK, UPPER_BACK, CHEST:
            twist_rad += angle_of(body, link, TWIST).value
        turn = Vec(upright.x, twist_rad - clamp(twist_rad, -_SEATED_TWIST_RAD, _SEATED_TWIST_RAD), upright.z)
        for which, angle_rad in (ABOUT_X, turn.x), (TWIST, turn.y), (ABOUT_Z, turn.z):
            priors[ANGLES + which].reference = angle_rad * (1 - math.exp(-step_s / _TURNING_S))
    if presence.holds_travel and not presence.links[ROOT].is_fresh:
        rise_m = body.standing_height_m - root.position.y
        priors[TRAVEL + 1].reference += rise_m * _settling(presence.links[THIGH].unseen_s, step_s)
    weigh_priors(priors, body, presence, tuning, step_s, (1.0, 1.0))
    follow_palms(priors, body, aims)
    for index in range(ANGLES, UNKNOWN_COUNT):  # No joint turns faster than a person's can.
        angle, prior = body.unknowns[index], priors[index]
        if not presence.links[angle.link].is_fresh:
            reach = min(angle.top_speed * step_s, angle.top_step)
            prior.least, prior.most = max(prior.least, angle.value - reach), min(prior.most, angle.value + reach)
