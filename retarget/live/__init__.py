"""The live solver. `step.py` lists the stages of a frame."""

from dataclasses import replace
from functools import cache

import numpy as np

from humanoid.contacts import from_bits
from humanoid.face import EXPRESSIONS, Face
from humanoid.layouts import KINECT_V2, MEDIAPIPE_POSE
from humanoid.observation import COLUMNS, HAND_POINTS, Camera, Observation
from humanoid.pose import Pose
from humanoid.skeleton import DEFAULT_LOA, Skeleton, check_loa, standard_skeleton
from retarget.body.skeletons import at_level
from retarget.body.state import JOINT_COUNT, SKELETON, SOLVED_LOA
from retarget.compiled import is_cached
from retarget.live.step import track
from retarget.live.touches import find_touches
from retarget.live.tracker import Tracker
from retarget.sensors import plan_for
from retarget.transfer import Transfer


class Retargeter:
    """Turns one performer's observations into poses, one at a time and with no delay.

    Poses are on `figure` if one is given. Otherwise they are on a skeleton at level of articulation `loa` that has the
    performer's proportions as learned so far.
    """

    def __init__(self, figure: Skeleton | None = None, *, loa: int = DEFAULT_LOA) -> None:
        check_loa(loa)
        self._loa, self._figure = loa, figure
        self._transfer = None if figure is None else Transfer(figure)
        self._tracker: Tracker | None = None
        self._skeleton, self._shape_version = SKELETON, -1

    def step(self, observation: Observation) -> Pose:
        """The pose at the observation's time. With nobody in view it is `measured=False` and settles to standing."""
        if self._tracker is None or observation.layout is not self._tracker.layout:
            self._tracker, self._shape_version = Tracker(observation.layout), -1
        translation_m, rotations = np.empty(3), np.empty((JOINT_COUNT, 4))
        seen, contacts, version, expressions = self._tracker.advance(observation, translation_m, rotations)
        if version != self._shape_version:
            self._skeleton, self._shape_version = self._tracker.skeleton(), version
            if self._figure is None and self._loa != SOLVED_LOA:
                self._transfer = Transfer(at_level(self._skeleton, self._loa))
        held = _flags(contacts)
        pose = Pose(float(observation.time_s), self._skeleton, translation_m, rotations, held, seen, expressions)
        return pose if self._transfer is None else self._transfer.step(pose)


@cache
def _flags(bits: int) -> tuple[bool, ...]:
    return tuple(from_bits(bits).tolist())


def tracker_of(retargeter: Retargeter) -> Tracker:
    """After a step."""
    assert retargeter._tracker is not None
    return retargeter._tracker


def is_compiled(*, hands_and_face: bool = False) -> bool:
    """False if the first step will have to compile, which takes several seconds, once."""
    return is_cached(track) and (not hands_and_face or is_cached(find_touches))


def warm_up(*, hands_and_face: bool = False) -> None:
    """Compile or load everything that a live step needs."""
    _read_a_camera()
    nobody = Observation.of(0.0, KINECT_V2)
    if hands_and_face:
        nobody.hands, nobody.face = (
            (np.zeros((HAND_POINTS, COLUMNS)), None),
            Face(np.zeros(4), np.zeros(len(EXPRESSIONS))),
        )
    Retargeter(standard_skeleton()).step(nobody)


def _read_a_camera() -> None:
    """The learned model runs only on somebody, and any points will do for that."""
    new_reader, lens = plan_for(MEDIAPIPE_POSE).new_reader, Camera.from_field_of_view(640, 480)
    assert new_reader is not None
    positions_m = np.sin(np.arange(3.0 * len(MEDIAPIPE_POSE.points))).reshape(-1, 3) / 2
    somebody = Observation.of(0.0, MEDIAPIPE_POSE, positions_m, pixels=240 + 200 * positions_m[:, :2], camera=lens)
    reader = new_reader(MEDIAPIPE_POSE)
    reader.read(somebody)
    reader.read(replace(somebody, time_s=1 / 30))  # Glitches are told from the frame before.
