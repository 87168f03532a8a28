"""Writes FBX, by having Blender convert the GLB that would be written."""

import re
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from formats.atomic import write_bytes
from formats.fbx.blender import run_in_blender
from formats.format import ExportOptions, Subject
from formats.gltf.writing import export_glb
from formats.motions.clip import USUAL_RATE_HZ
from humanoid.errors import HanimLiveError
from humanoid.motion import Motion

# The one takes the place of the other in the header. They are equally long, and game engines look for the first word.
_BLENDERS_NAME, _OUR_NAME = b"Blender (stable FBX IO)", b"Blender, for hanim-live"
MARK = re.compile(_OUR_NAME)


def export_fbx(motion: Motion, path: Path, subject: Subject, options: ExportOptions) -> None:
    rate_hz = (len(motion) - 1) / np.ptp(motion.times_s) if len(motion) > 1 else USUAL_RATE_HZ
    with tempfile.TemporaryDirectory() as folder:
        source, out = Path(folder, "in.glb"), Path(folder, "out.fbx")
        # Blender imports at a whole number of frames a second, and each key must land on a frame.
        export_glb(replace(motion, times_s=np.arange(len(motion)) / (round(rate_hz) or 1)), source, subject, options)
        arguments = source, out, subject.take_name, round(rate_hz, 4), len(motion)
        run_in_blender("converting_in_blender.py", "to_fbx", *arguments, verb="write")
        if not out.is_file():
            raise HanimLiveError(f"Blender could not write {path}. Install a later Blender, or write a .glb.")
        write_bytes(path, out.read_bytes().replace(_BLENDERS_NAME, _OUR_NAME, 1))
