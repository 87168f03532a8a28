import pytest

from hanim_live import solve
from humanoid.motion import Motion
from retarget.live import Retargeter


def solve_live(observations):
    step = Retargeter().step
    return Motion.from_poses([step(observation) for observation in observations])


@pytest.fixture(params=[solve_live, solve], ids=["live", "whole take"])
def solve(request):
    """Either solver, with its defaults."""
    return request.param
