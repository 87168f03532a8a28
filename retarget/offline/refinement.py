"""Improve a window of frames by looking both ways in time.

The cost is the live fit's evidence and priors, plus each marker's acceleration and each planted ball's speed. ADMM
splits it into two easy problems that take turns: fit each frame alone to its evidence and to smooth paths, then smooth
each path alone. Both take linear time.
"""

from typing import Any

import numpy as np
from scipy import ndimage

from humanoid.arrays import Bools, Floats
from retarget.body.markers import BALL_OF_FOOT, SIDE_MARKERS
from retarget.body.presence import HIDDEN_AFTER_S
from retarget.body.state import JOINT_COUNT
from retarget.offline.curves import Smoother, accelerations
from retarget.offline.frames import bridge_gaps, refit_frames
from retarget.sensors.tuning import Tuning
from retarget.terms.soles import NEAR_FLOOR_M

_BALLS = [BALL_OF_FOOT, BALL_OF_FOOT + SIDE_MARKERS]
_ROUNDS = 2, 3, 3, 4  # Iterations between updates of the weights. Feet are planted for the last two rounds.
_RELAXATION = 1.6
_SHORTEST_CONTACT_S = 0.1
_BLIND_END_S = 0.15  # A smooth path coasts through a stop this close to its end, so the live contacts count there.


class _Window:
    def __init__(self, solvers: Any, frames: Any) -> None:
        self.solvers, self.frames = solvers.copy(), frames
        s, count = self.solvers[0], solvers[0]["body"]["marker_count"]
        s["shown"]["catch_up_s"], self.jitter_m = 0.0, s["jitter"]["size_m"]
        self.tuning, self.markers = Tuning(*s["sensor"]["tuning"].item()), s["body"]["markers"][:count]
        self.steps_s: Floats = frames["step_s"][1:].copy()
        self.step_s = float(np.median(frames["step_s"]))
        self.down_at_end: Bools = frames["planted"][-max(round(_BLIND_END_S / self.step_s), 1) :] > 0
        frames["planted"] = 0
        self.positions_m = np.zeros((len(frames), len(self.markers), 3))
        points = s["sensor"]["points"][:count]
        variances = self.jitter_m**2 + self.tuning.bias_across_m**2 + points["loose_m"] ** 2
        self.coupling = self.tuning.coupling / variances * np.where(points["row"] < 0, 0.2, 1.0)
        self.smooth_angles = Smoother(
            self.steps_s, np.ones(frames["values"].shape[1]), 0.0, self.tuning.angle_window_s**4
        )

    def refit(
        self,
        evidence_share: float,
        goals_m: Floats,
        weights: Floats,
        reference_share: float,
        iterations: int,
        poses: int = 0,
    ) -> tuple[Floats, Floats]:
        out = np.empty((poses, 3)), np.empty((poses, JOINT_COUNT, 4))
        references = self.smooth_angles(self.frames["values"])
        refit_frames(
            self.solvers,
            self.frames,
            evidence_share,
            goals_m,
            weights,
            references,
            reference_share,
            iterations,
            self.positions_m,
            *out,
        )
        return out

    def smoothness(self, paths_m: Floats) -> Floats:
        """A marker that has been accelerating may go on: a punch keeps its edge, and a still hand is ironed flat."""
        tuning = self.tuning
        squares = accelerations(paths_m.reshape(len(paths_m), -1), self.steps_s).reshape(-1, *paths_m.shape[1:]) ** 2
        squares[..., 2] /= tuning.jitter_along_ratio
        local = ndimage.gaussian_filter1d(
            squares.sum(axis=-1), tuning.smooth_window_s / self.step_s, axis=0, truncate=2.5
        )
        calm = tuning.smooth_m_s2 * np.where(self.markers["is_trunk"], 1.0, tuning.smooth_end_ratio)
        weights = 1 / (calm**2 + tuning.smooth_per_acceleration * local)

        result: Floats = (weights[..., None] * [1.0, 1.0, tuning.smooth_along_ratio]).reshape(
            len(weights), 3 * len(self.markers)
        )
        return result

    def contacts(self, paths_m: Floats) -> Bools:
        tuning, balls_m = self.tuning, paths_m[:, _BALLS]
        rays = self.frames["evidence"]["ray"][:, [ball - 1 for ball in _BALLS]]
        rays = np.stack([rays[axis] for axis in "xyz"], axis=-1)
        velocities = np.gradient(balls_m, np.cumsum(self.frames["step_s"]), axis=0)
        velocities -= rays * (velocities * rays).sum(axis=-1, keepdims=True) * (1 - tuning.still_along_weight)
        is_still = np.linalg.norm(velocities, axis=-1) < tuning.still_m_s + tuning.still_per_jitter * self.jitter_m
        is_seen = self.frames["presence"]["links"]["unseen_s"][:, self.markers["link"][_BALLS] - 1] <= HIDDEN_AFTER_S
        shortest = np.ones((max(round(_SHORTEST_CONTACT_S / self.step_s), 1), 1), bool)
        planted: Bools = ndimage.binary_opening(is_still & is_seen & (balls_m[..., 1] < 1.5 * NEAR_FLOOR_M), shortest)
        planted[-len(self.down_at_end) :] |= self.down_at_end
        return planted


def refine(solvers: Any, frames: Any) -> tuple[Floats, Floats]:
    """Root travel and rotations for frames that hold the live solver's results. Also revises `planted`."""
    bridge_gaps(frames)
    window = _Window(solvers, frames)
    tuning, shape = window.tuning, window.positions_m.shape
    weights = np.tile(window.coupling, (len(frames), 1))
    if len(frames) < 3:
        return window.refit(1.0, window.positions_m, weights, 1.0, 0, len(frames))
    window.refit(1.0, window.positions_m, weights, 1.0, 0)
    paths_m, disagreement_m = window.positions_m.copy(), np.zeros(shape)
    stillness = np.zeros((len(frames) - 1, *shape[1:]))
    for round_number, iterations in enumerate(_ROUNDS):
        if round_number >= len(_ROUNDS) - 2:
            planted = frames["planted"] = window.contacts(paths_m)
            stillness[:, _BALLS] = (planted[1:] & planted[:-1])[..., None] / tuning.creep_m_s**2
            firmer = window.coupling[_BALLS] * np.where(planted, tuning.ball_coupling, 1.0)
            disagreement_m[:, _BALLS] *= (weights[:, _BALLS] / firmer)[..., None]
            weights[:, _BALLS] = firmer
        smooth = Smoother(
            window.steps_s, weights.repeat(3, axis=1), stillness.reshape(len(stillness), -1), window.smoothness(paths_m)
        )
        for _ in range(iterations):
            window.refit(1.0, paths_m - disagreement_m, weights, tuning.angle_share, 1)
            disagreement_m += paths_m + _RELAXATION * (window.positions_m - paths_m)
            paths_m = smooth(disagreement_m.reshape(len(frames), -1)).reshape(shape)
            disagreement_m -= paths_m
    # The last fit follows the smooth paths alone, so that no jitter comes back in with the evidence.
    weights[:, _BALLS] = np.where(frames["planted"], np.maximum(weights[:, _BALLS], 1 / 0.001**2), weights[:, _BALLS])
    return window.refit(0.0, paths_m, weights, tuning.last_angle_share, 2, len(frames))
