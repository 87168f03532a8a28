"""Recognises a skeleton file by its content and reads it as observations."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO

import numpy as np

from capture.bodies import MAX_BODIES, RATE_HZ, SensorFrame
from capture.errors import BadContentError
from capture.files.skeletons import azure, kinectron, ntu
from capture.files.tables import reading as joint_tables
from capture.files.tables.legend import read_legend
from capture.files.tables.plan import LegendError
from capture.frame import Frame
from capture.notes import Say, counted, say_assumed_rate, say_people_left_out
from capture.people.crowd import Crowd
from capture.people.performer import follow_performer, slopes_of
from capture.people.places import Cast
from capture.tracking import Tracking
from capture.vertical import with_up
from humanoid.errors import HanimLiveError
from humanoid.observation import Observation

Reader = Callable[[BinaryIO], Iterator[SensorFrame]]

FORMATS = (azure, kinectron, ntu, joint_tables)  # Each has `recognizes` and `read`. The first to recognise a file wins.

CHECKED_FRAMES = 100
BODY_SIZES_M = (0.3, 4.0)  # Corner to corner of the box around a person, from a crouching child to a giant's stretch.
FRAME_INTERVALS_S = (0.002, 2.0)
CLOCK_RESTART_S = 1.0  # A time that falls back this far starts a new recording; a smaller fall is a stale frame.


def reader_for(head: str) -> Reader | None:
    """The reader for a file that starts with `head`."""
    return next((format.read for format in FORMATS if format.recognizes(head)), None)


def read_skeletons(
    path: Path, head: str, tracking: Tracking, say: Say, on_progress: Callable[[float], None]
) -> Iterator[Frame]:
    """Frames at times that increase strictly from zero. `on_progress` hears the share read."""
    size, whole_frames, crowd = path.stat().st_size, 0, Crowd()
    reader = reader_for(head) or joint_tables.read
    if reader is joint_tables.read:
        given, on_times = read_legend(tracking.legend), partial(tracking.refuse_rate, path)
        reader = partial(joint_tables.read, given=given, say=say, rate_hz=tracking.rate_hz, on_times=on_times)
    elif tracking.legend:
        raise HanimLiveError(f"{path} is not a table of joints. Leave out --layout.")
    elif reader is not ntu.read:
        tracking.refuse_rate(path)
    elif tracking.rate_hz:
        reader = partial(ntu.read, rate_hz=tracking.rate_hz)
    else:
        say_assumed_rate(say, RATE_HZ)

    def checked(file: BinaryIO) -> Iterator[SensorFrame]:
        nonlocal whole_frames
        for frame in reader(file):
            if not math.isfinite(frame.time_s):
                raise BadContentError("a frame has no time")
            if len(frame.bodies) > MAX_BODIES:
                raise BadContentError(f"it has more than {MAX_BODIES} bodies at one time")
            if whole_frames % 100 == 0:
                on_progress(1.0 if file.closed else file.tell() / size)
            whole_frames += 1
            crowd.count(sum(bool(body.confidence.any()) for body in frame.bodies))
            yield frame

    with path.open("rb") as file:
        try:
            frames = checked(file)
            first = list(islice(frames, CHECKED_FRAMES))
            _check_units(path, first)
            for everyone in _cast(_on_one_clock(chain(first, frames), say), tracking):
                yield with_up(Frame.of(everyone), tracking.up, first[0].axes)
        except LegendError as error:
            raise HanimLiveError(f"Cannot read {path}: {error}") from error
        except BadContentError as error:
            raise error.refusal(path, f", after {whole_frames} whole frames" if whole_frames else "") from error
    say_people_left_out(say, crowd.size, tracking.people)


def _cast(frames: Iterator[SensorFrame], tracking: Tracking) -> Iterator[list[Observation]]:
    """A file can be read ahead, so a lone performer need not be whoever comes first."""
    if tracking.people > 1:
        return map(Cast(tracking.people).observe, frames)
    return ([seen] for seen in follow_performer(frames, slopes_of(tracking.follow)))


def _check_units(path: Path, frames: list[SensorFrame]) -> None:
    """A table can have the right shape and other units, or no skeleton at all. Better refused than misread."""
    if not frames:
        raise HanimLiveError(f"{path} has no frames. Record or export it again.")
    seen = [body.positions_m[body.confidence > 0] for frame in frames for body in frame.bodies if body.confidence.any()]
    if seen:
        size_m = np.median([math.hypot(*np.ptp(points, axis=0)) for points in seen])
        if not BODY_SIZES_M[0] <= size_m <= BODY_SIZES_M[1]:
            raise HanimLiveError(
                f"The body in {path} would measure {size_m:.3g} m. Export the joints in the sensor's own 3D units."
            )
    if len(frames) > 2:
        span_s = np.abs(np.diff([frame.time_s for frame in frames]))
        interval_s = np.percentile(span_s, 75)  # Not the median, since some files hold every time twice.
        if not FRAME_INTERVALS_S[0] <= interval_s <= FRAME_INTERVALS_S[1]:
            raise HanimLiveError(
                f"The frames of {path} would be {interval_s:.3g} s apart. Export the sensor's own times, unrounded, "
                "or for a table give --layout a file with its time_unit or its rate."
            )


def _on_one_clock(frames: Iterator[SensorFrame], say: Say) -> Iterator[SensorFrame]:
    origin_s, latest_s, stale = math.nan, -1 / RATE_HZ, 0
    for frame in frames:
        if math.isnan(origin_s):
            origin_s = frame.time_s
        elif frame.time_s - origin_s < latest_s - CLOCK_RESTART_S:
            origin_s = frame.time_s - latest_s - 1 / RATE_HZ
            say("Its clock starts again, so the parts are played one after another.")
        if frame.time_s - origin_s > latest_s:
            latest_s = frame.time_s - origin_s
            yield frame._replace(time_s=latest_s)
        else:
            stale += 1
    if stale:
        say(f"{counted(stale, 'frame')} left out for a time that does not advance.")
