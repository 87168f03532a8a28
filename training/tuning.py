"""Searches for the camera's `Tuning` on validation clips, which the network was not trained on."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from benchmarks.accuracy.score import Errors, score, score_at_desk
from benchmarks.accuracy.trajectories import ALIASES, Trajectories
from humanoid.layouts import MEDIAPIPE_POSE
from humanoid.observation import Camera, Observation
from retarget import sensors
from retarget.learned.features import POINTS
from retarget.offline import solve_performance
from retarget.sensors.camera import LandmarkReader
from retarget.sensors.sensor import Hinted
from retarget.sensors.tuning import Tuning
from training.clips import FIRST_TUNING_CLIP, Clip
from training.sequences import pixels_of

LIVE_FIELDS = """jitter_floor_m jitter_along_ratio bias_across_m bias_along_m stated_across stated_along distance_m
    distance_memory_s stance_memory_s calm_m_s2 acceleration_per_speed acceleration_per_surprise surprise_floor
    misfit_memory_s limb_agility end_agility along_agility coasting_s shared_motion shared_floor stated_velocity
    trust_across trust_along trunk_spread limb_spread trunk_pace limb_pace plant_m_s stated_contact stance_lead
    lift_ratio slack_m slack_memory_s foot_along_weight settle_m_s anchor_m floor_m heel_m solid_m floor_memory_s
    balance_rad balance_worth footprint_m""".split()  # noqa: SIM905
WHOLE_TAKE_FIELDS = """smooth_m_s2 smooth_per_acceleration smooth_along_ratio smooth_end_ratio coupling ball_coupling
    angle_share last_angle_share still_m_s still_along_weight creep_m_s""".split()  # noqa: SIM905

# How much a given share of each error counts, and a size below which it hardly matters.
_WORTH = {
    "joint_mm": (5, 10),
    "root_mm": (1.5, 10),
    "tilt_deg": (0.6, 1),
    "jitter_m_s2": (0.6, 2),
    "skate_cm_s": (0.5, 6),
}
_WORTH |= {"elbow_mm": (2, 20), "wrist_mm": (2, 20), "flips": (0.3, 1)}
_FACTOR, _LEAST_GAIN = 1.7, 0.008  # A change that gains less would only fit these clips.
_SHARES = "shared_motion", "stated_velocity", "foot_along_weight", "still_along_weight"  # These end at 1.


class Trial(NamedTuple):
    observations: list[Hinted]
    truth: Trajectories


def observations_of(clip: Clip) -> list[Observation]:
    camera = Camera(int(clip.lens_px[0]), int(clip.lens_px[1]), float(clip.lens_px[2]))
    frames = zip(clip.times_s.tolist(), clip.seen.astype(float), strict=True)
    return [Observation(time_s, MEDIAPIPE_POSE, points, camera) for time_s, points in frames]


def truth_of(clip: Clip) -> Trajectories:
    across = np.cross(clip.up, (0, 0, 1))
    level = np.array([across / np.linalg.norm(across), clip.up, np.cross(across, clip.up) / np.linalg.norm(across)])
    positions = dict(zip(POINTS, (clip.truth_m @ level.T).swapaxes(0, 1), strict=True))
    if clip.is_desk:
        wrists_px = pixels_of(clip.truth_m[:, [POINTS.index("l_wrist"), POINTS.index("r_wrist")]], clip.lens_px[None])
        positions["wrists_in_view"] = ((wrists_px > 0) & (wrists_px < clip.lens_px[:2])).all(axis=-1)
    return Trajectories(clip.times_s.astype(float), positions)


def trials_in(work: Path, *, causal: bool) -> list[Trial]:
    """Those in which the tracker nearly always found the person, and at a desk a wrist was in view."""
    trials = []
    for path in sorted(path for path in (work / "clips").glob("[0-9]*.npz") if int(path.stem) >= FIRST_TUNING_CLIP):
        seen, truth = observations_of(clip := Clip.load(path)), truth_of(clip)
        if np.mean([one.has_person for one in seen]) > 0.9 and np.any(truth.positions.get("wrists_in_view", True)):
            trials.append(Trial(list(LandmarkReader(MEDIAPIPE_POSE).read_all(seen, looks_ahead=not causal)), truth))
    return trials


def errors_with(tuning: Tuning, trials: Iterable[Trial], *, causal: bool) -> list[Errors]:
    sensors.PLANS[MEDIAPIPE_POSE.name] = replace(sensors.plan_for(MEDIAPIPE_POSE), tuning=tuning)
    rows = []
    for observations, truth in trials:
        motion = solve_performance(observations, causal=causal).motion
        places_m, names = motion.joint_positions_m(), motion.skeleton.names
        solved = Trajectories(motion.times_s, {own: places_m[:, names.index(own)] for own, *_ in ALIASES.values()})
        rows.append((score_at_desk if "wrists_in_view" in truth.positions else score)(truth, solved))
    return rows


def badness(rows: list[Errors]) -> float:
    """In logarithms, so that a clip in which the tracker failed does not decide everything."""
    terms = (
        worth * np.log(row[name] + small) for row in rows for name, (worth, small) in _WORTH.items() if name in row
    )
    return float(np.nansum(list(terms)) / len(rows))


def tune(work: Path, *, causal: bool, start: Tuning | None = None) -> Tuning:
    """Changes one setting at a time for as long as that helps. Prints the changes to make in `camera.TUNING`."""
    trials, best = trials_in(work, causal=causal), start or sensors.plan_for(MEDIAPIPE_POSE).tuning
    least = badness(errors_with(best, trials, causal=causal))
    for field, factor in product(LIVE_FIELDS if causal else WHOLE_TAKE_FIELDS, (_FACTOR, 1 / _FACTOR)):
        while True:
            setting: Any = min(float(f"{getattr(best, field) * factor:.2g}"), 1.0 if field in _SHARES else np.inf)
            tried = best._replace(**{field: setting})
            if (found := badness(errors_with(tried, trials, causal=causal))) > least - _LEAST_GAIN:
                break
            print(f"{field}={setting},  # Gains {least - found:.3f}.", flush=True)
            best, least = tried, found
    return best
