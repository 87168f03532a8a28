"""Accuracy of several cameras, and of one camera's 2D points alone."""

import argparse
from dataclasses import replace

import numpy as np

from benchmarks.accuracy.cmu import FOLDER, read_cmu
from benchmarks.accuracy.data import Data, add_data_option
from benchmarks.accuracy.score import score
from benchmarks.accuracy.trajectories import Trajectories
from capture.calibration.files import read_cameras
from capture.files.markers import trc_file
from capture.files.reading import read_cues
from capture.multiview.fusion import Fusion, fused, synchronised
from capture.multiview.view import View
from capture.tracking import Tracking
from humanoid import rotations
from humanoid.layouts import OPENPOSE
from retarget.offline import solve_performance
from tests.camera_rigs import TO_ROOM, filmed, ring

JOINTS = {"Hip": "hip", "Knee": "knee", "Ankle": "talocrural", "Shoulder": "shoulder", "Elbow": "elbow"}
JOINTS["Wrist"] = "radiocarpal"
SCORED = [f"{side}_{joint.lower()}" for side in "lr" for joint in JOINTS]
RIDERS = [
    ("nose", "Head", (0, 0, 0.11)),
    ("{}_eye", "Head", (0.032, 0.036, 0.082)),
    ("{}_ear", "Head", (0.075, 0.018, 0)),
    ("{}_heel", "{}Foot", (0.015, -0.035, -0.045)),
    ("{}_toe", "{}ToeBase", (0, 0, 0.02)),
]


def joints_m(motion):
    names = [f"{side}_{joint}" for side in "lr" for joint in JOINTS.values()]
    places_m = motion.skeleton.place(motion.translations_m, motion.rotations)[0]
    return places_m[:, [motion.skeleton.names.index(name) for name in names]]


def solve(cameras, seen):
    """The joints as they are exported, and in the calibration's room."""
    views, fusion = synchronised(list(map(View.of, cameras, seen)), lambda _: None), Fusion(cameras)
    solution = solve_performance(fused(fusion, views))
    on_stage_m = joints_m(solution.motion)
    to_sensor, sensor_m = rotations.inverse(solution.sensor.turn)[:, None], solution.sensor.position_m[:, None]
    return on_stage_m, rotations.rotate(to_sensor, on_stage_m - sensor_m) @ fusion.axes + fusion.origin_m


def mean_mm(apart_m):
    return 1000 * np.linalg.norm(apart_m, axis=-1).mean()


def cmu_points_m(truth):
    """CMU has no face or heels, so those ride on its head and feet. Offsets are for the left side."""
    points_m = {name: truth.points([name])[:, 0] for name in SCORED}
    for side, word, sign in ("l", "Left", 1), ("r", "Right", -1):
        for name, joint, (x, y, z) in RIDERS:
            joint = joint.format(word)
            place_m = truth.positions[joint] + truth.rotations[joint].apply((sign * x, y, z))
            points_m[name.format(side)] = place_m
    in_order_m = np.stack([points_m[name] for name in OPENPOSE.points], axis=1)
    return in_order_m - truth.points(["l_hip"]).mean(axis=0) * (1, 0, 1)


def from_one_camera(truth, camera):
    motion = solve_performance(filmed(camera, truth.times_s, cmu_points_m(truth))).motion
    places_m = motion.skeleton.place(motion.translations_m, motion.rotations)[0].swapaxes(0, 1)
    result = Trajectories(motion.times_s, dict(zip(motion.skeleton.names, places_m, strict=True)))
    return score(truth, result)["joint_mm"]


def cmu(data):
    print("CMU with 3 px of noise, mm      four cameras, in the room    one camera, after the usual fit")
    for path in data.files(FOLDER):
        truth, cameras = read_cmu(path), ring(4)
        points_m = cmu_points_m(truth)
        seen = [filmed(camera, truth.times_s, points_m, seed=seed) for seed, camera in enumerate(cameras)]
        wanted_m = points_m[:, [OPENPOSE.points.index(name) for name in SCORED]] @ TO_ROOM
        alone_mm = np.mean([from_one_camera(truth, camera) for camera in cameras])
        print(f"{path.stem:32}{mean_mm(solve(cameras, seen)[1] - wanted_m):8.1f}{alone_mm:29.1f}")


def balance(data):
    folder = "video/multiview/balance_4cam"
    tracking = Tracking(hands=False, face=False, is_calibrated=True)
    videos = data.files(folder, ".mp4")
    seen = [[cue.see(None).observation for cue in read_cues(video, tracking, print)] for video in videos]
    sizes_px = [(own[0].camera.width_px, own[0].camera.height_px) for own in seen]
    calibrated = read_cameras(data.file(f"{folder}/Calib_qualisys.toml"))
    cameras = [camera.for_picture(*px) for camera, px in zip(calibrated, sizes_px, strict=True)]
    with data.file(f"{folder}/markerless_filtered.trc").open("rb") as file:
        theirs = trc_file.read(file)
    # Pose2Sim writes the room's Y, Z, X.
    theirs_m = theirs.points[:, [theirs.labels.index(side + joint) for side in "LR" for joint in JOINTS]] @ TO_ROOM
    for camera, own in zip(cameras, seen, strict=True):
        tracked_px = np.array([each.pixels[[each.layout.points.index(name) for name in SCORED]] for each in own])
        off_px = np.linalg.norm(camera.project(theirs_m.reshape(-1, 3)) - tracked_px.reshape(-1, 2), axis=1)
        print(f"Pose2Sim's joints in {camera.name} are a median {np.nanmedian(off_px):.0f} px from the tracked ones")
    on_stage_m, in_room_m = solve(cameras, seen)
    apart_m = in_room_m - theirs_m
    print(f"From Pose2Sim's joints, less constant offsets: {mean_mm(apart_m - apart_m.mean(axis=0)):.1f} mm")
    for late, camera in enumerate(cameras):
        cut = [replace(each, time_s=each.time_s - seen[late][5].time_s) for each in seen[late][5:]]
        staged_m, placed_m = solve(cameras, [cut if own is seen[late] else own for own in seen])
        moved = (
            f"{mean_mm(placed_m - in_room_m):.1f} mm in the room, {mean_mm(staged_m - on_stage_m):.1f} mm as exported"
        )
        print(f"With {camera.name} five frames late the joints move {moved}")


def main():
    parser = argparse.ArgumentParser("python -m benchmarks.accuracy.several_cameras", description=__doc__)
    add_data_option(parser)
    data = Data(parser.parse_args().data)
    cmu(data)
    balance(data)


if __name__ == "__main__":
    main()
