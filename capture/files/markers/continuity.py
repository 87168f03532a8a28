"""Follow each marker through jumps of its label, and give it the label that it had for longest."""

import numpy as np

from humanoid.arrays import Bools, Floats, Ints

_JUMP_M = 0.025  # From where a marker's speed would have taken it.
_CLEARLY_NEARER = 0.35


def relabel(points_m: Floats) -> Bools:
    """Changes (frames, markers, 3) in place, and returns the frames that it changed."""
    if not (sources := _sources(points_m)):
        return np.zeros(len(points_m), bool)
    paths, labels = _paths(points_m, sources), np.arange(points_m.shape[1])
    pairs, counts = np.unique(paths * len(labels) + labels, return_counts=True)
    pairs = pairs[counts.argsort(kind="stable")]
    usual_label = np.zeros(paths.max() + 1, int)
    for path, label in zip(*np.divmod(pairs, len(labels)), strict=True):
        usual_label[path] = label
    wanted = usual_label[paths]
    changed: Bools = (wanted != labels).any(axis=1) & (np.sort(wanted, axis=1) == labels).all(axis=1)
    points_m[changed] = np.take_along_axis(points_m[changed], wanted[changed].argsort(axis=1)[..., None], axis=1)
    return changed


def _sources(points_m: Floats) -> dict[int, Ints]:
    """For the frames in which labels jumped, the label that each point had in the frame before."""
    from scipy.optimize import linear_sum_assignment

    sources: dict[int, Ints] = {}
    labels, is_surprise = np.arange(points_m.shape[1]), np.linalg.norm(np.diff(points_m, 2, axis=0), axis=-1) > _JUMP_M
    for frame in (np.flatnonzero(is_surprise.sum(axis=1) > 1) + 2).tolist():
        expected_m = 2 * points_m[frame - 1] - points_m[frame - 2, sources.get(frame - 1, labels)]
        jumped = np.flatnonzero(np.linalg.norm(points_m[frame] - expected_m, axis=1) > _JUMP_M)
        apart_m = np.linalg.norm(points_m[frame, jumped, None] - expected_m[jumped], axis=-1)
        own, others = linear_sum_assignment(apart_m)
        if apart_m[own, others][own != others].sum() < _CLEARLY_NEARER * apart_m[own, own][own != others].sum():
            sources[frame] = labels.copy()
            sources[frame][jumped] = jumped[others]
    return sources


def _paths(points_m: Floats, sources: dict[int, Ints]) -> Ints:
    """A number for each unbroken path, (frames, markers). A gap counts as a path of its own."""
    is_missing = np.isnan(points_m[..., 0])
    begins = np.diff(is_missing, axis=0, prepend=~is_missing[:1])
    paths, count = np.zeros(is_missing.shape, int), 0
    events = sorted({*np.flatnonzero(begins.any(axis=1)).tolist(), *sources})
    for frame, until in zip(events, [*events[1:], len(paths)], strict=True):
        now = paths[frame - 1, sources.get(frame, slice(None))].copy()
        now[begins[frame]] = np.arange(count, count := count + begins[frame].sum())
        paths[frame:until] = now
    return paths
