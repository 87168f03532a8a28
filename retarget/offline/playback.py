"""Run the live solver through stored observations."""

from typing import Any, NamedTuple

import numpy as np

from humanoid.arrays import Bools
from humanoid.contacts import from_bits
from humanoid.face import EXPRESSIONS
from humanoid.motion import Motion
from humanoid.observation import Observation, SensorPose
from humanoid.skeleton import Skeleton
from retarget.body.state import JOINT_COUNT, SKELETON
from retarget.live.tracker import Tracker
from retarget.offline.frames import keep_frame


class Solution(NamedTuple):
    motion: Motion
    sensor: SensorPose  # In each frame.
    is_carried: Bools  # Whether the sensor itself moved or cut to get there.
    is_doubted: Bools  # Whether the learned model expects the frame to be far off.


def play(tracker: Tracker, observations: list[Observation], frames: Any = None) -> Solution:
    """Also fills `frames`, if given, for the whole-take solver."""
    count, times_s = len(observations), np.array([observation.time_s for observation in observations], float)
    translations_m, turns, flags = np.empty((count, 3)), np.empty((count, JOINT_COUNT, 4)), np.empty((count, 4), int)
    sensor = SensorPose(np.empty((count, 4)), np.empty((count, 3)))
    expressions = None
    for at, observation in enumerate(observations):
        flags[at, 0], flags[at, 1], _, weights = tracker.advance(observation, translations_m[at], turns[at])
        if weights is not None:
            expressions = np.zeros((count, len(EXPRESSIONS))) if expressions is None else expressions
            expressions[at] = weights
        sensor.turn[at], sensor.position_m[at] = tracker.sensor_pose
        flags[at, 2], flags[at, 3] = tracker.is_carried, tracker.is_doubted
        if frames is not None:
            keep_frame(tracker.solvers, frames, at)
    motion = Motion(SKELETON, times_s, translations_m, turns, from_bits(flags[:, 1]), flags[:, 0] > 0, expressions)
    return Solution(motion, sensor, flags[:, 2] > 0, flags[:, 3] > 0)


def joined(pieces: list[Solution], skeleton: Skeleton) -> Solution:
    """The pieces may hold their rotations in single precision."""
    others = [
        np.concatenate([getattr(piece.motion, name) for piece in pieces])
        for name in ("times_s", "translations_m", "contacts", "measured")
    ]
    sensor = SensorPose(*map(np.concatenate, zip(*(piece.sensor for piece in pieces), strict=True)))
    faces = [(len(piece.motion), piece.motion.expressions) for piece in pieces]
    expressions = None
    if faces[-1][1] is not None:  # Once a face has been seen, every later frame has expressions.
        expressions = np.concatenate([np.zeros((n, len(EXPRESSIONS))) if face is None else face for n, face in faces])
    turns = np.concatenate([piece.motion.rotations for piece in pieces], dtype=float)
    motion = Motion(skeleton, others[0], others[1], turns, others[2], others[3], expressions)
    is_carried, is_doubted = np.hstack([(piece.is_carried, piece.is_doubted) for piece in pieces])
    return Solution(motion, sensor, is_carried, is_doubted)
