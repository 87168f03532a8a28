"""What a source of finished poses hands over, and its points for the page's view of the source."""

from functools import lru_cache
from typing import NamedTuple

from humanoid.layouts import Layout
from humanoid.observation import Observation
from humanoid.pose import Pose

_VIEWER_HEIGHT_M, _VIEWER_DISTANCE_M = 1.0, 2.2


class PoseFrame(NamedTuple):
    """The fields after the pose are `Frame`'s."""

    pose: Pose
    captured_at_s: float
    running: dict[str, float]


def as_points(pose: Pose) -> Observation:
    """As a sensor that follows the figure across the floor would see its joints."""
    joints_m = pose.joint_positions_m()
    viewer_m = joints_m[0] * (1, 0, 1) + (0, _VIEWER_HEIGHT_M, _VIEWER_DISTANCE_M)
    return Observation.of(pose.time_s, _layout(pose.skeleton.names, pose.skeleton.parents), joints_m - viewer_m)


@lru_cache(maxsize=1)
def _layout(names: tuple[str, ...], parents: tuple[int, ...]) -> Layout:
    return Layout("joints", names, tuple((parent, joint) for joint, parent in enumerate(parents) if parent >= 0))
