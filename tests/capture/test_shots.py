"""The camera's moves and the cuts, in a made-up room where they are known."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from hanim_live import observe
from humanoid.layouts import MEDIAPIPE_POSE
from humanoid.observation import STILL, Camera, Observation, Shot
from tests.sensor_files import ffmpeg

pytest.importorskip("cv2")

import cv2

from capture.shots.refocusing import with_field_of_view
from capture.shots.watcher import ShotWatcher
from tests.rooms import LENS, paint, room, turned

RATE_HZ = 30
GRAIN = np.random.default_rng(0).normal(0, 4, (2 * LENS.height_px, LENS.width_px, 3)).astype(np.int16)


def watched(pictures, bodies=lambda frame: []):
    """Each frame's shot, and the last zoom."""
    watcher, shots = ShotWatcher(), []
    for frame, picture in enumerate(pictures):
        noisy = cv2.add(picture, GRAIN[frame * 37 % LENS.height_px :][: LENS.height_px], dtype=cv2.CV_8U)
        while watcher.see(noisy, frame / RATE_HZ, LENS, bodies(frame)):
            pass
        shots.append(watcher.shot)
    return shots, watcher.zoomed(LENS).focal_px / LENS.focal_px


def error_deg(shot, first, last):
    """About the room's X, Y and Z."""
    return np.abs((first * Rotation.from_quat(shot.turn) * last.inv()).as_rotvec(degrees=True))


def with_thing(picture, left_px, width_px):
    """Something patterned, as tall as the picture."""
    covered = picture.copy()
    covered[:, left_px : left_px + width_px] = paint(5)[: LENS.height_px, :width_px]
    return covered


def body_px(middle_px, half_width_px):
    """Landmarks that reach from the top of the picture to its bottom."""
    sides = [{"l_": 1, "r_": -1}.get(name[:2], 0) for name in MEDIAPIPE_POSE.points]
    return np.column_stack([middle_px + half_width_px * np.array(sides), np.linspace(0, LENS.height_px, len(sides))])


def test_a_still_camera_stays_exactly_still_through_changes_of_exposure_and_flashes():
    picture, gains = room(), [1] * 10 + [1.1, 1.2, 1.3, 1.4] + [0.5] * 10 + [1] * 10 + [2.2] + [1] * 10 + [9, 9, 1, 1]
    assert watched(cv2.convertScaleAbs(picture, alpha=gain) for gain in gains) == ([STILL] * len(gains), 1)


def test_something_that_moves_over_half_of_the_picture_does_not_move_the_camera():
    picture = room()
    assert set(watched(with_thing(picture, 20 + 3 * frame, 260) for frame in range(40))[0]) == {STILL}


@pytest.mark.parametrize(("width_px", "is_tracked"), [(330, True), (110, False)])
def test_somebody_who_sways_before_a_bare_wall_does_not_move_the_camera(width_px, is_tracked):
    wall = room(patches=0)
    shots, _ = watched(
        (with_thing(wall, 30 + 2 * frame, width_px) for frame in range(40)),
        lambda frame: [body_px(30 + 2 * frame + width_px / 2, width_px / 3)] * is_tracked,
    )
    assert set(shots) == {STILL}


@pytest.mark.parametrize("speed_deg_s", [0.5, 40])
def test_a_shaky_pan_is_measured_and_is_neither_travel_nor_zoom(speed_deg_s):
    turns = [
        turned(speed_deg_s * t, -10 + speed_deg_s / 80 * np.sin(9 * t), speed_deg_s * t / 9) for t in np.arange(30) / 30
    ]
    shots, zoom = watched(map(room, turns))
    assert error_deg(shots[-1], turns[0], turns[-1]).max() < 0.05 + 0.005 * speed_deg_s
    assert shots[-1].is_moving and not any(shot.travels or shot.number for shot in shots) and zoom == 1


def test_a_bumped_camera_has_turned_and_is_soon_still_again():
    bumped = turned(9, 5, 3)
    shots, _ = watched([room()] * 10 + [room(bumped)] * 50)
    assert shots[10].is_moving and error_deg(shots[10], turned(), bumped).max() < 0.2
    assert set(shots[45:]) == {Shot(0, shots[-1].turn)}


def test_a_zoom_changes_the_focal_length():
    shots, zoom = watched(room(lens=replace(LENS, focal_px=LENS.focal_px * 1.01**frame)) for frame in range(31))
    assert zoom == pytest.approx(1.01**30, rel=0.01) and not shots[-1].travels


@pytest.mark.parametrize("velocity_m_s", [(1.2, 0, 0), (0, 0, -1.2), (0, 0, 1.2)])
def test_a_camera_that_walks_travels_and_keeps_its_roll_its_pitch_and_its_lens(velocity_m_s):
    down = turned(0, -10)
    shots, zoom = watched(room(down, np.multiply(velocity_m_s, frame / RATE_HZ)) for frame in range(40))
    pitch_deg, yaw_deg, roll_deg = error_deg(shots[-1], down, down)
    assert shots[-1].travels and zoom == 1
    assert max(pitch_deg, roll_deg) < 2 and yaw_deg < 7  # Sideways, the far wall alone moves by 15°.


@pytest.mark.parametrize(
    "after", [{"seed": 1}, {"place_m": (2, 0, -1)}, {"lens": Camera(480, 270, 1.4 * LENS.focal_px)}]
)
def test_a_cut_is_found_at_its_frame_even_between_views_of_one_room(after):
    shots, zoom = watched([room()] * 10 + [room(**after)] * 10)
    assert (shots, zoom) == ([STILL] * 10 + [Shot(1)] * 10, 1)


def test_a_body_that_leaps_is_a_cut_only_if_the_picture_agrees():
    picture, lefts_px = room(), [100] * 10 + [300] * 10

    def bodies(frame):
        return [body_px(lefts_px[frame] + 30, 20)]

    assert watched((with_thing(picture, left_px, 60) for left_px in lefts_px), bodies)[0][9:11] == [STILL, Shot(1)]
    assert set(watched([with_thing(picture, 100, 60)] * 20, bodies)[0]) == {STILL}


def test_another_field_of_view_keeps_the_zoom_and_rescales_the_pan():
    wide = Camera.from_field_of_view(400, 300, 90)
    seen = [Observation.of(n, MEDIAPIPE_POSE, camera=replace(wide, focal_px=200 + 100 * n)) for n in range(2)]
    seen[1].shot = Shot(0, tuple(turned(2).as_quat()), True)
    last = list(with_field_of_view(seen, 2 * np.degrees(np.arctan(0.5))))[-1]
    assert last.camera.focal_px == pytest.approx(600) and last.shot.turn == pytest.approx(turned(1).as_quat())


def test_the_tracker_finds_the_performer_in_the_first_frame_after_a_cut(shared, tmp_path):
    halves = "[0]scale=640:360,split[a][b];[a]trim=0:0.5[c];[b]trim=0.5:0.8,crop=400:360:240:0,pad=640:360,hflip[d]"
    dance, cut = shared / "video/demo/demo_dance.mp4", tmp_path / "cut.mp4"
    ffmpeg("-t", "1", "-i", dance, "-filter_complex", f"{halves};[d]setpts=PTS-STARTPTS[e];[c][e]concat", cut)
    seen = list(observe(cut, hands=False, face=False))
    assert [one.shot for one in seen] == [STILL] * 15 + [Shot(1)] * (len(seen) - 15)
    assert all(one.has_person for one in seen)
