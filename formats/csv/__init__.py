"""Writes a motion as CSV: a row for each frame, with every joint's position and angles."""

import re
from pathlib import Path

import numpy as np

from formats.atomic import atomic_write
from formats.channels import continuous_euler_deg
from formats.format import Writer
from formats.x3d.scene.writer import identifier
from humanoid.contacts import CONTACTS
from humanoid.face import EXPRESSIONS
from humanoid.face_joints import with_face_joints
from humanoid.motion import Motion

MARK = re.compile(rb"\Atime_s,filled,l_planted,r_planted,")


def write_csv(motion: Motion, path: Path) -> None:
    motion = with_face_joints(motion)
    header = ["time_s", "filled", *(contact.column for contact in CONTACTS.values())]
    columns = [motion.times_s - motion.times_s[0], ~motion.measured, motion.contacts]
    positions_m = motion.joint_positions_m()
    for joint, name in enumerate(map(identifier, motion.skeleton.names)):  # No name can start a formula.
        header += [*(f"{name}_{axis}_m" for axis in "xyz"), *(f"{name}_{axis}_deg" for axis in "zxy")]
        columns += [positions_m[:, joint], continuous_euler_deg(motion.rotations[:, joint], "ZXY").round(3)]
    if motion.expressions is not None:
        header += EXPRESSIONS
        columns.append(motion.expressions.round(3))
    rows = np.column_stack(columns).round(5) + 0.0  # Adding zero turns -0 into 0.
    with atomic_write(path) as temporary, temporary.open("w", encoding="utf-8", newline="\n") as file:
        np.savetxt(file, rows, fmt="%.10g", delimiter=",", header=",".join(header), comments="")


WRITER = Writer(".csv", lambda motion, out, *_: write_csv(motion, out), MARK)
