"""The learned model, on the demo's real landmarks."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from hanim_live import observe
from hanim_live.sources.opening import DEMO_TAKE
from hanim_live.sources.recording import solved
from humanoid.joints import opposite
from humanoid.layouts import MEDIAPIPE_POSE, OPENPOSE
from humanoid.marks import UNSURE
from humanoid.observation import COLUMNS, CONFIDENCE, PIXEL, POSITION, Camera, Observation
from retarget.learned.features import POINTS, view_of
from retarget.learned.network import WEIGHTS
from retarget.sensors.camera import LandmarkReader

LIMBS = [POINTS.index(f"{s}_{name}") for name in ("hip", "knee", "ankle", "shoulder", "elbow", "wrist") for s in "lr"]


@pytest.fixture(scope="module")
def dance():
    return [replace(seen, hands=(None, None), face=None) for seen in list(observe(DEMO_TAKE))[:240]]


def joints_m(observations, *, looks_ahead=False):
    read = LandmarkReader(observations[0].layout).read_all(observations, looks_ahead=looks_ahead)
    return np.array([one.places[LIMBS, POSITION] for one in read])


def from_hips(places_m):
    return places_m - places_m[:, :2].mean(axis=1, keepdims=True)


def apart_m(one, other):
    return np.linalg.norm(from_hips(one) - from_hips(other), axis=-1).mean()


def test_the_weights_are_small():
    assert WEIGHTS.stat().st_size < 8 << 20


def test_the_view_is_turned_to_look_at_the_landmarks():
    pixels = np.random.default_rng(0).uniform(0, 480, (20, 2))
    points = np.column_stack([np.zeros((20, 3)), np.ones(20), pixels])[:, None].repeat(len(POINTS), axis=1)
    turns = view_of(points, np.tile([640, 480, 500], (20, 1))).turn
    directions = np.column_stack([(pixels - (320, 240)) * (1, -1), np.full(20, -500)])
    np.testing.assert_allclose(turns @ (0, 0, -1), directions / np.linalg.norm(directions, axis=1, keepdims=True))
    np.testing.assert_allclose(turns @ turns.mT, np.tile(np.eye(3), (20, 1, 1)), atol=1e-9)


def test_no_live_result_depends_on_a_later_frame_and_looking_ahead_does(dance):
    assert np.array_equal(joints_m(dance)[:100], joints_m(dance[:100]))
    assert apart_m(joints_m(dance, looks_ahead=True)[95:100], joints_m(dance[:100], looks_ahead=True)[95:]) > 1e-4


def test_a_mirrored_picture_gives_mirrored_joints(dance):
    def mirrored(seen):
        rows = [MEDIAPIPE_POSE.points.index(opposite(point)) for point in MEDIAPIPE_POSE.points]
        points = seen.points[rows]
        points[:, 0], points[:, PIXEL.start] = -points[:, 0], seen.camera.width_px - points[:, PIXEL.start]
        return replace(seen, points=points)

    found_m = joints_m(list(map(mirrored, dance)))[:, np.arange(len(LIMBS)) ^ 1] * (-1, 1, 1)
    np.testing.assert_allclose(found_m, joints_m(dance), atol=1e-4)


def test_a_slow_and_uneven_camera_gives_much_the_same_joints(dance):
    frames = np.cumsum(np.random.default_rng(0).integers(3, 12, 28))
    assert apart_m(joints_m([dance[frame] for frame in frames]), joints_m(dance)[frames]) < 0.04


def test_image_points_alone_give_much_the_same_joints(dance):
    rows = [MEDIAPIPE_POSE.points.index(point) for point in OPENPOSE.points]
    flat = [Observation.of(o.time_s, OPENPOSE, None, o.confidence[rows], o.pixels[rows], o.camera) for o in dance]
    assert apart_m(joints_m(flat), joints_m(dance)) < 0.07


def test_somebody_who_lies_across_the_picture_does_not_turn_it(dance):
    def on_its_side(seen):
        points, lens = seen.points.copy(), seen.camera
        points[:, POSITION] = seen.positions_m[:, [1, 0, 2]] * (-1, 1, 1)
        points[:, PIXEL] = np.column_stack([seen.pixels[:, 1], lens.width_px - seen.pixels[:, 0]])
        return replace(seen, points=points, camera=Camera(lens.height_px, lens.width_px, lens.focal_px))

    lying = [replace(on_its_side(dance[0]), time_s=frame / 30) for frame in range(150)]
    *_, last = LandmarkReader(MEDIAPIPE_POSE).read_all(lying, looks_ahead=False)
    assert last.hints["up"]["y"] > np.cos(np.radians(45))  # Nearer to the picture's up than to the body's.


def test_a_hand_that_is_tracked_now_and_then_moves_the_wrist_without_jerking_it(dance):
    still = [replace(dance[0], time_s=frame / 30) for frame in range(90)]
    wrist, hand = MEDIAPIPE_POSE.points.index("l_wrist"), np.zeros((21, 6))
    hand[:, PIXEL] = dance[0].pixels[wrist] + (0, 0.06 * np.ptp(dance[0].pixels[:, 1]))
    handed = [replace(seen, hands=(hand if frame % 6 == 0 else None, None)) for frame, seen in enumerate(still)]
    lower_m = (joints_m(still) - joints_m(handed))[45:, LIMBS.index(POINTS.index("l_wrist")), 1]
    assert lower_m.min() > 0.04 and np.ptp(lower_m) < 0.02


@pytest.fixture(scope="module", params=[True, False], ids=["live", "whole take"])
def misread(dance, request):
    """From frame 96 to 144 the tracker is sure of nonsense."""

    def scrambled(seen):
        points = seen.points[np.random.default_rng(round(4 * seen.time_s)).permutation(len(seen.points))]
        return replace(seen, points=np.where(np.arange(COLUMNS) == CONFIDENCE, 0.99, points))

    return solved([*dance[:96], *map(scrambled, dance[96:144]), *dance[144:]], causal=request.param).motion


def test_a_misread_stretch_is_marked_and_the_rest_is_not(misread):
    is_marked = misread.marks[:, UNSURE]
    assert is_marked[108:144].all() and not is_marked[:84].any() and not is_marked[180:].any()


def test_no_limb_snaps_round_in_a_misread_stretch(misread):
    for joint in (f"{side}_{name}" for name in ("shoulder", "elbow", "hip", "knee", "talocrural") for side in "lr"):
        turns = Rotation.from_quat(misread.rotations[:, misread.skeleton.names.index(joint)])
        assert np.degrees((turns[:-1].inv() * turns[1:]).magnitude()).max() < 41, joint
