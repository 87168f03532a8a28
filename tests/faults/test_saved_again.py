"""Small files as a spreadsheet or a failed save leaves them."""

import pytest

from capture.calibration.timestamps import recorded_times_s
from formats.motions.reading import read_mapping, read_motion
from humanoid.errors import HanimLiveError
from tests.formats.motions.test_other_formats import acclaim


@pytest.mark.parametrize(
    "text",
    [
        "CAM_ID;Frame_Time\r\n0;7,5\r\n  \r\n0;7,6\r\n",
        "cam_id\tframe_time\n0.0\t7.5\n0.0\t7.6",
        " port, frame_time\n0, 7.5\n0, 7.6",
    ],
)
def test_timestamps_are_read_with_any_separator(text, tmp_path):
    (tmp_path / "timestamps.csv").write_bytes(text.encode())
    assert list(recorded_times_s([tmp_path / "cam_0.mp4"])[0]) == [7.5, 7.6]


def test_a_timestamp_that_is_no_number_is_not_passed_over(tmp_path):
    (tmp_path / "timestamps.csv").write_text("cam_id,frame_time\n0,7.5\n0,NaN\n")
    with pytest.raises(HanimLiveError, match="line 3"):
        recorded_times_s([tmp_path / "cam_0.mp4"])


def test_an_empty_joint_map_or_skeleton_is_named(tmp_path):
    amc, empty = acclaim(tmp_path), tmp_path / "07.ASF"
    empty.write_text("")
    for read, path in (read_motion, amc), (read_mapping, empty):
        with pytest.raises(HanimLiveError, match=r"07\.ASF is empty"):
            read(path)
