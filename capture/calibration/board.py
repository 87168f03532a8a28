"""A ChArUco board, as far as the user describes it."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from capture.calibration.files import read_toml
from humanoid.arrays import Floats
from humanoid.errors import HanimLiveError
from humanoid.units import UNITS_M

SQUARES_A_SIDE = (3, 40)
LEAST_CORNERS = 6  # Fewer say too little of where the board is.
SQUARE_SIZES_M = (0.002, 1.0)


@dataclass(frozen=True)
class Board:
    """The defaults are what we print. `search.BoardSearch` finds what a filmed board has."""

    columns: int
    rows: int
    square_m: float
    dictionary: str = "DICT_4X4_1000"  # OpenCV's name. Its smaller dictionaries are the start of the largest.
    marker_share: float = 0.75  # Of a square's side.
    is_inverted: bool = False
    is_legacy: bool = False  # Before OpenCV 4.6, a board with an even number of rows began with a white square.
    thickness_m: float = 0.0  # Of a board that has its mirror image on the back.

    def __post_init__(self) -> None:
        least, most = SQUARES_A_SIDE
        if not (least <= self.columns <= most and least <= self.rows <= most) or self.corner_count < LEAST_CORNERS:
            raise HanimLiveError(f"{self.columns}x{self.rows} squares are no board. Use 3x4 to {most}x{most}.")
        if not SQUARE_SIZES_M[0] <= self.square_m <= SQUARE_SIZES_M[1]:
            raise HanimLiveError(f"A square of {self.square_m:g} m is not from 2 mm to 1 m. Check its unit.")

    @property
    def corner_count(self) -> int:
        return (self.columns - 1) * (self.rows - 1)

    def corners_m(self, is_from_behind: bool = False) -> Floats:
        """The inner corners, (n, 3), in OpenCV's order, about the board's middle. +Z goes into its front."""
        down, across = np.divmod(np.arange(self.corner_count), self.columns - 1)
        flat = np.column_stack([across + 1 - self.columns / 2, down + 1 - self.rows / 2]) * self.square_m
        return np.column_stack([flat, np.full(len(flat), self.thickness_m * is_from_behind)])


def typed_board(squares: str, square_size: str) -> Board:
    """From text such as "4x5" and "5.4cm"."""
    counts = re.fullmatch(r"\s*(\d{1,9})\s*[x\N{MULTIPLICATION SIGN}*,]\s*(\d{1,9})\s*", squares.lower())
    if not counts:
        raise HanimLiveError(f"--squares {squares} is not columns by rows. Give it as in: --squares 4x5")
    size = re.fullmatch(r"\s*(\d*[.,]?\d+)\s*(mm|cm|m|in)(?:ch|ches)?\s*", square_size.lower())
    if not size:
        raise HanimLiveError(f"--square-size {square_size} is not a length with a unit. Give it as 5.4cm, 54mm or 2in.")
    return Board(int(counts[1]), int(counts[2]), float(size[1].replace(",", ".")) * UNITS_M[size[2]])


def read_board(path: Path) -> Board:
    """From Caliscope's charuco.toml, or the [charuco] table of its older config.toml."""
    document = read_toml(path, "Caliscope's charuco.toml")
    table = document.get("charuco", document)
    try:
        columns, rows = int(table["columns"]), int(table["rows"])
        if (measured_cm := table.get("square_size_override_cm")) and measured_cm != "null":
            square_m = float(measured_cm) / 100
        else:
            unit_m = UNITS_M["in" if table.get("units", "inch") == "inch" else "cm"]
            square_m = min(table["board_width"] / columns, table["board_height"] / rows) * unit_m
        share, thickness_m = float(table.get("aruco_scale", 0.75)), float(table.get("thickness_cm", 0)) / 100
        if not (0.1 <= share < 1 and 0 <= thickness_m < 1):
            raise ValueError("aruco_scale or thickness_cm is out of range")
        dictionary = str(table.get("dictionary", Board.dictionary))
        is_inverted, is_legacy = table.get("inverted") is True, table.get("legacy_pattern") is True
        return Board(columns, rows, square_m, dictionary, share, is_inverted, is_legacy, thickness_m)
    except (KeyError, TypeError, ValueError, ArithmeticError) as error:
        problem = f"it has no {error}" if isinstance(error, KeyError) else error
        raise HanimLiveError(f"{path} describes no board: {problem}. Use --squares and --square-size.") from error
    except HanimLiveError as error:
        raise HanimLiveError(f"{path}: {error}") from error
