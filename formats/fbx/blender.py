"""Finds an installed Blender, and runs one of our scripts in it."""

import os
import shutil
import subprocess
from pathlib import Path

from formats.motions.clip import MotionError

BLENDER_VARIABLE = "HANIM_LIVE_BLENDER"
TIMEOUT_S = 600


def find_blender() -> str | None:
    """The installers for Windows and macOS do not put it on the PATH."""
    if named := os.environ.get(BLENDER_VARIABLE):
        return shutil.which(named)
    installed = [
        *Path(os.environ.get("PROGRAMFILES", "/")).glob("Blender Foundation/*/blender.exe"),
        *Path("/Applications").glob("Blender*.app/Contents/MacOS/Blender"),
    ]
    return shutil.which("blender") or max(map(str, installed), default=None)


def needed_blender() -> str:
    if (blender := find_blender()) is None:
        raise MotionError(f"FBX takes Blender. Install it, or set {BLENDER_VARIABLE} to its program.")
    return blender


def run_in_blender(script: str, *arguments: object, verb: str = "read") -> None:
    """`script` is a file of this folder. Whether it worked shows in the files that it leaves."""
    options = "--background", "--factory-startup", "--disable-autoexec", "--python", Path(__file__).with_name(script)
    command = [needed_blender(), *map(str, (*options, "--", *arguments))]
    try:
        subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=TIMEOUT_S)
    except subprocess.TimeoutExpired:
        raise MotionError(f"Blender did not {verb} it in {TIMEOUT_S} s. Make it smaller, or use glTF.") from None
