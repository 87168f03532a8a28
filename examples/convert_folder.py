"""Solves every file of a folder and writes each as BVH. One bad file stops only itself.

python convert_folder.py skeletons motions
"""

import sys
from pathlib import Path

import hanim_live

inputs, outputs = map(Path, sys.argv[1:])
outputs.mkdir(exist_ok=True)
for path in sorted(inputs.iterdir()):
    try:
        motion = hanim_live.solve(hanim_live.observe(path))
        hanim_live.write_motion(motion, outputs / f"{path.stem}.bvh")
        print(f"{path.name}: {len(motion)} frames, {motion.measured.mean():.0%} of them measured")
    except hanim_live.HanimLiveError as error:
        print(error, file=sys.stderr)
