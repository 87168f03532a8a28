import tomllib

import numpy as np
import pytest
from scipy.spatial.distance import pdist
from scipy.spatial.transform import Rotation
from typer.testing import CliRunner

from capture.calibration.files import read_cameras
from hanim_live.cli import app
from humanoid.errors import HanimLiveError
from tests.webcams import jpeg_of, streaming

cv2 = pytest.importorskip("cv2")
film = pytest.importorskip("tests.capture.calibration.filmed_board")

BOARD = "--squares", "5x4", "--square-size", "6cm"
STARTS_S = (0.0, 1.24, -0.57)


def calibrate(*arguments):
    done = CliRunner().invoke(app, ["calibrate", *map(str, arguments)], catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.output


def degrees_apart(cameras, turns):
    """The worst error in a camera's rotation from the first."""
    found = Rotation.from_matrix([camera.rotation for camera in cameras])
    return np.degrees((found * found[0].inv() * (turns * turns[0].inv()).inv()).magnitude().max())


@pytest.fixture(scope="module")
def videos(tmp_path_factory):
    folder = tmp_path_factory.mktemp("videos")
    return [
        film.write_video(folder / f"{name}.avi", (film.picture(camera, start_s + n / 10) for n in range(50)))
        for camera, (name, start_s) in enumerate(zip(("door", "window", "desk"), STARTS_S, strict=True))
    ]


@pytest.fixture(scope="module")
def calibrated(videos):
    out = videos[0].with_name("cameras.toml")
    return out, calibrate(*videos, "-o", out, *BOARD)


def test_cameras_that_started_at_different_times_are_found_where_they_stood(calibrated):
    cameras = read_cameras(calibrated[0])
    assert [camera.name for camera in cameras] == ["door", "window", "desk"]
    assert degrees_apart(cameras, film.TURNS) < 0.5
    assert pdist([camera.position_m for camera in cameras]) == pytest.approx(pdist(film.POSITIONS_M), abs=0.003)
    assert [camera.matrix[0, 0] for camera in cameras] == pytest.approx(film.FOCAL_PX, rel=0.01)
    assert [camera.distortion[0] for camera in cameras] == pytest.approx(film.K1, abs=0.03)
    assert cameras[0].rotation[1, 2] < -0.98  # +Z is up.
    rows = [line.split() for line in calibrated[1].splitlines()[1:4]]
    assert [float(row[-2]) for row in rows] == pytest.approx(-np.array(STARTS_S), abs=0.005)
    assert all(0 < float(row[1]) < 0.3 for row in rows)


def test_the_file_projects_rightly_when_read_as_anipose_and_pose2sim_read_it(calibrated):
    document = tomllib.loads(calibrated[0].read_text())
    assert list(document) == sorted(document)
    point = np.array([[0.05, -0.02, 0.1]])
    for key, camera in zip(list(document)[:-1], read_cameras(calibrated[0]), strict=True):
        values = (np.array(document[key][name]) for name in ("rotation", "translation", "matrix", "distortions"))
        assert cv2.projectPoints(point, *values)[0].ravel() == pytest.approx(camera.project(point)[0])


def test_known_lenses_are_kept_and_then_a_still_board_is_enough(calibrated, tmp_path):
    still = [film.write_video(tmp_path / f"{n}.avi", [film.picture(c, 1.0)] * 9) for n, c in (("desk", 2), ("door", 0))]
    with pytest.raises(HanimLiveError, match="desk saw the board from one angle"):
        calibrate(*still, "-o", tmp_path / "out.toml", *BOARD)
    calibrate(*still, "-o", tmp_path / "out.toml", *BOARD, "--lenses", calibrated[0])
    cameras = read_cameras(tmp_path / "out.toml")
    assert np.array_equal(cameras[0].matrix, read_cameras(calibrated[0])[2].matrix)
    assert degrees_apart(cameras, film.TURNS[[2, 0]]) < 0.7


@pytest.mark.parametrize(
    ("times_s", "words"),
    [(np.arange(3) / 10, "late saw the board in 3 pictures"), (np.arange(20) ** 2 / 3, "late shares no view")],
)
def test_a_camera_that_saw_too_little_or_something_else_is_named(videos, tmp_path, times_s, words):
    late = film.write_video(tmp_path / "late.avi", (film.picture(1, time_s) for time_s in times_s))
    with pytest.raises(HanimLiveError, match=words):
        calibrate(videos[0], late, "-o", tmp_path / "out.toml", *BOARD)
    assert list(tmp_path.iterdir()) == [late]


def test_streams_are_calibrated_live(tmp_path):
    left, right = ([jpeg_of(film.picture(camera, n / 10)) for n in range(70)] for camera in (0, 1))
    with streaming(left + left[::-1], 10) as first, streaming(right + right[::-1], 10) as second:
        streams = [camera.url.replace("//", "//me:secret@") for camera in (first, second)]
        said = calibrate(*streams, "-o", tmp_path / "out.toml", *BOARD, "--seconds", 5)
    assert degrees_apart(read_cameras(tmp_path / "out.toml"), film.TURNS[:2]) < 2
    assert "secret" not in said + (tmp_path / "out.toml").read_text()


def test_the_printed_board_has_its_stated_size(tmp_path):
    from PIL import Image

    calibrate("--print-board", tmp_path / "board.png", *BOARD)
    with Image.open(tmp_path / "board.png") as image:
        grey, meters_a_pixel = np.array(image.convert("L")), 0.0254 / image.info["dpi"][0]
    board = cv2.aruco.CharucoBoard((5, 4), 1, 0.75, cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_50))
    corners = cv2.aruco.CharucoDetector(board).detectBoard(grey)[0].reshape(-1, 2)
    assert len(corners) == 12
    assert pdist(corners).min() * meters_a_pixel == pytest.approx(0.06, rel=0.005)


@pytest.mark.slow
def test_two_real_webcams_stand_as_far_apart_as_caliscope_found(shared, tmp_path):
    folder = shared / "video/multiview/desk_charuco_2cam"
    calibrate(folder / "cam_?.mp4", "-o", tmp_path / "out.toml", "--board", folder / "charuco.toml")
    ours, theirs = read_cameras(tmp_path / "out.toml"), read_cameras(folder / "camera_array.toml")
    assert pdist([c.position_m for c in ours]) == pytest.approx(pdist([c.position_m for c in theirs]), abs=0.02)
    assert [c.matrix[0, 0] for c in ours] == pytest.approx([c.matrix[0, 0] for c in theirs], rel=0.03)
    assert tomllib.loads((tmp_path / "out.toml").read_text())["metadata"]["error"] < 1
