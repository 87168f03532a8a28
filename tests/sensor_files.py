"""Writes the files of sensors that see a made-up person, by each format's own conventions."""

import json
import shutil
import subprocess

import numpy as np
import pytest

from humanoid.layouts import AZURE_KINECT, KINECT_V1, KINECT_V2

# Metres to the person's left, above their hips, and forward. They hold their left arm out to the side.
_MIDDLE = {"pelvis": 0.0, "spine": 0.25, "chest": 0.35, "shoulder_center": 0.48, "neck": 0.55, "head": 0.68}
_LEG = {"hip": (0.09, 0, 0), "knee": (0.09, -0.42, 0.01), "ankle": (0.09, -0.84, 0), "foot": (0.09, -0.9, 0.12)}
_FACE = {"clavicle": (0.04, 0.48, 0), "eye": (0.03, 0.72, 0.08), "ear": (0.07, 0.7, 0)}
_ARM = {"shoulder": 0.0, "elbow": 0.28, "wrist": 0.53, "hand": 0.6, "thumb": 0.62, "hand_tip": 0.7}
PERSON = {
    "nose": (0, 0.69, 0.1),
    **{name: (0, y, 0) for name, y in _MIDDLE.items()},
    **{f"l_{name}": (x, y, z) for name, (x, y, z) in (_LEG | _FACE).items()},
    **{f"r_{name}": (-x, y, z) for name, (x, y, z) in (_LEG | _FACE).items()},
    **{f"l_{name}": (0.18 + along, 0.48, 0) for name, along in _ARM.items()},
    **{f"r_{name}": (-0.18, 0.48 - along, 0) for name, along in _ARM.items()},
}


def person(layout=KINECT_V2, x=0.0, distance=2.5):
    """Their points in our axes, facing the sensor."""
    return np.array([PERSON[name] for name in layout.points]) + np.array([x, 0.05, -distance])


def facing_pair(x):
    """One at `x` who holds out the left arm, and one at `-x`, half a metre farther, who holds out the right."""
    names = KINECT_V2.points
    other_side = [names.index({"l_": "r_", "r_": "l_"}.get(name[:2], name[:2]) + name[2:]) for name in names]
    return person(x=x), person(x=x, distance=3.0)[other_side] * (-1, 1, 1)


def camera_space(points):
    """Kinect v1 and v2: +X is to the sensor's left, which is the right of a person who faces it, and +Z is away."""
    return points * (-1, 1, -1)


def ntu_text(frames):
    """`frames` is a list of dictionaries from a body's id to its points."""
    lines = [str(len(frames))]
    for bodies in frames:
        lines.append(str(len(bodies)))
        for identity, points in bodies.items():
            lines += [f"{identity} 0 1 1 1 1 0 0.02 0.05 2", "25"]
            lines += [f"{x:.5f} {y:.5f} {z:.5f} 277.4 191.8 1036.2 519.1 0 0 1 0 2" for x, y, z in camera_space(points)]
    return "\n".join(lines) + "\n"


def v2_csv_text(times_s, state=2):
    joints = "".join(f"{x:.5f},{y:.5f},{z:.5f},{state}," for x, y, z in camera_space(person()))
    return "".join(f"{89810293609 + round(time_s * 1e7)},{joints}\n" for time_s in times_s)


def utkinect_text(times_s):
    joints = "  ".join(f"{value:.5f}" for value in camera_space(person(KINECT_V1)).ravel())
    return "".join(f"{190 + round(time_s * 30)}   {joints}  \n" for time_s in times_s)


def kinectron_text(times_s):
    joints = [{"cameraX": x, "cameraY": y, "cameraZ": z} for x, y, z in camera_space(person())]
    body = {"tracked": True, "trackingId": "72057594037928243", "joints": joints}
    return json.dumps([{**body, "record_timestamp": 11 + 1000 * time_s} for time_s in times_s])


def azure_text(times_s):
    """Millimetres; +X is right in the picture, +Y down and +Z away."""
    body = {"body_id": 1, "joint_positions": (person(AZURE_KINECT) * (1000, -1000, -1000)).tolist()}
    frames = [{"bodies": [body], "num_bodies": 1, "timestamp_usec": 200_000 + round(t * 1e6)} for t in times_s]
    return json.dumps({"bone_list": [["SPINE_CHEST", "NECK"]], "frames": frames}, indent=4)


def ffmpeg(*arguments):
    if not shutil.which("ffmpeg"):
        pytest.skip("needs ffmpeg")
    subprocess.run(["ffmpeg", "-nostdin", "-loglevel", "error", *map(str, arguments)], check=True)


def empty_room(path, *options):
    """Two seconds of video at 10 Hz with nobody in it."""
    ffmpeg("-f", "lavfi", "-i", "testsrc=size=160x120:rate=10:duration=2", "-pix_fmt", "yuv420p", *options, path)
    return path
