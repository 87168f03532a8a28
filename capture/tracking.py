"""What to look for in a source."""

import math
from dataclasses import dataclass
from pathlib import Path

from humanoid.errors import HanimLiveError
from humanoid.observation import DEFAULT_FIELD_OF_VIEW_DEG

Spot = tuple[float, float]  # Across and down a picture, each from 0 to 1.


@dataclass(frozen=True, slots=True)
class Tracking:
    field_of_view_deg: float = DEFAULT_FIELD_OF_VIEW_DEG
    hands: bool = True
    face: bool = True
    models: Path | None = None  # A folder with the face model, in place of the download.
    people: int = 1  # The most to follow.
    legend: Path | None = None  # A file that says how a table of joints is laid out.
    rate_hz: float | None = None  # Of frames that come without times.
    quarter_turns: int = 0  # Clockwise, to stand the people in a picture upright.
    marker_names: tuple[tuple[str, str], ...] = ()  # A marker file's labels, each with what it means or "".
    is_calibrated: bool = False  # Whether it is one view of several, whose camera is known.
    is_rate_shared: bool = False  # Whether `rate_hz` was given for many files, of which some may have times.
    follow: Spot | None = None  # The performer is whoever is nearest to it.
    up: str | None = None  # One of the source's own axes, such as "-x".
    span_s: tuple[float, float] = 0.0, math.inf  # The part of a file to read.
    looks_ahead: bool = False  # Whether a video's later frames may decide who is where in earlier ones.

    def refuse_rate(self, path: Path) -> None:
        """For a file that has times."""
        if self.rate_hz and not self.is_rate_shared:
            raise HanimLiveError(f"{path} has times of its own. Leave out --input-fps.")


EVERYTHING = Tracking()
