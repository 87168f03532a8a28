"""Writes Biovision BVH: +Y up, facing +Z, and H-Anim's default pose at zero rotations."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from formats.atomic import atomic_write
from formats.channels import continuous_euler_deg
from formats.format import ExportOptions
from humanoid.arrays import Floats
from humanoid.face_joints import with_face_joints
from humanoid.motion import Motion
from humanoid.other_rigs import in_t_pose, with_mixamo_names
from humanoid.skeleton import Skeleton
from humanoid.units import UNITS_M

ROTATION_ORDER = "ZXY"
END_SITE_LENGTHS_M = (0.02, 0.10)  # A last bone is drawn as long as the one before it, within these bounds.
SINGLE_FRAME_TIME_S = 1 / 30
# BVH has no comments, so a file of ours is known by its root and by the nine decimals of its frame time.
MARK = re.compile(
    rb"(?s)\AHIERARCHY\nROOT \S+\n{\n\tOFFSET( 0\.0{6}){3}\n\tCHANNELS 6 Xposition Yposition Zposition "
    rb"Zrotation Xrotation Yrotation\n.*\nFrame Time: \d\.\d{9}\n"
)


def export_bvh(motion: Motion, path: Path, _humanoid: object, options: ExportOptions) -> None:
    motion = in_t_pose(motion) if options.t_pose else motion
    write_bvh(with_mixamo_names(motion) if options.names == "mixamo" else motion, path, options.units)


def write_bvh(motion: Motion, path: Path, units: str = "cm") -> None:
    """`motion` must be evenly sampled."""
    scale = 1 / UNITS_M[units]
    skeleton, frames, turns = motion.skeleton, len(motion), with_face_joints(motion).rotations
    channels = np.empty((frames, 1 + len(skeleton.names), 3))
    channels[:, 0] = (skeleton.centers_m[0] + motion.translations_m) * scale
    for joint in range(len(skeleton.names)):
        channels[:, 1 + joint] = continuous_euler_deg(turns[:, joint], ROTATION_ORDER)
    channels[:, 0].round(6, out=channels[:, 0])
    channels[:, 1:].round(4, out=channels[:, 1:])
    channels += 0.0  # Turns -0 into 0.
    frame_time_s = np.ptp(motion.times_s) / (frames - 1) if frames > 1 else SINGLE_FRAME_TIME_S
    header = [
        "HIERARCHY",
        *_joint_lines(skeleton, 0, scale),
        "MOTION",
        f"Frames: {frames}",
        f"Frame Time: {frame_time_s:.9f}",
    ]
    with atomic_write(path) as temporary, temporary.open("w", encoding="utf-8", newline="\n") as file:
        np.savetxt(file, channels.reshape(frames, -1), fmt="%.10g", header="\n".join(header), comments="")


def _joint_lines(skeleton: Skeleton, joint: int, scale: float) -> Iterator[str]:
    parent, name = skeleton.parents[joint], "_".join(skeleton.names[joint].split())
    rotations = " ".join(f"{axis}rotation" for axis in ROTATION_ORDER)
    if parent < 0:
        # Some readers add the root's position channels to its offset and some replace it. At zero they agree.
        title, bone_m, channels = f"ROOT {name}", np.zeros(3), f"6 Xposition Yposition Zposition {rotations}"
    else:
        bone_m = skeleton.centers_m[joint] - skeleton.centers_m[parent]
        title, channels = f"JOINT {name}", f"3 {rotations}"
    children = [child for child, its_parent in enumerate(skeleton.parents) if its_parent == joint]
    inner = [line for child in children for line in _joint_lines(skeleton, child, scale)]
    return _block(title, [_offset(bone_m * scale), f"CHANNELS {channels}", *(inner or _end_site(bone_m, scale))])


def _end_site(bone_m: Floats, scale: float) -> Iterator[str]:
    length_m = np.linalg.norm(bone_m)
    direction = bone_m / length_m if length_m > 0 else np.array([0.0, 1.0, 0.0])
    return _block("End Site", [_offset(direction * np.clip(length_m, *END_SITE_LENGTHS_M) * scale)])


def _offset(offset: Floats) -> str:
    return "OFFSET " + " ".join(f"{value:z.6f}" for value in offset)


def _block(title: str, lines: list[str]) -> Iterator[str]:
    yield from (title, "{", *(f"\t{line}" for line in lines), "}")
