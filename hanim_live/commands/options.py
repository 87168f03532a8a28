"""The options that several commands share."""

from collections.abc import Callable
from functools import wraps
from inspect import Signature, signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, NamedTuple

import typer

if TYPE_CHECKING:
    from hanim_live.sources.options import SourceOptions

Command = Callable[..., None]

DEFAULT_PORT = 8765
DEFAULT_TAKES = Path("recordings")

Port = Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="The port to serve on; 0 picks a free one.")]
Takes = Annotated[Path, typer.Option(metavar="DIR", help="The folder of takes.")]
Avatar = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="A VRM, glTF or FBX character, or an H-Anim figure, instead of ours."),
]
Overwrite = Annotated[
    bool, typer.Option("--overwrite", help="Replace files that are not our own exports; never an input or a take.")
]
Models = Annotated[
    Path | None, typer.Option(metavar="DIR", help="A folder with face_landmarker.task, in place of its download.")
]
Cameras = Annotated[
    Path | None, typer.Option(metavar="FILE", help="A calibration: the sources are then its cameras, on one person.")
]
ShowSkeleton = Annotated[
    bool, typer.Option("--skeleton", help="In an X3D, show joints, segments and sites, named on hover.")
]


class Reach(NamedTuple):
    host: Annotated[
        str | None,
        typer.Option(
            metavar="ADDRESS", help="Serve other machines too, with TLS and tokens. 0.0.0.0 is every address."
        ),
    ] = None
    certificate: Annotated[
        Path | None, typer.Option(metavar="FILE", help="With --host, your own certificate in place of ours.")
    ] = None
    key: Annotated[Path | None, typer.Option(metavar="FILE", help="The certificate's key, if it is apart.")] = None
    public_url: Annotated[
        str | None, typer.Option(metavar="URL", help="With --host, the address of a proxy or a forwarded port.")
    ] = None


class Serving(NamedTuple):
    port: Port = DEFAULT_PORT
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Do not open the page.")] = False
    avatar: Avatar = None
    takes: Takes = DEFAULT_TAKES
    allow_origin: Annotated[
        list[str] | None,
        typer.Option(
            metavar="ORIGIN", help="Let pages from ORIGIN, such as http://localhost:8000, read poses. Repeatable."
        ),
    ] = None
    layer: Annotated[
        list[str] | None,
        typer.Option(
            metavar="PART=BEHAVIOUR", help="Show a behaviour on a part of the body, as in legs=walk. Repeatable."
        ),
    ] = None
    vmc_out: Annotated[
        str | None, typer.Option(metavar="[HOST:]PORT", help="Send the poses to a VMC receiver, usually on port 39539.")
    ] = None
    vmc_face: Annotated[
        Literal["both", "arkit", "presets"],
        typer.Option(help="The blend shapes that --vmc-out sends: ARKit's (perfect sync), VRM's presets, or both."),
    ] = "both"
    publish: Annotated[
        str | None, typer.Option(metavar="URL", help="Publish the poses to a NATS server: nats://HOST:PORT/SUBJECT.")
    ] = None


def source_options(
    fov: Annotated[
        float | None,
        typer.Option(
            min=1, max=179, metavar="DEG", help="The camera's field of view along its long side.", show_default="70"
        ),
    ] = None,
    people: Annotated[
        int | None, typer.Option(min=1, max=6, metavar="N", help="Follow up to N people, each with a figure.")
    ] = None,
    follow: Annotated[
        str | None,
        typer.Option(
            metavar="PLACE", help="Follow whoever is at left, middle, right, or X,Y of the picture, as in 0.3,0.6."
        ),
    ] = None,
    start: Annotated[
        float | None, typer.Option(min=0, metavar="S", help="Begin this many seconds into a file.")
    ] = None,
    end: Annotated[float | None, typer.Option(min=0, metavar="S", help="Stop this many seconds into a file.")] = None,
    up: Annotated[
        str | None, typer.Option(metavar="AXIS", help="Which of the source's axes is up: x, y, z, -x, -y or -z.")
    ] = None,
    layout: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="How a table of joints is laid out: a TOML file or a built-in name."),
    ] = None,
    input_fps: Annotated[
        float | None,
        typer.Option(min=1, max=1000, metavar="N", help="The rate of a source with no times.", show_default="30"),
    ] = None,
    map_file: Annotated[
        Path | None, typer.Option("--map", metavar="FILE", help="Which joint or marker of a file is which.")
    ] = None,
    save_map: Annotated[Path | None, typer.Option(metavar="FILE", help="Save the map of joints or markers.")] = None,
    animation: Annotated[
        str | None, typer.Option(metavar="NAME", help="Which of a motion file's animations to read.")
    ] = None,
    no_hands: Annotated[bool, typer.Option("--no-hands", help="Leave out fingers and palms.")] = False,
    no_face: Annotated[bool, typer.Option("--no-face", help="Leave out the face. Nothing is downloaded then.")] = False,
    models: Models = None,
) -> "SourceOptions":
    from hanim_live.sources.options import SourceOptions

    return SourceOptions(
        fov,
        not no_hands,
        not no_face,
        models,
        people,
        layout,
        input_fps,
        map_file,
        save_map,
        animation,
        follow,
        up,
        start,
        end,
    )


def sharing(name: str, group: Callable[..., object], *, without: tuple[str, ...] = ()) -> Callable[[Command], Command]:
    """Gives a command the options that are `group`'s parameters. Its own parameter `name` gets what `group` returns."""
    shared = [each for each in signature(group).parameters.values() if each.name not in without]

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(**given: object) -> None:
            command(**{name: group(**{each.name: given.pop(each.name) for each in shared})}, **given)

        own = [each for each in signature(command).parameters.values() if each.name != name]
        every = [each.replace(kind=each.KEYWORD_ONLY) for each in own + shared]
        vars(run)["__signature__"], run.__annotations__ = (
            Signature(every),
            {each.name: each.annotation for each in every},
        )
        return run

    return decorate
