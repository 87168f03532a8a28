"""The checks behind `doctor`. Each tries the real thing, so its cure is the one that the product itself would give."""

import platform
import shutil
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Literal

import numpy as np

from capture.trackers.face_model import face_model
from capture.tracking import Tracking
from capture.video.camera_list import list_cameras
from hanim_live.terminal import explained
from humanoid.errors import HanimLiveError
from stream.routes import X3DOM
from stream.server import listen

Verdict = Literal["ok", "note", "fault"]  # A note is something that limits the product, which still works.
Findings = Iterator[tuple[Verdict, str]]

SMOOTH_HZ = 24
_WATCHED_S = 1.5
_DARK = 25  # Of 255.
_LITTLE_SPACE_GB = 1


def examine(takes: Path, port: int, models: Path | None) -> Iterator[tuple[str, Verdict, str]]:
    """A topic, a verdict and a line, as soon as each is known."""
    checks: dict[str, Callable[[], Findings]] = {
        "System": _system,
        "Page": partial(_page, port),
        "Takes": partial(_takes, takes),
        "Solver": _solver,
        "Video": _video,
        "Face": partial(_face, models),
        "Speed": _speed,
        "Cameras": _cameras,
    }
    for topic, check in checks.items():
        try:
            yield from ((topic, *finding) for finding in check())
        except (HanimLiveError, OSError, ModuleNotFoundError) as error:
            yield topic, "fault", explained(error)
            if check is _video:  # The rest would fail for the same reason.
                return


def _system() -> Findings:
    system = f"{platform.system()} {platform.release()} on {platform.machine()}"
    yield "ok", f"hanim-live {version('hanim-live')}, Python {platform.python_version()}, {system}."


def _page(port: int) -> Findings:
    if not X3DOM.is_file():
        raise HanimLiveError(f"{X3DOM} is missing. Reinstall hanim-live.")
    try:
        listen(port).close()
        yield "ok", f"X3DOM is installed, and port {port} is free."
    except HanimLiveError as error:
        yield "note", str(error)


def _takes(folder: Path) -> Findings:
    existing = next(path for path in (folder.absolute(), *folder.absolute().parents) if path.exists())
    try:
        tempfile.TemporaryFile(dir=existing).close()
    except OSError as error:
        raise HanimLiveError(f"Cannot write in {existing}: {error.strerror}. Name a folder with --takes.") from error
    if (free_gb := shutil.disk_usage(existing).free / 1e9) < _LITTLE_SPACE_GB:
        yield "note", f"Only {free_gb:.1f} GB are free for {folder}. Make room, or name another disk with --takes."
    else:
        yield "ok", f"{folder} can be written, with {free_gb:.0f} GB free."


def _solver() -> Findings:
    from hanim_live import observe
    from hanim_live.sources.opening import DEMO_TAKE
    from retarget.live import Retargeter, is_compiled, warm_up

    if not is_compiled(hands_and_face=True):
        yield "ok", "Compiling it for this computer, which takes about a minute, once."
    warm_up(hands_and_face=True)
    solver = Retargeter()
    step_s = statistics.median(_timed_s(partial(solver.step, seen)) for seen in observe(DEMO_TAKE))
    yield "ok", f"A step of the demo takes {step_s * 1000:.2f} ms."


def _video() -> Findings:
    from capture.trackers.person_tracker import PersonTracker

    with closing(PersonTracker(Tracking(face=False))) as tracker:
        tracker.track(np.zeros((240, 320, 3), np.uint8), 0.0)
    yield "ok", "OpenCV, MediaPipe, their system libraries and the body and hand models load."


def _face(models: Path | None) -> Findings:
    error = face_model(models).exception()
    yield ("note", str(error)) if error else ("ok", "The face model is there.")


def _speed() -> Findings:
    from capture.trackers.inference import Network
    from capture.trackers.pose_tracker import MODEL

    body = Network(MODEL.read_bytes(), "pose_landmarks_detector.tflite")
    look = partial(body.run, np.zeros((body.size_px, body.size_px, 3)))
    rate_hz = 1 / statistics.median(_timed_s(look) for _ in range(20))
    found = f"The body network runs {rate_hz:.0f} times a second on one core."
    if rate_hz < SMOOTH_HZ:
        yield "note", f"{found} Close other programs and plug the computer in, or film a video and use convert."
    else:
        yield "ok", found


def _cameras() -> Findings:
    if not (cameras := list_cameras()):
        yield "note", "None was found. Plug one in, or give `live` a phone's stream URL or a video."
    for number, name in cameras:
        try:
            verdict, text = watched(number)
        except HanimLiveError as error:
            verdict, text = "note", str(error)  # Systems also list infrared sensors and idle virtual cameras.
        yield verdict, f"{number}, {name}: {text}"


def watched(source: int | str) -> tuple[Verdict, str]:
    from capture.video.camera_feed import CameraFeed

    times_s: list[float] = []
    with closing(CameraFeed(source)) as feed:
        while (not times_s or times_s[-1] < times_s[0] + _WATCHED_S) and (shot := feed.take(_WATCHED_S)):
            picture = shot.picture
            times_s.append(shot.captured_at_s)
    if len(times_s) < 2:
        return "note", "It opens, and then stalls. Try another USB port, and close other programs that use it."
    rate_hz = (len(times_s) - 1) / (times_s[-1] - times_s[0])
    found = f"{picture.shape[1]} by {picture.shape[0]} pixels at {rate_hz:.0f} Hz."
    if picture.mean() < _DARK:
        return "note", f"{found} The picture is dark. Open the camera's shutter, or add light."
    if rate_hz < SMOOTH_HZ:
        return "note", f"{found} Webcams slow down in dim light: add some."
    return "ok", found


def _timed_s(work: Callable[[], object]) -> float:
    began_s = time.perf_counter()
    work()
    return time.perf_counter() - began_s
