"""Recordings from several cameras, tracked one after another and then put together."""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

from capture.calibration.camera import CalibratedCamera
from capture.files.reading import OnProgress, content_of, read_cues
from capture.files.skeletons.openpose import is_sequence
from capture.multiview.fusion import Fusion, fused, synchronised
from capture.multiview.upright import for_pictures, tracking_for, turned_back
from capture.multiview.view import View
from capture.tracking import Tracking
from humanoid.errors import HanimLiveError
from humanoid.observation import Observation


def read_recordings(
    cameras: dict[str, CalibratedCamera],
    tracking: Tracking,
    say: Callable[[str], None],
    on_progress: OnProgress = lambda _: None,
) -> Iterator[Observation]:
    """`cameras` is by the name of each one's file."""

    def report(done: int, share: float) -> None:
        on_progress((done + share) / len(cameras))

    paths, tracking = list(map(Path, cameras)), replace(tracking, is_calibrated=True)
    if set(map(content_of, paths)) not in ({"openpose"}, {"video"}):
        raise HanimLiveError(
            "--cameras needs a video from each camera, or OpenPose's files from each. Name only those."
        )
    views = [
        _view(path, camera, tracking, say, partial(report, done))
        for done, (path, camera) in enumerate(zip(paths, cameras.values(), strict=True))
    ]
    views = synchronised(views, say)
    yield from fused(Fusion([view.camera for view in views]), views)


def _view(
    path: Path, camera: CalibratedCamera, tracking: Tracking, say: Callable[[str], None], on_progress: OnProgress
) -> View:
    if is_sequence(path):  # Its pixels are taken to be those of the calibration.
        return View.of(camera, list(_read(path, tracking, say, on_progress)))
    seen = []
    for observation in _read(path, tracking_for(camera, tracking), say, on_progress):
        seen.append(turned_back(observation, camera.quarter_turns))
        camera = for_pictures(camera, seen[-1])  # A wrong shape is refused at the first frame.
    return View.of(camera, seen)


def _read(path: Path, tracking: Tracking, say: Callable[[str], None], on_progress: OnProgress) -> Iterator[Observation]:
    with closing(read_cues(path, tracking, say, on_progress)) as cues:
        yield from (frame.observation for cue in cues if (frame := cue.see(None)))
