"""The solver's cost as docs/solver.md states it, in slow and plain numpy. It shares no code with the kernels.

Each term gives residuals and their weights, and costs `Σ weight · residual²`.
"""

import numpy as np
from numpy.lib.recfunctions import structured_to_unstructured as plain
from scipy.spatial.transform import Rotation

from retarget.body.anatomy import FOOT, SIDE_STEP
from retarget.body.markers import BALL_OF_FOOT, HEEL, SIDE_MARKERS
from retarget.body.state import ANGLES, SLIDE, TRAVEL
from retarget.terms.aims import AIM_REACH_RAD, AIMED_LINKS
from retarget.terms.clearance import ARM_BALLS, BALLS
from retarget.terms.ground import GROUND_BALLS, HAND_EDGES
from retarget.terms.soles import SOLE_PLAY_M


class Placed:
    """Forward kinematics: a link turns by `neutral · swing(x, z) · twist(y)` about its joint."""

    def __init__(self, body, values):
        self.body, self.values, self.turns = body, values, []
        self.joints_m = joints_m = []
        for index, link in enumerate(body["links"]):
            x, z, twist = values[ANGLES + 3 * index :][:3]
            own = Rotation.from_rotvec([x, 0, z]) * Rotation.from_rotvec([0, twist, 0])
            local, parent = Rotation.from_quat(link["neutral"].item()) * own, link["parent"]
            above_m = joints_m[parent] + self.turns[parent].apply(link["offset"].item()) if index else None
            joints_m.append(above_m if index else values[TRAVEL:ANGLES])
            self.turns.append(self.turns[parent] * local if index else local)
        self.markers = body["markers"][: body["marker_count"]]
        self.markers_m = np.array(
            [joints_m[each["link"]] + self.turns[each["link"]].apply(each["offset"].item()) for each in self.markers]
        )


def _springs(placed, targets, slide_m):
    targets = targets[: len(placed.markers)]
    rays = plain(targets["ray"])
    misses_m = placed.markers_m - plain(targets["position"]) - slide_m * rays
    along_m = (misses_m * rays).sum(axis=1)
    across_m = misses_m - along_m[:, None] * rays
    return np.append(across_m, along_m), np.append(targets["across_weight"].repeat(3), targets["along_weight"])


def seen(placed, cost):
    return _springs(placed, cost["evidence"], placed.values[SLIDE])


def goals(placed, cost):
    return _springs(placed, cost["goals"], 0.0)


def soles(placed, cost):
    rows = []
    for side, sole in enumerate(cost["soles"]):
        for marker, weight in (BALL_OF_FOOT, sole["ball_weight"]), (HEEL, sole["heel_weight"]):
            index = marker + side * SIDE_MARKERS
            height_m = placed.markers_m[index, 1] - placed.markers[index]["floor_height_m"]
            depth_m = max(sole["floor_m"] - height_m - SOLE_PLAY_M, 0.0)
            rows += [(height_m - sole["level_m"], weight), (depth_m, sole["solid_weight"])]
        rows.append((placed.turns[FOOT + side * SIDE_STEP].apply([1, 0, 0])[1], sole["flat_weight"]))
    return tuple(np.transpose(rows))


def ground(placed, cost):
    rows, own = [], cost["ground"]
    for index, (link, offset_m, radius_m) in enumerate(GROUND_BALLS):
        offset_m = placed.turns[link].apply(np.multiply(offset_m, placed.body["links"]["scale"][link]))
        depth_m = own["height_m"] + radius_m - (placed.joints_m[link] + offset_m)[1]
        rows.append((max(depth_m, 0.0), own["weight"]))
        rows += [(depth_m, own["palm_weights"][index // HAND_EDGES])] if index < 2 * HAND_EDGES else []
    return tuple(np.transpose(rows))


def _misses_of_aims(placed, cost):
    wanted = Rotation.from_quat(plain(cost["aims"]["turn"]))
    return np.array(
        [(placed.turns[link] * aim.inv()).as_rotvec() for link, aim in zip(AIMED_LINKS, wanted, strict=True)]
    )


def aims(placed, cost):
    squares = (_misses_of_aims(placed, cost) ** 2).sum(axis=1)
    return AIM_REACH_RAD * np.sqrt(np.log1p(squares / AIM_REACH_RAD**2)), cost["aims"]["weight"] * cost["aims"]["trust"]


def clearance(placed, cost):
    links, (carriers, offsets_m, radii_m) = placed.body["links"], zip(*BALLS, strict=True)
    middles_m = [
        placed.joints_m[link] + placed.turns[link].apply(np.multiply(offset_m, links["scale"][link]))
        for link, offset_m in zip(carriers, offsets_m, strict=True)
    ]
    pairs = [(a, b) for a in range(2 * ARM_BALLS) for b in range(a, len(BALLS)) if b // ARM_BALLS != a // ARM_BALLS]
    overlaps_m = [max(radii_m[a] + radii_m[b] - np.linalg.norm(middles_m[a] - middles_m[b]), 0.0) for a, b in pairs]
    return np.array(overlaps_m), np.full(len(pairs), cost["clearance"]["weight"])


def priors(placed, cost):
    return placed.values - cost["priors"]["target"], cost["priors"]["weight"]


TERMS = {
    "evidence": seen,
    "goals": goals,
    "soles": soles,
    "ground": ground,
    "aims": aims,
    "clearance": clearance,
    "priors": priors,
}


def total(body, cost, values, terms=TERMS):
    placed = Placed(body, values)
    return sum(weights @ residuals**2 for residuals, weights in (term(placed, cost) for term in terms.values()))


def normal_equations(body, cost, terms=TERMS):
    """By term: `Jᵀ W J` and `-Jᵀ W r` over the free unknowns, with Jacobians from central differences.

    An aim is a reweighted square of its three angles, whose Jacobian is the link's own turning.
    """
    values, free, nudge = body["unknowns"]["value"].copy(), np.flatnonzero(body["unknowns"]["free"]), 1e-6
    here, steps = Placed(body, values), nudge * np.eye(len(values))[free]
    pairs = [(Placed(body, values + step), Placed(body, values - step)) for step in steps]
    equations = {}
    for name, term in terms.items():
        residuals, weights = term(here, cost)
        jacobian = np.transpose([term(ahead, cost)[0] - term(behind, cost)[0] for ahead, behind in pairs]) / (2 * nudge)
        force = -jacobian.T @ (weights * residuals)
        if term is aims:
            turned = [[(a.turns[link] * b.turns[link].inv()).as_rotvec() for link in AIMED_LINKS] for a, b in pairs]
            jacobian = np.reshape(turned, (len(free), -1)).T / (2 * nudge)
            weights = (weights / (1 + (_misses_of_aims(here, cost) ** 2).sum(axis=1) / AIM_REACH_RAD**2)).repeat(3)
        equations[name] = jacobian.T @ (weights[:, None] * jacobian), force
    return equations
