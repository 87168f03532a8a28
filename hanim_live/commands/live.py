"""The `live`, `demo`, `studio` and `script` commands. They import what they need when run, to keep `--help` quick."""

import re
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from capture.addresses import without_secrets
from hanim_live.commands.options import (
    DEFAULT_PORT,
    DEFAULT_TAKES,
    AllowOrigin,
    Animation,
    Avatar,
    Cameras,
    Fov,
    InputFps,
    Layers,
    LayoutFile,
    Map,
    Models,
    NoBrowser,
    NoFace,
    NoHands,
    Overwrite,
    People,
    Port,
    Takes,
    VmcFace,
    VmcOut,
)
from hanim_live.terminal import say
from humanoid.errors import HanimLiveError

_SCRIPT_MARK = re.compile(rb"\A(\(\(\) => {\n)?// hanim-live, under the MIT licence")


class LiveCommand(TyperCommand):
    """Lets `--record` go without a value, which typer cannot declare."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        filled = [
            "--record=" if word == "--record" and following.startswith("-") else word
            for word, following in zip(args, [*args[1:], "-"], strict=False)
        ]
        return super().parse_args(ctx, filled)


def demo(
    port: Port = DEFAULT_PORT,
    no_browser: NoBrowser = False,
    avatar: Avatar = None,
    takes: Takes = DEFAULT_TAKES,
    allow_origin: AllowOrigin = None,
    layer: Layers = None,
    vmc_out: VmcOut = None,
    vmc_face: VmcFace = "both",
) -> None:
    """Show a recorded dance on the figure. Needs no camera."""
    from hanim_live.live.launch import run_live
    from hanim_live.sources.opening import DEMO_TAKE

    run_live(
        str(DEMO_TAKE),
        loop=True,
        port=port,
        browse=not no_browser,
        takes=takes,
        origins=allow_origin or (),
        avatar=avatar,
        layers=layer or (),
        vmc_out=vmc_out,
        vmc_face=vmc_face,
    )


def live(
    sources: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="SOURCE",
            help="A camera number (0 if left out), a stream URL, a video, a skeleton, marker or motion file, a take, "
            "kinect-v2, azure-kinect, or an address to listen on: ws://, osc://, vmc:// or mocopi://. "
            "Several need --cameras.",
        ),
    ] = None,
    port: Port = DEFAULT_PORT,
    no_browser: NoBrowser = False,
    avatar: Avatar = None,
    record: Annotated[
        str | None, typer.Option(metavar="[NAME]", help="Record from the first frame, as NAME or under the date.")
    ] = None,
    loop: Annotated[bool, typer.Option("--loop", help="Repeat a file.")] = False,
    takes: Takes = DEFAULT_TAKES,
    allow_origin: AllowOrigin = None,
    layer: Layers = None,
    vmc_out: VmcOut = None,
    vmc_face: VmcFace = "both",
    fov: Fov = None,
    people: People = None,
    layout: LayoutFile = None,
    cameras: Cameras = None,
    input_fps: InputFps = None,
    map_file: Map = None,
    animation: Animation = None,
    no_hands: NoHands = False,
    no_face: NoFace = False,
    models: Models = None,
) -> None:
    """Drive the figure live, and record takes. The source is a camera, a Kinect, the network or a file."""
    from capture.sources import CameraSet, is_file
    from hanim_live.live.launch import run_live
    from hanim_live.sources.options import SourceOptions

    source = sources[0] if sources else None
    if sources and sources[1:] and not cameras:
        raise HanimLiveError("Several sources need their calibration. Add --cameras FILE, or name only one.")
    if source is None and record and (not is_file(record) or Path(record).is_file()):
        raise HanimLiveError(
            f"{without_secrets(record)} could be the source or the take's name. "
            "Put the source first: live SOURCE --record [NAME]."
        )
    options = SourceOptions(
        field_of_view_deg=fov,
        hands=not no_hands,
        face=not no_face,
        models=models,
        people=people,
        layout=layout,
        input_fps=input_fps,
        map_file=map_file,
        animation=animation,
    )
    run_live(
        CameraSet(tuple(sources or ()), cameras) if cameras else "0" if source is None else source,
        options,
        loop=loop,
        port=port,
        browse=not no_browser,
        takes=takes,
        origins=allow_origin or (),
        avatar=avatar,
        record=record,
        layers=layer or (),
        vmc_out=vmc_out,
        vmc_face=vmc_face,
    )


def studio(
    takes: Annotated[Path, typer.Option(metavar="DIR", help="The folder of takes.")] = DEFAULT_TAKES,
    port: Port = DEFAULT_PORT,
    no_browser: NoBrowser = False,
    avatar: Avatar = None,
    fov: Fov = None,
    people: People = None,
    no_hands: NoHands = False,
    no_face: NoFace = False,
    models: Models = None,
) -> None:
    """Review, edit, import and export takes in the browser. Needs no camera."""
    from hanim_live.sources.options import SourceOptions
    from hanim_live.studio.alone import run_studio

    options = SourceOptions(field_of_view_deg=fov, hands=not no_hands, face=not no_face, models=models, people=people)
    run_studio(takes=takes, port=port, browse=not no_browser, avatar=avatar, options=options)


def script(
    output: Annotated[Path, typer.Option("-o", "--output", metavar="FILE", help="Where to save it.")] = Path(
        "hanim-live.js"
    ),
    overwrite: Overwrite = False,
) -> None:
    """Save the script for X3DOM pages that have no server. It adds H-Anim nodes, skin and HAnimMotion playback."""
    from formats.atomic import atomic_write
    from hanim_live.overwriting import Guard
    from stream.script import embedding_script

    with Guard(overwrite=overwrite).writing(output, _SCRIPT_MARK), atomic_write(output) as temporary:
        temporary.write_bytes(embedding_script(is_served=False))
    say(f"Wrote {output}")
