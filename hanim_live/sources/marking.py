"""Marks each frame with how its capture went, and sums the marks up in sentences."""

import math
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple, Protocol

import numpy as np

from hanim_live.sources.guesses import made_up_frames
from humanoid import rotations
from humanoid.arrays import Bools, Floats
from humanoid.errors import listed
from humanoid.layouts import Layout
from humanoid.marks import CAMERA_MOVES, CUT, MARK_COUNT, TILT_DEG, UNSURE, Marks
from humanoid.observation import Observation

SURE = 0.6  # The mean confidence of the limbs' points, of those that are in the picture.
SHORTEST_UNSURE_S = 0.3
NOTABLE_TILT_DEG = 15  # Cameras on tripods and desks are often tilted by less.
_LIMB_POINTS = "shoulder", "elbow", "wrist", "hip", "knee", "ankle"
_UP = np.array([0.0, 1.0, 0.0])


class Marked(Protocol):
    """A `Motion`, or an `Account`."""

    @property
    def times_s(self) -> Floats: ...
    @property
    def measured(self) -> Bools: ...
    @property
    def marks(self) -> Marks | None: ...


class Account(NamedTuple):
    times_s: Floats
    measured: Bools
    marks: Marks


class Logbook:
    """Of one person's observations, in order. It keeps a few numbers of each."""

    def __init__(self) -> None:
        self._rows: list[tuple[float, int, bool, bool, bool]] = []

    def note(self, seen: Observation) -> Observation:
        if seen.time_s > (self._rows[-1][0] if self._rows else -math.inf):
            is_up_known = seen.up is not None or seen.layout.is_surveyed
            self._rows.append((seen.time_s, seen.shot.number, seen.shot.is_moving, _is_unsure(seen), is_up_known))
        return seen

    def marks(self, times_s: Floats, is_doubted: Bools, sensor_turns: Floats | None = None) -> Marks:
        """For frames at some of the times that were noted, and which of them the learned model doubts.

        The turns go from the sensor's space to the stage.
        """
        rows = np.array(self._rows)
        rows = rows[rows[:, 0].searchsorted(times_s).clip(max=len(rows) - 1)]
        _, shots, is_moving, is_unsure, is_up_known = rows.T
        marks = np.zeros((len(times_s), MARK_COUNT), np.uint8)
        marks[1:, CUT], marks[:, CAMERA_MOVES] = np.diff(shots) != 0, is_moving
        for first, last in _stretches((is_unsure > 0) | is_doubted):
            marks[first : last + 1, UNSURE] = times_s[last] - times_s[first] >= SHORTEST_UNSURE_S
        if sensor_turns is not None:
            tilts_deg = np.degrees(np.arccos(rotations.rotate(sensor_turns, _UP)[:, 1].clip(-1, 1))).round()
            marks[:, TILT_DEG] = np.where((tilts_deg >= NOTABLE_TILT_DEG) & (is_up_known == 0), tilts_deg, 0)
        return marks


def how_it_went(everyone: Mapping[int, Marked]) -> list[str]:
    """A sentence each for the frames that were made up, the cuts, the camera's motion, its tilt and any doubt."""
    notes = made_up_frames({person: one.measured for person, one in everyone.items()})
    marked = {person: (one.times_s, one.marks) for person, one in everyone.items() if one.marks is not None}
    if not marked:
        return notes
    times_s, marks = max(marked.values(), key=lambda pair: len(pair[0]))
    if len(cuts_s := times_s[marks[:, CUT] > 0]):
        count = "a cut" if len(cuts_s) == 1 else f"{len(cuts_s)} cuts"
        notes.append(f"It has {count}, at {listed([f'{at_s:.1f} s' for at_s in cuts_s])}, where the motion was joined.")
    if marks[:, CAMERA_MOVES].any():
        notes.append(f"The camera moved {_when(times_s, marks[:, CAMERA_MOVES] > 0)}, so travel is an estimate.")
    if np.count_nonzero(tilts_deg := marks[:, TILT_DEG]) > len(marks) / 10:
        tilt_deg = np.median(tilts_deg[tilts_deg > 0])
        notes.append(f"The sensor was taken to be tilted by {tilt_deg:.0f}°; --up states which way is up.")
    for person, (times_s, marks) in marked.items():
        if marks[:, UNSURE].any():
            of_whom = f" of person {person}" * (len(marked) > 1)
            notes.append(f"Tracking{of_whom} had low confidence {_when(times_s, marks[:, UNSURE] > 0)}.")
    return notes


def _when(times_s: Floats, is_on: Bools) -> str:
    spans_s = times_s[_stretches(is_on)]
    if is_on.mean() > 0.9:
        return "throughout"
    if len(spans_s) == 1:
        return "from {:.1f} to {:.1f} s".format(*spans_s[0])
    return f"for {np.diff(spans_s).sum():.1f} s in {len(spans_s)} stretches, the first at {spans_s[0, 0]:.1f} s"


def _stretches(is_on: Bools) -> list[list[int]]:
    """The first and the last frame of each."""
    edges = np.flatnonzero(np.diff(is_on, prepend=False, append=False)).reshape(-1, 2)
    return [[int(first), int(after) - 1] for first, after in edges]


def _is_unsure(seen: Observation) -> bool:
    points = _limb_points(seen.layout)
    confidence = seen.confidence[points]
    is_shown = confidence > 0
    if seen.camera:
        is_shown &= (
            (seen.pixels[points] >= 0) & (seen.pixels[points] <= (seen.camera.width_px, seen.camera.height_px))
        ).all(1)
    return bool(confidence @ is_shown < SURE * np.count_nonzero(is_shown))


@cache
def _limb_points(layout: Layout) -> list[int]:
    return [at for at, name in enumerate(layout.points) if name[2:] in _LIMB_POINTS]
