"""The scorer, on faults whose size is known from geometry."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from benchmarks.accuracy.report import report
from benchmarks.accuracy.score import score
from benchmarks.accuracy.trajectories import Trajectories
from benchmarks.accuracy.trials import OURS, RAW, Row

TIMES_S = np.arange(31) / 30
LEFT_M = {
    "hip": (0.1, 0.9, 0),
    "knee": (0.1, 0.5, 0.1),
    "ankle": (0.1, 0.1, 0),
    "toe": (0.1, 0, 0.15),
    "shoulder": (0.2, 1.4, 0),
    "elbow": (0.3, 1.1, 0),
    "wrist": (0.3, 1.1, 0.3),
}


def standing(change=lambda path_m: path_m, sides="lr"):
    positions = {
        f"{side}_{joint}": change(np.tile([sign * x, y, z], (len(TIMES_S), 1)))
        for side, sign in zip(sides, (1, -1), strict=True)
        for joint, (x, y, z) in LEFT_M.items()
    }
    return Trajectories(TIMES_S, positions)


def test_heading_size_and_place_are_no_error():
    turn = Rotation.from_euler("y", 70, degrees=True)
    errors = score(standing(), standing(lambda path_m: 100 * turn.apply(path_m) + (3, 4, 5)))
    assert errors == pytest.approx(dict.fromkeys(errors, 0), abs=1e-5)


def test_a_lean_is_tilt_alone():
    errors = score(standing(), standing(Rotation.from_euler("x", 7, degrees=True).apply))
    assert errors == pytest.approx(dict.fromkeys(errors, 0) | {"tilt_deg": 7}, abs=1e-5)


def test_drift_is_skate_and_root_error():
    errors = score(standing(), standing(lambda path_m: path_m + np.outer(TIMES_S, (0.2, 0, 0))))
    root_mm = 200 * np.abs(TIMES_S - 0.5).mean()
    assert errors == pytest.approx(dict.fromkeys(errors, 0) | {"skate_cm_s": 20, "root_mm": root_mm}, abs=1e-5)


def test_swapped_sides_are_not_fitted_away():
    assert score(standing(), standing(sides="rl"))["joint_mm"] > 100


def test_a_result_that_ends_early_is_refused():
    with pytest.raises(SystemExit, match="lasts"):
        score(standing(), standing().picked(slice(20)))


def test_only_our_own_mean_is_held_against_the_targets(capsys):
    wrists_mm = [(OURS, 10), (RAW, 2000), (OURS, 990)]
    rows = [
        Row("desk", "clip", solver, {"elbow_mm": 1000 * (solver == RAW), "wrist_mm": mm}) for solver, mm in wrists_mm
    ]
    (over,) = report("desk", rows, causal=True)
    assert over.startswith("desk wrist_mm 500.00 >") and RAW in capsys.readouterr().out
