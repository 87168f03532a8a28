"""The head and the hands are turned as a tracked face or palm says.

    Σ trust · weight · reach² · log(1 + angle² / reach²),    angle = the turn from the link to its aim

The logarithm keeps an aim that the joints cannot meet from wrenching the limb.
"""

from retarget.body.anatomy import HAND, HEAD, SIDE_STEP
from retarget.body.state import Body
from retarget.compiled import kernel
from retarget.terms.equations import Equations
from retarget.vectors import Quat, compose, dot, inverse, rotation_vector, turn_value

AIMED_LINKS = HAND, HAND + SIDE_STEP, HEAD  # A hand's aim has the number of its side.
HEAD_AIM = 2
AIM_REACH_RAD = 0.5


class Aim:
    turn: Quat  # On the stage.
    weight: float
    trust: float  # From 0 to 1: how far it may also turn the links before its own.
    age_s: float


@kernel
def add_aims(equations: Equations, body: Body, aims: list[Aim]) -> None:
    for index, link in enumerate(AIMED_LINKS):
        aim = aims[index]
        if aim.weight * aim.trust > 0:
            miss = rotation_vector(compose(turn_value(aim.turn), inverse(turn_value(body.links[link].turn))))
            weight = aim.trust * aim.weight / (1 + dot(miss, miss) / AIM_REACH_RAD**2)
            for i, part in enumerate(miss):
                equations.links[link].stiffness[i, i] += weight
                equations.links[link].force[i] += weight * part
