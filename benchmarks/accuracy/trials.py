"""Each trial solves some takes and scores them. A new one is a function here and an entry in `TRIALS`."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.accuracy import cmu
from benchmarks.accuracy.baselines import published_results, raw_landmarks
from benchmarks.accuracy.data import MANIFEST, Data
from benchmarks.accuracy.kinect import sense
from benchmarks.accuracy.score import Errors, lookahead_deg, score, score_at_desk
from benchmarks.accuracy.solving import solved, solved_from_kinect
from benchmarks.accuracy.tracking import tracked
from benchmarks.accuracy.trajectories import Trajectories
from benchmarks.accuracy.truth import SAVED, marker_truth, read_saved, two_camera_truth

OURS, RAW = "hanim-live", "MediaPipe's landmarks"
HIDDEN_FRAMES = 12  # Cut from a take's end, to see whether the live solver looks ahead.
RENDERED = "video/rendered"
VARIED_GROUPS = "seated", "floor", "levels"


class Row(NamedTuple):
    group: str  # The takes of a group are averaged, and share their targets.
    take: str
    solver: str
    errors: Errors


def skeleton(data: Data, causal: bool) -> Iterator[Row]:
    """CMU's motion, seen by a simulated Kinect with and without noise."""
    truths = {path.stem: cmu.read_cmu(path) for path in data.files(cmu.FOLDER)}
    for group, noisy in ("clean", False), ("noisy", True):
        for name, truth in truths.items():
            sensed = sense(truth, noisy=noisy)
            result = solved_from_kinect(sensed, causal=causal)
            errors = score(truth, result)
            if causal and noisy:
                shortened = solved_from_kinect(sensed.without_last(HIDDEN_FRAMES), causal=True)
                errors["lookahead_deg"] = lookahead_deg(result, shortened)
            yield Row(group, name, OURS, errors)


def video(data: Data, causal: bool) -> Iterator[Row]:
    """Phone videos, against optical markers."""
    for clip in _clips_in("video/marker_truth"):
        path, truth = data.file(f"{clip}/video.mp4"), marker_truth(data, clip)
        yield from _video_rows("video", path, truth, causal)
        for system, result in published_results(data, clip, truth.times_s[-1]).items():
            yield Row("video", path.parent.name, system, score(truth, result))


def people(data: Data, causal: bool) -> Iterator[Row]:
    """Phone videos of another person, against two calibrated cameras."""
    for clip in _clips_in("video/two_cameras"):
        yield from _video_rows("people", data.file(f"{clip}/video.mov"), two_camera_truth(data, clip), causal)


def rendered(data: Data, causal: bool) -> Iterator[Row]:
    """CMU's motion on rendered bodies, with exact truth."""
    for truth in _rendered_truths(data, "*"):
        yield from _video_rows(truth.parents[1].name, truth.with_name("video.mp4"), read_saved(truth), causal)


def varied(data: Data, causal: bool) -> Iterator[Row]:
    """The rendered clips' sitting, floor work and climbing, seen by the noisy Kinect."""
    for path in _rendered_truths(data, *VARIED_GROUPS):
        truth = read_saved(path)
        result = solved_from_kinect(sense(truth, noisy=True), causal=causal)
        yield Row("varied", path.parent.name, OURS, score(truth, result))


TRIALS: dict[str, Callable[[Data, bool], Iterator[Row]]] = {
    trial.__name__: trial for trial in (skeleton, video, people, rendered, varied)
}


def _video_rows(group: str, path: Path, truth: Trajectories, causal: bool) -> Iterator[Row]:
    take, scorer = tracked(path), score_at_desk if group == "desk" else score
    yield Row(group, path.parent.name, OURS, scorer(truth, solved(take, causal=causal)))
    yield Row(group, path.parent.name, RAW, scorer(truth, raw_landmarks(take)))


def _clips_in(folder: str) -> list[str]:
    return [clip for clip in MANIFEST["clips"] if clip.startswith(f"{folder}/")]


def _rendered_truths(data: Data, *groups: str) -> list[Path]:
    paths = sorted(path for group in groups for path in data.folder.glob(f"{RENDERED}/{group}/*/{SAVED}"))
    if not paths:
        raise SystemExit(
            f"There are no rendered clips in {data.folder / RENDERED}, and they cannot be downloaded. "
            f"Give --data a folder that holds {RENDERED}/GROUP/TAKE, each with a video.mp4 and a {SAVED}."
        )
    return paths
