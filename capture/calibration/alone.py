"""What one camera's view of the board says alone: a rough lens, and where the board was before it."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import Rotation

from capture.calibration.board import Board
from capture.calibration.camera import CalibratedCamera
from capture.calibration.track import BoardTrack, spread_out
from capture.native import loading_native_libraries
from humanoid.arrays import Floats
from humanoid.errors import HanimLiveError

with loading_native_libraries():
    import cv2

LEAST_SIGHTINGS = 8
LEAST_TILT_DEG = 10.0  # A board that always faces one way cannot tell a long lens from a short distance.
_LENS_SIGHTINGS = 30
_ROUGH = (
    cv2.CALIB_USE_INTRINSIC_GUESS
    | cv2.CALIB_FIX_PRINCIPAL_POINT
    | cv2.CALIB_FIX_ASPECT_RATIO
    | cv2.CALIB_ZERO_TANGENT_DIST
    | cv2.CALIB_FIX_K2
    | cv2.CALIB_FIX_K3
)


@dataclass(frozen=True, eq=False)
class LoneView:
    track: BoardTrack
    lens: CalibratedCamera  # At the origin.
    is_lens_known: bool
    outline_m: Floats  # (sightings, 4, 3): `outline_of` the board in the camera's space. NaN where that failed.


def outline_of(board: Board) -> Floats:
    """The outermost four of the inner corners."""
    return board.corners_m()[[0, board.columns - 2, -1, 1 - board.columns]]


def view_of(track: BoardTrack, board: Board, known: CalibratedCamera | None) -> LoneView:
    least = 1 if known else LEAST_SIGHTINGS
    if len(track.times_s) < least:
        raise HanimLiveError(
            f"Camera {track.name} saw the board in {len(track.times_s)} pictures, and needs at least {least}. "
            "Hold the board nearer to it, in good light, and move it slowly."
        )
    lens = known.for_picture(*track.size_px) if known else _rough_lens(track, board)
    lens = replace(lens, name=track.name, rotation=np.eye(3), translation_m=np.zeros(3))
    outline_m = np.array(
        [_outline(lens, board, *seen) for seen in zip(track.pixels, track.is_from_behind, strict=True)]
    )
    if not known and not _tilt_deg(outline_m) >= LEAST_TILT_DEG:
        raise _too_alike(track)
    return LoneView(track, lens, known is not None, outline_m)


def _too_alike(track: BoardTrack) -> HanimLiveError:
    return HanimLiveError(
        f"Camera {track.name} saw the board from one angle only, which cannot measure its lens. "
        "Tilt the board up, down and to both sides, or give --lenses."
    )


def _rough_lens(track: BoardTrack, board: Board) -> CalibratedCamera:
    chosen, (width, height) = track.pixels[spread_out(len(track.pixels), _LENS_SIGHTINGS)], track.size_px
    corners = [board.corners_m()[~np.isnan(pixels[:, 0])].astype(np.float32) for pixels in chosen]
    seen = [pixels[~np.isnan(pixels[:, 0])].astype(np.float32) for pixels in chosen]
    focal_px = 0.8 * max(width, height)
    guess = np.array([[focal_px, 0, (width - 1) / 2], [0, focal_px, (height - 1) / 2], [0, 0, 1]])
    try:
        _, matrix, distortion, _, _ = cv2.calibrateCamera(
            corners, seen, track.size_px, guess, np.zeros(5), flags=_ROUGH
        )
    except cv2.error as error:
        raise _too_alike(track) from error
    lens = np.asarray(matrix, float), np.asarray(distortion, float).ravel()
    return CalibratedCamera(track.name, track.size_px, *lens, np.eye(3), np.zeros(3))


def _outline(lens: CalibratedCamera, board: Board, pixels: Floats, is_from_behind: bool) -> Floats:
    rays = lens.rays(pixels)
    is_seen = rays[:, 2] > 0
    corners_m, on_plane = board.corners_m(is_from_behind)[is_seen], rays[is_seen, :2] / rays[is_seen, 2:]
    try:
        is_found, turn, shift_m = cv2.solvePnP(corners_m, on_plane, np.eye(3), np.zeros(4), flags=cv2.SOLVEPNP_SQPNP)
    except cv2.error:
        is_found = False
    if not is_found:
        return np.full((4, 3), np.nan)
    return np.asarray(Rotation.from_rotvec(turn.ravel()).apply(outline_of(board)) + shift_m.ravel(), float)


def _tilt_deg(outline_m: Floats) -> float:
    """The angle between the board's most different attitudes, without the strays."""
    normals = np.cross(outline_m[:, 1] - outline_m[:, 0], outline_m[:, 3] - outline_m[:, 0])
    normals = normals[~np.isnan(normals[:, 0])]
    normals = normals[spread_out(len(normals), 200)]
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    return float(np.degrees(np.arccos(min(np.percentile(normals @ normals.T, 3), 1)))) if len(normals) else 0.0
