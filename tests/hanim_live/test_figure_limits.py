"""Our figure's limits against the solver's ranges, which another room holds."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from formats.x3d.figure import parse_figure
from formats.x3d.mannequin import figure_x3d
from humanoid import rotations
from humanoid.motion import Motion
from humanoid.skeleton import standard_skeleton
from retarget.body.anatomy import LINKS
from retarget.body.state import SKELETON
from retarget.hands.digits import relaxed_hands
from retarget.transfer import Transfer

FRAMES = 2000


def contortions():
    """Every link and finger of the solver's body anywhere in its range, all at once."""
    random, skeleton = np.random.default_rng(0), standard_skeleton(2)
    turns = rotations.identity(FRAMES, len(skeleton.names))
    for link in LINKS[1:]:
        x, z, y = (random.uniform(span.low, span.high, FRAMES) if span else np.zeros(FRAMES) for span in link.ranges)
        swing = Rotation.from_rotvec(np.column_stack([x, 0 * x, link.side * z]))
        twist = Rotation.from_rotvec(np.outer(link.side * y, (0, 1, 0)))
        turns[:, skeleton.names.index(link.joint)] = (Rotation.from_rotvec(link.neutral) * swing * twist).as_quat()
    for digit in relaxed_hands()[0]["digits"]:
        for hinge in digit["hinges"]:
            left, right = (skeleton.names.index(SKELETON.names[j]) for j in digit["bones"][hinge["bone"]]["joints"])
            turn = rotations.about(hinge["axis"].item(), random.uniform(hinge["low"], hinge["high"], FRAMES))
            turns[:, left] = rotations.multiply(turns[:, left], turn)
            turns[:, right] = turns[:, left] * (1, -1, -1, 1)
    travel_m = np.tile([0.0, 2.0, 0.0], (FRAMES, 1))  # In the air, where no foot is held to the floor.
    return Motion(skeleton, np.arange(FRAMES) / 30, travel_m, turns, np.zeros((FRAMES, 2), bool), np.ones(FRAMES, bool))


@pytest.mark.parametrize("loa", [1, 2, 3, 4])
def test_our_figures_limits_and_stiffness_clip_nothing_that_the_solver_can_do(loa):
    limited = parse_figure(figure_x3d(standard_skeleton(loa)), "ours", lambda _: None).skeleton
    assert np.isfinite(limited.limits_rad).all() and limited.stiffness.any() == (loa >= 3)
    free = replace(limited, limits_rad=None, stiffness=None)
    held, loose = (Transfer(figure).apply(contortions()).rotations for figure in (limited, free))
    is_clipped = np.abs((held * loose).sum(axis=-1)).min(axis=0) < np.cos(0.001)
    assert not np.array(limited.names)[is_clipped].tolist()
