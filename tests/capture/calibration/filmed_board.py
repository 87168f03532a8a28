"""Pictures of a waving board from known cameras, drawn with OpenCV alone."""

from functools import cache

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

SIZE_PX = (640, 480)
SQUARE_M, SQUARE_PX = 0.06, 60
FOCAL_PX, K1 = (560.0, 640.0, 600.0), (-0.15, 0.05, 0.0)
TURNS = Rotation.from_euler("yx", [[0, 0], [25, 5], [-20, -10]], degrees=True)  # From the room to each camera.
SHIFT_M = np.array([0, 0, 0.8])  # Every camera looks at the origin.
POSITIONS_M = TURNS.inv().apply(-SHIFT_M)


@cache
def sheet(dictionary=cv2.aruco.DICT_5X5_100, is_legacy=True, is_inverted=False, share=0.7):
    """Five squares by four, in a margin of one."""
    board = cv2.aruco.CharucoBoard((5, 4), 1, share, cv2.aruco.getPredefinedDictionary(dictionary))
    board.setLegacyPattern(is_legacy)
    picture = board.generateImage((7 * SQUARE_PX, 6 * SQUARE_PX), marginSize=SQUARE_PX)
    return cv2.GaussianBlur(255 - picture if is_inverted else picture, (0, 0), 0.8)


@cache
def _rays(camera):
    matrix = np.array([[FOCAL_PX[camera], 0, 319.5], [0, FOCAL_PX[camera], 239.5], [0, 0, 1]])
    pixels = np.stack(np.meshgrid(*map(np.arange, SIZE_PX)), axis=-1).astype(np.float32)
    return cv2.undistortPoints(pixels.reshape(-1, 1, 2), matrix, np.array([K1[camera], 0, 0, 0])).reshape(pixels.shape)


def picture(camera, time_s, printed=None):
    turn = Rotation.from_rotvec(0.4 * np.sin(np.array([1.9, 1.3, 0.7]) * time_s + [0, 2, 4]))
    place_m = np.array([0.16, 0.1, 0.08]) * np.sin(np.array([1.1, 1.7, 0.9]) * time_s + [1, 0, 3])
    axes = (TURNS[camera] * turn).as_matrix()
    from_board = np.column_stack([axes[:, 0], axes[:, 1], TURNS[camera].apply(place_m) + SHIFT_M])
    scale = SQUARE_PX / SQUARE_M
    onto_sheet = np.array([[scale, 0, 3.5 * SQUARE_PX - 0.5], [0, scale, 3 * SQUARE_PX - 0.5], [0, 0, 1]])
    places = cv2.perspectiveTransform(_rays(camera), onto_sheet @ np.linalg.inv(from_board))
    grey = cv2.remap(sheet() if printed is None else printed, places, None, cv2.INTER_LINEAR, borderValue=128)
    return cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR)


def write_video(path, pictures, rate_hz=10):
    video = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), rate_hz, SIZE_PX)
    for each in pictures:
        video.write(each)
    video.release()
    return path
