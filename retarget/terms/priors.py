"""Each unknown stays near its rest and near a reference: its last value when live, its own mean in a whole take.

    Σ weight · (unknown - target)²,    least ≤ unknown ≤ most

The two pulls are merged into one target and one weight.
"""

import math

from retarget.body.anatomy import HAND, ROOT, SIDE_STEP
from retarget.body.presence import HIDDEN_AFTER_S, Presence
from retarget.body.state import ABOUT_X, ABOUT_Z, ANGLES, SLIDE, TWIST, UNKNOWN_COUNT, Body
from retarget.compiled import kernel
from retarget.sensors.tuning import Tuning
from retarget.terms.aims import Aim
from retarget.terms.equations import Equations
from retarget.vectors import Quat, clamp, compose, inverse, rotation_vector, turn_value

_HELD_WEIGHT = 1 / 0.002**2
_ROOT_HELD_WEIGHT = 100 * _HELD_WEIGHT
_LOOSE_WEIGHT, _FRESH_WEIGHT = 1.0, 2.0
_FAR_SHARE = 0.4  # Of the way to a distant palm, in one frame.


class Prior:
    reference: float
    target: float
    weight: float
    least: float
    most: float


@kernel
def weigh_priors(
    priors: list[Prior], body: Body, presence: Presence, tuning: Tuning, step_s: float, shares: tuple[float, float]
) -> None:
    """From each one's `reference`. `shares` scale the pulls to rest and to the reference. What is hidden is held."""
    for index in range(UNKNOWN_COUNT):
        prior, unknown = priors[index], body.unknowns[index]
        prior.target, prior.least, prior.most = prior.reference, unknown.low, unknown.high
        if index == SLIDE:
            prior.target, prior.weight = 0.0, 1 / tuning.distance_m**2
        elif index < ANGLES:
            prior.weight = _ROOT_HELD_WEIGHT if presence.holds_travel else _LOOSE_WEIGHT
        elif presence.links[unknown.link].unseen_s > HIDDEN_AFTER_S or (unknown.link == ROOT and presence.holds_pelvis):
            prior.weight = _HELD_WEIGHT
        elif unknown.free:
            to_rest, to_reference = shares[0] / unknown.spread**2, shares[1] / (unknown.pace**2 * step_s)
            prior.weight = to_rest + (_FRESH_WEIGHT if presence.links[unknown.link].is_fresh else to_reference)
            prior.target += (unknown.rest - prior.reference) * to_rest / prior.weight


@kernel
def follow_palms(priors: list[Prior], body: Body, aims: list[Aim]) -> None:
    """Draw the forearm's twist and the wrist's angles to what a tracked palm needs of them, on the placed body.

    The shorter way round to a palm may lie beyond the twist's limit, so the twist is named outright. And a distant
    palm is too unsure to steer the arm, which it would do through the wrist's prior, so that prior follows it.
    """
    for side in range(2):
        aim, hand = aims[side], HAND + side * SIDE_STEP
        if aim.weight == 0:
            continue
        needed = compose(inverse(turn_value(body.links[hand - 1].turn)), turn_value(aim.turn))
        half = math.atan2(needed.y, needed.w)
        twist, prior = body.unknowns[ANGLES + 3 * (hand - 1) + TWIST], priors[ANGLES + 3 * (hand - 1) + TWIST]
        wanted = clamp((twist.value + 2 * half + math.pi) % math.tau - math.pi, twist.low, twist.high)
        pull = aim.weight * clamp((wanted - twist.value) ** 2, 1 - aim.trust, 1.0)
        prior.weight += pull
        prior.target += (wanted - prior.target) * pull / prior.weight
        swing = rotation_vector(compose(Quat(0.0, -math.sin(half), 0.0, math.cos(half)), needed))
        for which, wanted in (ABOUT_X, swing.x), (ABOUT_Z, swing.z):
            angle, prior = body.unknowns[ANGLES + 3 * hand + which], priors[ANGLES + 3 * hand + which]
            prior.target += (clamp(wanted, angle.low, angle.high) - prior.target) * (1 - aim.trust) * _FAR_SHARE


@kernel
def add_priors(equations: Equations, body: Body, priors: list[Prior]) -> None:
    for index in range(UNKNOWN_COUNT):
        pivot, prior = equations.pivots[index], priors[index]
        pivot.stiffness += prior.weight
        pivot.force += prior.weight * (prior.target - body.unknowns[index].value)
