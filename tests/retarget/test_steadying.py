import numpy as np
import pytest

from retarget.learned.estimates import Estimates
from retarget.learned.features import POINTS
from retarget.learned.steadying import steadying_m

TIMES_S = np.arange(180) / 30
WOBBLE_M = 4 + 0.2 * np.exp(-(((TIMES_S - 3) / 0.4) ** 2))


def steadied_m(seen_m, away_m_s=0.0, *, is_moving=0.0, first_m=None):
    count, away = len(seen_m), np.array([0, 0, -1.0])
    points_m = (seen_m[:, None, None] * away).repeat(len(POINTS), axis=1)
    velocities = np.tile(away_m_s * away, (count, 1)), np.full(count, 0.1)
    found = Estimates(points_m, np.full((count, len(POINTS), 2), 0.05), None, None, None, *velocities, None)
    return seen_m + steadying_m(found, TIMES_S[:count], np.full(count, is_moving), first_m)[0]


def test_somebody_who_is_known_to_be_still_stays_where_they_are():
    assert np.ptp(steadied_m(WOBBLE_M)) < 0.01


def test_a_walk_keeps_its_length_although_its_speed_is_understated():
    walk_m = 8 - TIMES_S
    assert np.ptp(steadied_m(walk_m, -0.8)) == pytest.approx(np.ptp(walk_m), rel=0.07)


def test_distances_from_a_camera_that_moves_are_left_alone():
    np.testing.assert_allclose(steadied_m(WOBBLE_M, is_moving=1.0), WOBBLE_M)


@pytest.mark.parametrize("frames", [1, 180])
def test_a_batch_goes_on_from_the_one_before(frames):
    assert steadied_m(WOBBLE_M[:frames], first_m=0.15)[0] == pytest.approx(4.15, abs=1e-3)
