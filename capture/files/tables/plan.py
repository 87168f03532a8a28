"""One way to read a table: which columns hold what. Columns are counted from 0 here."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from capture.bodies import MAX_BODIES, TRACKED, SensorBody
from capture.errors import BadContentError
from capture.files.tables.rows import TableRow
from humanoid.arrays import Floats
from humanoid.layouts import Layout

FIELDS = "x", "y", "z", "state", "confidence"
ABSENT = -1
_UNSEEN = np.array([np.nan, np.nan, np.nan, TRACKED, 1.0])
MAX_COORDINATE = 1e12  # Some writers mark a lost joint with the largest number that they have.


class LegendError(BadContentError):
    """The table may be sound, but how to read it is unclear. The message ends with its own cure."""


class Record(NamedTuple):
    """One body, in the table's own units."""

    row: TableRow  # Its first.
    fields: Floats  # (layout's points, FIELDS)

    def body(self, identity: Hashable, to_ours: Floats) -> SensorBody:
        positions = np.where(np.abs(self.fields[:, :3]) < MAX_COORDINATE, self.fields[:, :3], np.nan)
        body = SensorBody.of(identity, positions @ to_ours, self.fields[:, 3])
        body.confidence[:] *= np.fmin(self.fields[:, 4], 1.0).clip(0)
        body.positions_m[body.confidence == 0] = np.nan
        return body


@dataclass(frozen=True)
class Plan:
    order: str  # The name of the joints' order, or "" if they have names of their own.
    layout: Layout
    points: tuple[str, ...]  # What each of the table's joints is. "" passes one over.
    columns: tuple[tuple[int, ...], ...]  # The FIELDS' columns for each joint, or just once if each has a row.
    joint_column: int | None = None
    joint_by_cell: Mapping[str, int] | None = None  # Places in `points`, by what the joint column holds.
    body_columns: tuple[int, ...] = ()  # Rows that differ in one of these are of different bodies.
    left_out: tuple[str, ...] = ()  # The names of the table's other points.

    @property
    def has_row_per_joint(self) -> bool:
        return len(self.columns) == 1

    def records(self, rows: Iterable[TableRow], *, is_sample: bool = False) -> Iterator[Record]:
        """A sample may end within a body, and may hold text where numbers are expected."""
        columns, used = np.array(self.columns), {column for joint in self.columns for column in joint}
        picked = np.where(columns == ABSENT, np.arange(-len(FIELDS), 0), columns)
        kept = [joint for joint, point in enumerate(self.points) if point]
        places = [self.layout.points.index(self.points[joint]) for joint in kept]

        def fields(row: TableRow) -> Floats:
            if not is_sample:
                row.require_numbers(used)
            return np.concatenate([row.numbers, _UNSEEN])[picked]

        for first, joints in self._bodies(rows, fields, is_sample):
            placed = np.tile(_UNSEEN, (len(self.layout.points), 1))
            placed[places] = joints[kept]
            yield Record(first, placed)

    def _bodies(
        self, rows: Iterable[TableRow], fields: Callable[[TableRow], Floats], is_sample: bool
    ) -> Iterator[tuple[TableRow, Floats]]:
        if not self.has_row_per_joint:
            yield from ((row, fields(row)) for row in rows)
            return
        begun: dict[Hashable, tuple[TableRow, dict[int, Floats]]] = {}  # Two people's rows may alternate.
        for number, row in enumerate(rows):
            joint, body = self._joint(row, number), tuple(row.cells[column] for column in self.body_columns)
            if joint is None:
                continue
            if joint in begun.get(body, (row, {}))[1] or len(begun) > MAX_BODIES:
                yield from map(self._whole, begun.values())
                begun = {}
            begun.setdefault(body, (row, {}))[1][joint] = fields(row)[0]
        for first, joints in begun.values():
            if self.joint_column is not None or len(joints) == len(self.points):
                yield self._whole((first, joints))
            elif not is_sample:
                raise BadContentError(
                    f"it is cut short, with {len(joints)} of the last frame's {len(self.points)} rows"
                )

    def _joint(self, row: TableRow, number: int) -> int | None:
        if self.joint_column is None or self.joint_by_cell is None:
            return number % len(self.points)
        return self.joint_by_cell.get(row.cells[self.joint_column])

    def _whole(self, body: tuple[TableRow, dict[int, Floats]]) -> tuple[TableRow, Floats]:
        return body[0], np.array([body[1].get(joint, _UNSEEN) for joint in range(len(self.points))])
