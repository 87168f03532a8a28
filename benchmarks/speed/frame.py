"""Our path for the body, from decoding to a viewer, beside stock MediaPipe's decoding and tracking alone.

The two take turns, half a second of one video each. The stock landmarker has the same networks, unpruned, from npm.
"""

import time
from argparse import Namespace
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import mediapipe
import numpy as np
from websockets.sync.client import connect

from benchmarks.speed.result import Result
from capture.files.reading import read_cues
from capture.frame import Frame
from capture.tracking import Tracking
from tests.stages import live_stage
from tools.build_hook import HOLISTIC
from tools.npm_packages import download
from tools.task_bundles import MINUS_ONE_TO_ONE, ZERO_TO_ONE, adapt, aligned_zip, packed_assets

MAX_FRAMES, TURN_FRAMES = 300, 15


def stock_bundle() -> bytes:
    files = download(HOLISTIC)
    files |= packed_assets(files)
    return aligned_zip(
        {
            "pose_detector.tflite": adapt(files["pose_detection.tflite"], MINUS_ONE_TO_ONE),
            "pose_landmarks_detector.tflite": adapt(files["pose_landmark_full.tflite"], ZERO_TO_ONE),
        }
    )


def stock_frames(path: Path) -> Iterator[bool]:
    """As MediaPipe's own examples do it. Yields whether a body was found."""
    vision, video = mediapipe.tasks.vision, cv2.VideoCapture(str(path))
    options = vision.PoseLandmarkerOptions(
        mediapipe.tasks.BaseOptions(model_asset_buffer=stock_bundle()), vision.RunningMode.VIDEO
    )
    with vision.PoseLandmarker.create_from_options(options) as landmarker:
        while (picture := video.read()[1]) is not None:
            image = mediapipe.Image(mediapipe.ImageFormat.SRGB, cv2.cvtColor(picture, cv2.COLOR_BGR2RGB))
            yield bool(landmarker.detect_for_video(image, round(video.get(cv2.CAP_PROP_POS_MSEC))).pose_landmarks)


def clocks_s() -> np.ndarray:
    return np.array([time.perf_counter(), time.process_time()])


def measure(options: Namespace) -> Iterator[Result]:
    ours_s, stock_s, bodies = [], [], np.zeros(2, int)
    with (
        TemporaryDirectory() as takes,
        live_stage(Path(takes)) as stage,
        connect(stage.url.replace("http", "ws") + "ws", proxy=None) as viewer,
        closing(read_cues(options.video, Tracking(hands=False, face=False), print)) as cues,
        closing(stock_frames(options.video)) as stock,
    ):

        def frames() -> Iterator[Frame]:
            """The next frame is decoded only once the viewer has the pose of the last."""
            began_s = clocks_s()
            for number, cue in enumerate(islice(cues, MAX_FRAMES), 1):
                yield (frame := cue.see(None))
                viewer.recv(60)
                ours_s.append(clocks_s() - began_s)
                bodies[0] += frame.observation.has_person
                for _ in range(0 if number % TURN_FRAMES else TURN_FRAMES):
                    began_s = clocks_s()
                    bodies[1] += next(stock)
                    stock_s.append(clocks_s() - began_s)
                began_s = clocks_s()

        viewer.recv(60)
        stage.play(frames())
    # The first frame loads the networks.
    ours_ms, stock_ms = (1000 * np.mean(times_s[1 : len(stock_s)], axis=0) for times_s in (ours_s, stock_s))
    detail = (
        f"{ours_ms[0]:.1f} ms, {stock_ms[0]:.1f} ms; {ours_ms[1] / stock_ms[1]:.2f} in processor time; "
        f"a body in {bodies[0]} and {bodies[1]} frames"
    )
    yield Result("Decode, track, solve and send over stock MediaPipe", ours_ms[0] / stock_ms[0], 0.5, detail)
