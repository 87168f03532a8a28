"""Groups of markers that move as one body."""

import numpy as np

from humanoid.arrays import Floats


def carry(start_m: Floats, end_m: Floats, point_m: Floats) -> Floats:
    """Where a point goes with the rigid motion that best takes one group to another. Groups are (..., markers, 3).

    A marker that is NaN in either is left out, and with fewer than three the result is NaN.
    """
    turn, start_middle_m, end_middle_m = best_motion(start_m, end_m)
    carried_m: Floats = end_middle_m + np.einsum("...ij,...j", turn, point_m - start_middle_m)
    return carried_m


def best_motion(start_m: Floats, end_m: Floats) -> tuple[Floats, Floats, Floats]:
    """Kabsch's rotation matrices, and the middles of both groups."""
    is_shared = np.isfinite(start_m + end_m).all(axis=-1, keepdims=True)
    count = is_shared.sum(axis=-2)
    start_middle_m, end_middle_m = (
        np.where(is_shared, group_m, 0).sum(axis=-2) / np.where(count >= 3, count, np.nan)
        for group_m in (start_m, end_m)
    )
    spread_start_m = np.nan_to_num(np.where(is_shared, start_m - start_middle_m[..., None, :], 0))
    spread_end_m = np.nan_to_num(np.where(is_shared, end_m - end_middle_m[..., None, :], 0))
    left, _, right = np.linalg.svd(spread_end_m.swapaxes(-1, -2) @ spread_start_m)
    left[..., 2] *= np.linalg.det(left @ right)[..., None]
    return left @ right, start_middle_m, end_middle_m


def pivot(one_m: Floats, other_m: Floats, guess_m: Floats) -> Floats:
    """The path of the point that is fixed in two groups, each (frames, markers, 3): the centre of their joint.

    A hinge fixes only a line, so the point is drawn a little towards `guess_m`, (frames, 3).
    """
    fullest = np.isfinite(np.concatenate([one_m, other_m], axis=1)).sum(axis=(1, 2)).argmax()
    (one_turn, _, _), (other_turn, _, _) = (best_motion(group_m[fullest], group_m) for group_m in (one_m, other_m))
    one_origin_m, other_origin_m = (carry(group_m[fullest], group_m, np.zeros(3)) for group_m in (one_m, other_m))
    is_whole = np.isfinite(one_origin_m + other_origin_m + guess_m).all(axis=1)
    if not is_whole.any():
        return np.full_like(guess_m, np.nan)
    pull = 0.1  # A joint that turns by less than about this many radians says less than the guess.
    rows = np.concatenate([(one_turn - other_turn)[is_whole], pull * other_turn[is_whole]])
    wanted_m = np.concatenate([(other_origin_m - one_origin_m)[is_whole], pull * (guess_m - other_origin_m)[is_whole]])
    center_m = np.linalg.lstsq(rows.reshape(-1, 3), wanted_m.ravel())[0]
    path_m: Floats = ((one_turn + other_turn) @ center_m + one_origin_m + other_origin_m) / 2
    return path_m
