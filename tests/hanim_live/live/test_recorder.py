from pathlib import Path

import numpy as np
import pytest

from formats.take import TakeWriter, read_observations
from hanim_live.live.recorder import Recorder
from humanoid import rotations
from humanoid.errors import HanimLiveError
from humanoid.layouts import KINECT_V2
from humanoid.observation import Observation
from humanoid.pose import Pose
from humanoid.skeleton import standard_skeleton


class Studio:
    """A recorder whose clock goes with the frames."""

    def __init__(self, folder):
        self.now_s, self.said = 0.0, []
        self.recorder = Recorder(folder, self.said.append, lambda: self.now_s)

    def run_for(self, frames, measured=True):
        for _ in range(frames):
            self.now_s += 0.25
            self.recorder.tick()
            pose = Pose(self.now_s, standard_skeleton(0), np.zeros(3), rotations.identity(1), measured=measured)
            self.recorder.add(Observation.of(self.now_s, KINECT_V2), pose)
        return self.recorder.report()


@pytest.fixture
def studio(tmp_path):
    return Studio(tmp_path / "takes")


def test_the_take_begins_when_the_countdown_ends(studio):
    studio.recorder.start_after(3)
    assert [studio.run_for(frames)["countdown_s"] for frames in (1, 4, 4, 3)] == [3, 2, 1, None]
    studio.recorder.start_after(3)  # A second page presses Record too.
    assert studio.run_for(4)["recording"]["duration_s"] == 1
    studio.recorder.stop()
    (take,) = studio.recorder.saved
    assert [observation.time_s for observation in read_observations(take)] == [3, 3.25, 3.5, 3.75, 4]


def test_a_cancelled_countdown_and_a_take_without_frames_leave_no_file(studio, tmp_path):
    studio.recorder.start_after(1)
    studio.recorder.stop()
    studio.run_for(8)
    studio.recorder.start()
    studio.recorder.stop()
    assert not studio.recorder.saved
    assert not list((tmp_path / "takes").iterdir())


def test_a_folder_that_cannot_be_made_is_reported_and_frames_go_on(studio, tmp_path):
    (tmp_path / "takes").write_text("a file in the way")
    studio.recorder.start_after(0)
    report = studio.run_for(3)
    assert report["recording"] is None
    assert "--takes" in report["problem"]


def test_a_fault_in_writing_ends_the_take_and_keeps_what_it_has(studio, monkeypatch):
    def fail(*_):
        raise HanimLiveError("The disk is full.")

    studio.recorder.start()
    studio.run_for(5)
    monkeypatch.setattr(TakeWriter, "add", fail)
    report = studio.run_for(3)
    assert (report["recording"], report["problem"]) == (None, "Recording stopped: The disk is full.")
    assert len(list(read_observations(studio.recorder.saved[0]))) == 5


@pytest.mark.parametrize("meddle", [Path.unlink, lambda path: path.rename(path.with_name("elsewhere.take"))])
def test_a_recording_whose_file_is_moved_or_deleted_says_so_and_is_not_called_saved(studio, meddle):
    studio.recorder.start("walk")
    studio.run_for(4)
    meddle(studio.recorder.writing())
    studio.run_for(4)
    studio.recorder.stop()
    assert "walk.take was moved or deleted" in studio.recorder.report()["problem"]
    assert not any("Saved" in line for line in studio.said) and not studio.recorder.saved


@pytest.mark.parametrize(("frames", "cause"), [(0, "gave no frames"), (5, "Nobody was seen")])
def test_a_recording_with_nobody_in_it_says_why_there_is_no_take(studio, tmp_path, frames, cause):
    studio.recorder.start()
    studio.run_for(frames, measured=False)
    studio.recorder.stop()
    report = studio.recorder.report()
    assert cause in report["problem"] and report["takes"] == [] and not list((tmp_path / "takes").iterdir())
