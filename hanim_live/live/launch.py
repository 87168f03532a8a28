"""Sets up a source, the server, the recorder and the pipeline, runs them, and takes them down in order."""

import os
from contextlib import ExitStack, closing, suppress
from functools import partial
from ipaddress import ip_address
from pathlib import Path
from urllib.parse import urlsplit

from capture.errors import NoPictureError
from capture.files.playback import paced
from capture.live_source import LiveSource
from capture.pace import Budget
from capture.sources import KINECTS, PHONE, CameraSet, has_end, is_file, is_picture_feed, phone_number
from hanim_live.commands.options import Reach, Serving
from hanim_live.compiling import Compiler
from hanim_live.figures import built_in_figure, figure_in_file, uploaded_figure
from hanim_live.live.downloads import Downloads
from hanim_live.live.layers import parse_layers
from hanim_live.live.memory import Choices, StageMemory
from hanim_live.live.phones import Phones
from hanim_live.live.pipeline import PHONE_LABEL, Pipeline
from hanim_live.live.recorder import Recorder
from hanim_live.serving import announce, hosting_for, open_browser, quit_on_signals
from hanim_live.sources import kinds
from hanim_live.sources.guesses import Guesses
from hanim_live.sources.opening import open_live, open_recording
from hanim_live.sources.options import USUAL, SourceOptions
from hanim_live.studio.relay import Studio
from hanim_live.terminal import say
from humanoid.errors import HanimLiveError
from retarget.transfer import Transfer
from stream.access import AccessPolicy
from stream.broker import Publisher
from stream.figures import Figures
from stream.routes import Routes
from stream.server import Server
from stream.vmc import VmcSender


def run_live(
    named: str | CameraSet | None,
    serving: Serving,
    reach: Reach,
    options: SourceOptions = USUAL,
    *,
    loop: bool,
    record: str | None = None,
    processor_percent: int | None = None,
) -> None:
    """Runs until interrupted. `record` names a take to begin at once; an empty name stands for the date."""
    quit_on_signals()
    port, no_browser, avatar, takes, origins, layers, vmc_out, vmc_face, publish = serving
    named = PHONE if isinstance(named, str) and phone_number(named) == 1 else named
    source, hosting = "0" if named is None else named, hosting_for(reach)
    budget = None if processor_percent is None else _budget(source, processor_percent)
    recording = open_recording(source, options, Guesses(say)) if has_end(source) else None
    finished = recording if recording and recording.is_finished else None
    if finished and record is not None:
        raise HanimLiveError(
            f"{source} is a finished motion, so there is nothing to record. To make a take of it, run: "
            "convert IN -o NAME.take"
        )
    memory = StageMemory(takes, say)
    kept = memory.choices()
    choices = Choices(kept.mirror, parse_layers(layers or ()) or kept.layers)
    figures = Figures(built_in_figure(), lambda skeleton: Transfer(skeleton).step)
    if figure := memory.figure() if avatar is None else figure_in_file(avatar, say):
        figures.switch(figure)
    figures.on_switch = memory.keep_figure
    recorder, downloads = Recorder(takes, say), Downloads(figures)
    routes = Routes(figures, lambda name: downloads.export(name, [take.path for take in recorder.recent]))
    studio = Studio(takes, figures, options, recorder.writing).serve

    with suppress(KeyboardInterrupt), ExitStack() as running:
        running.callback(memory.close)
        compiler = running.enter_context(Compiler())
        # The port comes first: a second hanim-live should hear of that, not of the camera that the first one holds.
        server = running.enter_context(
            Server(
                figures, uploaded_figure, routes, AccessPolicy(origins or ()), port=port, studio=studio, hosting=hosting
            )
        )
        # A phone that arrives takes over from a camera or a stream.
        can_yield = not isinstance(source, CameraSet) and is_picture_feed(source)
        numbers = _phones_in(source) or [1] * (can_yield and hosting is not None)
        server.cameras = phones = running.enter_context(Phones(numbers, server.commands.put))
        if publish is not None:
            publisher = Publisher(publish, figures, say)
            server.complete(publisher.start())
            running.callback(lambda: server.complete(publisher.stop()))
            server.relays.append(publisher.offer)
        vmc = None if vmc_out is None else running.enter_context(closing(VmcSender(vmc_out, vmc_face, say)))
        if vmc:
            vmc.follow(figures)
        pipeline = Pipeline(
            server,
            recorder,
            _label(source),
            say,
            is_compiling=compiler.is_busy,
            choices=choices,
            on_choice=memory.keep_choices,
            send=vmc.send if vmc else None,
            guesses=recording.guesses.notes if recording else (),
        )
        phones.reports = pipeline.reported
        if can_yield and numbers == [1] and hosting:
            phones.on_arrival = partial(pipeline.switch_camera, PHONE)
        frames = None
        if finished is None:
            if isinstance(source, CameraSet) and recording:
                say("Reading the recordings before they play.")
            try:
                frames = running.enter_context(open_live(recording or source, options, loop=loop, say=say))
            except NoPictureError:
                if named is not None or not hosting:
                    raise
                say("Camera 0 gives no picture, so hanim-live waits for a phone.")
                frames, pipeline.source_label = running.enter_context(open_live(PHONE, options)), _label(PHONE)
            _refuse_echo(frames, vmc)
        if vmc and (recording.people if recording else options.tracking.people) > 1:
            say("VMC carries one figure, so --vmc-out sends person 1 only.")
        running.callback(recorder.stop)
        if record is not None:
            recorder.start(record)
        if not no_browser:
            open_browser(server.url)
        pipeline.warm_up()
        if compiler.is_busy():
            say("Compiling the solver for this computer. This happens once and takes about a minute.")
            if record is not None or (finished and finished.has_observations):  # These need every frame solved.
                pipeline.wait_until_compiled(frames.glimpse if frames else None)
        motions = finished.motions() if finished else {}
        announce(server, "The figure is live")
        if frames is not None:
            pipeline.play(frames, budget)
        else:
            pipeline.replay(paced(motions, loop=loop))
        if not no_browser or record is None:
            say("The file has ended; --loop would repeat it. Ctrl-C quits.")
            pipeline.idle()
        if recorder.problem:  # It has been said already.
            raise SystemExit(1)


def _budget(source: str | CameraSet, processor_percent: int) -> Budget:
    if (kind := kinds.kind_of(source)) not in (kinds.CAMERA, kinds.VIDEO):
        raise HanimLiveError(f"The source is {kind.noun}, which --processor is not for. Leave out --processor.")
    return Budget(processor_percent / 100 * (os.cpu_count() or 1))


def _phones_in(source: str | CameraSet) -> list[int]:
    numbers = list(filter(None, map(phone_number, source.sources if isinstance(source, CameraSet) else [source])))
    if len(set(numbers)) < len(numbers):
        raise HanimLiveError("Each phone needs a number of its own. Name them as phone:1 phone:2.")
    return numbers


def _refuse_echo(frames: LiveSource, vmc: VmcSender | None) -> None:
    if vmc and frames.feed and (own := frames.feed.address) and own.scheme == "vmc" and own.port == vmc.address[1]:
        target = ip_address(vmc.address[0])
        if target == own.host or (target.is_loopback and own.host.is_unspecified):
            raise HanimLiveError(f"--vmc-out would send to {own}, our own source. Give the receiver another port.")


def _label(source: str | CameraSet) -> str:
    """What viewers are told of the source. It leaves out folders, and the passwords and keys that URLs carry."""
    if isinstance(source, CameraSet):
        return "Several cameras"
    if is_file(source):
        return Path(source).name
    if source.lower() in KINECTS:
        return "Kinect"
    if phone_number(source):
        return PHONE_LABEL
    if source.isdecimal():
        return f"Camera {source}"
    with suppress(ValueError):
        return f"Stream from {urlsplit(source).hostname or 'this computer'}"
    return "Stream"
