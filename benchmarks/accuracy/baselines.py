"""What others make of the same videos, to be scored as our result is."""

from pathlib import Path

import numpy as np

import hanim_live
from benchmarks.accuracy.data import MANIFEST, Data
from benchmarks.accuracy.trajectories import Trajectories
from benchmarks.accuracy.truth import RATE_HZ, read_opensim

PUBLISHED = {"WHAM": "sample_wham.json", "OpenCap Monocular": "sample_mono.json"}


def raw_landmarks(take: Path) -> Trajectories:
    """MediaPipe's world landmarks, unsmoothed. They are relative to the hips, so the body never travels.

    A frame in which no body was found repeats the nearest one in which one was.
    """
    frames = list(hanim_live.observe(take))
    all_s = np.array([frame.time_s for frame in frames]) - frames[0].time_s
    found = np.flatnonzero([np.isfinite(frame.positions_m).all() for frame in frames])
    times_s = np.linspace(0, all_s[-1], len(all_s))
    nearest = np.rint(np.interp(times_s, all_s[found], np.arange(len(found)))).astype(int)
    points_m = np.stack([frames[number].positions_m for number in found[nearest]], axis=1)
    return Trajectories(times_s, dict(zip(frames[0].layout.points, points_m, strict=True)))


def published_results(data: Data, clip: str, end_s: float) -> dict[str, Trajectories]:
    """Two research systems' output, which comes with the marker clips and shares the markers' clock."""
    times_s, delay_s = np.arange(round(end_s * RATE_HZ) + 1) / RATE_HZ, MANIFEST["clips"][clip]["delay_s"]
    return {
        system: read_opensim(data.file(f"{clip}/{name}"), delay_s).interpolated(times_s)
        for system, name in PUBLISHED.items()
    }
