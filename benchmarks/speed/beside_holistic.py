"""Times body, hands and face beside MediaPipe's stock holistic landmarker, on the same pictures in turn.

    python -m benchmarks.speed.beside_holistic [VIDEO...] [--models DIR] [--data DIR]

The stock landmarker gets the same networks, unpruned as it requires. They come from npm and from our face model.
Exits 1 if our time a frame is over 0.7 of its time.
"""

import argparse
import io
import sys
import time
import zipfile
from contextlib import closing
from pathlib import Path

import cv2
import mediapipe
import numpy as np

from benchmarks.accuracy.data import Data, add_data_option
from capture.trackers.face_model import face_model
from capture.trackers.person_tracker import PersonTracker
from capture.tracking import Tracking
from capture.video.file import VideoFile
from tools.build_hook import HOLISTIC
from tools.npm_packages import download
from tools.task_bundles import MINUS_ONE_TO_ONE, ZERO_TO_ONE, adapt, aligned_zip, packed_assets

TARGET = 0.7
MAX_FRAMES = 120


def stock_bundle(models: Path | None) -> bytes:
    files = download(HOLISTIC)
    files |= packed_assets(files)
    with zipfile.ZipFile(io.BytesIO(face_model(models).result())) as face:
        networks = {name: face.read(name) for name in face.namelist()}
    networks["pose_detector.tflite"] = adapt(files["pose_detection.tflite"], MINUS_ONE_TO_ONE)
    networks["pose_landmarks_detector.tflite"] = adapt(files["pose_landmark_full.tflite"], ZERO_TO_ONE)
    networks["hand_landmarks_detector.tflite"] = adapt(files["hand_landmark_full.tflite"], ZERO_TO_ONE)
    networks["hand_roi_refinement.tflite"] = adapt(files["hand_recrop.tflite"], ZERO_TO_ONE)
    return aligned_zip(networks)


def race(path: Path, bundle: bytes, models: Path | None) -> np.ndarray:
    """(frames, 2, 4): for ours and for the stock one, wall ms, processor ms, hands found and faces found."""
    vision = mediapipe.tasks.vision
    options = vision.HolisticLandmarkerOptions(
        mediapipe.tasks.BaseOptions(model_asset_buffer=bundle), vision.RunningMode.VIDEO, output_face_blendshapes=True
    )
    with (
        closing(VideoFile(path)) as video,
        closing(PersonTracker(Tracking(models=models))) as tracker,
        vision.HolisticLandmarker.create_from_options(options) as landmarker,
    ):

        def ours(picture, time_s):
            seen = tracker.track(picture, time_s).observation
            return sum(hand is not None for hand in seen.hands), seen.face is not None

        def stock(picture, time_s):
            image = mediapipe.Image(mediapipe.ImageFormat.SRGB, cv2.cvtColor(picture, cv2.COLOR_BGR2RGB))
            seen = landmarker.detect_for_video(image, round(1000 * time_s))
            return bool(seen.left_hand_landmarks) + bool(seen.right_hand_landmarks), bool(seen.face_landmarks)

        rows = []
        for _, time_s in zip(range(MAX_FRAMES), video.times_s(), strict=False):
            picture = video.picture()
            rows.append([timed(track, picture, time_s) for track in (ours, stock)])
    return np.array(rows[1:])  # The first frame loads the networks.


def timed(track, *arguments):
    wall_s, processor_s = time.perf_counter(), time.process_time()
    found = track(*arguments)
    return 1000 * (time.perf_counter() - wall_s), 1000 * (time.process_time() - processor_s), *found


def show(name: str, frames: np.ndarray) -> float:
    ours, stock = frames.mean(axis=0)
    pairs = "".join(f"{a:9.2f} /{b:6.2f}" for a, b in zip(ours, stock, strict=True))
    print(f"{name:20}{len(frames):6}{pairs}{ours[0] / stock[0]:7.2f}", flush=True)
    return ours[0] / stock[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("videos", nargs="*", type=Path, help="by default six clips of sign language")
    parser.add_argument("--models", type=Path, metavar="DIR", help="a folder that holds the face model")
    add_data_option(parser)
    arguments = parser.parse_args()
    bundle, races = stock_bundle(arguments.models), []
    print(f"{'ours / stock':20}frames{'ms':>17}{'processor ms':>17}{'hands':>17}{'faces':>17}  ratio")
    for video in arguments.videos or Data(arguments.data).files("video/hands"):
        races.append(race(video, bundle, arguments.models))
        show(video.name, races[-1])
    frames = np.concatenate(races)
    ratio = show("all", frames)
    if (has_everything := (frames[:, :, 2:] == (2, 1)).all(axis=(1, 2))).any():
        ratio = max(ratio, show("both hands and face", frames[has_everything]))
    sys.exit(int(ratio > TARGET))


if __name__ == "__main__":
    main()
