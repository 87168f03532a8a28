"""How far joints go under the floor, and how fast resting hands and knees move, on a small and a large figure."""

from itertools import product

import numpy as np

import hanim_live
from benchmarks.accuracy.tracking import clips_on_command_line
from humanoid.contacts import CONTACTS
from humanoid.skeleton import standard_skeleton

RESTING = [name for name in CONTACTS if name.endswith(("hand", "knee"))]


def main() -> None:
    clips = clips_on_command_line(__doc__)
    print("clip, solver, figure: lowest joint in cm, resting parts' mean speed in cm/s, their frames")
    for clip, observations in clips:
        for causal, height_m in product((True, False), (1.2, 2.0)):
            motion = hanim_live.solve(observations, figure=standard_skeleton(2, height_m), causal=causal)
            places_m = motion.joint_positions_m()
            parts_m = places_m[:, [motion.skeleton.names.index(CONTACTS[name].ends[0]) for name in RESTING]]
            rests = motion.contacts[:, [list(CONTACTS).index(name) for name in RESTING]]
            speeds_m_s = np.linalg.norm(np.diff(parts_m, axis=0), axis=-1) / np.diff(motion.times_s)[:, None]
            resting_m_s = speeds_m_s[rests[1:] & rests[:-1]]
            print(
                f"{clip}, {'live' if causal else 'whole take'}, {height_m} m:",
                f"{100 * places_m[..., 1].min():.1f} {100 * resting_m_s.sum() / max(len(resting_m_s), 1):.1f}",
                len(resting_m_s),
            )


if __name__ == "__main__":
    main()
