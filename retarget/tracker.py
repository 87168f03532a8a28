"""One performer's body, hands and face, advanced together."""

from typing import Any

import numpy as np

from humanoid.arrays import Floats
from humanoid.face import EXPRESSIONS
from humanoid.layouts import OPENPOSE, Layout
from humanoid.observation import COLUMNS, HAND_POINTS, Observation
from retarget.assembly import new_rig
from retarget.digits import relaxed_hands
from retarget.expressions import ExpressionFilter
from retarget.fingers import write_fingers
from retarget.lifting import Lifter
from retarget.palms import find_touches, read_hand
from retarget.step import aim_head, track

_NO_LENS = 0.0, 0.0, 0.0


class Tracker:
    def __init__(self, layout: Layout, rigs: Any = None) -> None:
        self.layout, self.rigs = layout, new_rig(layout) if rigs is None else rigs
        self.face = ExpressionFilter()
        self._hands: Any = None  # Until one is seen, so that a Kinect never waits for their code to compile.
        self._lifter = Lifter(layout) if layout is OPENPOSE else None
        self._step_s = self.rigs["step_s"]
        self._shape = len(layout.points), COLUMNS

    def advance(
        self, observation: Observation, translation_m: Floats, rotations: Floats
    ) -> tuple[bool, tuple[bool, bool], int, Floats | None]:
        """Write the pose. Returns whether anyone was seen, the contacts, `Rig.shape_version` and the expressions."""
        camera, face = observation.camera, observation.face
        lens = _NO_LENS if camera is None else (float(camera.width_px), float(camera.height_px), float(camera.focal_px))
        points = _checked(observation.points, self._shape)
        if self._lifter is not None and camera is not None:
            points = self._lifter.with_depths(points, float(observation.time_s))
        if self._hands is not None or observation.hands[0] is not None or observation.hands[1] is not None:
            points = self._read_hands(observation, points.copy(), lens)
        if face is not None:
            aim_head(self.rigs, _checked(face.turn, (4,)))
        seen, left, right, version = track(self.rigs, float(observation.time_s), points, lens, translation_m, rotations)
        if self._hands is not None:
            write_fingers(self._hands, self._step_s[0], rotations)
        expressions = None
        if face is not None or self.face.neutral is not None:
            weights = None if face is None else _checked(face.weights, (len(EXPRESSIONS),))
            expressions = self.face.step(weights, self._step_s[0])
        return seen, (left, right), version, expressions

    def _read_hands(self, observation: Observation, points: Floats, lens: tuple[float, float, float]) -> Floats:
        if self._hands is None:
            self._hands = relaxed_hands().copy()
        names = self.layout.points
        for side, hand in enumerate(observation.hands):
            if hand is not None:
                wanted = [f"{'lr'[side]}_{point}" for point in ("wrist", "index", "pinky")]
                wrist, index, pinky = (names.index(name if name in names else wanted[0]) for name in wanted)
                read_hand(
                    self.rigs,
                    self._hands,
                    side,
                    _checked(hand, (HAND_POINTS, COLUMNS)),
                    lens,
                    points,
                    (wrist, index, pinky),
                )
        find_touches(self.rigs, self._hands, lens)
        return points


def _checked(numbers: Floats, shape: tuple[int, ...]) -> Floats:
    """Compiled code does not check bounds."""
    if numbers.shape != shape:
        raise ValueError(f"An observation has an array of the shape {numbers.shape} where {shape} is needed")
    return np.ascontiguousarray(numbers, float)
