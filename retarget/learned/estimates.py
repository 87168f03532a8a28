"""Runs the network over one person's landmarks, forwards as they come, or in both directions."""

from typing import NamedTuple

import numpy as np

from humanoid.arrays import Floats
from humanoid.joints import opposite
from retarget.learned import network
from retarget.learned.features import OPPOSITES, View, features_of, in_mirror, view_of
from retarget.learned.outputs import CONTACT_POINTS, decoded

_FORGOTTEN_AFTER_S, _FIRST_STEP_S = 1.2, 1 / 30
_FLIP = np.array([-1.0, 1.0, 1.0])
_OTHER_CONTACTS = [CONTACT_POINTS.index(opposite(point)) for point in CONTACT_POINTS]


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
        self._last: tuple[View, float] | None = None

    def __call__(self, points: Floats, lens_px: Floats, times_s: Floats, is_moving: Floats) -> Estimates:
        """The first two are as for `view_of`. The last is 1 where the camera moves."""
        both = np.stack([points, in_mirror(points, lens_px)], axis=1)
        view = view_of(both.reshape(-1, *points.shape[1:]), lens_px.repeat(2, axis=0))  # Two rows for each frame.
        last_view, last_s = self._last or (view, -np.inf)
        steps_s = np.diff(times_s, prepend=last_s)
        forgets = ~(np.abs(steps_s) < _FORGOTTEN_AFTER_S)
        before = np.arange(2 * len(points)) + 2 * forgets.repeat(2)
        earlier = View(*(np.concatenate([old[-2:], new])[before] for old, new in zip(last_view, view, strict=True)))
        steps_s = np.where(forgets | (steps_s <= 0), _FIRST_STEP_S, steps_s)
        features = features_of(view, earlier, steps_s.repeat(2), is_moving.repeat(2))
        raw, self._memory = network.run(features.reshape(len(points), 2, -1), self._memory, forgets)
        self._last = view, times_s[-1]
        return _mean_of_pairs(_in_camera_space(raw.reshape(len(features), -1).astype(float), view))


def _in_camera_space(raw: Floats, view: View) -> Estimates:
    out, back = decoded(raw, view.slopes, view.distance_m, view.world_m, view.turn, np), view.turn.mT
    up, velocity_m_s = ((each[:, None] @ back)[:, 0] for each in (out.up, out.velocity_m_s))
    logs = out.log_errors_m, out.log_distance_error, out.log_up_error_rad, out.log_velocity_error_m_s
    errors_m, distance_error, up_rad, drift_m_s = (np.exp(each.clip(-8, 2)) for each in logs)
    up /= np.linalg.norm(up, axis=-1, keepdims=True)
    return Estimates(
        out.points_m @ back, errors_m, distance_error, up, up_rad, velocity_m_s, drift_m_s, out.contact_logits
    )


def _mean_of_pairs(rows: Estimates) -> Estimates:
    plain, mirrored = (Estimates(*(part[first::2] for part in rows)) for first in range(2))
    unmirrored = mirrored._replace(
        points_m=mirrored.points_m[:, OPPOSITES] * _FLIP,
        errors_m=mirrored.errors_m[:, OPPOSITES],
        up=mirrored.up * _FLIP,
        velocity_m_s=mirrored.velocity_m_s * _FLIP,
        contact_logits=mirrored.contact_logits[:, _OTHER_CONTACTS],
    )
    return Estimates(*((one + other) / 2 for one, other in zip(plain, unmirrored, strict=True)))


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
