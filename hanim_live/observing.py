"""The public way to read a source, and to solve what it shows."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

from capture.frame import Frame
from capture.sources import CameraSet, Source, has_end, scheme_of
from hanim_live.motions import StrPath
from hanim_live.sources import kinds
from hanim_live.sources.guesses import Guesses
from hanim_live.sources.marking import how_it_went
from hanim_live.sources.opening import open_live, open_recording
from hanim_live.sources.options import SourceOptions
from hanim_live.sources.recording import Everyone, everyone_in, solved
from hanim_live.terminal import warn
from humanoid.errors import HanimLiveError
from humanoid.motion import Motion
from humanoid.observation import Observation
from humanoid.skeleton import DEFAULT_LOA, Skeleton, check_loa


class Observations(Iterator[Observation]):
    """What `observe` gives. Until its first frame is taken, `solve` can take its source whole, with a take's edits."""

    def __init__(self, source: Source | CameraSet, options: SourceOptions, *, raw: bool) -> None:
        self.source, self.options = source, options
        self.is_whole = not raw and has_end(source)
        self._frames = _everyone(source, options, raw)

    def __next__(self) -> Observation:
        self.is_whole = False
        return next(self._frames)[0]

    def close(self) -> None:
        """Release the source."""
        self.is_whole = False
        self._frames.close()


def observe(
    source: Source | Sequence[Source],
    *,
    field_of_view_deg: float | None = None,
    hands: bool = True,
    face: bool = True,
    models: StrPath | None = None,
    layout: StrPath | None = None,
    input_fps: float | None = None,
    follow: str | tuple[float, float] | None = None,
    up: str | None = None,
    start_s: float | None = None,
    end_s: float | None = None,
    cameras: StrPath | None = None,
    raw: bool = False,
) -> Observations:
    """What a camera number, a stream URL, a Kinect, a network input, a video, a file of points or a take shows.

    It follows one person. A file gives every frame, as fast as it can be read. A camera or stream gives its newest
    frame, and a Kinect or network input each as it comes, for as long as the caller keeps asking.
    `field_of_view_deg` is the camera's angle of view along the picture's long side.
    `models` is a folder that holds the face model; without the model, a warning is logged and the rest goes on.
    `layout` is a file that says how a table of joints is laid out, and `input_fps` the rate of a file with no times.
    `follow` is where the performer is in the picture: "left", "middle", "right", or across and down from 0 to 1.
    `up` is the source's axis that points up, such as "-x". `start_s` and `end_s` choose a part of a file.
    `cameras` is a calibration file. `source` is then a list with a source for each camera, or a folder of videos.
    With `raw`, `solve` leaves a take's edits out.
    Raises HanimLiveError, once iteration starts, if the source cannot be read.
    """
    sources = [source] if isinstance(source, str | int | PathLike) else list(source)
    if cameras is None and len(sources) != 1:
        raise HanimLiveError("Several sources need their calibration. Give its file as `cameras`.")
    chosen = sources[0] if cameras is None else CameraSet(tuple(map(str, sources)), Path(cameras))
    options = _options(None, field_of_view_deg, hands, face, models, layout, input_fps)
    return Observations(chosen, replace(options, follow=follow, up=up, start_s=start_s, end_s=end_s), raw=raw)


def observe_people(
    source: Source,
    people: int,
    *,
    field_of_view_deg: float | None = None,
    hands: bool = True,
    face: bool = True,
    models: StrPath | None = None,
    layout: StrPath | None = None,
    input_fps: float | None = None,
    up: str | None = None,
    start_s: float | None = None,
    end_s: float | None = None,
    raw: bool = False,
) -> Iterator[Everyone]:
    """As `observe`, with `people` observations in every frame. Each person keeps their place among them."""
    options = _options(people, field_of_view_deg, hands, face, models, layout, input_fps)
    yield from _everyone(source, replace(options, up=up, start_s=start_s, end_s=end_s), raw)


def solve(
    observations: Iterable[Observation], *, causal: bool = False, figure: Skeleton | None = None, loa: int | None = None
) -> Motion:
    """One person's whole performance, with a frame for each observation whose time is later than all before it.

    Given what `observe` returns for a file, it gives what `convert` writes, so a take's edits apply.
    It is on `figure` if one is given, or else on the performer's proportions at the level of articulation `loa`.
    With `causal`, each frame is what the live solver gives once it knows the performer's lengths.
    """
    from retarget.offline import on_figure

    check_loa(DEFAULT_LOA if loa is None else loa)
    if isinstance(observations, Observations) and observations.is_whole:
        observations.close()
        everyone = open_recording(observations.source, observations.options, Guesses(warn)).motions(causal=causal)
        motion = next(iter(everyone.values()))
        if len(everyone) > 1:
            warn(f"{observations.source} holds {len(everyone)} people, and this is the first. Take gives each.")
    else:
        motion = solved(observations, causal=causal).motion
    for note in how_it_went({1: motion}):
        warn(note)
    return on_figure(motion, figure, loa)


def _options(
    people: int | None,
    field_of_view_deg: float | None,
    hands: bool,
    face: bool,
    models: StrPath | None,
    layout: StrPath | None,
    input_fps: float | None,
) -> SourceOptions:
    return SourceOptions(
        field_of_view_deg=field_of_view_deg,
        hands=hands,
        face=face,
        models=None if models is None else Path(models),
        people=people,
        legend=None if layout is None else Path(layout),
        input_fps=input_fps,
    )


def _everyone(source: Source | CameraSet, options: SourceOptions, raw: bool) -> Generator[Everyone]:
    if has_end(source):
        recording = open_recording(source, options, Guesses(warn))
        if recording.is_finished and recording.has_observations and not raw:
            warn(f"These observations of {source} are as recorded. solve(observe(path)) applies its edits.")
        yield from recording.frames()
    elif kinds.kind_of(source) is kinds.POSE_SENDER:
        scheme = scheme_of(str(source))
        raise HanimLiveError(
            f"{scheme}:// gives finished poses, not observed points. Read them from the websocket of "
            f"hanim-live live {scheme}://, or record a take there and use Take(path).motion()."
        )
    else:
        with open_live(source, options) as frames:
            yield from everyone_in((frame for frame in frames if isinstance(frame, Frame)), Guesses(warn))
