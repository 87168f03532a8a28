from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from capture.multiview.fusion import Fusion, fused, synchronised
from capture.multiview.live_views import LiveViews, reviewed
from capture.multiview.upright import stood_upright, turned_back
from capture.multiview.view import View
from humanoid.errors import HanimLiveError
from humanoid.joints import opposite
from humanoid.layouts import OPENPOSE
from humanoid.observation import CONFIDENCE, PIXEL, Camera, Observation
from tests.camera_rigs import TO_ROOM, filmed, keypoints_m, ring
from tests.retarget.performances import walk_squat_jump

TRUTH = walk_squat_jump()
POINTS_M = keypoints_m(TRUTH) - (0, 0, 1)


def film(cameras):
    return [filmed(camera, TRUTH.times_s, POINTS_M, seed=seed) for seed, camera in enumerate(cameras)]


def knocked(camera):
    turn = Rotation.from_euler("x", 4, degrees=True).as_matrix()
    return replace(camera, rotation=turn @ camera.rotation, translation_m=turn @ camera.translation_m)


def errors_m(cameras, seen, said=None):
    """The mean of each frame."""
    views = synchronised(list(map(View.of, cameras, seen)), (said if said is not None else []).append)
    fusion = Fusion(cameras)
    found_m = np.array([each.positions_m for each in fused(fusion, views)]) @ fusion.axes + fusion.origin_m
    return np.linalg.norm(found_m - POINTS_M @ TO_ROOM, axis=-1).mean(axis=1)


@pytest.mark.parametrize("count", [2, 4])
def test_rays_meet_at_the_points(count):
    assert errors_m(ring(count), film(ring(count))).max() < 0.035


@pytest.mark.parametrize("late_frames", [5, 47])
def test_a_camera_that_started_late_is_put_in_step(late_frames):
    seen, said = film(ring(4)), []
    seen[2] = [replace(each, time_s=each.time_s - late_frames / 30) for each in seen[2][late_frames:]]
    assert errors_m(ring(4), seen, said).max() < 0.025
    assert float(said[-1].split("cam3 ")[1].split()[0]) == pytest.approx(late_frames / 30, abs=0.005)


@pytest.mark.parametrize("fault", ["hidden", "swapped", "somebody else"])
def test_one_wrong_view_is_outvoted(fault):
    seen = film(ring(4))
    for each in seen[1][40:110]:
        if fault == "hidden":
            each.points[:, CONFIDENCE] = 0
        elif fault == "swapped":
            each.points[:] = each.points[[OPENPOSE.points.index(opposite(name)) for name in OPENPOSE.points]]
        else:
            each.points[:, PIXEL] += 250, 40
    assert errors_m(ring(4), seen).max() < 0.025


def test_a_knocked_camera_is_named_and_left_out():
    cameras, said = ring(4), []
    cameras[2] = knocked(cameras[2])
    assert errors_m(cameras, film(ring(4)), said).max() < 0.025
    assert said[0].startswith("Camera cam3 disagrees")
    with pytest.raises(HanimLiveError, match="cam2, cam3 disagree"):
        errors_m(cameras[1:3], film(ring(4))[1:3])


@pytest.mark.parametrize("quarter_turns", range(4))
def test_a_point_in_the_upright_picture_returns_to_its_own_pixel(quarter_turns):
    picture = np.zeros((40, 60, 3), np.uint8)
    picture[7, 11] = 255
    upright = stood_upright(picture, quarter_turns)
    pixels = np.tile(np.argwhere(upright[..., 0])[0, ::-1] + 0.5, (len(OPENPOSE.points), 1))
    seen = Observation.of(0.0, OPENPOSE, None, np.ones(len(pixels)), pixels, Camera(*upright.shape[1::-1], 50.0))
    assert turned_back(seen, quarter_turns).pixels[0] == pytest.approx((11.5, 7.5))


def run(views, cameras, seen, frames, lags_s):
    arrivals = sorted((seen[n][at].time_s + lag_s, n, at) for n, lag_s in lags_s.items() for at in frames)
    given = [views.add(n, View.of(cameras[n], [replace(seen[n][at], time_s=at_s)])) for at_s, n, at in arrivals]
    return list(filter(None, given))


def test_running_cameras_learn_a_lag_and_go_on_without_one_that_stops():
    cameras, seen, lags_s = ring(3), film(ring(3)), {0: 0.0, 1: 0.15, 2: 0.0}
    views = LiveViews(cameras)
    run(views, cameras, seen, range(150), lags_s)
    views.review = reviewed(views.memory(), views.review)
    assert views.review.delays_s == pytest.approx((0, -0.15, 0), abs=0.01)
    later, fusion = run(views, cameras, seen, range(150, 300), {0: 0.0, 1: 0.15})[10:], Fusion(cameras)
    assert len(later) > 125
    for each in later:
        true_m = POINTS_M[round(each.time_s * 30)] @ TO_ROOM
        assert np.linalg.norm(each.positions_m @ fusion.axes + fusion.origin_m - true_m, axis=1).mean() < 0.045


def test_a_knocked_camera_is_named_while_running():
    cameras = [*ring(4)[:3], knocked(ring(4)[3])]
    views = LiveViews(cameras)
    run(views, cameras, film(ring(4)), range(120), dict.fromkeys(range(4), 0.0))
    review = reviewed(views.memory(), views.review)
    assert review.left_out == {3}
    assert "cam4" in review.notes[0]
