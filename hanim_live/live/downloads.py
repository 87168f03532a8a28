"""Turns a recorded take into the file that the page asks for."""

import asyncio
import os
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

from hanim_live.archive.job import Job, Outcome, converting, this_program
from hanim_live.conversion import Conversion
from hanim_live.export import FORMATS, bundled
from hanim_live.worker import Worker, WorkerLostError
from humanoid.errors import HanimLiveError
from stream.figures import Figures, ServedFigure


class Downloads:
    """Runs `convert` in a process of its own, so that solving a long take never holds up the live figure."""

    def __init__(self, figures: Figures) -> None:
        self._figures, self._one_at_a_time = figures, asyncio.Lock()

    async def export(self, file_name: str, takes: Iterable[Path]) -> tuple[str, bytes] | None:
        """None unless `file_name` is the name of one of `takes` with the suffix of a format."""
        name, suffix = os.path.splitext(file_name)
        take = next((take for take in takes if take.stem == name), None)
        if take is None or suffix not in FORMATS:
            return None
        figure = self._figures.current
        async with self._one_at_a_time:
            with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
                out = Path(folder, "out", file_name)
                out.parent.mkdir()
                avatar = None if figure is self._figures.built_in else _saved(figure, Path(folder))
                files = await _convert(Conversion(source=take.resolve(), out=out, avatar=avatar))
                return await asyncio.to_thread(bundled, file_name, files)


def _saved(figure: ServedFigure, folder: Path) -> Path:
    """The figure as it was read, since a dropped one has no file and a named one may have changed."""
    for name, content in figure.files.items():
        (folder / Path(name).name).write_bytes(content)
    return folder / next(iter(figure.files))


async def _convert(conversion: Conversion) -> list[Path]:
    worker = await asyncio.to_thread(Worker, converting)
    try:
        outcome: Outcome = await anext(worker.replies(Job(conversion, Path.cwd(), this_program())))
    except WorkerLostError:
        outcome = Outcome(
            [], f"The export was cut short. Try: hanim-live convert {conversion.source} -o {conversion.out.name}"
        )
    finally:
        await asyncio.to_thread(worker.end)
    if not outcome.written:
        raise HanimLiveError(outcome.message)
    return outcome.written
