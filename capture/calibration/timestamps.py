"""Caliscope's record of when each frame of its videos was taken, on one clock."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from humanoid.arrays import Floats
from humanoid.errors import HanimLiveError

MAX_BYTES = 256 << 20  # Two hours of sixteen cameras at 60 Hz.
LATEST_S = 1e11  # Unix time is far below this.
_FILE_NAMES = ("timestamps.csv", "frame_time_history.csv")  # The second is the older.
_CURE = "Mend it, or move it away to have the videos timed by the board's motion."


def recorded_times_s(videos: list[Path]) -> list[Floats] | None:
    """The times of each video's frames, or None unless one file beside them has those of all."""
    folder, names = videos[0].parent, [re.fullmatch(r"(?:cam|port)_(\d+)", video.stem.lower()) for video in videos]
    path = next((folder / name for name in _FILE_NAMES if (folder / name).is_file()), None)
    if path is None or not all(names) or any(video.parent != folder for video in videos):
        return None
    if path.stat().st_size > MAX_BYTES:
        raise HanimLiveError(f"{path} is over {MAX_BYTES >> 20} MB. {_CURE}")
    times_s: dict[float, list[float]] = {int(name[1]): [] for name in names if name}
    for camera, time_s in _rows(path):
        times_s.get(camera, []).append(time_s)
    is_whole = len(times_s) == len(videos) and all(times_s.values())
    return [np.sort(each) for each in times_s.values()] if is_whole else None


def _rows(path: Path) -> Iterator[tuple[float, float]]:
    """A spreadsheet may have saved them again, with another separator and decimal commas."""
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        head = file.read(1000)
        file.seek(0)
        lines = csv.reader(file, delimiter=next((mark for mark in ";\t" if mark in head), ","), skipinitialspace=True)
        rows = filter(any, ([cell.strip().lower() for cell in cells] for cells in lines))
        try:
            header = next(rows, [])
            for row in rows:
                cells = dict(zip(header, row, strict=False))
                camera, time_s = cells["cam_id" if "cam_id" in cells else "port"], cells["frame_time"].replace(",", ".")
                if not abs(float(time_s)) < LATEST_S:
                    raise ValueError
                yield float(camera), float(time_s)
        except (KeyError, ValueError, csv.Error) as error:
            problem = "has no cam_id and frame_time as numbers under those headings"
            raise HanimLiveError(f"{path}, line {lines.line_num}, {problem}. {_CURE}") from error
