"""Makes a take from nothing, edits it, and exports it.

python walk_and_wave.py greeting.take greeting.glb
"""

import sys

import hanim_live

take = hanim_live.Take.create(sys.argv[1], "walk", duration_s=4)
take.edit("layer", source="wave", parts=["right_arm"], start_s=1, end_s=3)
take.edit("in_place")
take.export(sys.argv[2])
