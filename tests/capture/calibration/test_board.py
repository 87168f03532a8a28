import numpy as np
import pytest

cv2 = pytest.importorskip("cv2")

from capture.calibration.board import Board, read_board, typed_board  # noqa: E402
from capture.calibration.pattern import CornerFinder  # noqa: E402
from capture.calibration.search import BoardSearch  # noqa: E402
from capture.calibration.timestamps import recorded_times_s  # noqa: E402
from humanoid.errors import HanimLiveError  # noqa: E402
from tests.capture.calibration.filmed_board import picture, sheet  # noqa: E402


@pytest.mark.parametrize("size", ["5.08cm", "50,8 MM", "2in", ".0508m"])
def test_a_square_is_measured_in_any_unit(size):
    assert typed_board("4 X 5", size).square_m == pytest.approx(0.0508)


@pytest.mark.parametrize(("squares", "size"), [("4", "5cm"), ("4x5", "5"), ("2x9", "5cm"), ("4x5", "54m")])
def test_an_unclear_or_impossible_board_is_refused(squares, size):
    with pytest.raises(HanimLiveError):
        typed_board(squares, size)


def test_an_unmeasured_caliscope_board_fills_its_page(tmp_path):
    (tmp_path / "b.toml").write_text('columns = 4\nrows = 5\nboard_width = 8.5\nboard_height = 11\nunits = "inch"')
    assert read_board(tmp_path / "b.toml").square_m == pytest.approx(8.5 / 4 * 0.0254)


@pytest.mark.parametrize(
    ("family", "count", "is_legacy", "is_inverted", "share"),
    [("4X4", 50, False, True, 0.75), ("6X6", 250, True, False, 0.8), ("7X7", 100, False, False, 0.7)],
)
def test_a_boards_kind_is_found_from_a_picture(family, count, is_legacy, is_inverted, share):
    printed = sheet(getattr(cv2.aruco, f"DICT_{family}_{count}"), is_legacy, is_inverted, share)
    board = BoardSearch(Board(4, 5, 0.06)).board_in(picture(1, 0.0, printed))
    assert (board.columns, board.rows, board.dictionary) == (5, 4, f"DICT_{family}_1000")
    assert (board.is_legacy, board.is_inverted) == (is_legacy, is_inverted)
    assert board.marker_share == pytest.approx(share, abs=0.04)


def test_a_board_of_other_squares_is_not_taken_for_it():
    assert BoardSearch(Board(6, 7, 0.06)).board_in(picture(0, 0.0)) is None


def test_corners_lie_between_the_pixels_from_the_front_and_from_behind():
    finder = CornerFinder(Board(5, 4, 0.06, "DICT_5X5_100", 0.7, is_legacy=True))
    front = cv2.cvtColor(sheet(), cv2.COLOR_GRAY2BGR)
    expected = np.array([(60 * x - 0.5, 60 * y - 0.5) for y in (2, 3, 4) for x in (2, 3, 4, 5)])
    assert finder.find(front).pixels == pytest.approx(expected, abs=0.05)
    behind = finder.find(cv2.flip(front, 1))
    assert behind.is_from_behind
    assert behind.pixels == pytest.approx(expected * [-1, 1] + [419, 0], abs=0.05)


def test_timestamps_go_to_the_videos_that_they_number(tmp_path):
    (tmp_path / "timestamps.csv").write_text("sync_index,cam_id,frame_time\n1,3,7.5\n1,0,7.4\n,,\n2,3,7.6\n")
    times_s = recorded_times_s([tmp_path / "cam_3.mp4", tmp_path / "cam_0.mp4"])
    assert [list(each) for each in times_s] == [[7.5, 7.6], [7.4]]
    assert recorded_times_s([tmp_path / "cam_3.mp4", tmp_path / "left.mp4"]) is None
