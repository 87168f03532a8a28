"""Stretches of landmarks with their truth, in the network's order of points, and ways to vary them."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

from humanoid.arrays import Floats
from humanoid.joints import JOINTS
from humanoid.layouts import MEDIAPIPE_POSE
from humanoid.observation import CONFIDENCE, PIXEL, POSITION
from retarget.learned.features import OPPOSITES, POINTS, in_mirror
from retarget.learned.outputs import CONTACT_POINTS
from training.clips import Clip

_ROWS = [MEDIAPIPE_POSE.points.index(point) for point in POINTS]
_CONTACTS = [POINTS.index(point) for point in CONTACT_POINTS]
_HIPS = [POINTS.index("l_hip"), POINTS.index("r_hip")]
_STILL_M_S = 0.15
_CHAIN = "shoulder", "hip", "knee", "ankle"
_STANDARD_M = JOINTS["l_shoulder"].center_m[1] - JOINTS["l_talocrural"].center_m[1]


class Sequence(NamedTuple):
    """In the camera's space, with the person scaled to the standard size, which one camera cannot tell apart."""

    times_s: Floats  # (frames,)
    seen: Floats  # (frames, POINTS, COLUMNS)
    truth_m: Floats  # (frames, POINTS, 3)
    up: Floats  # (frames, 3)
    velocity_m_s: Floats  # (frames, 3)
    stillness: Floats  # (frames, POINTS), from 0 to 1.
    lens_px: Floats  # (frames, 3)
    is_desk: Floats  # (frames,)
    is_moving: Floats  # (frames,): 1 where the network is told that the camera moves.

    @classmethod
    def of(cls, clip: Clip) -> "Sequence":
        joints_m = [clip.truth_m[:, [POINTS.index(f"{s}_{name}") for s in "lr"]] for name in _CHAIN]
        bones_m = [np.diff([each.mean(axis=1) for each in joints_m[:2]], axis=0), *np.diff(joints_m[1:], axis=0)]
        size = sum(np.quantile(np.linalg.norm(bone_m, axis=-1), 0.8) for bone_m in bones_m) / _STANDARD_M
        truth_m, count = clip.truth_m / size, len(clip.times_s)
        velocities_m_s = np.gradient(truth_m, clip.times_s, axis=0)
        stillness = 1 / (1 + (np.linalg.norm(velocities_m_s, axis=-1) / _STILL_M_S) ** 4)
        up, lens_px, is_desk = (np.repeat(each[None], count, axis=0) for each in (clip.up, clip.lens_px, clip.is_desk))
        hips_m_s = velocities_m_s[:, _HIPS].mean(axis=1)
        return cls(
            clip.times_s, clip.seen[:, _ROWS], truth_m, up, hips_m_s, stillness, lens_px, is_desk, np.zeros(count)
        )

    def at(self, frames: slice | np.ndarray) -> "Sequence":
        return Sequence(*(array[frames] for array in self))

    def contacts(self) -> Floats:
        return self.stillness[:, _CONTACTS]


def tracked_sequences(paths: list[Path]) -> list[Sequence]:
    """Only the frames in which the tracker found the person."""
    whole = (Sequence.of(clip) for clip in map(Clip.load, paths) if len(clip.times_s) > 2)
    found = (each.at(np.flatnonzero((each.seen[..., CONFIDENCE] > 0).any(axis=1))) for each in whole)
    return [each for each in found if len(each.times_s) >= 8]


def pixels_of(points_m: Floats, lens_px: Floats) -> Floats:
    away_m = np.maximum(-points_m[..., 2:], 0.05)
    pixels: Floats = lens_px[:, None, :2] / 2 + points_m[..., :2] * (1, -1) / away_m * lens_px[:, None, 2:]
    return pixels


def mirrored(one: Sequence) -> Sequence:
    seen, flip = in_mirror(one.seen, one.lens_px), np.array([-1, 1, 1])
    others = one.up * flip, one.velocity_m_s * flip, one.stillness[:, OPPOSITES]
    return Sequence(
        one.times_s, seen, one.truth_m[:, OPPOSITES] * flip, *others, one.lens_px, one.is_desk, one.is_moving
    )


def reversed_in_time(one: Sequence) -> Sequence:
    """The whole-take solver also runs the network backwards."""
    one = one.at(slice(None, None, -1))
    return one._replace(times_s=-one.times_s, velocity_m_s=-one.velocity_m_s)


def restaged(one: Sequence, random: np.random.Generator) -> Sequence:
    """Before it is seen: sometimes held still, which the library's people never are, or seen from higher or lower."""
    if random.random() < 0.12:
        frames = np.minimum(np.arange(len(one.times_s)), random.integers(len(one.times_s)) * (random.random() < 0.4))
        moves = (frames < frames[-1])[:, None]
        held = one.at(frames)
        one = held._replace(
            times_s=one.times_s, velocity_m_s=held.velocity_m_s * moves, stillness=np.where(moves, held.stillness, 1)
        )
    if random.random() < 0.33 and not one.is_desk[0]:
        turn, middle_m = (
            Rotation.from_rotvec([random.uniform(-0.8, 0.35), 0, 0]).as_matrix(),
            one.truth_m.mean(axis=(0, 1)),
        )
        one = one._replace(
            truth_m=(one.truth_m - middle_m) @ turn + middle_m, up=one.up @ turn, velocity_m_s=one.velocity_m_s @ turn
        )
    return one


def with_turning_camera(one: Sequence, random: np.random.Generator, *, wanders: bool) -> Sequence:
    """Rolled, and if it wanders also panned and shaken."""
    angles = np.tile([0, 0, random.normal(0, random.choice([0.03, 0.2]))], (len(one.times_s), 1))
    if wanders:
        grid_s = np.linspace(one.times_s[0] - 3, one.times_s[-1] + 3, 200)
        noise = gaussian_filter1d(random.normal(size=(200, 3)), random.uniform(0.15, 1) / np.diff(grid_s)[0], axis=0)
        path = np.transpose([np.interp(one.times_s, grid_s, axis) for axis in noise.T / noise.std()])
        angles = angles + path * random.exponential(0.03) * (0.4, 1, 0.2)
    turns, seen = Rotation.from_rotvec(angles).as_matrix(), one.seen.copy()
    rays = np.concatenate(
        [(seen[..., PIXEL] - one.lens_px[:, None, :2] / 2) * (1, -1), -one.lens_px[:, None, 2:].repeat(len(POINTS), 1)],
        axis=-1,
    )
    seen[..., PIXEL] = pixels_of(rays @ turns, one.lens_px)
    seen[..., POSITION] = seen[..., POSITION] @ Rotation.from_rotvec(angles * (0, 0, 1)).as_matrix()
    up, velocity_m_s = ((each[:, None] @ turns)[:, 0] for each in (one.up, one.velocity_m_s))
    return one._replace(seen=seen, truth_m=one.truth_m @ turns, up=up, velocity_m_s=velocity_m_s)


def on_somebody_else(one: Sequence, random: np.random.Generator) -> Sequence:
    """Real people's landmarks sit differently from rendered ones', and the tracker errs differently on them."""
    seen, amount = one.seen.copy(), random.uniform(0.2, 1.3)
    at = {name: one.truth_m[:, [POINTS.index(f"{s}_{name}") for s in "lr"]] for name in ("hip", "shoulder")}
    across, along = (
        (at["hip"] + at["shoulder"])[:, 0] - (at["hip"] + at["shoulder"])[:, 1],
        (at["shoulder"] - at["hip"]).sum(axis=1),
    )
    axes = np.stack([across, along, np.cross(across, along)], axis=1)
    offsets_m = random.normal(0, 0.008 * amount, (len(POINTS), 3))
    offsets_m = offsets_m * 0.5 + (offsets_m + offsets_m[OPPOSITES] * (-1, 1, 1)) * 0.6
    offsets_m = offsets_m @ (axes / np.linalg.norm(axes, axis=-1, keepdims=True))
    seen[..., PIXEL] += pixels_of(one.truth_m + offsets_m, one.lens_px) - pixels_of(one.truth_m, one.lens_px)
    warp = np.eye(3) * random.normal(1, 0.04 * amount)
    warp[2] += random.normal(0, (0.03 * amount, 0.06 * amount, 0.1 * amount))
    seen[..., POSITION] = (seen[..., POSITION] + offsets_m) @ warp.T + random.normal(
        0, (0.006, 0.006, 0.02), offsets_m.shape[1:]
    ) * amount
    seen[..., CONFIDENCE] **= np.exp(random.normal(0, 0.4 * amount))
    return one._replace(seen=seen)


def as_image_points(one: Sequence, random: np.random.Generator) -> Sequence:
    """As OpenPose and its like report a person: no depths, no hands, perhaps no feet, and nothing that is not seen."""
    seen, missing = one.seen.copy(), ("pinky", "index", *(("heel", "toe") if random.random() < 0.4 else ()))
    is_inside = (np.abs(2 * seen[..., PIXEL] / one.lens_px[:, None, :2] - 1) < 1).all(axis=-1)
    is_seen = is_inside & (seen[..., CONFIDENCE] > random.uniform(0, 0.4)) & (random.random(is_inside.shape) > 0.01)
    is_seen &= [not point.endswith(missing) for point in POINTS]
    seen[..., POSITION], seen[..., CONFIDENCE] = np.nan, is_seen * random.uniform(0.5, 1, len(POINTS))
    return one._replace(seen=seen)


def varied(one: Sequence, frames: int, random: np.random.Generator, *, is_exact: bool = False) -> Sequence:
    """A stretch of at most that many frames, with any of the changes above."""
    if random.random() < 0.2:  # As on a slow machine.
        is_kept = random.random(len(one.times_s)) < random.uniform(0.45, 0.95)
        one = one.at(np.flatnonzero(is_kept)) if is_kept.sum() > 2 else one
    start = random.integers(max(len(one.times_s) - frames, 0) + 1)
    one = one.at(slice(start, start + frames))
    one = mirrored(one) if random.random() < 0.5 else one
    one = reversed_in_time(one) if random.random() < 0.35 else one
    one = one if is_exact else on_somebody_else(one, random)
    if (chance := random.random()) < 0.2:
        one = with_turning_camera(one, random, wanders=chance < 0.12)
    if chance < 0.1 or chance > 0.8:  # Throughout, or up to or from some frame.
        is_early = np.arange(len(one.times_s)) < random.integers(3 * len(one.times_s))
        one = one._replace(is_moving=(is_early if random.random() < 0.5 else is_early[::-1]).astype(float))
    return as_image_points(one, random) if random.random() < 0.1 else one
