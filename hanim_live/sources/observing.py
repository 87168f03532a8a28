"""The public way to read a source."""

from collections.abc import Iterator, Sequence
from os import PathLike
from pathlib import Path

from capture.frame import Frame
from capture.people.places import MAX_PEOPLE
from capture.tracking import Tracking
from hanim_live.sources.files import everyone_in, read_everyone
from hanim_live.sources.kinds import POSE_SCHEMES, Rig, Source, is_file, scheme_of
from hanim_live.sources.opening import holds_poses_only, open_live
from hanim_live.terminal import warn
from humanoid.errors import HanimLiveError
from humanoid.observation import DEFAULT_FIELD_OF_VIEW_DEG, Observation


def observe(
    source: Source | Sequence[Source],
    *,
    field_of_view_deg: float = DEFAULT_FIELD_OF_VIEW_DEG,
    hands: bool = True,
    face: bool = True,
    models: str | PathLike[str] | None = None,
    layout: str | PathLike[str] | None = None,
    input_fps: float | None = None,
    cameras: str | PathLike[str] | None = None,
) -> Iterator[Observation]:
    """What a camera number, a stream URL, a Kinect, a network input, a video, a file of points or a take shows.

    It follows one person. A file gives every frame, as fast as it can be read. A camera or stream gives its newest
    frame, and a Kinect or network input each as it comes, for as long as the caller keeps asking.
    `field_of_view_deg` is the camera's angle of view along the picture's long side.
    `models` is a folder that holds the face model; without the model, a warning is logged and the rest goes on.
    `layout` is a file that says how a table of joints is laid out, and `input_fps` the rate of OpenPose's files.
    `cameras` is a calibration file. `source` is then a list with a source for each camera, or a folder of videos.
    Raises HanimLiveError, once iteration starts, if the source cannot be read.
    """
    tracking = Tracking(field_of_view_deg, hands, face, _path(models), 1, _path(layout), input_fps)
    sources = [source] if isinstance(source, str | int | PathLike) else list(source)
    if cameras is None and len(sources) != 1:
        raise HanimLiveError("Several sources need their calibration. Give its file as `cameras`.")
    chosen = sources[0] if cameras is None else Rig(tuple(map(str, sources)), Path(cameras))
    yield from (first for first, *_ in _everyone(chosen, tracking))


def observe_people(
    source: Source,
    people: int,
    *,
    field_of_view_deg: float = DEFAULT_FIELD_OF_VIEW_DEG,
    hands: bool = True,
    face: bool = True,
    models: str | PathLike[str] | None = None,
    layout: str | PathLike[str] | None = None,
    input_fps: float | None = None,
) -> Iterator[tuple[Observation, ...]]:
    """As `observe`, with `people` observations in every frame. Each person keeps their place among them."""
    if not 1 <= people <= MAX_PEOPLE:
        raise HanimLiveError(f"Cannot follow {people} people. Give 1 to {MAX_PEOPLE}.")
    tracking = Tracking(field_of_view_deg, hands, face, _path(models), people, _path(layout), input_fps)
    yield from _everyone(source, tracking)


def _path(name: str | PathLike[str] | None) -> Path | None:
    return None if name is None else Path(name)


def _everyone(source: Source | Rig, tracking: Tracking) -> Iterator[tuple[Observation, ...]]:
    if tracking.rate_hz is not None and not 1 <= tracking.rate_hz <= 1000:
        raise HanimLiveError(f"{tracking.rate_hz} is not a rate. Give 1 to 1000 frames a second.")
    if isinstance(source, Rig):
        if all(map(is_file, source.sources)):
            from hanim_live.sources.camera_rig.pairing import paired
            from hanim_live.sources.camera_rig.recorded import read_recordings

            yield from zip(read_recordings(paired(source, tracking), tracking, warn))
            return
    elif holds_poses_only(source):
        raise HanimLiveError(f"{source} holds finished poses, not observed points. Read them with Take(path).motion().")
    elif is_file(source):
        yield from read_everyone(Path(str(source)), tracking, warn)
        return
    elif (scheme := scheme_of(source)) in POSE_SCHEMES:
        raise HanimLiveError(
            f"{scheme}:// gives finished poses, not observed points. Read them from the websocket of "
            f"hanim-live live {scheme}://, or record a take there and use Take(path).motion()."
        )
    with open_live(source, tracking=tracking) as frames:
        yield from everyone_in((frame for frame in frames if isinstance(frame, Frame)), warn)
