"""One measurement beside its target."""

from typing import NamedTuple


class Result(NamedTuple):
    what: str
    value: float
    at_most: float | None  # None for a measurement that has no target.
    detail: str = ""

    @property
    def is_missed(self) -> bool:
        return self.at_most is not None and not self.value <= self.at_most

    def __str__(self) -> str:
        target = "" if self.at_most is None else f"{self.at_most:6g}  {'MISSED' if self.is_missed else 'met'}"
        return f"{self.what:52}{self.value:7.3g}  {target:16}{self.detail}".rstrip()


HEADING = f"{'':52}{'value':>7}  target"
