"""Compiles all of the solver, or finds it compiled. The result stays on disk for other processes."""

from itertools import islice

import hanim_live
from hanim_live.sources.opening import DEMO_TAKE
from humanoid.skeleton import standard_skeleton
from retarget.live import warm_up

if __name__ == "__main__":
    warm_up(hands_and_face=True)
    hanim_live.solve(islice(hanim_live.observe(DEMO_TAKE), 60), figure=standard_skeleton())
