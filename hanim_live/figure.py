"""The `figure` command, and what `convert` does with figures."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hanim_live.terminal import printable
from humanoid.errors import HanimLiveError

if TYPE_CHECKING:
    from formats.figure import Figure
    from formats.scene.node import Node
    from humanoid.skeleton import Skeleton

HEIGHTS_M = 0.3, 3.5

ShowSkeleton = Annotated[
    bool, typer.Option("--skeleton", help="In an X3D, show joints, segments and sites, named on hover.")
]


class Body(StrEnum):
    AVERAGE = "average"
    SLIM = "slim"
    BROAD = "broad"
    CURVY = "curvy"
    CHILD = "child"


def figure(
    out: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="An .x3d file.")],
    loa: Annotated[int, typer.Option(min=0, max=4, metavar="N", help="H-Anim level of articulation.")] = 2,
    height: Annotated[float, typer.Option(metavar="METRES", help="From the soles to the top of the hair.")] = 1.75,
    body: Annotated[Body, typer.Option(case_sensitive=False, help="The proportions.")] = Body.AVERAGE,
    segments: Annotated[bool, typer.Option("--segments/--skin", help="Rigid wooden segments, or smooth skin.")] = False,
    skeleton: ShowSkeleton = False,
) -> None:
    """Build an H-Anim figure with a face and fingers."""
    from formats.x3d_figure import mannequin_node
    from humanoid.mannequin import PHYSIQUES, skeleton_of

    if not HEIGHTS_M[0] <= height <= HEIGHTS_M[1]:
        raise HanimLiveError(
            f"--height {height:g} is not a person's. Give metres, from {HEIGHTS_M[0]} to {HEIGHTS_M[1]}."
        )
    _check_output(out)
    joints = skeleton_of(PHYSIQUES[body], loa, height)
    _write(mannequin_node(joints, PHYSIQUES[body], is_rigid=segments), joints, out, shows_skeleton=skeleton)


def is_figure(path: Path) -> bool:
    from formats.figure import SUFFIXES

    return path.name.lower().removesuffix(".gz").endswith(SUFFIXES)


def upgrade(source: Path, out: Path, *, shows_skeleton: bool) -> None:
    """Write a figure of any version and encoding as H-Anim 2 in X3D 4."""
    _check_output(out)
    old = open_figure(source, out)
    if old.is_animated:
        typer.echo("Its own animations and scripts are left out.", err=True)
    _write(old.self_contained(), old.skeleton, out, shows_skeleton=shows_skeleton)


def open_figure(path: Path, out: Path) -> "Figure":
    """Read the figure that `out` is made from, and say what did not match."""
    from formats.figure import read_figure

    opened = read_figure(path)
    if out.exists() and out.samefile(path):
        raise HanimLiveError(f"{out} is the figure itself, which is never overwritten. Choose another name.")
    if opened.unmatched:
        names = ", ".join(opened.unmatched)
        typer.echo(printable(f"These joints did not match, and follow their parents: {names}"), err=True)
    for note in opened.notes:
        typer.echo(printable(note), err=True)
    return opened


def _check_output(out: Path) -> None:
    if out.suffix.lower() != ".x3d" or out.is_dir():
        raise HanimLiveError(f"Cannot write a figure to {out}. Name a file that ends with .x3d.")
    if not out.parent.is_dir():
        raise HanimLiveError(f"Cannot write {out}: there is no folder {out.parent}. Make it first.")


def _write(humanoid: "Node", skeleton: "Skeleton", out: Path, *, shows_skeleton: bool) -> None:
    from formats.x3d import write_figure
    from formats.x3d_skeleton import show_skeleton

    if shows_skeleton:
        show_skeleton(humanoid)
    write_figure(humanoid, skeleton, out)
    typer.echo(f"Wrote {typer.format_filename(out)}", err=True)
