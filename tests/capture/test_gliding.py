from contextlib import closing
from itertools import islice

import numpy as np
import pytest
from scipy import ndimage

pytest.importorskip("mediapipe")

from capture.trackers.gliding import Glider, Limits
from capture.trackers.inference import UP, Crop
from capture.trackers.patience import Patience
from capture.trackers.person_tracker import PersonTracker
from capture.trackers.pose_networks import PoseNetworks
from capture.trackers.pose_tracker import PoseTracker
from capture.tracking import Tracking
from capture.video.file import VideoFile

LIMITS = Limits(side_px=128, window_px=11, levels=10.0, spare=0, reach=0.1, still_reach=0.01, still_s=0.2)
POINTS_PX = np.array([[130.0, 100.0], [190.0, 110.0], [160.0, 150.0]])
ALL = np.ones(3, bool)


def cloth(seed):
    grey = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=(240, 320)), 3)
    return (128 + 40 * grey / grey.std()).clip(0, 255).astype(np.uint8)[..., None].repeat(3, axis=2)


def started(picture, up=UP):
    glider = Glider(LIMITS)
    glider.start(picture, Crop(np.array([160.0, 120.0]), 180.0, up), POINTS_PX, 0.0)
    return glider


@pytest.mark.parametrize("up", [UP, np.array([0.6, 0.8])])
def test_points_go_with_the_picture_and_hidden_ones_with_the_others(up):
    moved = np.roll(cloth(0), (3, -5), axis=(0, 1))
    moved[135:165, 140:170] = 0
    shifts_px = started(cloth(0), up).shifts_px(moved, 0.03, np.array([True, True, False]))
    np.testing.assert_allclose(shifts_px, [(-5, 3)] * 3, atol=0.2)


@pytest.mark.parametrize("dimming", [1, 5])
def test_the_network_is_asked_when_something_else_is_at_a_point(dimming):
    changed = cloth(0)
    changed[135:165, 145:175] = cloth(1)[:30, :30]
    assert started(cloth(0) // dimming).shifts_px(changed // dimming, 0.03, ALL) is None


def test_what_moves_is_carried_for_one_picture_and_what_is_still_for_several():
    def pictures_carried(step_px):
        glider, pictures = started(cloth(0)), (np.roll(cloth(0), step_px * n, axis=1) for n in range(1, 10))
        return sum(glider.shifts_px(picture, n / 32, ALL) is not None for n, picture in enumerate(pictures, 1))

    assert (pictures_carried(3), pictures_carried(0)) == (1, 6)


def test_a_search_that_keeps_failing_becomes_rare_but_never_stops():
    patience, times_s = Patience(longest_pause_s=0.3), np.arange(300) / 30
    pauses_s = np.diff([time_s for time_s in times_s if patience.allows_try(time_s)])
    assert pauses_s[:4].max() < 0.04
    assert 0.29 < pauses_s[-10:].min() <= pauses_s.max() < 0.34
    patience.renew()
    assert patience.allows_try(10.0)


def pictures_of(path, count):
    with closing(VideoFile(path)) as video:
        return [(video.picture(), time_s) for time_s in islice(video.times_s(), count)]


def test_a_dancer_needs_the_network_in_few_pictures_and_stays_where_it_would_put_her(shared, monkeypatch):
    pictures, looks, look = pictures_of(shared / "video/demo/demo_dance.mp4", 40), [], PoseNetworks.look
    monkeypatch.setattr(PoseNetworks, "look", lambda *given: looks.append(1) or look(*given))

    def limbs_px():
        with closing(PersonTracker(Tracking(hands=False, face=False))) as tracker:
            return np.array([tracker.track(*each, idle_s=0.01).observation.pixels[11:29] for each in pictures])

    carried_px, count = limbs_px(), len(looks)
    monkeypatch.setattr(PoseTracker, "glide", lambda *_: None)
    looked_px = limbs_px()
    assert count < 0.7 * (len(looks) - count)
    assert np.linalg.norm(carried_px - looked_px, axis=-1).mean() < 0.012 * np.ptp(looked_px[0, :, 1])


def test_hands_and_face_that_lag_the_body_are_the_same_as_those_that_keep_up(shared):
    pictures = pictures_of(shared / "video/hands/yes.mkv", 30)[12:]
    with closing(PersonTracker()) as prompt, closing(PersonTracker()) as lagging:
        frames = [(prompt.track(*each), lagging.track_body_first(*each)) for each in pictures]
        lagging.catch_up()
    assert sum(one.observation.hands[1] is not None for one, _ in frames) > 10
    for one, other in ((one.observation, other.observation) for one, other in frames):
        np.testing.assert_equal(
            (one.points, one.hands, one.face.weights), (other.points, other.hands, other.face.weights)
        )
