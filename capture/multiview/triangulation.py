"""The points that best meet several cameras' rays, outvoting a view that is hidden, swapped or wrong.

A point x costs Σ weight · |(I - ray rayᵀ)(x - eye)|², the squared distances to its rays.
Arrays begin with (views, frames, points), or with (frames, points) for the result.
"""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from capture.multiview.view import Sights
from humanoid.arrays import Floats
from humanoid.joints import opposite
from humanoid.layouts import Layout

AGREED_M = 0.04  # A ray that misses by this much counts half. Landmarks differ by about 2 cm from side to side.
_WRONG_M = 0.1  # One that misses by this much has no vote.
_USUAL_DISTANCE_M = 3.0
_CLEARLY_BETTER, _CLEAR_GAIN_M = 0.6, 0.08
_LEG_POINTS = "knee", "ankle", "heel", "toe"


class Points(NamedTuple):
    places_m: Floats  # NaN without two rays.
    looseness: Floats  # The variance, relative to what it would be if every camera saw the point well.
    misses_m: Floats  # For each view. NaN where it or the point is missing.


def meet(eyes_m: Floats, rays: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """The least-squares points, and the sum of each one's variances."""
    total = weights.sum(axis=0)[..., None, None] + 1e-9
    stiffness = total * np.eye(3) - np.einsum("v...,v...i,v...j->...ij", weights, rays, rays)
    pull = (weights[..., None] * (eyes_m - rays * (rays * eyes_m).sum(axis=-1, keepdims=True))).sum(axis=0)
    give = np.linalg.inv(stiffness)
    places_m = np.einsum("...ij,...j", give, pull)
    return np.where(((weights > 0).sum(axis=0) > 1)[..., None], places_m, np.nan), np.einsum("...ii", give)


def misses_m(eyes_m: Floats, rays: Floats, places_m: Floats) -> Floats:
    """How far each ray passes from its point. A ray begins at its camera."""
    away_m = places_m - eyes_m
    along_m = np.maximum((away_m * rays).sum(axis=-1, keepdims=True), 0)
    return np.asarray(np.linalg.norm(away_m - rays * along_m, axis=-1), float)


def _discord_m(eyes_m: Floats, rays: Floats, weights: Floats, places_m: Floats, most_m: float) -> Floats:
    return np.asarray((weights * np.fmin(misses_m(eyes_m, rays, places_m), most_m)).sum(axis=0), float)


def triangulate(eyes_m: Floats, sights: Sights) -> Points:
    rays, weights, _ = sights
    places_m = meet(eyes_m, rays, weights)[0]
    if len(rays) > 2:  # Start from whichever pair of views the others agree with best.
        least_m = _discord_m(eyes_m, rays, weights, places_m, _WRONG_M)
        for pair in map(list, combinations(range(len(rays)), 2)):
            offered_m = meet(eyes_m[pair], rays[pair], weights[pair])[0]
            discord_m = _discord_m(eyes_m, rays, weights, offered_m, _WRONG_M)
            places_m = np.where((discord_m < least_m)[..., None], offered_m, places_m)
            least_m = np.minimum(least_m, discord_m)
    for _ in range(3):  # A far camera's pixel is larger, so it counts for less.
        nearness = 2 / (1 + (np.linalg.norm(places_m - eyes_m, axis=-1) / _USUAL_DISTANCE_M) ** 2)
        nearness = np.nan_to_num(nearness, nan=1.0)
        missed = np.nan_to_num(misses_m(eyes_m, rays, places_m)) / AGREED_M
        places_m, variance = meet(eyes_m, rays, weights * nearness / (1 + missed**4))
    ideal = np.nan_to_num(places_m - eyes_m)
    ideal /= np.maximum(np.linalg.norm(ideal, axis=-1, keepdims=True), 1e-9)
    missed_m = np.where(weights > 0, misses_m(eyes_m, rays, places_m), np.nan)
    return Points(places_m, variance / meet(eyes_m, ideal, nearness)[1], missed_m)


def unswapped(eyes_m: Floats, sights: Sights, layout: Layout) -> Sights:
    """Exchange left and right in any view whose legs, or whose other points, then meet the others' clearly better."""
    opposites = [layout.points.index(opposite(name)) for name in layout.points]
    is_leg = np.array([name.endswith(_LEG_POINTS) for name in layout.points])
    rays, weights, nearer_m = (part.copy() for part in sights)

    def discord_m(rays: Floats, weights: Floats) -> Floats:
        """For each frame and point, the sum over that point's half of the body."""
        each_m = _discord_m(eyes_m, rays, weights, meet(eyes_m, rays, weights)[0], 1.0) * ((weights > 0).sum(0) > 1)
        return np.asarray(each_m @ (is_leg[:, None] == is_leg), float)

    for _ in range(len(rays) // 2):
        trials = []
        for view in range(len(rays)):
            turned, reweighed = rays.copy(), weights.copy()
            turned[view], reweighed[view] = rays[view][:, opposites], weights[view][:, opposites]
            # Of two views that disagree, the less sure gives way.
            trials.append(discord_m(turned, reweighed) + 1e-3 * weights[view].mean(axis=1, keepdims=True))
        plain_m, best = discord_m(rays, weights), np.argmin(trials, axis=0)
        is_better = np.min(trials, axis=0) < np.minimum(_CLEARLY_BETTER * plain_m, plain_m - _CLEAR_GAIN_M)
        if not is_better.any():
            break
        is_swapped = is_better & (best == np.arange(len(rays))[:, None, None])
        rays = np.where(is_swapped[..., None], rays[:, :, opposites], rays)
        weights, nearer_m = (np.where(is_swapped, part[:, :, opposites], part) for part in (weights, nearer_m))
    return Sights(rays, weights, nearer_m)
