"""Run the live solver through stored observations."""

from typing import Any, NamedTuple

import numpy as np
from numpy.lib.recfunctions import structured_to_unstructured

from humanoid.arrays import Floats
from humanoid.face import EXPRESSIONS
from humanoid.motion import Motion
from humanoid.observation import Observation
from humanoid.skeleton import Skeleton
from retarget.frames import keep_frame
from retarget.rig import JOINT_COUNT, SKELETON
from retarget.tracker import Tracker


class Solution(NamedTuple):
    motion: Motion
    sensor_turns: Floats  # (frames, 4): from the sensor's space to the stage.
    sensor_positions_m: Floats  # (frames, 3)


def play(tracker: Tracker, observations: list[Observation], frames: Any = None) -> Solution:
    """Also fills `frames`, if given, for the whole-take solver."""
    count, times_s = len(observations), np.array([observation.time_s for observation in observations], float)
    translations_m, turns, flags = np.empty((count, 3)), np.empty((count, JOINT_COUNT, 4)), np.empty((count, 3), bool)
    turn, position = (
        structured_to_unstructured(tracker.rigs["stage"][name])[0] for name in ("sensor_turn", "sensor_position")
    )
    sensor_turns, sensor_positions_m = np.empty((count, 4)), np.empty((count, 3))
    expressions = None
    for at, observation in enumerate(observations):
        flags[at, 0], flags[at, 1:], _, weights = tracker.advance(observation, translations_m[at], turns[at])
        if weights is not None:
            expressions = np.zeros((count, len(EXPRESSIONS))) if expressions is None else expressions
            expressions[at] = weights
        sensor_turns[at], sensor_positions_m[at] = turn, position  # These are views of the rig.
        if frames is not None:
            keep_frame(tracker.rigs, frames, at)
    return Solution(
        Motion(SKELETON, times_s, translations_m, turns, flags[:, 1:], flags[:, 0], expressions),
        sensor_turns,
        sensor_positions_m,
    )


def joined(pieces: list[Solution], skeleton: Skeleton) -> Solution:
    """The pieces may hold their rotations in single precision."""
    others = [
        np.concatenate([getattr(piece.motion, name) for piece in pieces])
        for name in ("times_s", "translations_m", "contacts", "measured")
    ]
    sensor = (
        np.concatenate([piece.sensor_turns for piece in pieces]),
        np.concatenate([piece.sensor_positions_m for piece in pieces]),
    )
    faces = [(len(piece.motion), piece.motion.expressions) for piece in pieces]
    expressions = None
    if faces[-1][1] is not None:  # Once a face has been seen, every later frame has expressions.
        expressions = np.concatenate([np.zeros((n, len(EXPRESSIONS))) if face is None else face for n, face in faces])
    turns = np.concatenate([piece.motion.rotations for piece in pieces], dtype=float)
    return Solution(Motion(skeleton, others[0], others[1], turns, others[2], others[3], expressions), *sensor)
