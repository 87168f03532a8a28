"""What a sensor's file describes, and the record that compiled code reads it from."""

from collections.abc import Callable
from typing import Annotated, Any, NamedTuple

from humanoid.arrays import Floats
from humanoid.layouts import Layout
from humanoid.observation import Observation
from retarget.body.anatomy import CLAVICLE, ROOT, THIGH, UPPER_ARM
from retarget.body.markers import MAX_MARKERS, MarkerPlan, part_carrying
from retarget.sensors.tuning import Tuning
from retarget.vectors import Vec

# Is given one person's checked points in order, with their observation, and gives the points to fit.
Preparer = Callable[[Floats, Observation], Floats]


class SensorPlan(NamedTuple):
    layout: Layout
    tuning: Tuning
    markers: tuple[MarkerPlan, ...]  # Beyond the core.
    new_preparer: Callable[[], Preparer] | None = None


class PointErrors:
    """How the sensor sees one marker."""

    row: int  # In an observation; -1 if it is never seen.
    after: int  # The marker whose errors it shares; -1 for none.
    learns: Vec
    loose_m: float
    ball_share: float
    agility: float
    depth_gain: float
    bias_along_m: float


class Sensor:
    tuning: Tuning
    points: Annotated[list[PointErrors], MAX_MARKERS]


def build_sensor(sensor: Any, plan: SensorPlan, markers: list[MarkerPlan]) -> None:
    sensor["tuning"] = tuning = plan.tuning
    rows, names = plan.layout.points, [marker.point for marker in markers]
    for index, (point, marker) in enumerate(zip(sensor["points"], markers, strict=False)):
        point["row"] = rows.index(marker.point) if marker.point in rows else -1
        point["after"], point["learns"] = names.index(marker.after) if marker.after else -1, marker.learns
        point["loose_m"], point["ball_share"] = marker.loose_m * tuning.loose_bias_ratio, marker.ball_share
        bias_ratio, point["depth_gain"], point["agility"] = _errors_of(part_carrying(index, marker), tuning)
        point["bias_along_m"] = bias_ratio * tuning.bias_along_m


def _errors_of(part: int, tuning: Tuning) -> tuple[float, float, float]:
    """The depth's bias ratio and gain, and the agility, of a marker on a link of the trunk or the left side."""
    if part <= CLAVICLE:
        return tuning.hip_bias_ratio if part == ROOT else tuning.trunk_bias_ratio, tuning.trunk_depth_gain, 1.0
    agility = tuning.limb_agility if part in (UPPER_ARM, THIGH) else tuning.end_agility
    if part >= THIGH:
        return tuning.leg_bias_ratio, tuning.leg_depth_gain, agility
    return 1.0, tuning.arm_depth_gain, agility
