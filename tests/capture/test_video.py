from contextlib import closing
from itertools import islice

import numpy as np
import pytest

from hanim_live import HanimLiveError, observe
from humanoid.layouts import MEDIAPIPE_POSE
from tests.sensor_files import empty_room, ffmpeg

pytest.importorskip("mediapipe")

from capture.trackers.pose_tracker import MODEL, PoseTracker
from capture.video.file import VideoFile

POINT = MEDIAPIPE_POSE.points.index


def times_of(path):
    with closing(VideoFile(path)) as video:
        return list(video.times_s())


def first_picture(path):
    with closing(VideoFile(path)) as video:
        return video.picture()


def test_frames_keep_their_uneven_times(tmp_path):
    video = empty_room(tmp_path / "uneven.mkv", "-vf", "select='lt(n,3)+gt(n,16)'", "-fps_mode", "vfr")
    assert times_of(video) == pytest.approx([0, 0.1, 0.2, 1.7, 1.8, 1.9])


def test_a_stream_without_stamps_gets_even_times(tmp_path):
    steps_s = np.diff(times_of(empty_room(tmp_path / "raw.h264")))
    assert len(steps_s) == 19
    assert steps_s == pytest.approx(steps_s[0]) and steps_s[0] > 0.01


def test_a_camcorders_wide_pixels_are_made_square(tmp_path):
    assert first_picture(empty_room(tmp_path / "wide.mts", "-vf", "setdar=16/9")).shape == (120, 213, 3)


@pytest.mark.parametrize("name", ["é 走 %d.mp4", "caf\udce9.mp4"])  # The second is Latin-1, as from an old archive.
def test_a_video_opens_under_any_name(tmp_path, name):
    video = empty_room(tmp_path / "room.mp4")
    try:
        video = video.rename(tmp_path / name)
    except OSError:
        pytest.skip("needs a file system that allows the name")
    assert len(times_of(video)) == 20


@pytest.mark.parametrize("pixel_shape", ["1", "3/2"])
def test_a_phones_rotation_is_honoured(tmp_path, pixel_shape):
    # A track's matrix follows 40 bytes of other fields. This one turns the picture 90° clockwise.
    content = bytearray(empty_room(tmp_path / "level.mp4", "-vf", f"setsar={pixel_shape}").read_bytes())
    matrix_at = content.index(b"tkhd") + 4 + 40
    content[matrix_at : matrix_at + 20] = np.array([0, 1 << 16, 0, -1 << 16, 0], ">i4").tobytes()
    (tmp_path / "turned.mp4").write_bytes(content)
    np.testing.assert_allclose(
        first_picture(tmp_path / "turned.mp4"), np.rot90(first_picture(tmp_path / "level.mp4"), -1), atol=1
    )


@pytest.mark.parametrize(
    ("name", "options"), [("a.mp4", []), ("a.mov", ["-movflags", "faststart"]), ("a.mkv", []), ("a.avi", [])]
)
def test_a_truncated_video_is_refused_and_the_whole_one_is_not(tmp_path, name, options):
    video = empty_room(tmp_path / name, *options)
    assert len(times_of(video)) == 20
    video.write_bytes(video.read_bytes()[: video.stat().st_size * 9 // 10])
    with pytest.raises(HanimLiveError, match="cut short"):
        VideoFile(video)


def test_a_video_recorded_without_its_size_is_not_taken_for_truncated(tmp_path):
    assert len(times_of(empty_room(tmp_path / "browser.mkv", "-live", "1"))) == 20


def test_a_grey_video_with_nobody_in_it_gives_empty_observations(tmp_path):
    observations = list(observe(empty_room(tmp_path / "grey.mkv", "-pix_fmt", "gray", "-c:v", "ffv1")))
    assert [observation.has_person for observation in observations] == [False] * 20


def test_a_person_who_faces_the_camera_has_their_left_at_plus_x(shared):
    seen = next(islice(observe(shared / "video/demo/demo_dance.mp4", field_of_view_deg=90, end_s=0.3), 5, None))
    left, right, nose, ankle = map(POINT, ["l_shoulder", "r_shoulder", "nose", "l_ankle"])
    assert (seen.camera.width_px, seen.camera.height_px, seen.camera.focal_px) == pytest.approx((1280, 720, 640))
    assert seen.positions_m[left, 0] > seen.positions_m[right, 0] + 0.2
    assert seen.pixels[left, 0] > seen.pixels[right, 0] + 30
    assert seen.positions_m[nose, 1] > seen.positions_m[ankle, 1] + 1
    assert seen.pixels[nose, 1] < seen.pixels[ankle, 1] - 200
    assert seen.positions_m[nose, 2] > seen.positions_m[POINT("l_ear"), 2]


def test_landmarks_follow_a_tremor_in_full(shared, tmp_path):
    """A smoothing filter would pass only a fraction of it."""
    ffmpeg("-i", shared / "video/demo/demo_dance.mp4", "-frames:v", "1", tmp_path / "still.png")
    picture = first_picture(tmp_path / "still.png")
    with closing(PoseTracker()) as tracker:
        across_px = [tracker.track(np.roll(picture, 3 * (n % 2), axis=1), n / 30).pixels[:, 0] for n in range(40)]
    assert np.mean(across_px[11::2]) - np.mean(across_px[10::2]) == pytest.approx(3, abs=0.7)


def test_a_second_thread_changes_no_landmark(shared):
    picture, tracked = first_picture(shared / "video/hands/yes.mkv"), []
    for threads in 1, 2:
        with closing(PoseTracker(threads=threads)) as tracker:
            tracked.append([tracker.track(picture, n / 30).points for n in range(3)])
    assert np.isfinite(tracked).all() and np.array_equal(*tracked)


def test_the_bundled_hand_model_finds_a_hand(shared):
    import mediapipe

    with closing(VideoFile(shared / "video/hands/yes.mkv")) as video:
        next(islice(video.times_s(), 24, None))
        image = mediapipe.Image(mediapipe.ImageFormat.SRGB, video.picture()[..., ::-1].copy())
    model = str(MODEL.with_name("hand_landmarker.task"))
    with mediapipe.tasks.vision.HandLandmarker.create_from_model_path(model) as landmarker:
        assert [len(hand) for hand in landmarker.detect(image).hand_landmarks] == [21]


@pytest.mark.parametrize("name", ["demo/demo_dance.mp4", "hands/want.mkv"])
def test_a_body_is_followed_as_mediapipes_own_tracking_of_video_follows_it(shared, name):
    """The learned model was trained on that. At a desk, the crop reaches far past the picture's edge."""
    import mediapipe

    vision, ours, theirs = mediapipe.tasks.vision, [], []
    options = vision.PoseLandmarkerOptions(
        mediapipe.tasks.BaseOptions(model_asset_buffer=MODEL.read_bytes()), vision.RunningMode.VIDEO
    )
    with (
        closing(VideoFile(shared / "video" / name)) as video,
        closing(PoseTracker()) as tracker,
        vision.PoseLandmarker.create_from_options(options) as landmarker,
    ):
        for number, time_s in enumerate(islice(video.times_s(), 30)):
            ours.append(tracker.track(picture := video.picture(), time_s).points[:, :4])
            image = mediapipe.Image(mediapipe.ImageFormat.SRGB, picture[..., ::-1].copy())
            # Frames that are hours apart pass through its smoothing unchanged.
            (points,) = landmarker.detect_for_video(image, 10_000_000 * (number + 1)).pose_world_landmarks
            theirs.append([(point.x, -point.y, -point.z, point.visibility) for point in points])
    misses = np.subtract(ours, theirs)
    assert np.linalg.norm(misses[..., :3], axis=2).mean() < 0.02
    assert np.linalg.norm(misses[..., :3].mean(axis=0), axis=1).mean() < 0.006
    assert np.abs(misses[..., 3]).mean() < 0.008
