"""The options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

import typer

DEFAULT_PORT = 8765
DEFAULT_TAKES = Path("recordings")

Port = Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="The port to serve on; 0 picks a free one.")]
NoBrowser = Annotated[bool, typer.Option("--no-browser", help="Do not open the page.")]
Takes = Annotated[Path, typer.Option(metavar="DIR", help="The folder for new takes.")]
Avatar = Annotated[
    Path | None, typer.Option(metavar="FILE", help="An H-Anim figure, in X3D or VRML97, to drive instead of ours.")
]
AllowOrigin = Annotated[
    list[str] | None,
    typer.Option(
        metavar="ORIGIN", help="Let pages from ORIGIN, such as http://localhost:8000, read poses. Repeatable."
    ),
]
Fov = Annotated[
    float | None,
    typer.Option(
        min=1, max=179, metavar="DEG", help="The camera's field of view along its long side.", show_default="70"
    ),
]
Overwrite = Annotated[
    bool, typer.Option("--overwrite", help="Replace files that are not our own exports; never an input or a take.")
]
Layers = Annotated[
    list[str] | None,
    typer.Option(metavar="PART=BEHAVIOUR", help="Show a behaviour on a part of the body, as in legs=walk. Repeatable."),
]
VmcOut = Annotated[
    str | None, typer.Option(metavar="[HOST:]PORT", help="Send the poses to a VMC receiver, usually on port 39539.")
]
VmcFace = Annotated[
    Literal["both", "arkit", "presets"],
    typer.Option(help="The blend shapes that --vmc-out sends: ARKit's (perfect sync), VRM's presets, or both."),
]
NoHands = Annotated[bool, typer.Option("--no-hands", help="Leave out fingers and palms.")]
NoFace = Annotated[bool, typer.Option("--no-face", help="Leave out the face. Nothing is downloaded then.")]
Models = Annotated[
    Path | None, typer.Option(metavar="DIR", help="A folder with face_landmarker.task, in place of its download.")
]
People = Annotated[
    int | None, typer.Option(min=1, max=6, metavar="N", help="Follow up to N people, each with a figure.")
]
LayoutFile = Annotated[
    Path | None, typer.Option(metavar="FILE", help="How a table of joints is laid out: a TOML file or a built-in name.")
]
Cameras = Annotated[
    Path | None, typer.Option(metavar="FILE", help="A calibration: the sources are then its cameras, on one person.")
]
InputFps = Annotated[
    float | None,
    typer.Option(min=1, max=1000, metavar="N", help="The rate of a source with no times.", show_default="30"),
]
Map = Annotated[Path | None, typer.Option("--map", metavar="FILE", help="Which joint or marker of a file is which.")]
SaveMap = Annotated[Path | None, typer.Option(metavar="FILE", help="Save the map of joints or markers.")]
Animation = Annotated[str | None, typer.Option(metavar="NAME", help="Which of a motion file's animations to read.")]
ShowSkeleton = Annotated[
    bool, typer.Option("--skeleton", help="In an X3D, show joints, segments and sites, named on hover.")
]
