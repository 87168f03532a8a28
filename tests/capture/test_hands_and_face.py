"""On real footage. What each frame shows is model-labelled."""

from contextlib import closing
from functools import cache

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from hanim_live import observe
from humanoid.face import EXPRESSIONS
from humanoid.layouts import MEDIAPIPE_POSE

pytest.importorskip("mediapipe")

from capture.trackers.body_view import BodyView
from capture.trackers.face_model import face_model
from capture.trackers.face_tracker import FaceTracker
from capture.trackers.hand_tracker import MODEL, HandTracker, drop_double
from capture.trackers.person_tracker import PersonTracker
from capture.tracking import EVERYTHING, Tracking
from capture.video.file import VideoFile
from humanoid.observation import Camera

POINT = MEDIAPIPE_POSE.points.index
WRIST, INDEX_KNUCKLE, MIDDLE_KNUCKLE, MIDDLE_TIP, PINKY_KNUCKLE = 0, 5, 9, 12, 17
FIST, OPEN_HANDS = ("hands/yes.mkv", 24), ("hands/want.mkv", 15)


@pytest.fixture(scope="module")
def still(shared):
    @cache
    def picture(name, frame):
        with closing(VideoFile(shared / "video" / name)) as video:
            return next(video.picture() for number, _ in enumerate(video.times_s()) if number == frame)

    return picture


def track(picture, tracking=EVERYTHING, frames=3):
    with closing(PersonTracker(tracking)) as tracker:
        return [tracker.track(np.ascontiguousarray(picture), n / 30) for n in range(frames)][-1].observation


def face_in(picture, focal_px=1e6):
    tracker, picture = FaceTracker(face_model().result()), np.ascontiguousarray(picture)
    tracker.settle(picture, 0.0, None, None)
    return tracker.face(tracker.last, Camera(picture.shape[1], picture.shape[0], focal_px))


def reach(hand):
    """How far the middle fingertip is from the wrist, in lengths of the palm."""
    tip_m, knuckle_m = np.linalg.norm(hand[[MIDDLE_TIP, MIDDLE_KNUCKLE], :3] - hand[WRIST, :3], axis=1)
    return tip_m / knuckle_m


@pytest.mark.parametrize("side", [0, 1])
def test_a_raised_fist_is_on_its_own_side_and_the_hand_out_of_view_is_none(still, side):
    seen = track(still(*FIST) if side else still(*FIST)[:, ::-1])
    fist = seen.hands[side]
    assert seen.hands[1 - side] is None
    assert np.linalg.norm(fist[WRIST, 4:] - seen.pixels[POINT("lr"[side] + "_wrist")]) < 25
    assert fist[:, :3].mean(axis=0) == pytest.approx(0, abs=1e-9)
    assert reach(fist) < 1
    # Its palm faces the camera, so the fingers curl towards +Z, and the thumb's side is towards the other hand.
    assert fist[MIDDLE_TIP, 2] > fist[WRIST, 2]
    assert (fist[INDEX_KNUCKLE, 0] - fist[PINKY_KNUCKLE, 0]) * (1 if side else -1) > 0.03
    assert fist[MIDDLE_KNUCKLE, 1] > fist[WRIST, 1] + 0.02


def test_open_hands_reach_further_than_a_fist(still):
    assert [reach(hand) > 1.3 for hand in track(still(*OPEN_HANDS)).hands] == [True, True]


def test_hands_and_face_are_found_at_standing_distance(still):
    seen = track(still("demo/demo_dance.mp4", 276)[:, 640:], frames=4)
    assert [np.ptp(hand[:, 4:], axis=0).max() < 80 for hand in seen.hands] == [True, True]
    assert seen.face is not None


def test_a_covered_hand_is_let_go(still):
    picture, covered = still(*FIST), still(*FIST).copy()
    with closing(PersonTracker(Tracking(face=False))) as tracker:
        pixels = [tracker.track(picture, n / 30) for n in range(3)][-1].observation.hands[1][:, 4:]
        (left, top), (right, bottom) = pixels.min(axis=0).astype(int) - 20, pixels.max(axis=0).astype(int) + 20
        covered[top:bottom, left:right] = 128
        assert [tracker.track(covered, n / 30).observation.hands[1] for n in range(3, 7)] == [None] * 4


def test_one_hand_is_not_reported_twice_when_the_body_puts_both_wrists_on_it(still):
    picture = still(*FIST)
    body = track(picture, Tracking(hands=False, face=False))
    for name in "wrist", "index", "pinky":
        body.points[POINT(f"l_{name}")] = body.points[POINT(f"r_{name}")]
    view, (left, right) = BodyView(body, body.camera), (HandTracker(side, MODEL.read_bytes()) for side in "lr")
    for hand in left, right:
        hand.settle(picture, 0.0, view, None)
    assert left.last is None and right.last is not None
    left.last = type(right.last)(right.last.pixels + 1, right.last.shape_m, 1.0, own_side=0.3)
    drop_double(left, right, view)
    assert left.last is None and right.last is not None


def test_a_face_is_found_where_there_is_no_body(still):
    seen = track(still("face/smile.mp4", 0))
    assert seen.has_person and seen.face is not None and not seen.confidence.any()


@pytest.mark.parametrize(("frame", "expression"), [(169, "mouth"), (187, "eyeBlink")])
def test_expressions_are_named_for_the_persons_own_side(still, frame, expression):
    """He pulls his mouth to his left, and later narrows his left eye."""
    picture = still("face/expressions.mp4", frame)
    left, right = (EXPRESSIONS.index(expression + side) for side in ("Left", "Right"))
    weights, mirrored = face_in(picture).weights, face_in(picture[:, ::-1]).weights
    assert weights[left] > weights[right] + 0.1
    assert mirrored[right] > mirrored[left] + 0.1


def test_a_face_that_looks_into_the_lens_from_the_side_is_turned_towards_the_middle(still):
    picture = still("face/smile.mp4", 0)
    aside = np.pad(picture, ((0, 0), (400, 0), (0, 0)))  # The face lies 200 px to the right.
    turns = [Rotation.from_quat(face_in(each, focal_px=400).turn) for each in (picture, aside)]
    assert turns[0].magnitude() < np.radians(10)
    assert (turns[1] * turns[0].inv()).as_rotvec(degrees=True) == pytest.approx([0, -26.6, 0], abs=3)


def test_the_head_rolls_with_the_picture(still):
    import cv2

    picture = still("face/smile.mp4", 0)
    rolled = cv2.warpAffine(picture, cv2.getRotationMatrix2D((256, 256), 30, 1), (512, 512))  # Anticlockwise.
    level, tilted = (Rotation.from_quat(face_in(each).turn) for each in (picture, rolled))
    assert (tilted * level.inv()).as_rotvec(degrees=True) == pytest.approx([0, 0, 30], abs=3)


def test_tracking_repeats_exactly_and_the_parts_leave_the_body_alone(still):
    first, again = track(still(*OPEN_HANDS)), track(still(*OPEN_HANDS))
    alone = track(still(*OPEN_HANDS), Tracking(hands=False, face=False))
    np.testing.assert_array_equal(first.hands, again.hands)
    np.testing.assert_array_equal(first.face.weights, again.face.weights)
    np.testing.assert_array_equal(first.points, alone.points)
    assert (alone.hands, alone.face) == ((None, None), None)


def test_without_the_face_model_the_rest_goes_on_and_one_line_says_why(shared, tmp_path, caplog):
    with closing(observe(shared / "video/hands/milk.mkv", models=tmp_path)) as observations:
        seen = [next(observations) for _ in range(15)][-1]
    assert seen.confidence.any() and seen.hands[1] is not None and seen.face is None
    assert ["face is not tracked" in line for line in caplog.messages] == [True]
