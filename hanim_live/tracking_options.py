"""The options that `live` and `convert` share about what is tracked."""

from pathlib import Path
from typing import Annotated

import typer

NoHands = Annotated[bool, typer.Option("--no-hands", help="Leave out fingers and palms.")]
NoFace = Annotated[bool, typer.Option("--no-face", help="Leave out the face. Nothing is downloaded then.")]
Models = Annotated[
    Path | None, typer.Option(metavar="DIR", help="A folder with face_landmarker.task, in place of its download.")
]
People = Annotated[int, typer.Option(min=1, max=6, metavar="N", help="Follow up to N people, each with a figure.")]
Layout = Annotated[
    Path | None, typer.Option(metavar="FILE", help="How a table of joints is laid out: a TOML file or a built-in name.")
]
Cameras = Annotated[
    Path | None, typer.Option(metavar="FILE", help="A calibration: the sources are then its cameras, on one person.")
]
InputFps = Annotated[
    float | None, typer.Option(min=1, max=1000, metavar="N", help="The rate of OpenPose's files.", show_default="30")
]
