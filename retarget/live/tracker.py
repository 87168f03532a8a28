"""One performer's body, hands and face, advanced together."""

import math
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.lib.recfunctions import structured_to_unstructured

from humanoid.arrays import Floats
from humanoid.face import EXPRESSIONS
from humanoid.layouts import VIEWPOINT_M, Layout
from humanoid.observation import COLUMNS, HAND_POINTS, Direction, Observation, SensorPose, Shot
from humanoid.skeleton import Skeleton
from retarget.body.building import build_body
from retarget.body.markers import with_core
from retarget.body.skeletons import skeleton_of
from retarget.compiled import records
from retarget.hands.digits import relaxed_hands, relaxed_turns
from retarget.hands.fingers import write_fingers
from retarget.hands.palms import Lens
from retarget.live.aiming import aim_hand, aim_head
from retarget.live.expressions import ExpressionFilter
from retarget.live.jitter import FIRST_JITTER_M
from retarget.live.state import Solver
from retarget.live.step import track
from retarget.live.touches import find_touches
from retarget.sensors import plan_for
from retarget.sensors.sensor import Hinted, SensorPlan, build_sensor
from retarget.vectors import IDENTITY, ZERO

_NO_LENS = 0.0, 0.0, 0.0
_FAR_ABOVE_M = 20.0  # Keeps the floor out of the first fit, which is what finds the floor.


class Tracker:
    def __init__(self, layout: Layout, solvers: Any = None) -> None:
        """`solvers` is an array of one `Solver` to go on with."""
        self.layout, self.solvers = layout, _new_solver(plan_for(layout)).copy() if solvers is None else solvers
        self.face = ExpressionFilter()
        stage, new_reader = self.solvers["stage"], plan_for(layout).new_reader
        # Views of the record, so they are always up to date.
        self.sensor_pose = SensorPose(
            *(structured_to_unstructured(stage[f"sensor_{x}"])[0] for x in ("turn", "position"))
        )
        self._step_s = self.solvers["clock"]["step_s"]
        self._reader, self._hints = new_reader(layout) if new_reader else None, self.solvers["sensor"]["hints"]
        self._flatness = self.solvers["shown"]["flatness"][0]
        self._mount: tuple[Shot, Direction | None] | None = None
        self.is_carried = False  # Whether the sensor has moved or cut in the last step.
        self.is_doubted = False  # Whether the sensor's reader expects the last step to be far off.
        self._hands: Any = None  # Until one is seen, so that a Kinect never waits for their code to compile.
        self._shape = len(layout.points), COLUMNS

    def share_stage(self) -> None:
        self.solvers["stage"]["is_shared"] = True

    def skeleton(self) -> Skeleton:
        return skeleton_of(self.solvers["body"])

    def advance(
        self, observation: Observation, translation_m: Floats, rotations: Floats
    ) -> tuple[bool, int, int, Floats | None]:
        """Write the pose. Gives whether anyone was seen, the contacts, the shape's version and the expressions."""
        camera, face = observation.camera, observation.face
        lens = _NO_LENS if camera is None else (float(camera.width_px), float(camera.height_px), float(camera.focal_px))
        points = _checked(observation.points, self._shape)
        self.is_carried = observation.shot.is_moving
        if (mount := (observation.shot, observation.up)) != self._mount:
            self.is_carried |= self._mount is not None and observation.shot.number != self._mount[0].number
            self._mount, self.solvers["sensor"]["mount"] = mount, (*observation.shot, observation.up or ZERO)
        if self._reader is not None:
            hinted = observation if isinstance(observation, Hinted) else self._reader.read(observation)
            points, self._hints[:], self.is_doubted = hinted.places, hinted.hints, hinted.is_doubted
        if self._hands is not None or observation.hands[0] is not None or observation.hands[1] is not None:
            self._read_hands(observation, lens)
        if face is not None:
            aim_head(self.solvers, _checked(face.turn, (4,)))
        seen, contacts, version = track(self.solvers, float(observation.time_s), points, translation_m, rotations)
        if self._hands is not None:
            write_fingers(self._hands, self._step_s[0], self._flatness, rotations)
        expressions = None
        if face is not None or self.face.neutral is not None:
            weights = None if face is None else _checked(face.weights, (len(EXPRESSIONS),))
            expressions = self.face.step(weights, self._step_s[0])
        return seen, contacts, version, expressions

    def _read_hands(self, observation: Observation, lens: Lens) -> None:
        if self._hands is None:
            self._hands = relaxed_hands().copy()
        for side, hand in enumerate(observation.hands):
            if hand is not None:
                aim_hand(self.solvers, self._hands, side, _checked(hand, (HAND_POINTS, COLUMNS)), lens)
        find_touches(self.solvers, self._hands, lens)


@lru_cache(maxsize=16)
def _new_solver(plan: SensorPlan) -> Any:
    """One that has seen nothing yet."""
    layout, solvers = plan.layout, records(Solver, 1)
    s, tuning, markers = solvers[0], plan.tuning, with_core(plan.markers)
    build_sensor(s["sensor"], plan, markers)
    build_body(
        s["body"], s["shape"], markers, (tuning.trunk_spread, tuning.trunk_pace), (tuning.limb_spread, tuning.limb_pace)
    )
    s["clock"], s["jitter"]["size_m"] = (math.nan, 1 / 30, math.inf, False), FIRST_JITTER_M
    s["sightings"]["of"]["unseen_s"] = s["sightings"]["of"]["guessed_s"] = s["holds"]["free_s"] = math.inf
    s["presence"]["links"]["unseen_s"], s["presence"]["is_root_held"] = math.inf, True
    s["cost"]["clearance"]["weight"] = tuning.flesh_m**-2
    s["learning"]["seen_slopes"] = s["shape"]["foot_slopes"]
    s["shown"]["turns"], s["shown"]["idle"] = IDENTITY, list(map(tuple, relaxed_turns()))
    stage, (x_m, y_m, z_m) = s["stage"], VIEWPOINT_M
    for turn in "sensor_turn", "side", "level", "heading":
        stage[turn] = IDENTITY
    stage["keeps_place"], stage["is_placed"] = layout.is_surveyed, tuning.is_stage_known
    stage["floor_s"] = math.inf if tuning.is_stage_known else 0.0
    stage["sensor_position"] = x_m, y_m if tuning.is_stage_known else _FAR_ABOVE_M, z_m * layout.is_surveyed
    return solvers


def _checked(numbers: Floats, shape: tuple[int, ...]) -> Floats:
    """Compiled code does not check bounds."""
    if numbers.shape != shape:
        raise ValueError(f"An observation has an array of the shape {numbers.shape} where {shape} is needed")
    return np.ascontiguousarray(numbers, float)
