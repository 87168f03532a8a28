"""Reads FBX through an installed Blender, which reports where each bone is in each frame."""

import json
import tempfile
from pathlib import Path

import numpy as np

from formats.fbx.blender import run_in_blender
from formats.motions.clip import MAX_FRAMES, MAX_JOINT_FRAMES, Clip, MotionError, chosen, refuse_excess, unique
from formats.motions.keys import split_matrices

UNREADABLE = "Blender could not read it: it is damaged, cut short or older than FBX 7.1. Export it again."
_BINARY = b"Kaydara FBX Binary"


def is_fbx(head: bytes, _path: Path) -> bool:
    return head.startswith(_BINARY) or b"FBXHeaderExtension:" in head


def refuse_text(head: bytes) -> None:
    if not head.startswith(_BINARY):
        raise MotionError("It is ASCII FBX, which Blender does not read. Export it as binary FBX, glTF or BVH.")


def read_fbx(path: Path, animation: str | None = None) -> Clip:
    with path.open("rb") as file:
        refuse_text(file.read(len(_BINARY)))
    with tempfile.TemporaryDirectory() as folder:
        run_in_blender("in_blender.py", path.absolute(), folder, animation or "", MAX_FRAMES, MAX_JOINT_FRAMES)
        if not (report := Path(folder, "report.json")).exists():
            raise MotionError(UNREADABLE)
        found = json.loads(report.read_text("utf-8"))
        if not found["animations"]:
            raise MotionError("It has no animated skeleton. Export it with its bones and its animation.")
        _, notes = chosen(found["animations"], animation, found["chosen"])
        if others := found.get("other_rigs"):
            notes.append(f"These skeletons were left out: {', '.join(others[:8])}. Export it as glTF to have them all.")
        joints, frames = len(found["names"]), found["frames"]
        refuse_excess(joints, frames)
        matrices = np.fromfile(Path(folder, "matrices"), np.float32).reshape(-1, 4, 4).astype(float)
    z_up_to_y_up = np.array([[1, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]])
    positions, turns, _ = split_matrices(z_up_to_y_up @ matrices)
    positions, turns = (values.reshape(1 + frames, joints, -1).swapaxes(0, 1) for values in (positions, turns))
    times_s = np.arange(frames) / round(found["rate_hz"], 3)
    return Clip(unique(found["names"]), tuple(found["parents"]), times_s, positions, turns, 1.0, True, notes)
