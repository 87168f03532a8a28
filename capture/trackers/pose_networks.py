"""Runs MediaPipe's two pose networks directly, since its landmarker cannot be told where to look or at whom."""

from typing import NamedTuple

import numpy as np

from capture.trackers.inference import TO_OUR_AXES, Crop, Network, anchors, unit
from humanoid.arrays import Floats, Picture
from humanoid.joints import opposite
from humanoid.layouts import MEDIAPIPE_POSE

POINTS = len(MEDIAPIPE_POSE.points)
FRAMING_POINTS = 6  # These follow the body's. The first two are the middle and the top of a circle around the body.
FRAMING_REACH = 1.1  # That circle's radius, over the distance from the hips to the farthest point.
CROP_SCALE = 1.25  # The landmark network was trained on crops this much larger than that circle.
SAME_BODY = 0.12  # Detections whose middles are this share of a crop apart are of one body.
HEAT_REACH, MIN_HEAT = 3, 0.5  # A point moves to the middle of its heat map's cells within this reach, if one is warm.

_ANCHORS = anchors((28, 2), (14, 2), (7, 6))
_NEAR_CELLS = np.indices((2 * HEAT_REACH + 1,) * 2).T.reshape(-1, 2) - HEAT_REACH
_OPPOSITES = [MEDIAPIPE_POSE.points.index(opposite(point)) for point in MEDIAPIPE_POSE.points]
_SHOULDERS, _HIPS = ([MEDIAPIPE_POSE.points.index(f"{side}_{name}") for side in "lr"] for name in ("shoulder", "hip"))


class BodySighting(NamedTuple):
    pixels: Floats  # (POINTS, 2)
    positions_m: Floats  # (POINTS, 3): from the hips, in our axes.
    visibility: Floats  # (POINTS,)
    presence: float
    next_crop: Crop
    heat: float  # From 0 to 1: how plainly the picture shows the points that were placed inside it.


class PoseNetworks:
    def __init__(self, bundle: bytes, threads: int = 1) -> None:
        self._detector = Network(bundle, "pose_detector.tflite", threads)
        self._landmarks = Network(bundle, "pose_landmarks_detector.tflite", threads)

    def detect(self, picture: Picture, area: Crop, min_score: float) -> list[Crop]:
        """A crop for each body in `area`, the plainest first."""
        size_px = self._detector.size_px
        guesses, logits = self._detector.run(2 * area.cut(picture, size_px) - 1)
        circles = guesses.reshape(len(logits), -1, 2)[:, 2:4] / size_px + _ANCHORS[:, None]
        crops: list[Crop] = []
        for guess in np.argsort(-logits)[: np.count_nonzero(_chance(logits) > min_score)]:
            crop = _around(*area.in_picture(np.column_stack([circles[guess], np.zeros(2)]))[:, :2])
            if not any(is_same_body(crop, other) for other in crops):
                crops.append(crop)
        return crops

    def look(self, picture: Picture, crop: Crop) -> BodySighting:
        size_px, count = self._landmarks.size_px, POINTS + FRAMING_POINTS
        rows, (presence,), _, heat, shape_m = self._landmarks.run_single(crop.cut_as_landmarker(picture, size_px))
        rows, side = rows.reshape(count, -1).astype(float), round((len(heat) / count) ** 0.5)
        in_crop, warmth = _on_heat(rows[:, :2] / size_px, heat.reshape(side, side, count))
        pixels = crop.in_picture(np.column_stack([in_crop, np.zeros(count)]))[:, :2]
        positions_m = shape_m.reshape(count, 3)[:POINTS] @ crop.axes.T * TO_OUR_AXES
        next_crop = _around(pixels[POINTS], pixels[POINTS + 1])
        is_shown = ((pixels >= 0) & (pixels <= picture.shape[1::-1]))[:POINTS].all(axis=1)
        plainness = float(warmth[:POINTS] @ is_shown / max(is_shown.sum(), 1))
        visibility = _chance(rows[:POINTS, 3])
        return BodySighting(pixels[:POINTS], positions_m, visibility, float(presence), next_crop, plainness)

    def mirror_gap(self, picture: Picture, seen: BodySighting, points: list[int]) -> float:
        """How far those points move, as a share of the crop, when the network looks again in a mirror."""
        crop, flip, across_px = seen.next_crop, (-1, 1), (picture.shape[1], 0)
        mirrored = Crop(crop.middle_px * flip + across_px, crop.side_px, crop.up * flip)
        pixels = self.look(np.ascontiguousarray(picture[:, ::-1]), mirrored).pixels * flip + across_px
        gaps_px = (np.hypot(*(each - seen.pixels)[points].T).mean() for each in (pixels, pixels[_OPPOSITES]))
        return float(min(gaps_px)) / crop.side_px


def rough_crop(pixels: Floats) -> Crop:
    """For a body whose framing points are not known."""
    hips_px = pixels[_HIPS].mean(axis=0)
    radius_px = FRAMING_REACH * float(np.linalg.norm(pixels - hips_px, axis=1).max())
    return _around(hips_px, hips_px + radius_px * unit(pixels[_SHOULDERS].mean(axis=0) - hips_px))


def is_same_body(one: Crop, other: Crop) -> bool:
    return bool(np.linalg.norm(one.middle_px - other.middle_px) < SAME_BODY * min(one.side_px, other.side_px))


def _chance(logits: Floats) -> Floats:
    return np.asarray((1 + np.tanh(logits / 2)) / 2)


def _around(middle_px: Floats, top_px: Floats) -> Crop:
    return Crop(middle_px, 2 * CROP_SCALE * float(np.linalg.norm(top_px - middle_px)), unit(top_px - middle_px))


def _on_heat(points: Floats, heat_logits: Floats) -> tuple[Floats, Floats]:
    """The moved points, and the heat at each. `points` are (n, 2) from 0 to 1, and `heat_logits` (rows, columns, n)."""
    side = len(heat_logits)
    cells = (points * side).astype(int)[:, None] + _NEAR_CELLS
    kept = cells.clip(0, side - 1)
    logits = heat_logits[kept[..., 1], kept[..., 0], np.arange(len(points))[:, None]]
    heat = _chance(logits.astype(float)) * (kept == cells).all(-1)
    middles = (heat[..., None] * cells).sum(axis=1) / (heat.sum(axis=1, keepdims=True) + 1e-9) / side
    is_warm = ((warmth := heat.max(axis=1)) >= MIN_HEAT) & ((points >= 0) & (points < 1)).all(axis=1)
    return np.where(is_warm[:, None], middles, points), warmth
