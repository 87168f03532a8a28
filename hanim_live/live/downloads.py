"""Turns a recorded take into the file that the page asks for."""

import asyncio
import os
import sys
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

from hanim_live.bundles import bundled
from hanim_live.export import FORMATS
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
                avatar = [] if figure is self._figures.built_in else ["--avatar", str(_saved(figure, Path(folder)))]
                await _convert(take.resolve(), out, avatar)
                return await asyncio.to_thread(bundled, file_name, sorted(out.parent.iterdir()))


def _saved(figure: ServedFigure, folder: Path) -> Path:
    """The figure as it was read, since a dropped one has no file and a named one may have changed."""
    for name, content in {**figure.textures, "figure.x3d": figure.x3d}.items():
        (folder / Path(name).name).write_bytes(content)
    return folder / "figure.x3d"


async def _convert(take: Path, out: Path, options: list[str]) -> None:
    # -P keeps the user's own modules, in the working folder, from standing in for ours.
    command: list[str | Path] = [
        sys.executable,
        "-P",
        "-X",
        "utf8",
        "-m",
        "hanim_live",
        "convert",
        take,
        "-o",
        out,
        *options,
    ]
    silent = asyncio.subprocess.DEVNULL
    process = await asyncio.create_subprocess_exec(
        *command, stdin=silent, stdout=silent, stderr=asyncio.subprocess.PIPE
    )
    try:
        _, complaint = await process.communicate()
    finally:
        if process.returncode is None:
            process.kill()
            await process.wait()
    if process.returncode:
        last_line = complaint.decode(errors="replace").strip().rpartition("\n")[2]
        raise HanimLiveError(last_line or f"The export was cut short. Try: hanim-live convert {take} -o {out.name}")
