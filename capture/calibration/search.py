"""Finds what the user need not know of a board: its dictionary, inversion, marker size and which way its rows run."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import cycle, product

import numpy as np

from capture.calibration.board import Board
from capture.calibration.pattern import CornerFinder, in_grey, markers_of, pattern_of
from capture.native import loading_native_libraries
from humanoid.arrays import Floats, Ints, Picture
from humanoid.errors import HanimLiveError

with loading_native_libraries():
    import cv2

USUAL_DICTIONARIES = ("DICT_4X4_1000", "DICT_5X5_1000", "DICT_6X6_1000")
RARE_DICTIONARIES = ("DICT_7X7_1000", "DICT_ARUCO_ORIGINAL", "DICT_APRILTAG_36h11", "DICT_ARUCO_MIP_36h12")
LEAST_MARKERS = 6  # Four fit any board.
MAX_MISFIT_SQUARES = 0.1


class BoardSearch:
    """Each dictionary costs a pass over the picture, so the rare ones take turns."""

    def __init__(self, described: Board) -> None:
        markers_of(described)
        self._described, self._rare = described, cycle(RARE_DICTIONARIES)

    def board_in(self, picture: Picture) -> Board | None:
        names = dict.fromkeys([self._described.dictionary, *USUAL_DICTIONARIES, next(self._rare)])
        for name, is_inverted in product(names, (False, True)):
            with suppress(HanimLiveError):  # The dictionary is too small for the board.
                guess = replace(self._described, dictionary=name, is_inverted=is_inverted)
                detector = cv2.aruco.ArucoDetector(markers_of(guess))
                outlines, numbers, _ = detector.detectMarkers(in_grey(picture, is_inverted))
                if len(outlines) >= LEAST_MARKERS:
                    boards = _boards(guess, np.array(outlines, float).reshape(-1, 4, 2), numbers.ravel().astype(int))
                    misfit, board = min(boards, key=lambda scored: scored[0], default=(np.inf, guess))
                    if misfit < MAX_MISFIT_SQUARES and CornerFinder(board).find(picture):
                        return board
        return None


def _boards(guess: Board, outlines_px: Floats, numbers: Ints) -> Iterator[tuple[float, Board]]:
    """Each board that it could be, with how far the markers, (n, 4, 2), lie from their places in it, in squares."""
    for (columns, rows), is_legacy in product(
        [(guess.columns, guess.rows), (guess.rows, guess.columns)], (False, True)
    ):
        board = replace(guess, columns=columns, rows=rows, is_legacy=is_legacy)
        places = np.array(pattern_of(board).getObjPoints(), float)[numbers, :, :2]
        middles = places.mean(axis=1, keepdims=True)
        onto_board = cv2.findHomography(outlines_px.mean(axis=1), middles[:, 0])[0]
        if onto_board is not None:
            seen = cv2.perspectiveTransform(outlines_px, onto_board) - middles
            unit_marker = (places - middles) / board.marker_share
            share = float(np.sum(seen * unit_marker) / np.sum(unit_marker**2))
            if 0.2 < share < 0.95:
                misfit = float(np.sqrt(np.mean((seen - share * unit_marker) ** 2)))
                yield misfit, replace(board, marker_share=round(share, 2))
