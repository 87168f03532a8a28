import numpy as np
import pytest

from capture.calibration.files import read_cameras, read_lenses
from humanoid.errors import HanimLiveError


def table(header, x=0, **changes):
    """A camera at (x, 0, -3) that looks along +Z."""
    values = {
        "size": "[1280.0, 720.0]",
        "matrix": "[[900, 0, 640], [0, 900, 360], [0, 0, 1]]",
        "distortions": "[0, 0, 0, 0]",
        "rotation": "[0, 0, 0]",
        "translation": f"[{-x}, 0, 3]",
    } | changes
    return f"[{header}]\n" + "".join(f"{key} = {value}\n" for key, value in values.items() if value)


@pytest.fixture
def read(tmp_path):
    def read(*parts, reader=read_cameras):
        (tmp_path / "rig.toml").write_text("".join(parts), encoding="utf-8-sig", newline="\r\n")
        return reader(tmp_path / "rig.toml")

    return read


def test_pose2sim_cameras_keep_their_names_and_the_files_order(read):
    cameras = read(table("b", 2, name='"door"', fisheye="true"), table("a"), "[metadata]\nerror = 0.0")
    assert [(camera.name, camera.is_fisheye) for camera in cameras] == [("door", True), ("a", False)]
    assert cameras[0].position_m == pytest.approx([2, 0, -3])


@pytest.mark.parametrize(("x", "metadata"), [(2, ""), (2000, ""), (200, '[metadata]\nunits = "CM"')])
def test_cameras_two_metres_apart_are_so_in_any_unit(read, x, metadata):
    first, second = read(table("cam_0"), table("cam_1", x), metadata)
    assert second.position_m - first.position_m == pytest.approx([2, 0, 0])


@pytest.mark.parametrize("header", ["cameras.{}", "cam_{}"])
def test_caliscope_cameras_go_by_number_without_the_ignored(read, header):
    quarter_turn = "[[0, -1, 0], [1, 0, 0], [0, 0, 1]]"
    cameras = read(
        table(header.format(10), 1, port="10", rotation=quarter_turn, rotation_count="-1"),
        table(header.format(3), port="3", ignore="true", translation='"null"'),
        table(header.format(2), port="2", distortions="[[0, 0, 0, 0, 0]]"),
        "[charuco]\ncolumns = 4",
    )
    assert [(camera.name, camera.quarter_turns) for camera in cameras] == [("cam_2", 0), ("cam_10", 3)]
    assert cameras[1].position_m == pytest.approx([0, -1, -3])


@pytest.mark.parametrize(
    "fault",
    [
        {"size": "[0, 720]"},
        {"size": '"large"'},
        {"matrix": "[[-900, 0, 640], [0, 900, 360], [0, 0, 1]]"},
        {"matrix": "[[900, 0, 0], [0, 900, 0], [640, 360, 1]]"},
        {"matrix": "[[900, 0, 64000], [0, 900, 360], [0, 0, 1]]"},
        {"matrix": "[[900, 0], [0, 900, 360]]"},
        {"distortions": "[nan, 0, 0, 0]"},
        {"distortions": "[0, 0, 0, 0, 1]", "fisheye": "true"},
        {"rotation": "[[1, 0, 0], [0, 1, 0], [0, 0, -1]]"},
        {"rotation": '"null"'},
        {"translation": ""},
        {"translation": "[0, 0, 3]"},
        {"fisheye": '"false"'},
    ],
)
def test_an_impossible_camera_is_named(read, fault):
    with pytest.raises(HanimLiveError, match="window"):
        read(table("door"), table("window", 1, **fault))


@pytest.mark.parametrize("text", ["", "a,b\n1,2", "<calibration>", "<a/>", "cameras = 3", "a = " + "[" * 5000])
def test_another_kind_of_file_is_refused_by_name(read, text):
    with pytest.raises(HanimLiveError, match=r"rig\.toml"):
        read(text)


def test_lenses_need_no_positions(read):
    lenses = read(table("a", rotation="", translation=""), table("b"), reader=read_lenses)
    assert [lens.matrix[0, 0] for lens in lenses] == [900, 900]


def test_a_qualisys_file_agrees_with_pose2sims_conversion_of_it(shared):
    folder = shared / "video/multiview/balance_4cam"
    pairs = list(zip(read_cameras(folder / "Calib.qca.txt"), read_cameras(folder / "Calib_qualisys.toml"), strict=True))
    assert len(pairs) == 4
    for ours, theirs in pairs:
        assert ours.size_px == theirs.size_px
        assert np.allclose(ours.matrix, theirs.matrix, atol=0.01)
        assert np.allclose(ours.position_m, theirs.position_m, atol=1e-4)
        assert np.allclose(ours.rotation, theirs.rotation, atol=1e-4)
