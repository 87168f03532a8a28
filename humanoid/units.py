"""Units of length, in metres."""

from typing import Literal

Units = Literal["cm", "m", "mm", "in"]  # Those that a user can name.

UNITS_M = {"m": 1.0, "cm": 0.01, "mm": 0.001, "in": 0.0254}
DECIMETRE_M, FOOT_M = 0.1, 0.3048  # These are only ever inferred from a figure's height.
