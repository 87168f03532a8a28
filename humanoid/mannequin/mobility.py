"""How far our figure's joints turn, as components of the rotation vector, and how stiff they are.

A swing with a twist has components about all three axes, and at a low LOA one joint does the work of several. So
the limits are wider than the angles in an anatomy book.
"""

import math

from humanoid.joints import JOINTS

Triple = tuple[float, float, float]

_HALF_TURN = round(math.pi, 4)
_FREE = (-_HALF_TURN,) * 3, (_HALF_TURN,) * 3
# For the left side, by a word in the joint's name. The first that fits counts.
_LIMITS_RAD: dict[str, tuple[Triple, Triple]] = {
    "humanoid_root": _FREE,
    "shoulder": _FREE,
    "hip": ((-_HALF_TURN, -2.0, -_HALF_TURN), (_HALF_TURN, 2.0, _HALF_TURN)),
    "knee": ((-0.5, -0.7, -0.7), (3.1, 0.7, 0.7)),
    "talocrural": ((-1.4, -1.3, -1.3), (1.7, 1.3, 1.3)),
    "elbow": ((-3.0, -2.2, -2.6), (0.3, 2.2, 2.6)),
    "radiocarpal": ((-2.2, -2.4, -2.2), (2.2, 2.4, 2.2)),
    "clavicular": ((-0.6, -0.8, -0.6), (0.6, 0.8, 1.0)),
    "skullbase": ((-2.2, -2.4, -2.0), (2.4, 2.4, 2.0)),
    "vl5": ((-1.6, -2.0, -1.8), (2.5, 2.0, 1.8)),
    "eyeball": ((-0.6, -0.8, -0.2), (0.7, 0.8, 0.2)),
    "eyelid": ((-0.3, -0.1, -0.1), (0.9, 0.1, 0.1)),
    "eyebrow": ((-0.4, -0.2, -0.4), (0.3, 0.2, 0.4)),
    "temporomandibular": ((-0.05, -0.2, -0.1), (0.6, 0.2, 0.1)),
    "metatarsophalangeal": ((-1.6, -0.5, -0.5), (0.9, 0.5, 0.5)),
    "tarsal_": ((-0.8, -0.2, -0.2), (1.2, 0.2, 0.2)),
    "carpometacarpal_1": ((-1.5, -1.5, -1.5), (1.5, 1.5, 1.5)),
    "metacarpophalangeal_1": ((-1.3, -1.3, -1.4), (1.4, 1.3, 1.0)),
    "carpal_interphalangeal_1": ((-1.3, -1.3, -1.6), (1.6, 1.3, 1.0)),
    "metacarpophalangeal": ((-0.7, -0.6, -1.8), (0.7, 0.6, 0.8)),
    "interphalangeal": ((-0.2, -0.2, -2.1), (0.2, 0.2, 0.4)),
}
_VERTEBRA_RAD = (-1.1, -1.2, -1.0), (1.3, 1.2, 1.0)
_GLIDING_RAD = (-0.6,) * 3, (0.6,) * 3
# Stiffness scales a captured rotation down, so only the small bones that ligaments bind have any.
_BOUND = "midcarpal", "cuneonavicular", "calcaneocuboid", "transversetarsal"
_BOUND_STIFFNESS = 0.7


def limits_rad(joint: str) -> tuple[Triple, Triple]:
    usual = _VERTEBRA_RAD if joint[0] == "v" or joint not in JOINTS else _GLIDING_RAD
    low, high = next((limits for word, limits in _LIMITS_RAD.items() if word in joint), usual)
    return ((low[0], -high[1], -high[2]), (high[0], -low[1], -low[2])) if joint.startswith("r_") else (low, high)


def stiffness(joint: str) -> Triple:
    if "eyelid" in joint:
        return 0.0, 1.0, 1.0
    return (_BOUND_STIFFNESS * any(word in joint for word in _BOUND),) * 3
