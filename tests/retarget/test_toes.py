"""Which way the toes bend on a foot that is turned over."""

import math

import numpy as np
import pytest

from retarget.live.showing import _toe_bend_rad
from retarget.vectors import Quat


def bends_rad(pitches_deg):
    """A foot that is pitched by 90° points straight down, and its ball is near the floor."""
    bends = [0.0]
    for half in np.radians(pitches_deg) / 2:
        bends.append(_toe_bend_rad(Quat(math.sin(half), 0.0, 0.0, math.cos(half)), 0.4, bends[-1]))
    return np.array(bends[1:])


@pytest.mark.parametrize(("first_deg", "sign"), [(80, 1), (135, -1)])
def test_toes_keep_their_way_while_a_kneeling_foot_wavers(first_deg, sign):
    assert (sign * bends_rad([first_deg, *[106, 117] * 5]) > 0.3).all()


def test_tucked_toes_give_way_once_the_foot_lies_on_its_instep():
    assert np.sign(bends_rad([80, 110, 145])).tolist() == [1, 1, -1]
