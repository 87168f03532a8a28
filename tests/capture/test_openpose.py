import numpy as np
import pytest

import hanim_live
from hanim_live import solve
from humanoid.layouts import OPENPOSE
from tests.camera_rigs import BODY_25, filmed, keypoints_m, ring, write_openpose
from tests.retarget.performances import places_m, waving

COCO = """nose l_eye r_eye l_ear r_ear l_shoulder r_shoulder l_elbow r_elbow l_wrist r_wrist
    l_hip r_hip l_knee r_knee l_ankle r_ankle"""
TRUTH = waving(2)


def film(aside_m=0.0, back_m=0.0):
    return filmed(ring(1)[0], TRUTH.times_s, np.add(keypoints_m(TRUTH), (aside_m, 0, -back_m)), noise_px=1.0)


@pytest.mark.parametrize(
    "order",
    [
        BODY_25,
        COCO,
        f"{COCO} neck head l_toe l_toe l_heel r_toe r_toe r_heel",
        f"{COCO} head neck mid_hip l_toe r_toe l_toe r_toe l_heel r_heel",
        " ".join(name for name in BODY_25.split()[:19] if name != "mid_hip"),
    ],
    ids=["BODY_25", "COCO 17", "BODY_25B", "Halpe", "COCO 18"],
)
def test_each_models_order_is_recognised(tmp_path, order):
    read = list(hanim_live.observe(write_openpose(tmp_path / "json", film(), order=order)))
    given = np.isin(OPENPOSE.points, order.split())
    assert read[-1].time_s == pytest.approx(59 / 30)
    assert read[-1].pixels[given] == pytest.approx(film()[-1].pixels[given])
    assert (read[-1].confidence > 0).tolist() == given.tolist()


def test_image_points_alone_raise_the_left_arm_of_an_upright_figure(tmp_path):
    motion = solve(hanim_live.observe(write_openpose(tmp_path / "json", film())))
    joints = "l_radiocarpal", "r_radiocarpal", "l_shoulder", "l_talocrural", "r_talocrural"
    solved_m, true_m = (places_m(each, *joints) - places_m(each, "humanoid_root") for each in (motion, TRUTH))
    assert np.abs(solved_m - true_m)[..., :2].max() < 0.12
    assert (solved_m[:, 0, 2] - solved_m[:, 2, 2]).mean() > 0.15


def test_the_performer_is_kept_whoever_is_listed_first(tmp_path):
    performer, behind = film(), film(aside_m=1.5, back_m=3.0)
    listed = [pair[:: (-1) ** number] for number, pair in enumerate(zip(behind, performer, strict=True))]
    read = hanim_live.observe(write_openpose(tmp_path / "json", *zip(*listed, strict=True)))
    assert np.array([each.pixels for each in read]) == pytest.approx(np.array([each.pixels for each in performer]))


def test_missing_files_leave_the_timing_alone_and_one_file_stands_for_all(tmp_path):
    files = sorted(write_openpose(tmp_path / "json", film()).iterdir())
    for file in files[10:20]:
        file.unlink()
    is_seen = {round(each.time_s * 30): each.has_person for each in hanim_live.observe(files[3])}
    assert is_seen == {frame: frame not in range(10, 20) for frame in range(60)}


def test_a_damaged_file_is_named(tmp_path):
    file = sorted(write_openpose(tmp_path / "json", film()).iterdir())[7]
    file.write_text(file.read_text()[:100])
    with pytest.raises(hanim_live.HanimLiveError, match=file.name):
        list(hanim_live.observe(file.parent))
