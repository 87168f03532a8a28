"""The work of `calibrate`: check what was asked, follow the board, fit, report and write."""

import math
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pathlib import Path

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from capture.addresses import without_secrets
from capture.calibration import filming, fitting
from capture.calibration.board import Board
from capture.calibration.camera import CalibratedCamera
from capture.calibration.files import read_lenses
from capture.calibration.writing import cameras_toml
from capture.files.patterns import expanded
from capture.sources import is_file, phone_number
from formats.atomic import atomic_write, check_output
from hanim_live.overwriting import Guard
from hanim_live.progress import progress_bar
from hanim_live.terminal import say
from humanoid.errors import HanimLiveError, printable

MAX_SOURCES = 64
# Errors as shares of the picture's long side: 1.5 and 5 px at 1280.
POOR_ERROR, USELESS_ERROR = 0.0012, 0.004


def calibrate_sources(
    typed: list[str],
    out: Path,
    board: Board,
    lens_files: list[Path],
    duration_s: float,
    guard: Guard,
    serving: AbstractContextManager[None] | None = None,
) -> None:
    """`serving` is entered once nothing is left to refuse."""
    sources = [source for text in typed for source in expanded(text)]
    _check(sources, out)
    guard = replace(guard, inputs=(*guard.inputs, *map(Path, filter(is_file, sources))))
    guard.check(out)
    names = _names(sources)
    lenses = _lenses(lens_files, names)
    with serving or nullcontext(), progress_bar() as report:
        if is_file(sources[0]):
            footage = filming.from_videos([Path(source) for source in sources], names, board, report)
        else:
            live = [int(source) if source.isdecimal() else source for source in sources]
            footage = filming.from_cameras(live, names, board, duration_s, report)
        report("Fitting", None)
        results = fitting.calibrate(footage, lenses)
    worst = max(results, key=_error_share)
    if not _error_share(worst) <= USELESS_ERROR:
        raise HanimLiveError(_advice(worst))
    with guard.writing(out), atomic_write(out) as temporary:
        text = cameras_toml([result.camera for result in results], [result.error_px for result in results])
        temporary.write_bytes(text.encode())
    Console().print(_table(results))
    for result in results:
        if _error_share(result) > POOR_ERROR:
            say(_advice(result))
    say(f"Wrote {out}")


def _check(sources: list[str], out: Path) -> None:
    check_output(out, ".toml")
    if len({is_file(source) for source in sources}) > 1:
        raise HanimLiveError("Videos and live cameras cannot show the same moments. Name only one kind.")
    if len(sources) > MAX_SOURCES or len(set(sources)) < len(sources):
        raise HanimLiveError(f"Name each camera once, and at most {MAX_SOURCES} of them.")
    for source in filter(is_file, sources):
        if not Path(source).is_file():
            problem = "is not a file" if Path(source).exists() else "does not exist"
            raise HanimLiveError(f"{without_secrets(source)} {problem}. Name a video from each camera.")


def _names(sources: list[str]) -> list[str]:
    """A stream is named by its place in the list, as its address may hold a password."""
    names = [
        printable(Path(source).stem)
        if is_file(source)
        else f"cam_{source}"
        if source.isdecimal()
        else f"phone_{number}"
        if (number := phone_number(source))
        else f"stream_{n}"
        for n, source in enumerate(sources, 1)
    ]
    return [name if names.count(name) == 1 else f"{name}_{n}" for n, name in enumerate(names, 1)]


def _lenses(files: list[Path], names: list[str]) -> Sequence[CalibratedCamera | None]:
    """By name, or else in order. Cameras that the files do not name are measured."""
    lenses = [lens for file in files for lens in read_lenses(file)]
    by_name = {lens.name: lens for lens in lenses}
    if len(lenses) == len(names) and not by_name.keys() >= set(names):
        return lenses
    if lenses and not by_name.keys() & set(names):
        raise HanimLiveError(
            f"--lenses has {', '.join(by_name)}, but the sources are {', '.join(names)}. "
            "Give as many lenses as sources, or name them alike."
        )
    return [by_name.get(name) for name in names]


def _error_share(result: fitting.Result) -> float:
    return result.error_px / max(result.camera.size_px)


def _advice(result: fitting.Result) -> str:
    return (
        f"Camera {result.camera.name} misses the board's corners by {result.error_px:.1f} px. Film again with a flat "
        "board, moved slowly, and the camera fixed, unmirrored and without zoom or stabilisation; check any --lenses."
    )


def _table(results: list[fitting.Result]) -> Table:
    headings = "Error", "Pictures", "Stray corners", "View", "From first", "Clock"
    table = Table("Camera", *(Column(heading, justify="right") for heading in headings), box=None)
    for camera, error_px, pictures, strays, offset_s in results:
        view_deg = math.degrees(2 * math.atan(max(camera.size_px) / 2 / camera.matrix[0, 0]))
        distance_m = math.dist(camera.position_m, results[0].camera.position_m)
        measures = f"{view_deg:.0f}°", f"{distance_m:.3f} m", f"{offset_s:+.3f} s"
        table.add_row(Text(camera.name), f"{error_px:.2f} px", str(pictures), str(strays), *measures)
    return table
