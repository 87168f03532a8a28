"""What to look for in a source."""

from dataclasses import dataclass
from pathlib import Path

from humanoid.observation import DEFAULT_FIELD_OF_VIEW_DEG


@dataclass(frozen=True, slots=True)
class Tracking:
    field_of_view_deg: float = DEFAULT_FIELD_OF_VIEW_DEG
    hands: bool = True
    face: bool = True
    models: Path | None = None  # A folder with the face model, in place of the download.
    people: int = 1  # The most to follow.
    layout: Path | None = None  # A file that says how a table of joints is laid out.
    rate_hz: float | None = None  # Of frames that come without times.
    quarter_turns: int = 0  # Clockwise, to stand the people in a picture upright.


EVERYTHING = Tracking()
