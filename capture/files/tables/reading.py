"""Joints in plain tables. Of the ways to read one, that which gives a person is taken."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import BinaryIO, NamedTuple

import numpy as np

from capture.bodies import MAX_BODIES, SensorBody, SensorFrame
from capture.files.tables.clock import TimeColumn, clock_of
from capture.files.tables.columns import MAX_PER_JOINT, TICKED_V2_WIDTH, Columns
from capture.files.tables.legend import KINECT_AXES, ORDERS, Legend, axes_matrix
from capture.files.tables.plan import LegendError, Plan, Record
from capture.files.tables.plausibility import PLAUSIBLE, Build, build_of, is_in_view, likely_axes
from capture.files.tables.rows import TableRow, is_number_row, read_table
from capture.files.text_lines import numbered_lines
from capture.notes import Say, say_assumed_rate
from humanoid.arrays import Floats
from humanoid.errors import listed
from humanoid.units import UNITS_M

SAMPLE_BODIES, MAX_SAMPLE_CELLS = 60, 1_000_000
CLEARLY_WORSE = 1.5  # Times the best misfit.
STATURES = 0.5, 1.4  # From a small child's to a giant's, as shares of an adult's.
OTHER_BODY_M = 0.25  # Without ids, a row at the same time as another is somebody else if it is this far away.
IN_VIEW_M = np.array([0.0, 0.0, -3.0])
# Published tables, which are read without a note: the order, the width, and the first joint's column.
WELL_KNOWN = {("kinect_v2", TICKED_V2_WIDTH, 1), ("kinect_v1", 61, 1), ("msr_action3d", 4, 0)}
UNSAID = Legend()


class _Trial(NamedTuple):
    plan: Plan
    records: list[Record]
    points: Floats  # (records, points, 3), in the table's units and axes.
    build: Build


def recognizes(head: str) -> bool:
    is_other_format = head.lstrip().startswith(("HIERARCHY", "{", "[", "<"))
    return not is_other_format and any(map(is_number_row, head.splitlines()))


def read(
    file: BinaryIO,
    given: Legend = UNSAID,
    say: Say = lambda _: None,
    rate_hz: float | None = None,
    on_times: Callable[[], None] = lambda: None,
) -> Iterator[SensorFrame]:
    """`say` hears what was guessed, before the first frame.

    `rate_hz` is for a table without times. `on_times` is called if it has some.
    """
    titles, rows = read_table(numbered_lines(file, comments=True))
    if not (sample := _sample(rows)):
        return
    columns = Columns(titles, sample, given)
    plan, records, points, build = _best(columns)
    for record in records:  # Text where a number belongs is the cause, if the body has no likely size or axes.
        record.row.require_numbers({*chain.from_iterable(plan.columns)})
    units = given.units or _units(build)
    if not given.units and units != "m" and _is_flat(points):
        raise LegendError(
            "its joints have no depth, so they seem to be pixels. Export them in 3D, or as COCO's or OpenPose's JSON."
        )
    unit_m = UNITS_M[units] if isinstance(units, str) else units
    axes = given.axes or _axes(points * unit_m, plan)
    clock = clock_of(columns, plan, np.array([record.row.numbers for record in records] or [sample[0].numbers]))
    if clock.has_times:
        on_times()
    clock = clock._replace(rate_hz=rate_hz or clock.rate_hz)
    if plan.joint_column is not None and clock.column is not None and _is_shared(columns, clock.column):
        plan = replace(plan, body_columns=(clock.column, *plan.body_columns))
    is_usual = _is_well_known(plan, columns) and (units, axes) == ("m", KINECT_AXES)
    if not (is_usual or (given.units and given.axes)):
        say(f'Read as {_describe(plan)}, in {units}, with axes "{axes}" and {clock}. --layout can say otherwise.')
    if not (clock.has_times or rate_hz or given.rate):
        say_assumed_rate(say, clock.rate_hz)
    if plan.left_out:
        say(f"These points were left out: {listed(plan.left_out)}.")
    if PLAUSIBLE < build.misfit < math.inf:
        say("Read this way, the joints are not spaced as a person's are. Check the layout.")
    to_ours = unit_m * axes_matrix(axes)
    # The solver weighs a joint by the ray to it, so a table in a room's own space is given a sensor to be seen by.
    points_m = (points @ to_ours).reshape(-1, 3)
    shift_m = np.zeros(3) if is_in_view(points_m) or is_usual else IN_VIEW_M - np.nanmedian(points_m, axis=0)
    for frame in _frames(plan.records(chain(sample, rows)), plan, clock, columns.person, to_ours):
        for body in frame.bodies:
            body.positions_m[:] += shift_m
        yield frame._replace(axes=axes)


def _sample(rows: Iterator[TableRow]) -> list[TableRow]:
    """The first rows, up to enough that hold something. A recording may start with nobody in view."""
    sample, filled = [], 0.0
    for row in rows:
        sample.append(row)
        width = len(row.cells)
        if np.count_nonzero(np.nan_to_num(row.numbers)) >= max(width / 4, 3):
            filled += 1 if width > MAX_PER_JOINT else 1 / 25
        if filled >= SAMPLE_BODIES or len(sample) * max(width, MAX_PER_JOINT) > MAX_SAMPLE_CELLS:
            break
    return sample


def _best(columns: Columns) -> _Trial:
    trials = sorted((_try(plan, columns.sample) for plan in columns.plans()), key=lambda trial: trial.build.misfit)
    if not trials and columns.given.joints:
        raise LegendError(f"its {columns.width} columns do not hold the layout's joints. Mend or change --layout.")
    if not trials:
        raise LegendError(
            f"its {columns.width} columns fit no known order of joints, and no header names them. "
            "Describe them in a file for --layout."
        )
    best = trials[0]
    rivals = [trial for trial in trials if trial.build.misfit <= min(CLEARLY_WORSE * best.build.misfit, PLAUSIBLE)]
    is_told = bool(columns.given.joints) or not best.plan.order
    if len(rivals) == 1 or (is_told and not rivals):
        return best
    for trial in () if rivals else trials:
        if _is_well_known(trial.plan, columns) and np.isnan(trial.points).all():  # Nobody is in it.
            return trial
    for row in columns.sample:  # Text among the joints' numbers is the likelier cause.
        row.require_numbers({*chain.from_iterable(best.plan.columns)})
    if len({trial.plan.order for trial in rivals}) == 1:
        choices = " or ".join(f"first_column = {trial.plan.columns[0][0] + 1}" for trial in rivals)
        raise LegendError(f"a person's joints start at several columns. Give --layout a file with {choices}.")
    if not rivals:
        raise LegendError(
            f"in its {columns.width} columns, no known order of joints gives a person. "
            "Name the joints in a header, as in l_elbow_x, or list them in a file for --layout."
        )
    orders = {trial.plan.order: trial.plan for trial in reversed(rivals)}
    choices = "; ".join(f"--layout {name} for {_describe(orders[name])}" for name in ORDERS if name in orders)
    raise LegendError(
        f"in its {columns.width} columns, more than one order of joints gives a person. "
        f"Give --layout a file that lists the joints, or choose: {choices}."
    )


def _is_flat(points: Floats) -> bool:
    seen = points[np.isfinite(points).all(axis=-1)]
    return bool(len(seen) and not np.ptp(seen, axis=0).all())


def _is_well_known(plan: Plan, columns: Columns) -> bool:
    return (plan.order, columns.width, plan.columns[0][0]) in WELL_KNOWN


def _try(plan: Plan, sample: list[TableRow]) -> _Trial:
    records = list(plan.records(sample, is_sample=True))
    points = np.array([record.body(0, np.eye(3)).positions_m for record in records])
    points = points.reshape(len(records), len(plan.layout.points), 3)
    return _Trial(plan, records, points, build_of(points, plan.layout))


def _units(build: Build) -> str:
    if PLAUSIBLE < build.misfit < math.inf:  # The size of what is no person is only a rough guide.
        return min(("m", "cm", "mm"), key=lambda name: abs(math.log(UNITS_M[name] / build.unit_m)))
    for name, unit_m in UNITS_M.items():
        if math.isnan(build.unit_m) or (STATURES[0] <= unit_m / build.unit_m <= STATURES[1] and name != "in"):
            return name
    raise LegendError(
        "its body has no human size in m, cm or mm. "
        f"Give --layout a file with the metres in its unit: units = {build.unit_m:.2g} would make an adult."
    )


def _axes(points_m: Floats, plan: Plan) -> str:
    choices = likely_axes(points_m, plan.layout)
    if len(choices) > 1:
        either = " or ".join(f'axes = "{axes}"' for axes in choices)
        raise LegendError(f"it does not show whether it is mirrored. Give --layout a file with {either}.")
    return choices[0]


def _is_shared(columns: Columns, column: int) -> bool:
    """Whether the rows of a frame have one time. Some writers read the clock anew for each."""
    return bool((np.diff(columns.numbers[:, column]) == 0).mean() > 0.6)


def _describe(plan: Plan) -> str:
    count, first = len(plan.points) if plan.order else sum(map(bool, plan.points)), plan.columns[0][0]
    joints = f"{count} joints in the order of {plan.order}" if plan.order else f"{count} named joints"
    if plan.has_row_per_joint:
        return f"{joints}, a row each, with x in column {first + 1}"
    return f"{joints}, {plan.columns[1][0] - first} columns each from column {first + 1}" if plan.order else joints


def _frames(
    records: Iterable[Record], plan: Plan, clock: TimeColumn, person: int | None, to_ours: Floats
) -> Iterator[SensorFrame]:
    """Bodies that follow one another at one time are one frame, unless one of them comes again."""
    frame, count = None, 0
    for record in records:
        body = record.body(0 if person is None else record.row.cells[person], to_ours)
        can_join = frame and (person is not None or clock.column is not None) and len(frame.bodies) < MAX_BODIES
        if frame and can_join and clock.time_s(record.row, count - 1) == frame.time_s:
            if person is None and all(_are_apart(body, other) for other in frame.bodies):
                body = body._replace(identity=len(frame.bodies))
            if all(body.identity != other.identity for other in frame.bodies):
                frame.bodies.append(body)
                continue
        if frame:
            yield frame
        frame, count = SensorFrame(clock.time_s(record.row, count), plan.layout, [body]), count + 1
    if frame:
        yield frame


def _are_apart(one: SensorBody, other: SensorBody) -> bool:
    gaps_m = np.linalg.norm(one.positions_m - other.positions_m, axis=1)[one.confidence * other.confidence > 0]
    return not len(gaps_m) or bool(np.median(gaps_m) > OTHER_BODY_M)
