import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from capture.calibration.camera import CalibratedCamera
from humanoid.errors import HanimLiveError

TURN, SHIFT = np.array([0.3, -1.1, 0.4]), np.array([0.2, -0.1, 3.0])
MATRIX = np.array([[900.0, 0, 630], [0, 910, 370], [0, 0, 1]])
POINTS = np.random.default_rng(0).uniform(-1, 1, (200, 3))
LENSES = [
    ([-0.33, 0.046, -0.004, 0.004, 0.066], False),
    ([0.1, -0.05, 0.001, 0.002], False),
    ([0.2, -0.1, 0.001, 0.002, 0.01, 0.3, -0.05, 0.02, 0.003, -0.002, 0.001, 0.004], False),
    ([0.05, -0.02, 0.01, -0.002], True),
]


def camera(distortion=(0, 0, 0, 0), is_fisheye=False):
    rotation = Rotation.from_rotvec(TURN).as_matrix()
    return CalibratedCamera("left", (1280, 720), MATRIX, np.array(distortion, float), rotation, SHIFT, is_fisheye)


@pytest.mark.parametrize(("distortion", "is_fisheye"), LENSES)
def test_points_land_where_opencv_puts_them(distortion, is_fisheye):
    cv2 = pytest.importorskip("cv2")
    project = cv2.fisheye.projectPoints if is_fisheye else cv2.projectPoints
    expected = project(POINTS[:, None], TURN, SHIFT, MATRIX, np.array(distortion))[0].reshape(-1, 2)
    assert camera(distortion, is_fisheye).project(POINTS) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("lens", LENSES)
def test_a_ray_leads_from_the_camera_to_the_point_and_nan_passes_through(lens):
    seeing, points = camera(*lens), np.vstack([POINTS, [np.nan] * 3])
    towards = points - seeing.position_m
    expected = towards / np.linalg.norm(towards, axis=1, keepdims=True)
    assert seeing.rays(seeing.project(points)) == pytest.approx(expected, abs=1e-7, nan_ok=True)
    assert seeing.rays(np.empty((0, 2))).shape == (0, 3)


def test_nothing_is_seen_behind_the_camera_or_past_the_fold_of_its_lens():
    assert np.isnan(camera().project(2 * camera().position_m[None])).all()
    # r (1 - 0.3 r²) is never more than 0.70.
    assert np.isnan(camera([-0.3, 0, 0, 0]).rays(np.array([[630 + 900 * 0.8, 370]]))).all()


def test_a_scaled_picture_keeps_its_corners_and_a_turned_one_is_refused():
    corners = camera().rays(np.array([[-0.5, -0.5], [1279.5, 719.5]]))
    assert camera().for_picture(640, 362).rays(np.array([[-0.5, -0.5], [639.5, 361.5]])) == pytest.approx(corners)
    with pytest.raises(HanimLiveError, match=r"left .* 1280x720, .* 720x1280"):
        camera().for_picture(720, 1280)
