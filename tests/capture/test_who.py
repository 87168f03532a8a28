"""Who is followed in a video, and from when."""

import numpy as np
import pytest

from capture.files.reading import read_cues
from capture.tracking import Tracking
from hanim_live import observe
from hanim_live.sources.opening import DEMO_TAKE
from humanoid.observation import Camera

pytest.importorskip("mediapipe")

import cv2

from capture.trackers.body_finder import MOST_MIRROR_GAP, TELLING, BodyFinder
from capture.trackers.inference import UP, Crop
from capture.trackers.pose_networks import rough_crop
from capture.trackers.pose_tracker import PoseTracker

RATE_HZ, WIDTH_PX, HEIGHT_PX = 10, 960, 400


@pytest.fixture(scope="module")
def dancer(shared):
    """Pictures of one of them, 10 a second."""
    video = cv2.VideoCapture(str(shared / "video/demo/demo_dance.mp4"))
    lefts_px = [round(seen.pixels[23:25, 0].mean()) - 240 for seen in observe(DEMO_TAKE)][:100]
    return [video.read()[1][:, left_px : left_px + 480].copy() for left_px in lefts_px][::3]


def filmed(folder, dancer, frames, *parts):
    """Each part gives a frame's left edge and height in pixels, or None, and then a function of the picture."""
    for frame in range(frames):
        picture = np.full((HEIGHT_PX, WIDTH_PX, 3), 120, np.uint8)
        for place, changed in parts:
            if at := place(frame):
                figure = changed(cv2.resize(dancer[frame], (at[1] * 2 // 3, at[1]), interpolation=cv2.INTER_AREA))
                picture[-len(figure) :, at[0] : at[0] + figure.shape[1]] = figure
        cv2.imwrite(str(folder / f"{frame:03}.jpg"), picture)
    return folder


def across(observations):
    return np.array([seen.pixels[23:25, 0].mean() / WIDTH_PX for seen in observations])


def seen_in(folder, **options):
    return list(observe(folder, input_fps=RATE_HZ, hands=False, face=False, **options))


@pytest.fixture(scope="module")
def two(dancer, tmp_path_factory):
    """Somebody small is at the left edge first, and then the performer comes to the middle."""
    onlooker = (lambda frame: (60, 280), lambda picture: picture[:, 50:, ::-1])  # Without the neighbour.
    performer = (lambda frame: (360, 400) if frame >= 4 else None, np.asarray)
    return filmed(tmp_path_factory.mktemp("two"), dancer, 30, onlooker, performer)


def test_the_main_performer_is_followed_from_their_first_frame_and_the_onlooker_never(two):
    places = across(seen_in(two))
    assert np.isnan(places[:4]).all() and (np.abs(places[4:] - 0.5) < 0.12).all()


def test_a_person_is_the_same_in_a_mirror_and_armchairs_are_not(dancer):
    networks, shown = BodyFinder(Tracking()).networks, dancer[:7]
    person, chairs = (
        [networks.mirror_gap(it, networks.look(it, Crop(np.array(middle_px), side_px, UP)), TELLING) for it in shown]
        for middle_px, side_px in (((240.0, 350.0), 560), ((430.0, 450.0), 220))
    )
    assert max(person) < MOST_MIRROR_GAP < np.median(chairs)


def test_follow_chooses_the_other(two):
    assert (across(seen_in(two, follow="left", end_s=1.5)) < 0.25).all()


def test_live_the_main_performer_soon_takes_over_and_a_click_chooses_the_other(two):
    places = []
    for number, cue in enumerate(read_cues(two, Tracking(hands=False, face=False, rate_hz=RATE_HZ), lambda _: None)):
        frame = cue.see(0.01)
        places.append(across([frame.observation])[0])
        if number == 24:
            frame.pick((0.11, 0.65))
    assert places[0] < 0.25 and abs(places[24] - 0.5) < 0.12 and places[-1] < 0.25


@pytest.mark.parametrize(("quarter_turns", "up"), [(1, (-1, 0)), (2, (0, 1))])
def test_somebody_who_lies_or_is_upside_down_is_found(dancer, tmp_path, quarter_turns, up):
    folder = filmed(tmp_path, dancer, 6, (lambda frame: (250, 400), lambda picture: np.rot90(picture, quarter_turns)))
    for seen in seen_in(folder):
        trunk_px = seen.pixels[11:13].mean(axis=0) - seen.pixels[23:25].mean(axis=0)
        assert trunk_px @ up > 0.75 * np.linalg.norm(trunk_px)  # She leans by up to 37°.


def test_somebody_who_lies_and_was_read_feet_first_is_put_right_and_keeps_their_place(dancer, monkeypatch):
    picture, finder = np.rot90(dancer[0]).copy(), BodyFinder(Tracking())
    camera, look = Camera.from_field_of_view(*picture.shape[1::-1]), finder.networks.look
    right = next(seen for at in range(9) if (seen := finder.track(picture, at / 10, camera)[0]).has_person)
    head_px, finder = right.pixels[0], BodyFinder(Tracking())
    wrong = look(picture, rough_crop(right.pixels))
    crop = wrong.next_crop
    wrong = wrong._replace(pixels=2 * crop.middle_px - wrong.pixels, next_crop=crop._replace(up=-crop.up), heat=0.4)
    # As the network does with some push-ups, it keeps to its mistake in every crop that points the wrong way.
    monkeypatch.setattr(finder.networks, "look", lambda it, at: wrong if at.up @ crop.up < 0 else look(it, at))
    monkeypatch.setattr(finder.networks, "detect", lambda *_: [wrong.next_crop])
    monkeypatch.setattr(finder.networks, "mirror_gap", lambda *_: 0.0)
    monkeypatch.setattr(PoseTracker, "_find", lambda *_: None)
    for at in range(8):
        assert np.hypot(*(finder.track(picture, at / 10, camera)[0].pixels[0] - head_px)) < 25


def test_somebody_small_and_grey_is_found(dancer, tmp_path):
    folder = filmed(tmp_path, dancer, 6, (lambda frame: (700, 130), lambda picture: picture[..., [1, 1, 1]]))
    assert across(seen_in(folder)) == pytest.approx(0.775, abs=0.04)


def test_somebody_who_is_found_late_is_tracked_backwards_with_their_hands(shared, monkeypatch):
    video, track = shared / "video/hands/yes.mkv", BodyFinder.track
    forwards = list(observe(video, start_s=0.7, end_s=1, face=False))

    def blind_at_first(finder, picture, time_s, camera, **options):
        return track(finder, picture * (time_s > 0.88), time_s, camera, **options)

    monkeypatch.setattr(BodyFinder, "track", blind_at_first)
    mended = list(observe(video, start_s=0.7, end_s=1, face=False))
    for one, other in zip(forwards, mended, strict=True):
        assert np.median(np.abs(one.pixels - other.pixels)[:17]) < 6
    assert any(hand is not None for seen in mended[:5] for hand in seen.hands)
