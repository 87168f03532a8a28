"""Finds the ranges of a motion that loop best."""

from typing import NamedTuple

import numpy as np

from humanoid.arrays import Floats, Ints
from humanoid.edits.frames import HORIZONTAL, step_s
from humanoid.edits.reaching import placed
from humanoid.edits.timing import loop_overlap
from humanoid.errors import HanimLiveError
from humanoid.joints import ARMS, LEGS
from humanoid.motion import Motion

_COMPARED = "humanoid_root", "skullbase", *(joint for limb in ARMS + LEGS for joint in limb)
_SHORTEST_S = 0.6  # About one stride of a run.
_DISTINCT_S = 0.5  # Ranges whose ends are both nearer than this are one offer.
_MOST_TRIED = 1500  # A longer motion is searched at so many frames, and then more finely around the best.
_UNSEEN_M = 0.005  # Neither a mismatch nor a movement smaller than this decides anything.
_OFFERS = 5


class LoopPoints(NamedTuple):
    """The range for a `loop` edit, and how far apart the joints are, on average, in the two ends that it blends."""

    start_s: float
    end_s: float
    mismatch_m: float


def loop_points(motion: Motion, blend_s: float = 0.5) -> list[LoopPoints]:
    """The best first. A mismatch counts against the movement within its range, or standing still would always win."""
    step, overlap = step_s(motion), loop_overlap(motion, blend_s)
    shortest, count = max(round(_SHORTEST_S / step), overlap), len(motion) - overlap + 1
    if count <= shortest:
        raise HanimLiveError("The motion is too short to look for loop points. Loop all of it, or blend less.")
    joints = [motion.skeleton.names.index(name) for name in _COMPARED if name in motion.skeleton.names] or [0]
    poses_m = np.hstack([placed(motion, joint)[0] - motion.translations_m * HORIZONTAL for joint in joints])
    poses_m = (poses_m - poses_m.mean(axis=0)) / np.sqrt(len(joints))
    sums_m, squares_m2 = np.cumsum(poses_m, axis=0), np.cumsum((poses_m**2).sum(axis=1))
    sampled = np.linspace(0, overlap - 1, 3).round().astype(int)

    def judged(openings: Ints, closings: Ints) -> tuple[Floats, Floats]:
        """(openings, closings) scores and mismatches, for blends that begin at those frames."""
        ours, theirs = (poses_m[frames[:, None] + sampled].reshape(len(frames), -1) for frames in (openings, closings))
        mismatches_m = np.sqrt(_squared_distances(ours, theirs) / len(sampled))
        lengths = closings - openings[:, None]
        counts = lengths.clip(min=1)
        means_m2 = _squared_distances(sums_m[openings], sums_m[closings]) / counts**2
        spreads_m = np.sqrt(((squares_m2[closings] - squares_m2[openings, None]) / counts - means_m2).clip(min=0))
        scores = (mismatches_m + _UNSEEN_M) / (spreads_m + _UNSEEN_M)
        return np.where(lengths >= shortest, scores, np.inf), mismatches_m

    stride = -(-count // _MOST_TRIED)
    tried, apart = np.arange(0, count, stride), max(_DISTINCT_S / step, 2 * stride)
    scores, offers = judged(tried, tried)[0], list[tuple[float, LoopPoints]]()
    while len(offers) < _OFFERS and np.isfinite(scores.min()):
        rough = [tried[index] for index in np.unravel_index(scores.argmin(), scores.shape)]
        scores[np.ix_(*(np.abs(tried - frame) <= apart for frame in rough))] = np.inf
        openings, closings = (np.arange(max(frame - stride + 1, 0), min(frame + stride, count)) for frame in rough)
        fine, mismatches_m = judged(openings, closings)
        row, column = np.unravel_index(fine.argmin(), fine.shape)
        start_s, end_s = (round(float(frame * step), 4) for frame in (openings[row], closings[column] + overlap - 1))
        offers.append((float(fine[row, column]), LoopPoints(start_s, end_s, float(mismatches_m[row, column]))))
    return [points for _, points in sorted(offers)]


def _squared_distances(rows: Floats, others: Floats) -> Floats:
    squares: Floats = (rows**2).sum(axis=1)[:, None] + (others**2).sum(axis=1) - 2 * rows @ others.T
    return squares.clip(min=0)
