"""Runs the networks of a MediaPipe bundle directly, on square crops of a picture."""

import io
import math
import zipfile
from typing import NamedTuple

import numpy as np

from capture.native import loading_native_libraries
from humanoid.arrays import Floats, Picture

with loading_native_libraries():
    import cv2
    from ai_edge_litert.interpreter import Interpreter

TO_OUR_AXES = np.array([1.0, -1.0, -1.0])  # From a picture's: X right, Y down, Z away.
UP = np.array([0.0, -1.0])  # In a picture.


class Crop(NamedTuple):
    """A square of the picture, which may reach past its edges."""

    middle_px: Floats  # (2,)
    side_px: float
    up: Floats  # (2,): the direction in the picture that becomes up. A unit vector.

    @classmethod
    def around(cls, pixels: Floats, up: Floats, scale: float) -> "Crop":
        """`scale` times the smallest square that holds `pixels`."""
        axes = cls(np.zeros(2), 1.0, unit(up)).axes[:2, :2]
        low, high = (pixels @ axes).min(axis=0), (pixels @ axes).max(axis=0)
        return cls(axes @ (low + high) / 2, scale * float((high - low).max()), unit(up))

    @property
    def axes(self) -> Floats:
        """Columns: the crop's right, down and away, in the picture's axes."""
        x, y = self.up
        return np.array([[-y, -x, 0.0], [x, -y, 0.0], [0.0, 0.0, 1.0]])

    def in_picture(self, points: Floats) -> Floats:
        """Pixels and a depth in pixels, from (n, 3) points that go from 0 to 1 across the crop."""
        placed: Floats = (points - (0.5, 0.5, 0.0)) @ self.axes.T * self.side_px + (*self.middle_px, 0.0)
        return placed

    def placing(self, size_px: int) -> Floats:
        """(2, 3): from the pixels of a square of that size to the picture's."""
        (x, y), (across_px, down_px) = (self.up * (self.side_px / size_px)).tolist(), self.middle_px.tolist()
        return np.array([[-y, -x, across_px + (x + y) * size_px / 2], [x, -y, down_px + (y - x) * size_px / 2]])

    def cut(self, picture: Picture, size_px: int) -> Floats:
        """Red, green and blue from 0 to 1, and black outside the picture."""
        # Sampling a large crop sparsely would let the camera's noise through, so it is averaged down.
        return _as_input(self._averaged(picture, size_px, 2 if self.side_px > 2 * size_px else 1))

    def grey_cells(self, picture: Picture, count: int) -> Floats:
        """The mean grey level, from 0 to 255, in each of `count` by `count` cells."""
        return cv2.cvtColor(self._averaged(picture, count, 4), cv2.COLOR_BGR2GRAY).astype(float)

    def cut_as_landmarker(self, picture: Picture, size_px: int) -> Floats:
        """As MediaPipe's landmarker cuts: sparsely, from the pixels' corners, and with the picture's edge drawn out.

        Black in place of the edge would move the joints of somebody at a desk by 5 cm.
        """
        placing, flags, edge = self.placing(size_px), cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, cv2.BORDER_REPLICATE
        return _as_input(cv2.warpAffine(picture, placing, (size_px, size_px), flags=flags, borderMode=edge))

    def _averaged(self, picture: Picture, size_px: int, samples_across: int) -> "cv2.typing.MatLike":
        sampled_px = size_px * samples_across
        step = self.axes[:2, :2] * self.side_px / sampled_px
        corner = self.middle_px - 0.5 - step @ np.full(2, (sampled_px - 1) / 2)
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        square = cv2.warpAffine(picture, np.column_stack([step, corner]), (sampled_px, sampled_px), flags=flags)
        return cv2.resize(square, (size_px, size_px), interpolation=cv2.INTER_AREA)


class Network:
    """For one thread at a time. It lets other Python threads run meanwhile."""

    def __init__(self, bundle: bytes, name: str, threads: int = 1) -> None:
        self._interpreter = Interpreter(model_content=member(bundle, name), num_threads=threads)
        self._interpreter.allocate_tensors()
        (self._input,) = self._interpreter.get_input_details()
        self._outputs = [output["index"] for output in self._interpreter.get_output_details()]
        self.size_px = int(self._input["shape"][1])

    def run(self, numbers: Floats) -> list[Floats]:
        """Each output, flat."""
        return [output.astype(float) for output in self.run_single(numbers)]

    def run_single(self, numbers: Floats) -> list[Floats]:
        """In the network's own single precision, for outputs that are large and mostly unread."""
        self._interpreter.set_tensor(self._input["index"], np.asarray(numbers, np.float32)[None])
        self._interpreter.invoke()
        return [self._interpreter.get_tensor(index).ravel() for index in self._outputs]


def _as_input(square: "cv2.typing.MatLike") -> Floats:
    return np.multiply(cv2.cvtColor(square, cv2.COLOR_BGR2RGB), 1 / 255, dtype=np.float32)


def member(bundle: bytes, name: str) -> bytes:
    with zipfile.ZipFile(io.BytesIO(bundle)) as archive:
        return archive.read(name)


def unit(direction: Floats) -> Floats:
    """Up the picture, if `direction` has no length."""
    length = math.hypot(*direction)
    return direction / length if length > 0 else UP


def anchors(*grids: tuple[int, int]) -> Floats:
    """Where a detector guesses, from 0 to 1 across the crop. A grid is its cells a side and its guesses a cell."""
    return np.concatenate([np.repeat((np.indices((n, n)).T.reshape(-1, 2) + 0.5) / n, k, axis=0) for n, k in grids])
