"""The options that say how a source is read."""

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from capture.people.places import MAX_PEOPLE
from capture.tracking import Spot, Tracking
from humanoid.axes import axis_named
from humanoid.errors import HanimLiveError
from humanoid.observation import DEFAULT_FIELD_OF_VIEW_DEG
from humanoid.sampling import check_rate

# The options that suit only some kinds of source, each with its field.
_FIELDS = {
    "--fov": "field_of_view_deg",
    "--layout": "legend",
    "--input-fps": "input_fps",
    "--map": "map_file",
    "--save-map": "save_map",
    "--animation": "animation",
    "--follow": "follow",
    "--up": "up",
    "--start": "start_s",
    "--end": "end_s",
}
_SPOTS = {"left": "0,0.5", "middle": "0.5,0.5", "right": "1,0.5"}


@dataclass(frozen=True)
class SourceOptions:
    """None stands for an option that was not given."""

    field_of_view_deg: float | None = None
    hands: bool = True
    face: bool = True
    models: Path | None = None
    people: int | None = None  # None is everybody in a take, and one person in any other source.
    legend: Path | None = None
    input_fps: float | None = None
    map_file: Path | None = None
    save_map: Path | None = None
    animation: str | None = None
    follow: str | Spot | None = None
    up: str | None = None
    start_s: float | None = None
    end_s: float | None = None
    is_shared: bool = False  # Whether they were given for many files, so that each takes those that it can.

    def __post_init__(self) -> None:
        if self.field_of_view_deg is not None and not 1 <= self.field_of_view_deg < 180:
            raise HanimLiveError(f"No camera has a field of view of {self.field_of_view_deg}°. Give 1 to 179 degrees.")
        if self.people is not None and not 1 <= self.people <= MAX_PEOPLE:
            raise HanimLiveError(f"Cannot follow {self.people} people. Give 1 to {MAX_PEOPLE}.")
        check_rate(self.input_fps)
        if self.up is not None:
            axis_named(self.up)
        if _spot(self.follow) and (self.people or 1) > 1:
            raise HanimLiveError("--follow chooses one person, and --people asks for several. Leave one out.")
        if not 0 <= self.span_s[0] < self.span_s[1]:
            raise HanimLiveError("--start and --end are seconds from the first frame. Give 0 or more, and a later end.")

    @property
    def span_s(self) -> tuple[float, float]:
        return self.start_s or 0.0, math.inf if self.end_s is None else self.end_s

    @property
    def tracking(self) -> Tracking:
        view_deg = self.field_of_view_deg or DEFAULT_FIELD_OF_VIEW_DEG
        usual = Tracking(view_deg, self.hands, self.face, self.models, self.people or 1, self.legend, self.input_fps)
        return replace(usual, is_rate_shared=self.is_shared, follow=_spot(self.follow), up=self.up, span_s=self.span_s)

    @property
    def files(self) -> list[Path]:
        """Those that are read along with the source."""
        return [path for path in (self.legend, self.map_file) if path]

    def flags(self) -> Iterator[str]:
        """The given options, of those that suit only some kinds of source."""
        return (flag for flag, field in _FIELDS.items() if getattr(self, field) is not None)

    def without(self, flags: Iterable[str]) -> Self:
        cleared: dict[str, Any] = {_FIELDS[flag]: None for flag in flags}
        return replace(self, **cleared)


def _spot(follow: str | Spot | None) -> Spot | None:
    if follow is None:
        return None
    with suppress(ValueError, TypeError):
        words = _SPOTS.get(follow.lower(), follow).split(",") if isinstance(follow, str) else follow
        across, down = map(float, words)
        if 0 <= across <= 1 and 0 <= down <= 1:
            return across, down
    raise HanimLiveError(
        f"{follow!r} is no place for --follow. Give {', '.join(_SPOTS)}, or X,Y from 0,0 at the top left to 1,1."
    )


USUAL = SourceOptions()
