"""The ways in which a table's columns could hold joints, going by its legend, its header and its shape."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate

import numpy as np

from capture.files.tables.joint_names import plain, point_named, points_named, split_heading, without_prefix
from capture.files.tables.legend import ORDERS, Column, Legend
from capture.files.tables.plan import ABSENT, FIELDS, LegendError, Plan
from capture.files.tables.rows import TableRow
from humanoid.arrays import Floats
from humanoid.layouts import KINECT_V2, Layout

FEWEST_JOINTS = 3
MAX_PER_JOINT = 16  # Columns.
MAX_OTHER_COLUMNS = 4  # Beside the joints', in a table whose header does not name them.
PERSON_HEADINGS = {
    word + end for word in ("person", "body", "skeleton", "tracking", "user", "player") for end in ("", "id", "index")
}
TICKED_V2_WIDTH = 1 + 4 * len(KINECT_V2.points)


class Columns:
    def __init__(self, titles: Sequence[list[str]], sample: list[TableRow], given: Legend) -> None:
        """`titles` are the cells of the lines above the first row."""
        self.sample, self.given, self.numbers = sample, given, np.array([row.numbers for row in sample])
        self.width = self.numbers.shape[1]
        headers = [*titles, *map(_joined, titles, titles[1:])]
        headers = [cells[: self.width] for cells in headers if len(cells) >= self.width]
        bare = [without_prefix(cells, lambda heading: bool(self._named([heading]))) for cells in headers]
        choices = list(zip(bare, headers, strict=True))[::-1]
        self.headings, self._written = max(choices, key=lambda pair: len(self._named(pair[0])), default=([], []))
        self.person = self.find(given.person_column)
        if self.person is None:
            self.person = next((at for at, name in enumerate(self.headings) if plain(name) in PERSON_HEADINGS), None)

    def find(self, column: Column | None) -> int | None:
        if column is None:
            return None
        headings = list(map(plain, self._written))
        if isinstance(column, int) and column <= self.width:
            return column - 1
        if isinstance(column, str) and plain(column) in headings:
            return headings.index(plain(column))
        raise LegendError(f"it has no column {column!r} among its {self.width}. Mend the layout file.")

    def plans(self) -> list[Plan]:
        if self.given.joints is None and self.given.rows != "joint" and (plan := self._by_header()):
            return [plan]
        plans = list(self._by_frames()) if self.given.rows != "joint" and self.given.joint_column is None else []
        if not plans and self.given.rows != "frame" and (self.width <= MAX_PER_JOINT or self.given.rows):
            return list(self._by_joints())
        return plans

    def _named(self, headings: list[str]) -> list[tuple[str, str, int]]:
        """The joint's name, the field and the column of each heading that has both."""
        return [
            (name, field, column)
            for column, heading in enumerate(headings)
            for name, field in [way for way in split_heading(heading) if point_named(way[0], self.given.names)][:1]
        ]

    def _by_header(self) -> Plan | None:
        joints: dict[str, dict[str, int]] = {}
        for name, field, column in self._named(self.headings):
            if joints.setdefault(name, {}).setdefault(field, column) != column and field in "xyz":
                raise LegendError(f"{self.headings[column]!r} heads two columns. Give --layout a file with `joints`.")
        if joints and not any("z" in fields for fields in joints.values()):
            raise LegendError("its joints have no z columns. Export them in 3D, or as COCO's or OpenPose's JSON.")
        joints = {name: fields for name, fields in joints.items() if fields.keys() >= {*"xyz"}}
        if len(joints) < FEWEST_JOINTS:
            return None
        # HandLeftState and HandLeftConfidence alone say whether a hand is open.
        usual = {field for field in FIELDS if 2 * sum(field in fields for fields in joints.values()) > len(joints)}
        layout, points = points_named(list(joints), self.given.names)
        columns = [
            [fields.get(field, ABSENT) if field in usual else ABSENT for field in FIELDS] for fields in joints.values()
        ]
        used = {fields["x"] for fields, point in zip(joints.values(), points, strict=True) if point}
        ways = [{field: name for name, field in split_heading(heading)} for heading in self._written]
        with_z = {way["z"] for way in ways if "z" in way}
        left_out = [
            re.sub(r"(?i)[\W_]*x$|^x[\W_]+", "", self._written[column])
            for column, way in enumerate(ways)
            if column not in used and way.get("x") and way["x"] in with_z
        ]
        return Plan("", layout, tuple(points), self._with_levels(columns), left_out=tuple(left_out))

    def _with_levels(self, columns: list[list[int]]) -> tuple[tuple[int, ...], ...]:
        """A confidence that goes above 1 is Azure's, whose levels mean what states do."""
        confidences = [joint[4] for joint in columns if joint[4] != ABSENT]
        are_levels = (self.numbers[:, confidences] > 1).any() and self._are_states(confidences)
        return tuple((*joint[:3], joint[4], ABSENT) if are_levels else tuple(joint) for joint in columns)

    def _are_states(self, columns: Sequence[int]) -> bool:
        values = self.numbers[:, columns]
        return bool(np.isin(values[~np.isnan(values)], (0, 1, 2, 3)).all() and (values == 2).any())

    def _orders(self) -> Iterator[tuple[str, Layout, tuple[str, ...]]]:
        if isinstance(joints := self.given.joints, list):
            layout, points = points_named(joints, self.given.names)
            yield "", layout, tuple(points)
        else:
            yield from ((name, *order) for name, order in ORDERS.items() if joints in (None, name))

    def _groups(self, joints: int, step: int, first: int) -> tuple[tuple[int, ...], ...]:
        """The columns of joints that are `step` apart."""
        starts = first + step * np.arange(joints)
        offsets = {field: at for at, field in enumerate(self.given.columns or "xyz")}
        if not self.given.columns and step > 3:
            for offset in 3, -1:
                is_free = starts[0] + offset >= 0 and starts[-1] + offset < self.width
                if is_free and (joints > 1 or offset > 0) and self._are_states(list(starts + offset)):
                    offsets.setdefault("state", offset)
            if (self.width, step, first) == (TICKED_V2_WIDTH, 4, 1):
                offsets["state"] = 3
        return tuple(tuple(int(at + offsets[f]) if f in offsets else ABSENT for f in FIELDS) for at in starts)

    def _firsts(self, spanned: int) -> Sequence[int]:
        """Where a stretch of columns could start."""
        first, room = self.find(self.given.first_column), range(self.width - spanned + 1)
        return room if first is None else [first] * (first in room)

    def _by_frames(self) -> Iterator[Plan]:
        given = self.given.columns
        for name, layout, points in self._orders():
            for step in [len(given)] if given else range(3, MAX_PER_JOINT + 1):
                others = self.width - step * len(points)
                if 0 <= others <= MAX_OTHER_COLUMNS or (others > 0 and self.given.joints and (given or step == 3)):
                    for first in self._firsts(step * (len(points) - 1) + len(given or "xyz")):
                        yield Plan(name, layout, points, self._groups(len(points), step, first))

    def _by_joints(self) -> Iterator[Plan]:
        fields = {
            field: at for at, h in reversed(list(enumerate(self.headings))) for n, field in split_heading(h) if not n
        }
        if fields.keys() >= {*"xyz"} and not (self.given.columns or self.given.first_column):
            choices = [self._with_levels([[fields.get(field, ABSENT) for field in FIELDS]])]
        else:
            choices = [self._groups(1, self.width, first) for first in self._firsts(len(self.given.columns or "xyz"))]
        for plan in self._listings():
            for columns in choices:
                if plan.joint_column not in columns[0]:
                    yield replace(plan, columns=columns)

    def _listings(self) -> Iterator[Plan]:
        """Which joint each row is: by a column of names, by one of numbers, or else by counting rows."""
        told = self.find(self.given.joint_column)
        owners = () if self.person is None else (self.person,)
        is_first_person = [all(row.cells[at] == self.sample[0].cells[at] for at in owners) for row in self.sample]
        for column in range(self.width) if told is None else [told]:
            cells = list(dict.fromkeys(row.cells[column] for row in self.sample))
            values = self.numbers[:, column]
            if np.isnan(values).all():
                bare = without_prefix(cells, lambda name: bool(point_named(name, self.given.names)))
                layout, named = points_named(bare, self.given.names)
                if sum(map(bool, named)) >= FEWEST_JOINTS:
                    left_out = tuple(cell for cell, point in zip(cells, named, strict=True) if cell and not point)
                    by_cell = {cell: place for place, cell in enumerate(cells)}
                    yield Plan("", layout, tuple(named), (), column, by_cell, owners, left_out)
                    return
            elif (values % 1 == 0).all() and (told is not None or _cycles(values[is_first_person])):
                lowest = 0 if values.min() == 0 or (values.max() not in {len(o[2]) for o in self._orders()}) else 1
                lowest = int(values.min() == 1) if isinstance(self.given.joints, list) else lowest
                by_cell = {form % (n + lowest): n for n in range(256) for form in ("%d", "%.1f")}
                by_cell |= {row.cells[column]: int(row.numbers[column]) - lowest for row in self.sample}
                orders = [order for order in self._orders() if len(order[2]) > values.max() - lowest]
                for name, layout, points in [order for order in orders if len(order[2]) == len(cells)] or orders:
                    yield Plan(name, layout, points, (), column, by_cell, owners)
                return
        if told is None:
            yield from (Plan(name, layout, points, ()) for name, layout, points in self._orders())


def _cycles(values: Floats) -> bool:
    """Whether whole numbers count up and start again, as joints' numbers do and frames' do not."""
    steps = np.diff(values)
    return bool(
        len(steps) and values.min() >= 0 and values.max() < 256 and (steps == 1).mean() > 0.6 and (steps < 0).any()
    )


def _joined(upper: list[str], lower: list[str]) -> list[str]:
    """Two lines as one header, where a joint's name stands once above its x, y and z."""
    names: Iterator[str] = accumulate([*upper, *[""] * len(lower)], lambda name, cell: cell or name)
    return [f"{name} {cell}" for name, cell in zip(names, lower, strict=False)]
