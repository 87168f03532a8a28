"""The live command's server, recorder and pipeline in this process, fed with frames of the caller's own."""

import threading
import time
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from itertools import cycle, islice
from types import SimpleNamespace

from capture.frame import Frame
from capture.live_source import LiveSource
from formats.take import read_observations
from hanim_live.figures import built_in_figure, uploaded_figure
from hanim_live.live.pipeline import Pipeline
from hanim_live.live.recorder import Recorder
from hanim_live.sources.opening import DEMO_TAKE
from retarget.transfer import Transfer
from stream.access import AccessPolicy
from stream.figures import Figures
from stream.routes import Routes
from stream.server import Server


@contextmanager
def live_stage(takes, *, is_compiling=lambda: False):
    """Its `play` takes any iterable of frames, and returns when they end."""

    async def no_download(_):
        pass

    said, figures = [], Figures(built_in_figure(), lambda skeleton: Transfer(skeleton).step)
    with Server(figures, uploaded_figure, Routes(figures, no_download), AccessPolicy(), port=0) as server:
        recorder = Recorder(takes, said.append)
        pipeline = Pipeline(server, recorder, "Stand-in", said.append, is_compiling=is_compiling)
        pipeline.warm_up()

        def play(frames):
            pipeline.play(LiveSource(iter(frames), threading.Event(), ExitStack(), None))

        yield SimpleNamespace(url=server.url, server=server, recorder=recorder, pipeline=pipeline, play=play, said=said)


def dance(count, rate_hz=30.0):
    """The demo take, forwards and backwards in turn. Each frame has arrays of its own, as a sensor's would."""
    once = list(read_observations(DEMO_TAKE))
    for number, seen in enumerate(islice(cycle(once + once[::-1]), count)):
        yield Frame(replace(seen, time_s=number / rate_hz, points=seen.points.copy()), None, time.monotonic())


def on_time(frames, rate_hz, handed_over_s):
    """Passes frames on at `rate_hz`, and writes into the array `handed_over_s` when each went."""
    began_s = None
    for number, frame in enumerate(frames):
        began_s = began_s or time.perf_counter()
        time.sleep(max(began_s + number / rate_hz - time.perf_counter(), 0))
        handed_over_s[number] = time.perf_counter()
        yield frame


def wait_for_disk(recorder, time_s):
    """Until the take being recorded is saved up to `time_s`."""
    while (recorder._writer.saved_span_s or (0, -1))[1] < time_s:
        time.sleep(0.01)


def as_fast_as_saved(frames, recorder, lead_s=20.0):
    """Passes frames on without a pause, except to let the disk catch up. A sensor never outruns that."""
    for frame in frames:
        if frame.observation.time_s > lead_s:
            wait_for_disk(recorder, frame.observation.time_s - lead_s)
        yield frame
