"""Tracking and solving body, hands and face, beside the tracking alone of MediaPipe's stock holistic landmarker.

The two take turns on the same pictures. The stock one has the same networks, unpruned as it requires.
"""

import io
import time
import zipfile
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path

import cv2
import mediapipe
import numpy as np

from benchmarks.accuracy.data import Data
from benchmarks.speed.result import Result
from capture.trackers.face_model import face_model
from capture.trackers.person_tracker import PersonTracker
from capture.video.file import VideoFile
from humanoid.arrays import Floats, Picture
from retarget.live import Retargeter, warm_up
from tools.build_hook import HOLISTIC
from tools.npm_packages import download
from tools.task_bundles import MINUS_ONE_TO_ONE, ZERO_TO_ONE, adapt, aligned_zip, packed_assets

MAX_FRAMES = 300
STILL_VIDEO = "video/face/expressions.mp4"


def stock_bundle() -> bytes:
    files = download(HOLISTIC)
    files |= packed_assets(files)
    with zipfile.ZipFile(io.BytesIO(face_model().result())) as face:
        networks = {name: face.read(name) for name in face.namelist()}
    networks["pose_detector.tflite"] = adapt(files["pose_detection.tflite"], MINUS_ONE_TO_ONE)
    networks["pose_landmarks_detector.tflite"] = adapt(files["pose_landmark_full.tflite"], ZERO_TO_ONE)
    networks["hand_landmarks_detector.tflite"] = adapt(files["hand_landmark_full.tflite"], ZERO_TO_ONE)
    networks["hand_roi_refinement.tflite"] = adapt(files["hand_recrop.tflite"], ZERO_TO_ONE)
    return aligned_zip(networks)


def race(path: Path, bundle: bytes) -> Floats:
    """(frames, 2, 3): for ours and for the stock one, processor ms, hands found and faces found."""
    vision, retargeter = mediapipe.tasks.vision, Retargeter()
    options = vision.HolisticLandmarkerOptions(
        mediapipe.tasks.BaseOptions(model_asset_buffer=bundle), vision.RunningMode.VIDEO, output_face_blendshapes=True
    )
    with (
        closing(VideoFile(path)) as video,
        closing(PersonTracker()) as tracker,
        vision.HolisticLandmarker.create_from_options(options) as landmarker,
    ):

        def ours(picture: Picture, time_s: float) -> tuple[int, bool]:
            # As live, with time to spare for every part.
            retargeter.step(seen := tracker.track(picture, time_s, idle_s=1.0).observation)
            return sum(hand is not None for hand in seen.hands), seen.face is not None

        def stock(picture: Picture, time_s: float) -> tuple[int, bool]:
            image = mediapipe.Image(mediapipe.ImageFormat.SRGB, cv2.cvtColor(picture, cv2.COLOR_BGR2RGB))
            seen = landmarker.detect_for_video(image, round(1000 * time_s))
            return bool(seen.left_hand_landmarks) + bool(seen.right_hand_landmarks), bool(seen.face_landmarks)

        rows = []
        for time_s in islice(video.times_s(), MAX_FRAMES):
            picture = video.picture()
            rows.append([_timed(track, picture, time_s) for track in (ours, stock)])
    return np.array(rows[1:])  # The first frame loads the networks.


def _timed(track: Callable[[Picture, float], tuple[int, bool]], picture: Picture, time_s: float) -> tuple[float, ...]:
    began_s = time.process_time()
    found = track(picture, time_s)
    return 1000 * (time.process_time() - began_s), *found


def _result(what: str, frames: Floats, at_most: float | None) -> Result:
    (ours_ms, stock_ms), hands, faces = frames.mean(axis=0).T
    found = f"{hands[0]:.2f} and {hands[1]:.2f} hands a frame, {faces[0]:.2f} and {faces[1]:.2f} faces"
    return Result(what, ours_ms / stock_ms, at_most, f"{ours_ms:.1f} ms, {stock_ms:.1f} ms; {found}")


def measure(options: Namespace) -> Iterator[Result]:
    data, bundle = Data(options.data), stock_bundle()
    warm_up(hands_and_face=True)
    signing = np.concatenate([race(video, bundle) for video in data.files("video/hands")])
    yield _result("Processor time over stock holistic, in signing", signing, 0.45)
    yield _result("The same for the whole body's video", race(options.video, bundle), 0.45)
    yield _result("The same for somebody who sits still", race(data.file(STILL_VIDEO), bundle), 0.25)
