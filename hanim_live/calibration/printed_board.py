"""A ChArUco board as a file that prints at its true size."""

from pathlib import Path

from capture.calibration.board import Board
from capture.calibration.pattern import drawn
from capture.native import loading_native_libraries
from formats.atomic import atomic_write, check_output
from hanim_live.overwriting import Guard
from hanim_live.terminal import say
from humanoid.units import UNITS_M

with loading_native_libraries():
    from PIL import Image

SQUARE_PX = 240
MARGIN_PX = 48


def write_board(board: Board, out: Path, guard: Guard) -> None:
    check_output(out, ".pdf", ".png")
    picture = Image.fromarray(drawn(board, SQUARE_PX, MARGIN_PX) > 127)
    dots_per_inch = SQUARE_PX * UNITS_M["in"] / board.square_m
    with guard.writing(out), atomic_write(out) as temporary:
        picture.save(temporary, out.suffix[1:].upper(), dpi=(dots_per_inch, dots_per_inch), title="ChArUco board")
    width_cm, height_cm = (100 * board.square_m * side_px / SQUARE_PX for side_px in picture.size)
    say(
        f"Wrote {out}, {width_cm:.1f} by {height_cm:.1f} cm. Print it at 100%, measure a square, and "
        f"calibrate with: --squares {board.columns}x{board.rows} --square-size {100 * board.square_m:.4g}cm",
    )
