"""Improve a window of frames by looking both ways in time.

The cost is the live fit's evidence and priors, plus each marker's acceleration and each held marker's speed. ADMM
splits it into two easy problems that take turns: fit each frame alone to its evidence and to smooth paths, then smooth
each path alone. Both take linear time.
"""

from typing import Any

import numpy as np
from scipy import ndimage

from humanoid.arrays import Bools, Floats
from retarget.body.markers import FLESH_M, HANDS, HELD, KNEES, SEAT
from retarget.body.skeletons import skeleton_of
from retarget.body.state import JOINT_COUNT
from retarget.offline.curves import Smoother, accelerations
from retarget.offline.cuts import blend_cuts
from retarget.offline.flights import onto_parabolas_m
from retarget.offline.frames import bridge_gaps, refit_frames
from retarget.offline.holds import Holds
from retarget.sensors.tuning import Tuning
from retarget.terms.soles import NEAR_FLOOR_M

_HELD = list(HELD)
_FIRMNESS = np.where(np.arange(len(HELD)) < SEAT, 1.0, 0.1)  # A trunk rolls on what it rests on.
_ROUNDS = 2, 3, 3, 4  # Iterations between updates of the weights. Markers are held for the last two rounds.
_RELAXATION = 1.6
_SINKING_S = 0.15


class _Window:
    def __init__(self, solvers: Any, frames: Any) -> None:
        self.solvers, self.frames = solvers.copy(), frames
        s, count = self.solvers[0], solvers[0]["body"]["marker_count"]
        s["shown"]["catch_up_s"] = s["shown"]["toes_rad"] = 0.0
        self.jitter_m = s["jitter"]["size_m"]
        self.tuning, self.markers = Tuning(*s["sensor"]["tuning"].item()), s["body"]["markers"][:count]
        self.steps_s: Floats = frames["step_s"][1:].copy()
        self.step_s = float(np.median(frames["step_s"]))
        self.holds = Holds(frames, self.markers, self.tuning, self.jitter_m)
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

    def grounded(self, paths_m: Floats, held: Bools) -> Floats:
        """For a sensor that is unsure of heights: with flights on parabolas, and resting hands on the floor."""
        frames, paths_m = self.frames, paths_m.copy()
        soles_m = paths_m[:, _HELD[:KNEES], 1] - self.markers["floor_height_m"][_HELD[:KNEES]] - frames["floors_m"]
        is_aloft = ~held.any(axis=1) & (soles_m.min(axis=1) > NEAR_FLOOR_M / 2) & ~frames["presence"]["holds_travel"]
        if self.tuning.drifts:
            paths_m += onto_parabolas_m(paths_m, np.cumsum(frames["step_s"]), is_aloft)[:, None]
            hands, span = slice(HANDS, HANDS + 2), 2 * round(_SINKING_S / self.step_s) + 1
            gaps_m = paths_m[:, _HELD[hands], 1] - FLESH_M[HANDS // 2] - frames["ground_m"][:, None]
            gaps_m = np.where(held[:, hands] & (gaps_m < 2 * self.tuning.hand_reach_m), np.maximum(gaps_m, 0), 0)
            gaps_m = ndimage.maximum_filter1d(gaps_m, span, axis=0)  # So that it is whole while the hand rests.
            paths_m[:, _HELD[hands], 1] -= ndimage.uniform_filter1d(gaps_m, span, axis=0)
        return paths_m


def refine(solvers: Any, frames: Any) -> tuple[Floats, Floats, float]:
    """Root travel, rotations and the floor's height, for frames that hold the live solver's results.

    Also revises their holds.
    """
    bridge_gaps(frames)
    window = _Window(solvers, frames)
    tuning, shape = window.tuning, window.positions_m.shape
    weights = np.tile(window.coupling, (len(frames), 1))
    if len(frames) < 3:
        return *window.refit(1.0, window.positions_m, weights, 1.0, 0, len(frames)), window.holds.floor_m
    window.refit(1.0, window.positions_m, weights, 1.0, 0)
    paths_m, disagreement_m = window.positions_m.copy(), np.zeros(shape)
    stillness = np.zeros((len(frames) - 1, *shape[1:]))
    for round_number, iterations in enumerate(_ROUNDS):
        if round_number >= len(_ROUNDS) - 2:
            held = window.holds.revise(paths_m)
            stillness[:, _HELD] = ((held[1:] & held[:-1]) * _FIRMNESS)[..., None] / tuning.creep_m_s**2
            firmer = window.coupling[_HELD] * np.maximum(held * _FIRMNESS * tuning.ball_coupling, 1.0)
            disagreement_m[:, _HELD] *= (weights[:, _HELD] / firmer)[..., None]
            weights[:, _HELD] = firmer
        smooth = Smoother(
            window.steps_s, weights.repeat(3, axis=1), stillness.reshape(len(stillness), -1), window.smoothness(paths_m)
        )
        for _ in range(iterations):
            window.refit(1.0, paths_m - disagreement_m, weights, tuning.angle_share, 1)
            disagreement_m += paths_m + _RELAXATION * (window.positions_m - paths_m)
            paths_m = smooth(disagreement_m.reshape(len(frames), -1)).reshape(shape)
            disagreement_m -= paths_m
    # The last fit follows the smooth paths alone, so that no jitter comes back in with the evidence.
    weights[:, _HELD] = np.maximum(weights[:, _HELD], held * _FIRMNESS**2 / 0.001**2)
    translations_m, turns = window.refit(
        0.0, window.grounded(paths_m, held), weights, tuning.last_angle_share, 2, len(frames)
    )
    blend_cuts(skeleton_of(solvers["body"]), translations_m, turns, np.cumsum(frames["step_s"]), frames["shot"])
    return translations_m, turns, window.holds.floor_m
