"""Prints how far the knees are bent, frame by frame, from a camera's number or a file.

python knee_angles.py 0
"""

import math
import sys

import hanim_live

retargeter = hanim_live.Retargeter()
for observation in hanim_live.observe(sys.argv[1], hands=False, face=False):
    pose = retargeter.step(observation)
    if pose.measured:
        knees = (pose.rotations[pose.skeleton.names.index(name)] for name in ("l_knee", "r_knee"))
        left_deg, right_deg = (math.degrees(2 * math.atan2(math.hypot(x, y, z), abs(w))) for x, y, z, w in knees)
        print(f"{pose.time_s:.2f} s  left {left_deg:.0f}  right {right_deg:.0f}")
