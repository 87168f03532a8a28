"""Meta's Momentum, a Gauss-Newton solver in C++, behind a One Euro filter, on the simulated Kinect's input.

    python -m benchmarks.speed.momentum_peer TAKE.bvh...

`beside_momentum` runs this in a Python of its own, and reads the JSON that it prints. Momentum is given the actor's
true skeleton and a converged first frame, which hanim-live has to find. Only its solver call is timed.
"""

import json
import sys
import time
from pathlib import Path

import numpy as np
from pymomentum import geometry, solver2
from scipy.spatial.transform import Rotation

from benchmarks.accuracy import kinect
from benchmarks.accuracy.cmu import read_cmu
from benchmarks.accuracy.score import Errors, mean_of, score
from benchmarks.accuracy.trajectories import Floats, Trajectories

# Each joint's parent, and the axes that it turns about.
TRUNK = {
    "Hips": ("", "xyz"),
    "LowerBack": ("Hips", "xyz"),
    "Spine": ("LowerBack", "xyz"),
    "Spine1": ("Spine", "xyz"),
    "Neck1": ("Spine1", "xyz"),
    "Head": ("Neck1", "xz"),
}
SIDE = {
    "{}UpLeg": ("Hips", "xyz"),
    "{}Leg": ("{}UpLeg", "x"),
    "{}Foot": ("{}Leg", "xy"),
    "{}ToeBase": ("{}Foot", ""),
    "{}Shoulder": ("Spine1", "yz"),
    "{}Arm": ("{}Shoulder", "xyz"),
    "{}ForeArm": ("{}Arm", "y"),
    "{}Hand": ("{}ForeArm", "xyz"),
    "{}HandIndex1": ("{}Hand", ""),
}
JOINTS = TRUNK | {
    name.format(side): (parent.format(side), axes)
    for side in ("Left", "Right")
    for name, (parent, axes) in SIDE.items()
}
NAMES = list(JOINTS)
HINGE_SIGNS = {"LeftLeg": 1, "RightLeg": 1, "LeftForeArm": -1, "RightForeArm": 1}
MOST_BEND_RAD, FIRST_BEND_RAD = 2.8, 0.4
PARAMETERS_PER_JOINT = 7  # Momentum's three shifts, three turns and a scale.
MARKERS = [(point, NAMES.index(name)) for point, name in enumerate(kinect.JOINTS) if name in JOINTS]
GUESS_WEIGHT, FIRST_FRAME_SOLVES = 0.2, 30
# Momentum's best in a small sweep over these takes, so they favour it.
ITERATIONS, REST_WEIGHT, DAMPING, MIN_CUTOFF_HZ, BETA = 3, 2e-4, 3e-3, 0.5, 4.0


def rest_offset_m(truth: Trajectories, name: str, parent: str) -> Floats:
    """Limbs rest in a T-pose, whatever the file's rest pose."""
    if not parent:
        return np.zeros(3)
    offset_m = truth.rotations[parent][0].inv().apply(truth.positions[name][0] - truth.positions[parent][0])
    if parent.endswith("Leg"):
        return np.array([0, -np.linalg.norm(offset_m), 0])
    if parent.endswith(("Arm", "Hand")):
        return np.array([np.linalg.norm(offset_m) * (1 if name.startswith("Left") else -1), 0, 0])
    return offset_m


def build(truth: Trajectories) -> tuple[geometry.Character, Floats]:
    """The character, and the parameters that it starts with."""
    joints, rows, limits, start = [], [0, 1, 2], [], [0.0, 0.0, 0.0]
    for index, (name, (parent, axes)) in enumerate(JOINTS.items()):
        offset_m = rest_offset_m(truth, name, parent)
        joints.append(geometry.Joint(name, NAMES.index(parent) if parent else -1, np.array([0, 0, 0, 1.0]), offset_m))
        for axis in axes:
            if sign := HINGE_SIGNS.get(name, 0):
                limits.append(geometry.ParameterLimit.create_minmax(len(rows), *sorted([0, MOST_BEND_RAD * sign])))
            rows.append(PARAMETERS_PER_JOINT * index + 3 + "xyz".index(axis))
            start.append(FIRST_BEND_RAD * sign)
    start[3:6] = truth.rotations["Hips"][0].as_euler("xyz")
    skeleton = geometry.Skeleton(joints)
    matrix = np.zeros((PARAMETERS_PER_JOINT * len(joints), len(rows)), np.float32)
    matrix[rows, range(len(rows))] = 1
    transform = geometry.ParameterTransform([f"p{row}" for row in rows], skeleton, matrix)
    return geometry.Character("actor", skeleton, transform).with_parameter_limits(limits), np.float32(start)


def one_euro(points_m: Floats) -> Floats:
    def gain(cutoff_hz: Floats | float) -> Floats | float:
        return 1 / (1 + kinect.RATE_HZ / (2 * np.pi * cutoff_hz))

    smooth_m, velocity_m_s = points_m.copy(), np.zeros_like(points_m[0])
    for frame in range(1, len(points_m)):
        step_m = points_m[frame] - smooth_m[frame - 1]
        velocity_m_s += gain(1.0) * (step_m * kinect.RATE_HZ - velocity_m_s)
        cutoff_hz = MIN_CUTOFF_HZ + BETA * np.linalg.norm(velocity_m_s, axis=-1, keepdims=True)
        smooth_m[frame] = smooth_m[frame - 1] + gain(cutoff_hz) * step_m
    return smooth_m


def run(truth: Trajectories, noisy: bool) -> Errors:
    """The errors, and the median time of a frame."""
    points_m, states = kinect.sense(truth, noisy=noisy)
    points_m = (one_euro(points_m) if noisy else points_m) * kinect.TO_SENSOR
    seen, parents = (np.int32(column) for column in zip(*MARKERS, strict=True))
    character, pose = build(truth)
    pose[:3] = points_m[0, 0]
    places = solver2.PositionErrorFunction(character)
    is_joint_angle = np.float32(np.arange(len(pose)) > 5)
    rest = solver2.ModelParametersErrorFunction(character, pose * 0, weights=is_joint_angle, weight=REST_WEIGHT)
    function = solver2.SkeletonSolverFunction(character, [places, rest, solver2.LimitErrorFunction(character)])
    options = solver2.GaussNewtonSolverOptions()
    options.min_iterations = options.max_iterations = ITERATIONS
    options.regularization = DAMPING
    solver = solver2.GaussNewtonSolver(function, options)
    poses, durations_s = [], []
    for frame_m, frame_states in zip(points_m, states, strict=True):
        places.clear_constraints()
        weights = np.float32(np.where(frame_states[seen] == kinect.TRACKED, 1, GUESS_WEIGHT))
        places.add_constraints(parents, target=np.float32(frame_m[seen]), weight=weights)
        for _ in range(1 if poses else FIRST_FRAME_SOLVES):
            began_s = time.perf_counter()
            pose = solver.solve(pose)
        durations_s.append(time.perf_counter() - began_s)
        poses.append(pose)
    state = geometry.model_parameters_to_skeleton_state(character, np.array(poses)).astype(float)
    result = Trajectories(
        truth.times_s,
        {name: state[:, joint, :3] for joint, name in enumerate(NAMES)},
        {name: Rotation.from_quat(state[:, joint, 3:7]) for joint, name in enumerate(NAMES)},
    )
    return score(truth, result) | {"us_per_frame": 1e6 * float(np.median(durations_s))}


if __name__ == "__main__":
    truths = [read_cmu(Path(name)) for name in sys.argv[1:]]
    print(json.dumps({kind: mean_of([run(truth, kind == "noisy") for truth in truths]) for kind in ("clean", "noisy")}))
