"""From what each camera saw of the board to calibrated cameras."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from capture.calibration.alone import LoneView, outline_of, view_of
from capture.calibration.board import Board
from capture.calibration.bundle import Corners, adjust
from capture.calibration.camera import CalibratedCamera
from capture.calibration.filming import Footage
from capture.calibration.linking import placements, rigid_fit
from capture.calibration.track import spread_out
from humanoid.arrays import Floats

MOMENTS_A_CAMERA = 50  # Of those that it shares, and as many again of all that it saw.
STRAY_PX, STRAY_MEDIANS = 5.0, 10.0  # A corner that misses by more than both was mistaken for another.
_LEVEL_WEIGHT = 30.0  # Cameras are often aimed up or down, and seldom roll.


class Result(NamedTuple):
    camera: CalibratedCamera
    error_px: float  # The root mean square of the distances from corners to their projections.
    pictures: int
    stray_corners: int  # Left out of the error.
    offset_s: float  # What its clock shows when the first camera's shows zero.


def calibrate(footage: Footage, lenses: Sequence[CalibratedCamera | None]) -> list[Result]:
    """A lens that is given is kept. The room has +Z about up, and its origin where the board was on average."""
    board = footage.board
    views = [view_of(track, board, lens) for track, lens in zip(footage.tracks, lenses, strict=True)]
    placed = placements(views, footage.most_offset_s)
    cameras = [
        replace(view.lens, rotation=place.rotation, translation_m=place.translation_m)
        for view, place in zip(views, placed, strict=True)
    ]
    offsets_s = np.array([place.offset_s for place in placed])
    for _ in range(2):  # The second time, the pictures are paired by the finer offsets of the first.
        times_s = _moments_s(views, offsets_s)[None] + offsets_s[:, None]
        seen = [_corners(view, board, own_s) for view, own_s in zip(views, times_s, strict=True)]
        poses = _poses(views, cameras, board, times_s)
        cameras, lags_s, poses, misses_px = adjust(cameras, [view.is_lens_known for view in views], poses, seen)
        offsets_s = offsets_s + lags_s
    results = []
    for camera, corners, misses, offset_s in zip(_upright(cameras, poses), seen, misses_px, offsets_s, strict=True):
        kept = misses[misses <= max(STRAY_PX, STRAY_MEDIANS * float(np.median(misses)))]
        error_px, pictures = float(np.sqrt(np.mean(kept**2))), len(set(corners.moments))
        results.append(Result(camera, error_px, pictures, len(misses) - len(kept), float(offset_s)))
    return results


def _moments_s(views: list[LoneView], offsets_s: Floats) -> Floats:
    """On the first camera's clock. Each is the time of a picture in which the board was located."""
    moments_s = np.empty(0)
    for view, offset_s in zip(views, offsets_s, strict=True):
        own_s = view.track.times_s[~np.isnan(view.outline_m[:, 0, 0])] - offset_s
        is_seen = [
            ~np.isnan(other.track.at(own_s + theirs_s, other.outline_m[:, 0, 0])[0])
            for other, theirs_s in zip(views, offsets_s, strict=True)
        ]
        for times_s in (own_s[np.sum(is_seen, axis=0) > 1], own_s):
            chosen_s = times_s[spread_out(len(times_s), MOMENTS_A_CAMERA)]
            is_new = np.abs(chosen_s[:, None] - moments_s).min(axis=1, initial=np.inf) > view.track.frame_s / 2
            moments_s = np.r_[moments_s, chosen_s[is_new]]
    return moments_s


def _corners(view: LoneView, board: Board, times_s: Floats) -> Corners:
    track = view.track
    pixels, velocities = track.at(times_s, track.pixels)
    moments, numbers = np.nonzero(~np.isnan(pixels[..., 0]))
    is_from_behind = track.at(times_s, track.is_from_behind.astype(float))[0][moments, None] > 0.5
    on_board_m = np.where(is_from_behind, board.corners_m(True)[numbers], board.corners_m()[numbers])
    return Corners(moments, on_board_m, pixels[moments, numbers], velocities[moments, numbers])


def _poses(views: list[LoneView], cameras: list[CalibratedCamera], board: Board, times_s: Floats) -> Floats:
    """The board's rotation vector and position at each moment, as the cameras that see it agree."""
    outlines_m = [
        (view.track.at(own_s, view.outline_m)[0] - camera.translation_m) @ camera.rotation
        for view, camera, own_s in zip(views, cameras, times_s, strict=True)
    ]
    fits = (rigid_fit(outline_of(board), outline_m) for outline_m in np.nanmedian(outlines_m, axis=0))
    return np.array([[*Rotation.from_matrix(rotation).as_rotvec(), *position_m] for rotation, position_m in fits])


def _upright(cameras: list[CalibratedCamera], poses: Floats) -> list[CalibratedCamera]:
    """Up is across the pictures' rows, and towards their tops."""
    rights, downs = (np.array([camera.rotation[axis] for camera in cameras]) for axis in (0, 1))
    up = np.linalg.solve(np.eye(3) + _LEVEL_WEIGHT * rights.T @ rights, -downs.mean(axis=0) - 1e-3 * downs[0])
    from_room = Rotation.align_vectors([up, rights[0]], [[0, 0, 1], [1, 0, 0]], [np.inf, 1])[0].as_matrix()
    origin_m = poses[:, 3:].mean(axis=0)
    return [
        replace(each, rotation=each.rotation @ from_room, translation_m=each.rotation @ origin_m + each.translation_m)
        for each in cameras
    ]
