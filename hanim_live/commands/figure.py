"""The `figure` command."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from hanim_live.commands.options import Overwrite, ShowSkeleton
from hanim_live.terminal import say
from humanoid.errors import HanimLiveError

HEIGHTS_M = 0.3, 3.5
Color = Annotated[str | None, typer.Option(metavar="RRGGBB", help="A colour, in hexadecimal digits.")]


class BodyChoice(StrEnum):
    AVERAGE = "average"
    SLIM = "slim"
    BROAD = "broad"
    CURVY = "curvy"
    CHILD = "child"


def figure(
    out: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="An .x3d file.")],
    loa: Annotated[int, typer.Option(min=0, max=4, metavar="N", help="H-Anim level of articulation.")] = 2,
    height: Annotated[float, typer.Option(metavar="METRES", help="From the soles to the top of the hair.")] = 1.75,
    body: Annotated[BodyChoice, typer.Option(case_sensitive=False, help="The proportions.")] = BodyChoice.AVERAGE,
    segments: Annotated[bool, typer.Option("--segments/--skin", help="Rigid wooden segments, or smooth skin.")] = False,
    hair: Annotated[
        str | None, typer.Option(metavar="STYLE", help="short, bob, ponytail, curls or none.", show_default="short")
    ] = None,
    hair_color: Color = None,
    skin_color: Color = None,
    eye_color: Color = None,
    top_color: Color = None,
    trousers_color: Color = None,
    skeleton: ShowSkeleton = False,
    overwrite: Overwrite = False,
) -> None:
    """Build an H-Anim figure with a face and fingers."""
    from formats.atomic import check_output
    from formats.x3d.mannequin import mannequin_node
    from formats.x3d.writing import MARK
    from hanim_live.figures import save_figure
    from hanim_live.overwriting import Guard
    from humanoid.mannequin import PHYSIQUES, Look, skeleton_of

    if not HEIGHTS_M[0] <= height <= HEIGHTS_M[1]:
        raise HanimLiveError(
            f"--height {height:g} is not a person's. Give metres, from {HEIGHTS_M[0]} to {HEIGHTS_M[1]}."
        )
    chosen = {"hair": hair and hair.lower(), "hair_color": hair_color, "skin_color": skin_color, "eye_color": eye_color}
    clothes = {"top_color": top_color, "trousers_color": trousers_color}
    if segments and any(clothes.values()):
        raise HanimLiveError("The wooden figure has no clothes. Leave out --top-color and --trousers-color.")
    look = Look(**{name: text for name, text in (chosen | clothes).items() if text is not None})
    check_output(out, ".x3d")
    joints = skeleton_of(PHYSIQUES[body], loa, height)
    with Guard(overwrite=overwrite).writing(out, MARK):
        save_figure(
            mannequin_node(joints, PHYSIQUES[body], look, is_rigid=segments), joints, out, shows_skeleton=skeleton
        )
    say(f"Wrote {out}")
