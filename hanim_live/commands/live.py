"""The `live`, `demo`, `studio`, `revoke` and `script` commands. Late imports keep `--help` quick."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer.core import TyperCommand

from capture.addresses import without_secrets
from hanim_live.commands.options import Cameras, Overwrite, Reach, Serving, sharing, source_options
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


@sharing("reach", Reach)
@sharing("serving", Serving)
def demo(serving: Serving, reach: Reach) -> None:
    """Show a recorded dance on the figure. Needs no camera."""
    from hanim_live.live.launch import run_live
    from hanim_live.sources.opening import DEMO_TAKE

    run_live(str(DEMO_TAKE), serving, reach, loop=True)


@sharing("reading", source_options, without=("save_map",))
@sharing("reach", Reach)
@sharing("serving", Serving)
def live(
    serving: Serving,
    reach: Reach,
    reading: Any,
    sources: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="SOURCE",
            help="A camera number (0 if left out), phone, a stream URL, a video, a skeleton, marker or motion file, "
            "a take, "
            "kinect-v2, azure-kinect, or an address to listen on: ws://, osc://, vmc:// or mocopi://. "
            "Several need --cameras.",
        ),
    ] = None,
    record: Annotated[
        str | None, typer.Option(metavar="[NAME]", help="Record from the first frame, as NAME or under the date.")
    ] = None,
    loop: Annotated[bool, typer.Option("--loop", help="Repeat a file.")] = False,
    processor: Annotated[
        int | None,
        typer.Option(
            metavar="PERCENT", min=1, max=100, help="Track a camera or video within this share of the whole processor."
        ),
    ] = None,
    cameras: Cameras = None,
) -> None:
    """Drive the figure live, and record takes. The source is a camera, a Kinect, the network or a file."""
    from capture.sources import CameraSet, is_file
    from hanim_live.live.launch import run_live

    source = sources[0] if sources else None
    if sources and sources[1:] and not cameras:
        raise HanimLiveError("Several sources need their calibration. Add --cameras FILE, or name only one.")
    if source is None and record and (not is_file(record) or Path(record).is_file()):
        raise HanimLiveError(
            f"{without_secrets(record)} could be the source or the take's name. "
            "Put the source first: live SOURCE --record [NAME]."
        )
    chosen = CameraSet(tuple(sources or ()), cameras) if cameras else source
    run_live(chosen, serving, reach, reading, loop=loop, record=record, processor_percent=processor)


@sharing(
    "reading",
    source_options,
    without=("layout", "input_fps", "map_file", "save_map", "animation", "follow", "start", "end", "up"),
)
@sharing("reach", Reach)
@sharing("serving", Serving, without=("allow_origin", "layer", "vmc_out", "vmc_face", "publish"))
def studio(serving: Serving, reach: Reach, reading: Any) -> None:
    """Review, edit, import and export takes in the browser. Needs no camera."""
    from hanim_live.studio.alone import run_studio

    run_studio(serving, reach, reading)


def revoke(
    right: Annotated[Literal["watch", "camera", "control", "all"], typer.Argument(help="Whose link to end.")],
) -> None:
    """End a link of --host, at once even for a running server, and make a new one."""
    from hanim_live.serving import keys_folder
    from stream.tokens import Right, Tokens

    for each in Right if right == "all" else [Right(right)]:
        Tokens(keys_folder()).renew(each)
        teller = "hanim-live prints" if each is Right.CONTROL else "The page shows"
        say(f"The {each} link is revoked. {teller} the new one.")


def script(
    output: Annotated[Path, typer.Option("-o", "--output", metavar="FILE", help="Where to save it.")] = Path(
        "hanim-live.js"
    ),
    overwrite: Overwrite = False,
) -> None:
    """Save the script for X3DOM pages that have no server. It adds H-Anim nodes, skin and HAnimMotion playback."""
    from formats.atomic import write_bytes
    from hanim_live.overwriting import Guard
    from stream.script import embedding_script

    with Guard(overwrite=overwrite).writing(output, _SCRIPT_MARK):
        write_bytes(output, embedding_script(is_served=False))
    say(f"Wrote {output}")
