"""Compares a solved motion with the truth. Every score is an error, and docs/measurements.md defines them.

One rotation, one scale and one shift are fitted for the whole take, so lag, drift and swapped sides all count.
"""

import numpy as np
from scipy.spatial.transform import Rotation

from benchmarks.accuracy.trajectories import Floats, Trajectories

Errors = dict[str, float]

LEGS = ["l_hip", "r_hip", "l_knee", "r_knee", "l_ankle", "r_ankle"]
ARMS = ["l_shoulder", "r_shoulder", "l_elbow", "r_elbow", "l_wrist", "r_wrist"]
BODY = LEGS + ARMS
BONE_STARTS = np.array([0, 1, 2, 3, 6, 7, 8, 9])  # In BODY. Each bone ends two joints later.
BALLS = ["l_ball", "r_ball"]
PLANTED_M_S = 0.10
FLIP_DEG = 45
KNEE_SIDEWAYS_DEG, KNEE_BACKWARDS_DEG = 15, 10


def score(truth: Trajectories, result: Trajectories) -> Errors:
    result = _at_times_of(truth, result)
    rate_hz = float(1 / np.median(np.diff(truth.times_s)))

    want, got = truth.points(BODY), result.points(BODY)
    want_root, got_root = want[:, :2].mean(axis=1), got[:, :2].mean(axis=1)
    want, got = want - want_root[:, None], got - got_root[:, None]
    turn = Rotation.align_vectors(want.reshape(-1, 3), got.reshape(-1, 3))[0].as_matrix()
    turned = got @ turn.T
    fit = turn.T * (want * turned).sum() / (turned * turned).sum()
    got, drift = got @ fit, got_root @ fit - want_root

    errors = {
        "joint_mm": 1000 * _length(got - want).mean(),
        "bone_deg": _angle_deg(_bones(want), _bones(got)).mean(),
        "root_mm": 1000 * _length(drift - drift.mean(axis=0)).mean(),
        "tilt_deg": np.degrees(np.arccos(np.clip(turn[1, 1], -1, 1))),
        "jitter_m_s2": _length(np.diff(got - want, 2, axis=0)).mean() * rate_hz**2,
        "skate_cm_s": 100 * _skate_m_s(truth.points(BALLS), result.points(BALLS) @ fit, rate_hz),
    }
    if result.rotations:
        errors |= {"flips": _flips(truth, result), "bad_knees_pct": 100 * _bad_knee_share(result)}
    return {name: float(error) for name, error in errors.items()}


def score_at_desk(truth: Trajectories, result: Trajectories) -> Errors:
    """The arms, from the middle of the shoulders, while their wrists are in view. Only heading and scale are fitted."""
    want, got = truth.points(ARMS), _at_times_of(truth, result).points(ARMS)
    want, got = (arms - arms[:, :2].mean(axis=1, keepdims=True) for arms in (want, got))
    turn = Rotation.from_rotvec([0, _heading(want) - _heading(got), 0]).as_matrix()
    errors_mm = 1000 * _length(got @ turn.T * _reach(want) / _reach(got) - want)
    is_seen = truth.positions["wrists_in_view"] > 0
    return {"elbow_mm": float(errors_mm[:, 2:4][is_seen].mean()), "wrist_mm": float(errors_mm[:, 4:][is_seen].mean())}


def lookahead_deg(whole: Trajectories, shortened: Trajectories) -> float:
    """How much the last two frames of a shortened take change once what follows them is known."""
    last = slice(len(shortened.times_s) - 2, len(shortened.times_s))
    changes = [(whole.turns(joint)[last].inv() * shortened.turns(joint)[last]).magnitude() for joint in BODY]
    return float(np.degrees(np.mean(changes)))


def mean_of(rows: list[Errors]) -> Errors:
    """A take in which no foot is planted has no skate, and is left out of that mean."""
    return {name: float(np.nanmean([row[name] for row in rows])) for name in rows[0]}


def _at_times_of(truth: Trajectories, result: Trajectories) -> Trajectories:
    """The nearest frames of a result that is evenly sampled from time 0."""
    frames = np.rint(truth.times_s / (result.times_s[1] - result.times_s[0])).astype(int)
    if frames[-1] > len(result.times_s) + 1:
        raise SystemExit(f"The result lasts {result.times_s[-1]:.2f} s, and the truth {truth.times_s[-1]:.2f} s.")
    return result.picked(np.minimum(frames, len(result.times_s) - 1))


def _length(vectors: Floats) -> Floats:
    return np.asarray(np.linalg.norm(vectors, axis=-1))


def _angle_deg(a: Floats, b: Floats) -> Floats:
    return np.asarray(np.degrees(np.arctan2(_length(np.cross(a, b)), (a * b).sum(axis=-1))))


def _bones(body: Floats) -> Floats:
    return body[:, BONE_STARTS + 2] - body[:, BONE_STARTS]


def _reach(arms: Floats) -> float:
    return float(_length(arms[:, 2:] - arms[:, :4]).mean())


def _heading(arms: Floats) -> float:
    x, _, z = (arms[:, 0] - arms[:, 1]).mean(axis=0)
    return float(np.arctan2(x, z))


def _skate_m_s(want: Floats, got: Floats, rate_hz: float) -> float:
    is_planted = _length(np.diff(want, axis=0)) * rate_hz < PLANTED_M_S
    return float(_length(np.diff(got, axis=0))[is_planted].mean() * rate_hz) if is_planted.any() else np.nan


def _flips(truth: Trajectories, result: Trajectories) -> int:
    def steps_deg(motion: Trajectories, joint: str) -> Floats:
        turns = motion.turns(joint)
        return np.asarray(np.degrees((turns[:-1].inv() * turns[1:]).magnitude()))

    return sum(
        int((steps_deg(result, joint) > FLIP_DEG + (steps_deg(truth, joint) if truth.rotations else 0)).sum())
        for joint in BODY
        if not joint.endswith("wrist")
    )


def _bad_knee_share(result: Trajectories) -> float:
    """This assumes H-Anim's default pose, in which a knee hinges about the thigh's +X."""
    is_bad = []
    for side in "lr":
        hip, knee, ankle = result.points([f"{side}_hip", f"{side}_knee", f"{side}_ankle"]).swapaxes(0, 1)
        to_thigh = result.turns(f"{side}_hip").inv()
        thigh, calf = (to_thigh.apply(bone / _length(bone)[:, None]) for bone in (knee - hip, ankle - knee))
        is_sideways = np.abs(np.arcsin(calf[:, 0]) - np.arcsin(thigh[:, 0])) > np.radians(KNEE_SIDEWAYS_DEG)
        is_backwards = np.cross(thigh, calf)[:, 0] < -np.sin(np.radians(KNEE_BACKWARDS_DEG))
        is_bad.append(is_sideways | (is_backwards & ((thigh * calf).sum(axis=1) > 0)))
    return float(np.mean(is_bad))
