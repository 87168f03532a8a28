"""What a sensor's file describes, and the records that compiled code reads it from."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Annotated, Any, Protocol

import numpy as np

from humanoid.arrays import Floats
from humanoid.layouts import Layout
from humanoid.observation import COLUMNS, Observation
from retarget.body.anatomy import CLAVICLE, THIGH, UPPER_ARM
from retarget.body.markers import HELD_COUNT, MAX_MARKERS, MarkerPlan, part_carrying
from retarget.compiled import records
from retarget.sensors.tuning import Tuning
from retarget.vectors import Quat, Vec


class Hints:
    """What a sensor may state about a frame beyond its points, in its own space. Zeros state nothing."""

    errors_m: Annotated[Floats, MAX_MARKERS, 2]  # Of each row of points, across its ray and along it.
    up: Vec
    up_error_rad: float
    velocity: Vec  # Of the hips.
    velocity_error_m_s: float
    contact_logits: Annotated[Floats, HELD_COUNT]  # The log of the odds that each marker of `HELD` is still.


class Mount:
    """How the sensor is held: an observation's `shot`, and its `up`, which is zero if none is given."""

    shot: int
    turn: Quat
    is_moving: bool
    travels: bool
    up: Vec


@dataclass(slots=True, eq=False)
class Hinted(Observation):
    """An observation, with the places that a reader made of its points, and an array of one `Hints`."""

    places: Floats = field(kw_only=True)
    hints: Any = field(kw_only=True)
    is_doubted: bool = field(default=False, kw_only=True)  # Whether the reader expects the places to be far off.

    @staticmethod
    def unread(seen: Observation, rows: int) -> "Hinted":
        parts = seen.time_s, seen.layout, seen.points, seen.camera, seen.person, seen.hands, seen.face
        return Hinted(*parts, seen.shot, seen.up, places=np.zeros((rows, COLUMNS)), hints=records(Hints, 1))


class Reader(Protocol):
    """For a sensor whose points are not yet places. It is given one person's observations in order."""

    def read(self, observation: Observation) -> Hinted: ...

    def read_all(self, observations: Iterable[Observation], *, looks_ahead: bool) -> Iterator[Hinted]: ...


@dataclass(frozen=True)
class SensorPlan:
    layout: Layout
    tuning: Tuning
    markers: tuple[MarkerPlan, ...]  # Beyond the core.
    read_points: tuple[str, ...] = ()  # The rows of its reader's places.
    new_reader: Callable[[Layout], Reader] | None = None


class PointErrors:
    """How the sensor sees one marker."""

    row: int  # Among the points; -1 if it is never seen.
    after: int  # The marker at the other end of its bone; -1 for none.
    learns: Vec
    loose_m: float
    ball_share: float
    agility: float


class Sensor:
    tuning: Tuning
    points: Annotated[list[PointErrors], MAX_MARKERS]
    hints: Hints  # These two are about the frame in hand.
    mount: Mount


def build_sensor(sensor: Any, plan: SensorPlan, markers: list[MarkerPlan]) -> None:
    sensor["tuning"] = tuning = plan.tuning
    rows, names = plan.read_points or plan.layout.points, [marker.point for marker in markers]
    for index, (point, marker) in enumerate(zip(sensor["points"], markers, strict=False)):
        point["row"] = rows.index(marker.point) if marker.point in rows else -1
        point["after"], point["learns"] = names.index(marker.after) if marker.after else -1, marker.learns
        point["loose_m"], point["ball_share"] = marker.loose_m * tuning.loose_bias_ratio, marker.ball_share
        part = part_carrying(index, marker)
        of_limb = tuning.limb_agility if part in (UPPER_ARM, THIGH) else tuning.end_agility
        point["agility"] = 1.0 if part <= CLAVICLE else of_limb
