"""Unit quaternions as (..., 4) arrays in x, y, z, w order. Everything here broadcasts."""

import numpy as np

from humanoid.arrays import Floats


def identity(*shape: int) -> Floats:
    return np.tile([0.0, 0.0, 0.0, 1.0], (*shape, 1))


def about(axis: Floats | tuple[float, float, float], angle_rad: Floats | float) -> Floats:
    """The turn by `angle_rad` about a unit `axis`."""
    half = np.asarray(angle_rad, dtype=float)[..., None] / 2
    vector = np.sin(half) * np.asarray(axis, dtype=float)
    return np.concatenate([vector, np.broadcast_to(np.cos(half), (*vector.shape[:-1], 1))], axis=-1)


def from_vector(vectors_rad: Floats) -> Floats:
    """A rotation vector lies along the axis, and is as long as the angle."""
    return about(unit(vectors_rad), np.linalg.norm(vectors_rad, axis=-1))


def as_vector(turns: Floats) -> Floats:
    half_rad = np.arctan2(np.linalg.norm(turns[..., :3], axis=-1, keepdims=True), np.abs(turns[..., 3:]))
    return np.asarray(np.copysign(2 * half_rad, turns[..., 3:]) * unit(turns[..., :3]))


def multiply(outer: Floats, inner: Floats) -> Floats:
    """The rotation that applies `inner`, then `outer`."""
    (x, y, z, w), (a, b, c, d) = np.moveaxis(outer, -1, 0), np.moveaxis(inner, -1, 0)
    parts = (
        w * a + x * d + y * c - z * b,
        w * b - x * c + y * d + z * a,
        w * c + x * b - y * a + z * d,
        w * d - x * a - y * b - z * c,
    )
    return np.stack(parts, axis=-1)


def inverse(rotation: Floats) -> Floats:
    conjugate: Floats = rotation * np.array([-1.0, -1.0, -1.0, 1.0])
    return conjugate


def rotate(rotation: Floats, vectors: Floats) -> Floats:
    twice = 2 * np.cross(rotation[..., :3], vectors)
    turned: Floats = vectors + rotation[..., 3:] * twice + np.cross(rotation[..., :3], twice)
    return turned


def continuous(turns: Floats) -> Floats:
    """q and -q are one rotation. Along the first axis, put each on the side of the one before, so that they blend."""
    same = turns.copy()
    same[1:] *= np.cumprod(np.where((turns[1:] * turns[:-1]).sum(axis=-1) < 0, -1.0, 1.0), axis=0)[..., None]
    return same


def slerp(start: Floats, end: Floats, fraction: Floats | float) -> Floats:
    """Go `fraction` of the shorter way from `start` to `end`."""
    share = np.asarray(fraction, dtype=float)[..., None]
    cosine = (start * end).sum(axis=-1, keepdims=True)
    turns = np.arccos(np.minimum(np.abs(cosine), 1.0)) / np.pi
    # sin(k·θ) is written with sinc, which stays exact as θ goes to zero.
    mixed = (1 - share) * np.sinc((1 - share) * turns) * start
    mixed = mixed + np.where(cosine < 0, -share, share) * np.sinc(share * turns) * end
    return unit(mixed)


def unit(vectors: Floats) -> Floats:
    scaled: Floats = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-30)
    return scaled


def between(start: Floats, end: Floats) -> Floats:
    """The least turn from one direction to another. Opposite ones turn about Z, as an arm is raised, or else X."""
    start, end = np.broadcast_arrays(unit(start), unit(end))
    turn = np.concatenate([np.cross(start, end), 1 + (start * end).sum(axis=-1, keepdims=True)], axis=-1)
    if (is_opposite := turn[..., 3] < 1e-12).any():
        pivot = np.where(np.abs(start[..., 2:]) < 0.9, (0.0, 0.0, 1.0), (1.0, 0.0, 0.0))
        turn[..., :3] = np.where(is_opposite[..., None], np.cross(np.cross(start, pivot), start), turn[..., :3])
    return unit(turn)
