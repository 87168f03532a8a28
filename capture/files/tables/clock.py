"""Which column of a table tells the time, and in what unit."""

import math
import re
from typing import NamedTuple

import numpy as np

from capture.bodies import RATE_HZ
from capture.files.tables.columns import TICKED_V2_WIDTH, Columns
from capture.files.tables.joint_names import plain
from capture.files.tables.legend import TIME_UNITS_S
from capture.files.tables.plan import Plan
from capture.files.tables.rows import TableRow
from humanoid.arrays import Floats

MSR_RATE_HZ = 15.0
MAX_FRAME_STEP = 6  # Whole numbers that rise by no more than this count frames; milliseconds rise by more.
FASTEST_TICKED_HZ = 35.0  # Ticks come from the Kinect SDKs, whose sensors give 30 frames a second at most.
_UNIT_WORDS = {
    word: unit
    for unit, words in {
        "s": "sec secs second seconds",
        "ms": "msec millis millisecond milliseconds",
        "us": "usec micros microsecond microseconds",
        "ns": "nsec nanos nanosecond nanoseconds",
    }.items()
    for word in words.split()
}
# What clocks read in our time: from 1970 in each unit, and in ticks from 1601 or from the year 1.
_CALENDARS = [(unit, 1e9 / unit_s, 2.5e9 / unit_s) for unit, unit_s in TIME_UNITS_S.items()]
_CALENDARS += [("ticks", 1.26e17, 1.42e17), ("ticks", 6.31e17, 6.47e17)]


class TimeColumn(NamedTuple):
    column: int | None  # None counts the frames.
    unit: str  # One of TIME_UNITS_S, or "frames".
    rate_hz: float

    @property
    def has_times(self) -> bool:
        return self.unit != "frames"

    def time_s(self, row: TableRow, frame: int) -> float:
        if self.column is None:
            return frame / self.rate_hz
        row.require_numbers({self.column})
        value = float(row.numbers[self.column])
        return value / self.rate_hz if self.unit == "frames" else value / round(1 / TIME_UNITS_S[self.unit])

    def __str__(self) -> str:
        if self.column is None:
            return "no times"
        if self.unit == "frames":
            return f"frame numbers in column {self.column + 1}"
        return f"times in column {self.column + 1} in {self.unit}"


def clock_of(columns: Columns, plan: Plan, numbers: Floats) -> TimeColumn:
    """`numbers` holds the first row of each body in the sample."""
    given = columns.given
    rate_hz = given.rate or (MSR_RATE_HZ if plan.order == "msr_action3d" else RATE_HZ)
    headings = columns.headings or [""] * columns.width
    free = sorted({*range(columns.width)} - {plan.joint_column, columns.person}.union(*plan.columns))
    if (told := columns.find(given.time_column)) is not None:
        found = [told]
    else:
        found = [
            at for at in free if re.search("time|frame", plain(headings[at])) and np.isfinite(numbers[:, at]).any()
        ]
        found = [at for at in found if _rises(numbers[:, at])] or [at for at in found if "time" in plain(headings[at])]
        found = found or [
            at for at in free if _rises(numbers[:, at]) and not plain(headings[at]).endswith(("x", "y", "z"))
        ]
    if not found and columns.width == TICKED_V2_WIDTH and free == [0]:
        return TimeColumn(0, "ticks", rate_hz)
    clocks = [TimeColumn(at, given.time_unit or _unit(headings[at], numbers[:, at]), rate_hz) for at in found]
    if given.rate:  # The rate that is given wins over the table's times.
        clocks = [clock._replace(unit="frames") for clock in clocks if clock.unit == "frames" or told is not None]
    return min(clocks, key=lambda clock: clock.unit == "frames", default=TimeColumn(None, "frames", rate_hz))


def _rises(values: Floats) -> bool:
    steps = np.diff(values[np.isfinite(values)])
    return bool((steps > 0).sum() >= max(len(steps) / 8, 1) and (steps < 0).sum() <= (steps > 0).sum() / 2.5)


def _unit(heading: str, values: Floats) -> str:
    for word in re.findall(
        "[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", re.sub("[\u00b5\u03bc]", "u", heading)).lower()
    ):
        if (unit := _UNIT_WORDS.get(word, word)) in TIME_UNITS_S:
            return unit
    values = values[np.isfinite(values)]
    steps = np.diff(values)
    step = float(np.median(steps[steps > 0])) if (steps > 0).any() else 1.0
    is_count = plain(heading).startswith("frame") and "time" not in plain(heading)
    if is_count or ("time" not in plain(heading) and step <= MAX_FRAME_STEP and (values % 1 == 0).all()):
        return "frames"
    units = [unit for unit in TIME_UNITS_S if unit != "ticks" or step * TIME_UNITS_S[unit] * FASTEST_TICKED_HZ >= 1]
    dated = [unit for unit, least, most in _CALENDARS if len(values) and least < values[0] < most]
    dated = [unit for unit in dated if 0.001 < step * TIME_UNITS_S[unit] < 2]
    return min(dated or units, key=lambda unit: abs(math.log(step) + math.log(TIME_UNITS_S[unit] * RATE_HZ)))
