"""A board's pattern in OpenCV: drawing it, and finding its corners in a picture."""

from typing import NamedTuple, cast

import numpy as np

from capture.calibration.board import LEAST_CORNERS, Board
from capture.calibration.saddles import refined
from capture.native import loading_native_libraries
from humanoid.arrays import Floats, Picture
from humanoid.errors import HanimLiveError

with loading_native_libraries():
    import cv2


class BoardSighting(NamedTuple):
    pixels: Floats  # (corners, 2), NaN where unseen.
    is_from_behind: bool


def markers_of(board: Board) -> cv2.aruco.Dictionary:
    """Only the markers that are on the board, so that fewer other things pass for one."""
    number = getattr(cv2.aruco, board.dictionary, None) if board.dictionary.startswith("DICT_") else None
    if number is None:
        raise HanimLiveError(f"{board.dictionary} is not a dictionary of OpenCV's. Use one such as DICT_4X4_1000.")
    whole, count = cv2.aruco.getPredefinedDictionary(number), board.columns * board.rows // 2
    if count > len(whole.bytesList):
        raise HanimLiveError(f"{board.dictionary} has too few markers for {board.columns}x{board.rows}. Use a larger.")
    return cv2.aruco.Dictionary(whole.bytesList[:count].copy(), whole.markerSize, whole.maxCorrectionBits)


def pattern_of(board: Board) -> cv2.aruco.CharucoBoard:
    """With squares of side 1."""
    pattern = cv2.aruco.CharucoBoard((board.columns, board.rows), 1.0, board.marker_share, markers_of(board))
    pattern.setLegacyPattern(board.is_legacy)
    return pattern


def drawn(board: Board, square_px: int, margin_px: int) -> Picture:
    """In grey, (height, width)."""
    size_px = board.columns * square_px + 2 * margin_px, board.rows * square_px + 2 * margin_px
    picture = pattern_of(board).generateImage(size_px, marginSize=margin_px)
    return cast(Picture, 255 - picture if board.is_inverted else picture)


def in_grey(picture: Picture, is_inverted: bool) -> Picture:
    grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
    return cast(Picture, cv2.bitwise_not(grey) if is_inverted else grey)


class CornerFinder:
    """For one camera's pictures in turn. A board may show its mirror image on its back."""

    def __init__(self, board: Board) -> None:
        self._board, self._detector = board, cv2.aruco.CharucoDetector(pattern_of(board))
        self._was_from_behind = False

    def find(self, picture: Picture) -> BoardSighting | None:
        grey = in_grey(picture, self._board.is_inverted)
        for is_from_behind in (self._was_from_behind, not self._was_from_behind):
            pixels = self._corners(np.ascontiguousarray(grey[:, ::-1]) if is_from_behind else grey)
            if pixels is not None:
                if is_from_behind:
                    pixels[:, 0] = grey.shape[1] - 1 - pixels[:, 0]
                self._was_from_behind = is_from_behind
                return BoardSighting(pixels, is_from_behind)
        return None

    def _corners(self, grey: Picture) -> Floats | None:
        corners, numbers, _, _ = self._detector.detectBoard(grey)
        if numbers is None or len(numbers) < LEAST_CORNERS:
            return None
        pixels = np.full((self._board.corner_count, 2), np.nan)
        pixels[np.asarray(numbers, int).ravel()] = refined(grey, np.asarray(corners, float).reshape(-1, 2))
        on_board = self._board.corners_m()[~np.isnan(pixels[:, 0])] / self._board.square_m
        is_enough = len(on_board) >= LEAST_CORNERS and np.linalg.matrix_rank(on_board - on_board[0], tol=0.01) == 2
        return pixels if is_enough else None
