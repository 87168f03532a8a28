from contextlib import ExitStack
from itertools import islice

import numpy as np
import pytest

import hanim_live
from capture.calibration.writing import cameras_toml
from capture.multiview.pairing import paired
from capture.sources import CameraSet
from capture.tracking import Tracking
from tests.camera_rigs import filmed, keypoints_m, ring, write_openpose
from tests.commands import finished
from tests.retarget.performances import places_m, waving
from tests.webcams import jpegs_in, streaming


@pytest.fixture
def calibration(tmp_path):
    (tmp_path / "cameras.toml").write_text(cameras_toml(ring(3), [0.3] * 3))
    return tmp_path / "cameras.toml"


def names_for(calibration, *sources):
    return [camera.name for camera in paired(CameraSet(sources, calibration), Tracking()).values()]


def test_sources_are_matched_by_name_or_else_in_order(calibration):
    assert names_for(calibration, "Cam_03.mp4", "camera 1.mov") == ["cam3", "cam1"]
    assert names_for(calibration, "door.mp4", "cam1.mp4", "window.mp4") == ["cam1", "cam2", "cam3"]
    with pytest.raises(hanim_live.HanimLiveError, match="cam1, cam2, cam3, but there are 2 sources"):
        names_for(calibration, "door.mp4", "window.mp4")
    with pytest.raises(hanim_live.HanimLiveError, match="only one kind"):
        names_for(calibration, "door.mp4", "window.mp4", "0")


def test_live_cameras_are_taken_in_order_whatever_their_numbers(calibration):
    assert names_for(calibration, "2", "3", "1") == ["cam1", "cam2", "cam3"]


def test_a_folder_of_views_becomes_one_motion_of_the_true_size(calibration, tmp_path):
    truth = waving(2)
    (tmp_path / "pose").mkdir()
    for camera in ring(3):
        write_openpose(tmp_path / "pose" / f"{camera.name}_json", filmed(camera, truth.times_s, keypoints_m(truth), 1))
    assert finished("convert", "pose", "--cameras", "cameras.toml", "-o", "out.take", folder=tmp_path).returncode == 0
    joints = "l_radiocarpal", "r_radiocarpal", "l_knee", "r_talocrural"
    motion = hanim_live.Take(tmp_path / "out.take").motion()
    solved_m, true_m = (places_m(each, *joints) - places_m(each, "l_hip") for each in (motion, truth))
    assert np.linalg.norm(solved_m - true_m, axis=-1).mean() < 0.02


@pytest.mark.slow
def test_four_real_streams_give_one_body(shared):
    pytest.importorskip("mediapipe")
    folder = shared / "video/multiview/balance_4cam"
    with ExitStack() as streams:
        stills = [jpegs_in(video, 0.25)[:1] for video in sorted(folder.glob("*.mp4"))]
        urls = [streams.enter_context(streaming(still, 5)).url for still in stills]
        observations = hanim_live.observe(urls, cameras=folder / "Calib_qualisys.toml")
        streams.callback(observations.close)
        seen = next(each for each in islice(observations, 300) if (each.confidence > 0.5).sum() > 25)
    at = dict(zip(seen.layout.points, seen.positions_m, strict=True))
    assert 0.3 < np.linalg.norm(at["l_hip"] - at["l_knee"]) < 0.5
    assert at["nose"][1] > at["l_hip"][1] > min(at["l_ankle"][1], at["r_ankle"][1]) + 0.6
