"""One camera, through MediaPipe or a tracker of 2D points. The learned network places the joints."""

import math
from collections.abc import Iterable, Iterator
from itertools import groupby, islice

import numpy as np

from humanoid.layouts import MEDIAPIPE_POSE, OPENPOSE, Layout
from humanoid.observation import CONFIDENCE, HELD_S, POSITION, Observation
from retarget.body.anatomy import BALL
from retarget.body.markers import MAX_MARKERS, MarkerPlan, on_face, on_hand
from retarget.body.presence import HIDDEN_AFTER_S
from retarget.learned.estimates import Estimator, looking_back
from retarget.learned.features import POINTS
from retarget.learned.landmarks import LandmarkPicker, Landmarks
from retarget.learned.outputs import CONTACT_POINTS
from retarget.learned.steadying import steadying_m
from retarget.learned.trust import are_doubted, confidences_of
from retarget.learned.uprighting import Uprighting, stood_upright, turn_matrix
from retarget.sensors.sensor import Hinted, SensorPlan
from retarget.sensors.tuning import Tuning

_MARKERS = (
    MarkerPlan("l_heel", "l_talocrural", (0.0, -0.045, -0.045), 0.01, after="l_ankle", ball_share=0.2),
    MarkerPlan("l_toe", f"l_{BALL}", loose_m=0.01, after="l_ankle", ball_share=1.0),
    on_hand("l_pinky", (0.0, -0.08, -0.025), 0.04),
    on_hand("l_index", (0.0, -0.09, 0.022), 0.04),
    *(plan for plan in on_face(0.015) if plan.point != "l_eye"),
)

TUNING = Tuning(
    jitter_floor_m=0.0068,
    jitter_along_ratio=2.0,
    bias_across_m=0.014,
    bias_along_m=0.005,
    loose_bias_ratio=1.0,
    stated_across=0.42,
    stated_along=0.7,
    stretch_jitter=0.0,
    distance_m=0.02,
    distance_memory_s=0.5,
    stance_memory_s=20.0,
    legless_s=HIDDEN_AFTER_S,
    is_vetted=True,
    vetted_depth=0.4,
    stuck_depth=0.0,
    asymmetry_m=0.0,
    usual_lengths=0.2,
    calm_m_s2=0.25,
    acceleration_per_speed=8.0,
    misfit_memory_s=0.5,
    trust_across=3.0,
    trust_along=3.0,
    stated_velocity=0.2,
    shared_floor=6.0,
    flesh_m=0.01,
    snap_rad=0.7,
    plant_m_s=0.33,
    plant_per_jitter=10.0,
    stated_contact=0.6,
    stance_lead=0.25,
    slack_m=0.04,
    slack_memory_s=0.2,
    foot_along_weight=0.6,
    anchor_m=0.0015,
    rest_share=0.7,
    rest_anchor_m=0.003,
    hand_reach_m=0.12,
    hand_sink_m_s=0.03,
    drifts=True,
    step_m=0.1,
    leap_m=0.22,
    bed_m=0.3,
    sunken_m=math.inf,
    drift_s=2.0,
    flight_s=2.0,
    floor_lasts_s=HELD_S,
    floor_m=0.015,
    heel_m=0.08,
    solid_m=0.009,
    floor_play_m=0.002,
    hover_ratio=1.0,
    floor_memory_s=1.4,
    agree_rad=0.15,
    unsure_slope=0.1,
    balance_rad=0.018,
    sway_s=0.12,
    balance_worth=2.0,
    footprint_m=0.04,
    whole_floor_memory_s=1.7,
    whole_floor_known_s=0.0,
    smooth_m_s2=0.75,
    smooth_per_acceleration=0.8,
    smooth_along_ratio=2.0,
    smooth_end_ratio=1.5,
    coupling=0.55,
    ball_coupling=6.0,
    still_m_s=0.59,
    still_per_jitter=10.0,
    still_along_weight=0.3,
    creep_m_s=0.0042,
)

# In the order of `HELD`. The network says nothing of the shoulders, so the hips speak for them.
_HELD = [
    CONTACT_POINTS.index(f"{s}_{point}") for point in ("toe", "knee", "wrist", "elbow", "hip", "hip") for s in "lr"
]
_BATCH_FRAMES, _AHEAD_FRAMES = 900, 60


class LandmarkReader:
    """Turns one person's landmarks into places in the camera's space."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._begin(shot=0)

    def read(self, observation: Observation) -> Hinted:
        if observation.shot.number != self._shot:
            self._begin(observation.shot.number)
        return self._read([(observation, self._landmarks(observation))], 1, looks_ahead=False)[0]

    def read_all(self, observations: Iterable[Observation], *, looks_ahead: bool) -> Iterator[Hinted]:
        """Without looking ahead it gives what `read` does."""
        if not looks_ahead:
            yield from map(self.read, observations)
            return
        for number, shot in groupby(observations, lambda each: each.shot.number):
            self._begin(number)
            remaining = ((each, self._landmarks(each)) for each in shot)
            waiting = list(islice(remaining, _AHEAD_FRAMES))
            while waiting := waiting + list(islice(remaining, _BATCH_FRAMES)):
                yield from self._read(waiting, _BATCH_FRAMES, looks_ahead=True)
                waiting = waiting[_BATCH_FRAMES:]

    def _begin(self, shot: int) -> None:
        """Nothing from before a cut is evidence after it."""
        self._shot, self._landmarks = shot, LandmarkPicker(self._layout)
        self._estimator, self._uprighting = Estimator(), Uprighting()
        self._farther_m: float | None = None  # The last frame's steadying.

    def _read(
        self, frames: list[tuple[Observation, Landmarks | None]], size: int, *, looks_ahead: bool
    ) -> list[Hinted]:
        """The first `size` frames. The others are only looked at."""
        results = [Hinted.unread(observation, len(POINTS)) for observation, _ in frames[:size]]
        of_somebody = [result for result, (_, seen) in zip(results, frames, strict=False) if seen]
        if not (count := len(of_somebody)):
            return results
        points, lens_px, times_s, is_moving = (
            np.array(part, float) for part in zip(*(seen for _, seen in frames if seen), strict=True)
        )
        before = self._uprighting.quarter_turns
        for frame in range(count):
            self._uprighting.watch(points[frame], lens_px[frame], of_somebody[frame].up)
        if (turns := self._uprighting.quarter_turns) != before:
            self._estimator = Estimator()
        points, lens_px = stood_upright(points, lens_px, turns)
        found = self._estimator(points[:count], lens_px[:count], times_s[:count], is_moving[:count])
        if looks_ahead:
            found = looking_back(found, points, lens_px, times_s, is_moving)
            farther_m, rays = steadying_m(found, times_s[:count], is_moving[:count], self._farther_m)
            found, self._farther_m = (
                found._replace(points_m=found.points_m + (farther_m * rays.T).T[:, None]),
                farther_m[-1],
            )
        confidences, back = confidences_of(found, points, lens_px), turn_matrix(turns).T
        for frame, (one, is_doubted) in enumerate(zip(of_somebody, are_doubted(found, confidences), strict=True)):
            one.is_doubted = is_doubted
            one.places[:, POSITION], one.places[:, CONFIDENCE] = found.points_m[frame] @ back, confidences[frame]
            errors_m, up, velocity = (
                np.zeros((MAX_MARKERS, 2)),
                found.up[frame] @ back,
                found.velocity_m_s[frame] @ back,
            )
            errors_m[: len(POINTS)], logits = found.errors_m[frame], found.contact_logits[frame, _HELD]
            drift_m_s = found.velocity_error_m_s[frame]
            one.hints[0] = errors_m, tuple(up), found.up_error_rad[frame], tuple(velocity), drift_m_s, logits
        return results


PLANS = tuple(SensorPlan(layout, TUNING, _MARKERS, POINTS, LandmarkReader) for layout in (MEDIAPIPE_POSE, OPENPOSE))
