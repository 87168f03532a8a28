"""Undo swapped labels, drop stray points and fill gaps, from the distances that markers keep to their neighbours."""

import warnings
from collections.abc import Iterator

import numpy as np

from capture.files.markers.continuity import relabel
from capture.files.markers.rigid import carry
from capture.files.markers.tracks import Tracks
from capture.notes import Say, counted
from humanoid.arrays import Bools, Floats, Ints
from humanoid.joints import opposite

_NEIGHBOURS = 5
_SAMPLED_FRAMES = 400
_PLAY_M = 0.012  # How far skin moves a marker, beyond what was measured of each pair.
_FAR = 3.0  # A distance that is off by this many times its play counts as wholly wrong.
_SUSPECT = 0.4  # The share of wrong distances from which a marker is doubted.
_CLEAR_GAIN = 0.35  # By how much, for each marker, another labelling must be better.
_RIGID_M = 0.012  # Markers whose distance varies less than this are taken to share a bone.
_LONGEST_BRIDGE_S = 0.25
_PASSES = 3
_FEWEST_FOR_STRAYS = 8  # In a smaller set, every neighbour of a marker may be on another bone.
_LIMBS = (
    ("malleolus", "calcaneus", "tarsal", "foot", "toe", "talus", "ankle"),
    ("malleolus", "calcaneus", "tarsal", "foot", "toe", "talus", "ankle", "calf", "femoral", "knee", "thigh"),
    ("styloid", "wrist", "hand"),
    ("styloid", "wrist", "hand", "forearm", "humeral", "elbow", "upperarm"),
)


class _Shape:
    """Each marker's steadiest neighbours. Until the labels are right, they must be so for most of the take."""

    def __init__(self, points_m: Floats, *, labels_are_right: bool) -> None:
        sample_m = points_m[:: max(len(points_m) // _SAMPLED_FRAMES, 1)]
        distances_m = np.linalg.norm(sample_m[:, :, None] - sample_m[:, None], axis=-1)
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # Two may never be seen together.
            usual_m = np.nanmedian(distances_m, axis=0)
            off_m = np.abs(distances_m - usual_m)
            spread_m = np.sqrt(np.nanmean(off_m**2, axis=0)) if labels_are_right else 1.5 * np.nanmedian(off_m, axis=0)
        varies_m = np.nan_to_num(spread_m, nan=np.inf)
        np.fill_diagonal(varies_m, np.inf)
        # In someone who stands still every distance is steady, and then the nearest are the likeliest to stay so.
        ranks = varies_m + 0.02 * np.nan_to_num(usual_m)
        self.neighbours: Ints = np.argsort(ranks, axis=1)[:, : min(_NEIGHBOURS, len(ranks) - 1)]
        self.usual_m: Floats = np.take_along_axis(usual_m, self.neighbours, axis=1)
        self.varies_m: Floats = np.take_along_axis(varies_m, self.neighbours, axis=1)

    def wrongness(self, points_m: Floats, markers: Ints) -> Floats:
        """From 0 to 1, (frames, markers). A missing marker or neighbour is not wrong."""
        apart_m = np.linalg.norm(points_m[:, markers, None] - points_m[:, self.neighbours[markers]], axis=-1)
        off = np.abs(apart_m - self.usual_m[markers]) / (_FAR * (_PLAY_M + 2 * self.varies_m[markers]))
        share: Floats = np.nansum(np.minimum(off, 1) ** 2, axis=-1) / np.maximum(np.isfinite(off).sum(axis=-1), 1)
        return share

    def suspects(self, points_m: Floats, share: float) -> Bools:
        each = [self.wrongness(points_m, np.array([marker]))[:, 0] > share for marker in range(len(self.neighbours))]
        return np.stack(each, axis=1)


def mended(tracks: Tracks, times_s: Floats, say: Say) -> Tracks:
    names, points_m = list(tracks), np.stack(list(tracks.values()), axis=1)
    was_swapped = relabel(points_m)
    shape = _Shape(points_m, labels_are_right=False)
    for _ in range(_PASSES):
        swapped = _undo_swaps(points_m, names, shape)
        was_swapped |= swapped
        if not swapped.any():
            break
    if was_swapped.any():
        say(f"Swapped labels were put back in {was_swapped.sum()} frames.")
    if len(names) >= _FEWEST_FOR_STRAYS and (is_stray := shape.suspects(points_m, 2 * _SUSPECT)).any():
        points_m[is_stray] = np.nan
        say(f"{counted(int(is_stray.sum()), 'stray point')} dropped.")
    measured_m, shape = points_m.copy(), _Shape(points_m, labels_are_right=True)
    for marker in range(len(names)):
        companions = shape.neighbours[marker][shape.varies_m[marker] < _RIGID_M]
        _fill_gaps(points_m[:, marker], measured_m[:, companions], times_s)
    if filled := int((np.isnan(measured_m) & ~np.isnan(points_m)).any(axis=(0, 2)).sum()):
        say(f"{counted(filled, 'marker')} hidden at times and filled in.")
    return dict(zip(names, points_m.swapaxes(0, 1), strict=True))


def _exchanges(names: list[str], suspects: Bools, is_missing: Bools) -> Iterator[tuple[Ints, Ints, Ints]]:
    """Two lists of markers that may have changed places, and the frames in which they may have."""
    for words in _LIMBS:
        paired = [name for name in names if name.startswith("l_") and _other_side(name) in names]
        if limb := [name for name in paired if any(word in name for word in words)]:
            left, right = (np.array([names.index(n) for n in side]) for side in (limb, map(_other_side, limb)))
            yield left, right, np.flatnonzero(suspects.any(axis=1))
    is_open = suspects | is_missing
    for one in np.flatnonzero(suspects.any(axis=0)):
        for other in np.flatnonzero(is_open[suspects[:, one]].any(axis=0)):
            if other != one:
                yield np.array([one]), np.array([other]), np.flatnonzero(suspects[:, one] & is_open[:, other])


def _other_side(name: str) -> str:
    """A cluster's label has its side too, as in `l_thigh:lthi`."""
    segment, colon, label = name.partition(":")
    return (
        opposite(segment)
        + colon
        + (label.replace("left", "right", 1) if "left" in label else colon and "r" + label[1:])
    )


def _undo_swaps(points_m: Floats, names: list[str], shape: _Shape) -> Bools:
    suspects, changed = shape.suspects(points_m, _SUSPECT / 4), np.zeros(len(points_m), bool)
    for ones, others, frames in _exchanges(names, suspects, np.isnan(points_m[..., 0])):
        both, trial_m = np.concatenate([ones, others]), points_m[frames]
        before = shape.wrongness(trial_m, both).sum(axis=1)
        trial_m[:, both] = trial_m[:, np.concatenate([others, ones])]
        after = shape.wrongness(trial_m, both).sum(axis=1)
        is_better = (before - after > _CLEAR_GAIN) & (after < 0.3 * before)
        points_m[frames[is_better]], changed[frames[is_better]] = trial_m[is_better], True
    return changed


def _fill_gaps(path_m: Floats, companions_m: Floats, times_s: Floats) -> None:
    """Carry the marker along with others on its bone, from both ends of the gap. Failing that, bridge a short gap."""
    seen, missing = np.flatnonzero(np.isfinite(path_m[:, 0])), np.flatnonzero(np.isnan(path_m[:, 0]))
    if not len(seen) or not len(missing):
        return
    following = np.searchsorted(seen, missing)
    before, after = seen[np.maximum(following - 1, 0)], seen[np.minimum(following, len(seen) - 1)]
    gap_s = (times_s[after] - times_s[before])[:, None]
    share = np.clip((times_s[missing] - times_s[before])[:, None] / np.maximum(gap_s, 1e-9), 0, 1)
    straight_m = path_m[before] + share * (path_m[after] - path_m[before])
    filled_m = np.where((gap_s > 0) & (gap_s <= _LONGEST_BRIDGE_S), straight_m, np.nan)
    if companions_m.shape[1] >= 3:
        early_m, late_m = (carry(companions_m[end], companions_m[missing], path_m[end]) for end in (before, after))
        for estimate_m in early_m, late_m, early_m + share * (late_m - early_m):
            filled_m = np.where(np.isfinite(estimate_m), estimate_m, filled_m)
    path_m[missing] = filled_m
