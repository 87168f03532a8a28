"""Reads FBX through an installed Blender, which reports where each bone is in each frame."""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from formats.motions.clip import MAX_FRAMES, MAX_JOINT_FRAMES, Clip, MotionError, chosen, refuse_excess, unique
from formats.motions.keys import split_matrices

BLENDER_VARIABLE = "HANIM_LIVE_BLENDER"
TIMEOUT_S = 600
_BINARY = b"Kaydara FBX Binary"


def is_fbx(head: bytes, _path: Path) -> bool:
    return head.startswith(_BINARY) or b"FBXHeaderExtension:" in head


def find_blender() -> str | None:
    """The installers for Windows and macOS do not put it on the PATH."""
    if named := os.environ.get(BLENDER_VARIABLE):
        return shutil.which(named)
    installed = [
        *Path(os.environ.get("PROGRAMFILES", "/")).glob("Blender Foundation/*/blender.exe"),
        *Path("/Applications").glob("Blender*.app/Contents/MacOS/Blender"),
    ]
    return shutil.which("blender") or max(map(str, installed), default=None)


def read_fbx(path: Path, animation: str | None = None) -> Clip:
    with path.open("rb") as file:
        if file.read(len(_BINARY)) != _BINARY:
            raise MotionError("It is ASCII FBX, which Blender does not read. Export it as binary FBX, glTF or BVH.")
    if (blender := find_blender()) is None:
        raise MotionError(f"Reading FBX takes Blender. Install it, or set {BLENDER_VARIABLE} to its program.")
    with tempfile.TemporaryDirectory() as folder:
        script = Path(__file__).with_name("in_blender.py")
        arguments = [str(path.absolute()), folder, animation or "", str(MAX_FRAMES), str(MAX_JOINT_FRAMES)]
        command = [blender, "--background", "--factory-startup", "--disable-autoexec", "--python", str(script), "--"]
        try:
            subprocess.run([*command, *arguments], stdin=subprocess.DEVNULL, capture_output=True, timeout=TIMEOUT_S)
        except subprocess.TimeoutExpired:
            raise MotionError(f"Blender did not read it in {TIMEOUT_S} s. Export it without its meshes.") from None
        if not (report := Path(folder, "report.json")).exists():
            raise MotionError(
                "Blender could not read it: it is damaged, cut short or older than FBX 7.1. Export it again."
            )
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
