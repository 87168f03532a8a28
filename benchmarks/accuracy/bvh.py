"""A BVH reader that shares no code with the product's reader or writer. The tests use it too."""

from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from benchmarks.accuracy.trajectories import Trajectories


def read_bvh(path: Path) -> Trajectories:
    """Positions are in the file's own unit. An End Site is named `<joint>_end`."""
    head, body = path.read_text(encoding="utf-8").split("MOTION", 1)
    _, frames, _, _, step_s, *values = body.split()  # Frames: N Frame Time: S
    count = int(frames)
    columns = iter(np.array(values, dtype=float).reshape(count, -1).T)
    motion = Trajectories(np.arange(count) * float(step_s), {})
    words = iter(head.split())
    lineage: list[str] = []
    name, offset = "", np.zeros((count, 3))

    def place(local: Rotation) -> None:
        has_parent = len(lineage) > 1
        parent = motion.rotations[lineage[-2]] if has_parent else Rotation.identity(count)
        motion.positions[name] = (motion.positions[lineage[-2]] if has_parent else 0.0) + parent.apply(offset)
        motion.rotations[name] = parent * local

    for word in words:
        if word in ("ROOT", "JOINT"):
            name = next(words)
        elif word == "End":
            name = f"{lineage[-1]}_end"
        elif word == "{":
            lineage.append(name)
        elif word == "}":
            lineage.pop()
        elif word == "OFFSET":
            offset = np.tile([float(next(words)) for _ in range(3)], (count, 1))
            place(Rotation.identity(count))
        elif word == "CHANNELS":
            local = Rotation.identity(count)
            for channel in [next(words) for _ in range(int(next(words)))]:
                axis, column = "XYZ".index(channel[0]), next(columns)
                if channel.endswith("position"):
                    offset[:, axis] = column
                else:
                    local = local * Rotation.from_rotvec(np.outer(column, np.eye(3)[axis]), degrees=True)
            place(local)
    return motion
