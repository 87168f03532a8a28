"""The `calibrate` command: a ChArUco board before several cameras in, their lenses and places out."""

from pathlib import Path
from typing import Annotated

import typer

from hanim_live.commands.options import DEFAULT_PORT, Overwrite, Port, Reach, sharing
from humanoid.errors import HanimLiveError


@sharing("reach", Reach)
def calibrate(
    reach: Reach,
    sources: Annotated[
        list[str] | None,
        typer.Argument(metavar="SOURCE", help="A video from each camera, or their numbers, stream URLs or phone:N."),
    ] = None,
    out: Annotated[Path | None, typer.Option("--output", "-o", metavar="FILE.toml", help="The calibration.")] = None,
    squares: Annotated[str | None, typer.Option(metavar="4x5", help="The board's squares, across and down.")] = None,
    square_size: Annotated[str | None, typer.Option(metavar="5.4cm", help="A square's side, as measured.")] = None,
    board_file: Annotated[
        Path | None, typer.Option("--board", metavar="FILE", help="Caliscope's charuco.toml, in place of those two.")
    ] = None,
    lenses: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Keep the lenses of this calibration. May be repeated.")
    ] = None,
    seconds: Annotated[float, typer.Option(min=1, max=600, metavar="N", help="How long to watch live cameras.")] = 45,
    print_board: Annotated[
        Path | None, typer.Option(metavar="FILE.pdf", help="Write the board to print, as .pdf or .png.")
    ] = None,
    overwrite: Overwrite = False,
    port: Port = DEFAULT_PORT,
) -> None:
    """Measure several cameras' lenses and places. Each must film a ChArUco board."""
    from capture.calibration.board import read_board, typed_board
    from capture.sources import phone_number
    from hanim_live.overwriting import Guard

    phones = list(filter(None, map(phone_number, sources or [])))
    if not phones and (any(reach) or port != DEFAULT_PORT):
        raise HanimLiveError("--host, --port and their like are for phones. Name phone:1 phone:2, or leave them out.")
    guard = Guard(tuple(filter(None, [board_file, *(lenses or [])])), overwrite)
    if board_file and not (squares or square_size):
        board = read_board(board_file)
    elif squares and square_size and not board_file:
        board = typed_board(squares, square_size)
    elif print_board and not (board_file or squares or square_size):
        board = typed_board("4x5", "4.5cm")  # Fits both A4 and Letter.
    else:
        raise HanimLiveError("Describe the board: give either --squares 4x5 --square-size 5.4cm, or --board FILE.")
    if print_board and not (sources or out):
        from hanim_live.calibration.printed_board import write_board

        write_board(board, print_board, guard)
    elif sources and out and not print_board:
        from hanim_live.calibration.calibrating import calibrate_sources
        from hanim_live.calibration.phones import connected_phones

        serving = connected_phones(phones, reach, port) if phones else None
        calibrate_sources(sources, out, board, lenses or [], seconds, guard, serving)
    else:
        raise HanimLiveError("Give either SOURCE... -o cameras.toml to calibrate, or --print-board board.pdf.")
