"""Caliscope's record of when each frame of its videos was taken, on one clock."""

import csv
import re
from pathlib import Path

import numpy as np

from humanoid.arrays import Floats
from humanoid.errors import HanimLiveError

_FILE_NAMES = ("timestamps.csv", "frame_time_history.csv")  # The second is the older.


def recorded_times_s(videos: list[Path]) -> list[Floats] | None:
    """The times of each video's frames, or None unless one file beside them has those of all."""
    folder, names = videos[0].parent, [re.fullmatch(r"(?:cam|port)_(\d+)", video.stem.lower()) for video in videos]
    path = next((folder / name for name in _FILE_NAMES if (folder / name).is_file()), None)
    if path is None or not all(names) or any(video.parent != folder for video in videos):
        return None
    times_s: dict[int, list[float]] = {int(name[1]): [] for name in names if name}
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        rows = csv.DictReader(file)
        try:
            for row in rows:
                if any(row.values()):
                    camera = int(row["cam_id"] if "cam_id" in row else row["port"])
                    times_s.get(camera, []).append(float(row["frame_time"]))
        except (KeyError, TypeError, ValueError, csv.Error) as error:
            raise HanimLiveError(
                f"{path}, line {rows.line_num}, has no cam_id and frame_time between commas. "
                "Mend it, or move it away to have the videos timed by the board's motion."
            ) from error
    is_whole = len(times_s) == len(videos) and all(each and np.isfinite(each).all() for each in times_s.values())
    return [np.sort(each) for each in times_s.values()] if is_whole else None
