"""Puts the figure together on a skeleton."""

from functools import lru_cache
from itertools import pairwise

import numpy as np

from humanoid.arrays import Floats
from humanoid.easing import ramp
from humanoid.joints import JOINTS
from humanoid.mannequin.fitting import Fitting
from humanoid.mannequin.head import head, puppet_head
from humanoid.mannequin.look import USUAL_LOOK, Look
from humanoid.mannequin.skin import skin
from humanoid.mannequin.surface import CARRIERS, SPINE, Surface, merged
from humanoid.mannequin.wood import wood

MAX_JOINTS_A_POINT = 4  # What players that skin on the GPU allow.
_LEAST_WEIGHT = 0.02
_WIDEST_BEND_M = 0.08  # How far above and below a vertebra its bend is spread.


@lru_cache(maxsize=4)
def _standard_surface(look: Look, is_rigid: bool) -> Surface:
    return merged([wood(), puppet_head(look)] if is_rigid else [skin(look), head(look)])


def build_mannequin(
    fitting: Fitting, joints: tuple[str, ...], look: Look = USUAL_LOOK, *, is_rigid: bool = False
) -> Surface:
    """The figure in the default pose. The columns of its weights are `joints`, the fitted skeleton's."""
    surface = _standard_surface(look, is_rigid)
    points_m, weights = np.zeros_like(surface.points_m), np.zeros((len(surface.points_m), len(joints)))
    for carrier, column in zip(CARRIERS, surface.weights.T, strict=True):
        if not len(at := np.flatnonzero(column)):
            continue
        points_m[at] += column[at, None] * fitting.fitted(surface.points_m[at], carrier)
        shares = _vertebra_shares(surface.points_m[at, 1], joints) if carrier == SPINE else {carrier: np.ones(len(at))}
        for joint, share in shares.items():
            weights[at, joints.index(fitting.owners[joint])] += column[at] * share
    np.put_along_axis(weights, np.argsort(weights, axis=1)[:, :-MAX_JOINTS_A_POINT], 0.0, axis=1)
    weights[weights < _LEAST_WEIGHT] = 0.0
    moves = {name: fitting.head_size * move for name, move in surface.expressions.items()}
    return Surface(points_m, surface.triangles, surface.colors, weights / weights.sum(axis=1, keepdims=True), moves)


def _vertebra_shares(heights_m: Floats, joints: tuple[str, ...]) -> dict[str, Floats]:
    spine = ["sacroiliac", *(name for name in JOINTS if name[0] == "v" and name in joints)]
    levels_m = [JOINTS[name].center_m[1] for name in (*spine, "skullbase")]
    reaches_m = np.minimum(np.diff(levels_m), _WIDEST_BEND_M)
    above = [
        ramp(heights_m, levels_m[at] - reaches_m[at - 1], levels_m[at] + reaches_m[at]) for at in range(1, len(spine))
    ]
    steps = pairwise([np.ones_like(heights_m), *above, np.zeros_like(heights_m)])
    return {name: lower - upper for name, (lower, upper) in zip(spine, steps, strict=True)}
