"""The options that say how a source is read."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from capture.people.places import MAX_PEOPLE
from capture.tracking import Tracking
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
}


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
    is_shared: bool = False  # Whether they were given for many files, so that each takes those that it can.

    def __post_init__(self) -> None:
        if self.field_of_view_deg is not None and not 1 <= self.field_of_view_deg < 180:
            raise HanimLiveError(f"No camera has a field of view of {self.field_of_view_deg}°. Give 1 to 179 degrees.")
        if self.people is not None and not 1 <= self.people <= MAX_PEOPLE:
            raise HanimLiveError(f"Cannot follow {self.people} people. Give 1 to {MAX_PEOPLE}.")
        check_rate(self.input_fps)

    @property
    def tracking(self) -> Tracking:
        view_deg = self.field_of_view_deg or DEFAULT_FIELD_OF_VIEW_DEG
        usual = Tracking(view_deg, self.hands, self.face, self.models, self.people or 1, self.legend, self.input_fps)
        return replace(usual, is_rate_shared=self.is_shared)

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


USUAL = SourceOptions()
