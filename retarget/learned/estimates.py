"""Runs the network over one person's landmarks, forwards as they come, or in both directions."""

import math
from typing import NamedTuple

import numpy as np

from humanoid.arrays import Floats
from humanoid.joints import opposite
from retarget.compiled import entry, kernel
from retarget.learned import network
from retarget.learned.features import OPPOSITES, features_of, in_mirror, turned, vector_at, view_of
from retarget.learned.outputs import CONTACT_POINTS, Outputs, decoded
from retarget.vectors import Vec, clamp, unit

_FORGOTTEN_AFTER_S, _FIRST_STEP_S = 1.2, 1 / 30
_OPPOSITES = np.array(OPPOSITES)
_OTHER_CONTACTS = np.array([CONTACT_POINTS.index(opposite(point)) for point in CONTACT_POINTS])
_SHAPES = (len(OPPOSITES), 3), (len(OPPOSITES), 2), (), (3,), (), (3,), (), (len(CONTACT_POINTS),)  # Of `Estimates`.


class Estimates(NamedTuple):
    """In the camera's space, for a person of standard size, frame by frame. Errors are mean distances."""

    points_m: Floats  # (frames, POINTS, 3)
    errors_m: Floats  # (frames, POINTS, 2): across and along the view, relative to the trunk.
    distance_error: Floats  # (frames,): as a share of the distance.
    up: Floats  # (frames, 3)
    up_error_rad: Floats
    velocity_m_s: Floats  # (frames, 3): of the hips.
    velocity_error_m_s: Floats
    contact_logits: Floats  # (frames, CONTACT_POINTS): the log of the odds that each is still.


class Estimator:
    """Give it one person's frames in order, any number at a time. No result depends on a later frame.

    The network also reads each frame in a mirror. It errs differently there, so the mean of the two is better.
    """

    def __init__(self) -> None:
        self._memory: network.Numbers | None = None
        self._last: tuple[Floats, Floats, float] | None = None  # The last frame's two rows, its lens and its time.

    def __call__(self, points: Floats, lens_px: Floats, times_s: Floats, is_moving: Floats) -> Estimates:
        """The first two are as for `view_of`. The last is 1 where the camera moves."""
        both = np.stack([points, in_mirror(points, lens_px)], axis=1)
        last, last_px, last_s = self._last or (both[0], lens_px[:1], -np.inf)
        rows = np.concatenate([last[None], both]).reshape(-1, *points.shape[1:])  # Two for each frame.
        view = view_of(rows, np.concatenate([last_px, lens_px]).repeat(2, axis=0))
        steps_s = times_s - np.append(last_s, times_s[:-1])
        forgets, frames = ~(np.abs(steps_s) < _FORGOTTEN_AFTER_S), np.arange(2, len(rows))
        steps_s[forgets | (steps_s <= 0)] = _FIRST_STEP_S
        features = features_of(view, frames, frames - 2 * ~forgets.repeat(2), steps_s.repeat(2), is_moving.repeat(2))
        raw, self._memory = network.run(features.reshape(len(points), 2, -1), self._memory, forgets)
        self._last, turns = (both[-1], lens_px[-1:], times_s[-1]), view.turn[2:]
        raw = raw.reshape(len(features), -1)
        out = decoded(raw.astype(float), view.slopes[2:], view.distance_m[2:], view.world_m[2:], turns, np)
        found = Estimates(*(np.zeros((len(points), *shape)) for shape in _SHAPES))
        _add_in_camera_space(found, Outputs(*map(np.ascontiguousarray, out)), turns)
        return found


@kernel
def _size(logarithm: float) -> float:
    return math.exp(clamp(logarithm, -8.0, 2.0))


@kernel
def _add_half(row: Floats, v: Vec, is_mirrored: int) -> None:
    row[0], row[1], row[2] = row[0] + v.x * (0.5 - is_mirrored), row[1] + v.y / 2, row[2] + v.z / 2


@entry
def _add_in_camera_space(found: Estimates, out: Outputs, turns: Floats) -> None:
    """Each frame becomes the mean of its two rows, of which the second is in the mirror."""
    for row in range(len(turns)):
        at, is_mirrored = row // 2, row % 2
        for point in range(len(_OPPOSITES)):
            own = _OPPOSITES[point] if is_mirrored else point
            _add_half(found.points_m[at, own], turned(turns, row, vector_at(out.points_m, row, point)), is_mirrored)
            for way in range(2):
                found.errors_m[at, own, way] += _size(out.log_errors_m[row, point, way]) / 2
        for contact in range(len(_OTHER_CONTACTS)):
            own = _OTHER_CONTACTS[contact] if is_mirrored else contact
            found.contact_logits[at, own] += out.contact_logits[row, contact] / 2
        up, velocity = out.up[row], out.velocity_m_s[row]
        _add_half(found.up[at], turned(turns, row, unit(Vec(up[0], up[1], up[2]))), is_mirrored)
        _add_half(found.velocity_m_s[at], turned(turns, row, Vec(velocity[0], velocity[1], velocity[2])), is_mirrored)
        found.distance_error[at] += _size(out.log_distance_error[row]) / 2
        found.up_error_rad[at] += _size(out.log_up_error_rad[row]) / 2
        found.velocity_error_m_s[at] += _size(out.log_velocity_error_m_s[row]) / 2


def looking_back(forward: Estimates, points: Floats, lens_px: Floats, times_s: Floats, is_moving: Floats) -> Estimates:
    """Improves the first frames' `forward` estimates by a run from the last frame to the first.

    Each direction counts by how sure it is, so neither counts much where it has only just begun.
    """
    count = len(forward.points_m)
    backward = Estimator()(points[::-1], lens_px[::-1], -times_s[::-1], is_moving[::-1])
    backward = Estimates(*(part[::-1][:count] for part in backward))
    backward = backward._replace(velocity_m_s=-backward.velocity_m_s)
    ours, theirs = (each.errors_m.mean(axis=(1, 2)) ** -4 for each in (forward, backward))
    share = theirs / (ours + theirs)
    return Estimates(*((a.T + share * (b - a).T).T for a, b in zip(forward, backward, strict=True)))
