from contextlib import closing
from itertools import count, islice

import numpy as np
import pytest

from humanoid.face import EXPRESSIONS

pytest.importorskip("mediapipe")

from capture.trackers import stillness
from capture.trackers.face_model import face_model
from capture.trackers.face_tracker import STILL_LEVELS, FaceTracker
from capture.trackers.inference import UP, Crop
from capture.trackers.stillness import MAX_REUSES, UnlessStill
from capture.video.file import VideoFile
from humanoid.observation import Camera

CROP = Crop(np.array([160.0, 120.0]), 192.0, UP)
STRIPES = np.broadcast_to((120 + 50 * np.sin(np.arange(320) / 8))[None, :, None], (240, 320, 3))


def looks_at(pictures, crops=(CROP,) * 100):
    """For each picture, the number of the look whose answer it got."""
    numbers = count()
    look = UnlessStill(lambda *_: next(numbers), STILL_LEVELS)
    return [look(picture.round().astype(np.uint8), crop) for picture, crop in zip(pictures, crops, strict=False)]


def with_spot(levels):
    picture = STRIPES.copy()
    picture[90:102, 130:150] += levels
    return picture


def test_a_cameras_noise_is_no_movement_but_an_answer_does_not_last_for_ever():
    noisy = STRIPES + np.random.default_rng(0).normal(0, 3, (MAX_REUSES + 2, *STRIPES.shape))
    assert looks_at(noisy) == [0] * (MAX_REUSES + 1) + [1]


def test_a_change_the_size_of_an_eye_counts_at_once_also_in_a_dim_room():
    pictures = STRIPES, STRIPES, with_spot(-12), STRIPES
    assert looks_at(pictures) == looks_at(picture / 4 for picture in pictures) == [0, 0, 1, 2]


def test_a_slow_change_adds_up():
    assert looks_at(with_spot(3 * step) for step in range(5)) == [0, 0, 1, 1, 2]


@pytest.mark.parametrize("other", [{"middle_px": CROP.middle_px + 20}, {"side_px": 230.0}, {"up": -UP}])
def test_another_crop_of_the_same_picture_gets_a_look_of_its_own(other):
    assert looks_at([STRIPES] * 4, [CROP, CROP._replace(**other)] * 2) == [0, 1, 0, 1]


def test_a_still_head_keeps_its_blinks_and_its_mouth(shared, monkeypatch):
    with closing(VideoFile(shared / "video/face/smile.mp4")) as video:
        pictures = [video.picture() for _ in islice(video.times_s(), 70)]
    camera = Camera.from_field_of_view(*pictures[0].shape[1::-1])
    telling = [EXPRESSIONS.index(name) for name in ("eyeBlinkLeft", "eyeBlinkRight", "jawOpen")]

    def weights():
        tracker = FaceTracker(face_model().result())
        for number, picture in enumerate(pictures):
            tracker.settle(picture, number / 25, None, tracker.follow(picture, number / 25))
            yield tracker.face(tracker.last, camera).weights[telling]

    spared = np.array(list(weights()))
    monkeypatch.setattr(stillness, "MAX_REUSES", 0)
    every_time = np.array(list(weights()))
    assert (np.ptp(every_time, axis=0) > 0.15).all()
    assert np.abs(spared - every_time).max() < 0.05
    assert (np.diff(spared, axis=0) == 0).all(axis=1).sum() >= 8
