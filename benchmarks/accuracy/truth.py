"""What the people in the clips really did, at 30 Hz on each video's own clock."""

import json
from pathlib import Path

import numpy as np

from benchmarks.accuracy.data import MANIFEST, Data
from benchmarks.accuracy.trajectories import Trajectories

RATE_HZ = 30
SAVED = "truth.npz"
# The markers of OpenCap's TRC files that stand for the scored joints.
OPENCAP_MARKERS = {
    "LeftUpLeg": "LHJC_study", "LeftLeg": "LKnee", "LeftFoot": "LAnkle", "LeftToeBase": "L_toe_study",
    "LeftArm": "LShoulder", "LeftForeArm": "LElbow", "LeftHand": "LWrist",
    "RightUpLeg": "RHJC_study", "RightLeg": "RKnee", "RightFoot": "RAnkle", "RightToeBase": "r_toe_study",
    "RightArm": "RShoulder", "RightForeArm": "RElbow", "RightHand": "RWrist",
}  # fmt: skip


def read_saved(path: Path) -> Trajectories:
    """An `.npz` file of `times` in seconds, and of each joint's path in metres under CMU's name for it."""
    with np.load(path) as arrays:
        return Trajectories(arrays["times"], {name: arrays[name].astype(float) for name in arrays if name != "times"})


def read_opensim(path: Path, delay_s: float) -> Trajectories:
    """The origins of an OpenSim model's bodies, as the OpenCap visualizer stores them."""
    fit = json.loads(path.read_bytes())
    positions = {name: np.array(body["translation"]) for name, body in fit["bodies"].items()}
    return Trajectories(np.array(fit["time"]) + delay_s, positions)


def read_opencap(path: Path, delay_s: float) -> Trajectories:
    """A TRC file in metres, with no gaps."""
    lines = path.read_text(encoding="utf-8").splitlines()
    labels, rows = lines[3].split()[2:], np.loadtxt(lines[5:])
    markers_m = rows[:, 2:].reshape(len(rows), -1, 3)
    positions = {joint: markers_m[:, labels.index(label)] for joint, label in OPENCAP_MARKERS.items()}
    return Trajectories(rows[:, 1] + delay_s, positions)


def on_video_frames(motion: Trajectories, last_s: float = np.inf) -> Trajectories:
    times_s = np.arange(np.ceil(max(motion.times_s[0], 0) * RATE_HZ), int(motion.times_s[-1] * RATE_HZ)) / RATE_HZ
    return motion.interpolated(times_s[times_s <= last_s])


def marker_truth(data: Data, clip: str) -> Trajectories:
    """OpenSim's fit to optical markers."""
    return on_video_frames(read_opensim(data.file(f"{clip}/sample_mocap.json"), MANIFEST["clips"][clip]["delay_s"]))


def two_camera_truth(data: Data, clip: str) -> Trajectories:
    """OpenCap's result from two calibrated phones. A folder of data may hold it already resampled."""
    if (saved := data.folder / clip / SAVED).is_file():
        return read_saved(saved)
    about = MANIFEST["clips"][clip]
    return on_video_frames(read_opencap(data.file(about["truth"]), about["delay_s"]), about.get("last_s", np.inf))
