"""What one camera saw, as rays in the room."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from capture.calibration.camera import CalibratedCamera
from humanoid.arrays import Floats
from humanoid.layouts import Layout
from humanoid.observation import CONFIDENCE, PIXEL, Observation

LONGEST_GAP_S = 0.25  # A point is interpolated between frames up to this far apart,
HELD_S = 0.02  # and held for this long before the first and after the last.
_HIDDEN_WEIGHT = 0.03  # A tracker's guess at a hidden point is still better than nothing.


class Sights(NamedTuple):
    """Each array begins with (views, frames, points), or with (frames, points) for one view."""

    rays: Floats  # Unit vectors in the room. Zero where a point is not seen.
    weights: Floats  # From 0 to 1.
    nearer_m: Floats  # How much nearer than the hips the tracker takes the point to be. NaN if it does not say.


@dataclass(frozen=True, slots=True, eq=False)
class View:
    camera: CalibratedCamera
    layout: Layout
    times_s: Floats  # Increasing, on the clock that all views share.
    sights: Sights

    @classmethod
    def of(cls, camera: CalibratedCamera, observations: Sequence[Observation]) -> Self:
        """The observations' pixels are those of the pictures that `camera` was calibrated for."""
        points = np.array([observation.points for observation in observations])
        pixels, confidence = points[..., PIXEL], points[..., CONFIDENCE]
        rays = camera.rays(pixels.reshape(-1, 2)).reshape(*confidence.shape, 3)
        is_inside = ((pixels >= 0) & (pixels <= camera.size_px)).all(axis=-1)  # Trackers invent what is outside.
        is_seen = is_inside & (confidence > 0) & np.isfinite(rays).all(axis=-1)
        weights = np.where(is_seen, np.clip(confidence**2, _HIDDEN_WEIGHT, 1.0), 0.0)
        sights = Sights(np.where(is_seen[..., None], rays, 0.0), weights, points[..., 2].copy())
        return cls(camera, observations[0].layout, np.array([each.time_s for each in observations]), sights)

    def delayed(self, by_s: float) -> Self:
        return replace(self, times_s=self.times_s + by_s)

    def only(self, points: list[int]) -> Self:
        return replace(self, sights=Sights(*(part[:, points] for part in self.sights)))

    def at(self, times_s: Floats) -> Sights:
        after = np.minimum(np.searchsorted(self.times_s, times_s), len(self.times_s) - 1)
        before = np.maximum(after - 1, 0)
        gap_s = self.times_s[after] - self.times_s[before]
        share = np.clip((times_s - self.times_s[before]) / np.maximum(gap_s, 1e-9), 0, 1)[:, None]
        nearest = np.where(share[:, 0] < 0.5, before, after)
        is_close = np.abs(times_s - self.times_s[nearest]) <= HELD_S
        is_between = (gap_s <= LONGEST_GAP_S) & (self.times_s[before] <= times_s) & (times_s <= self.times_s[after])
        rays, weights, nearer_m = self.sights
        has_both = is_between[:, None] & (weights[before] > 0) & (weights[after] > 0)
        mixed = rays[before] + share[..., None] * (rays[after] - rays[before])
        mixed /= np.maximum(np.linalg.norm(mixed, axis=-1, keepdims=True), 1e-9)
        return Sights(
            np.where(has_both[..., None], mixed, rays[nearest]),
            np.where(has_both, np.minimum(weights[before], weights[after]), weights[nearest] * is_close[:, None]),
            nearer_m[nearest],
        )


def joined(views: Sequence[View]) -> View:
    """One camera's views, one after another."""
    sights = Sights(*map(np.concatenate, zip(*(view.sights for view in views), strict=True)))
    return replace(views[-1], times_s=np.concatenate([view.times_s for view in views]), sights=sights)


def all_at(views: Sequence[View], times_s: Floats) -> Sights:
    return Sights(*map(np.stack, zip(*(view.at(times_s) for view in views), strict=True)))


def eyes_m(views: Sequence[View]) -> Floats:
    """Where the cameras stand, (views, 1, 1, 3)."""
    return np.array([view.camera.position_m for view in views])[:, None, None]
