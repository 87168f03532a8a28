"""The `new` and `edit` commands."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from hanim_live.terminal import say
from humanoid.errors import HanimLiveError, printable

if TYPE_CHECKING:
    from hanim_live.takes.take import Take

edit = typer.Typer(no_args_is_help=True, subcommand_metavar="EDIT [ARGS]...")

Source = Annotated[str, typer.Argument(help="A take, a motion file, or stand, walk, run or wave.")]
Start = Annotated[float, typer.Option("--start", metavar="S", help="In seconds.")]
End = Annotated[float | None, typer.Option("--end", metavar="S", help="In seconds.", show_default="the end")]
Blend = Annotated[float, typer.Option("--blend", metavar="S", help="Seconds over which to blend.")]
Seconds = Annotated[float | None, typer.Option("--seconds", metavar="S", help="How long a behaviour lasts.")]


def new(
    take: Annotated[Path, typer.Argument(metavar="TAKE", help="A new .take file.")],
    source: Source = "stand",
    seconds: Seconds = None,
) -> None:
    """Start a take to edit or pose. It is made of a built-in behaviour or another motion."""
    from hanim_live.takes.take import Take

    Take.create(take, source, duration_s=seconds)
    say(f"Wrote {take}")


@edit.callback()
def _choose_take(context: typer.Context, take: Annotated[Path, typer.Argument(metavar="TAKE")]) -> None:
    """Edit a take. The recording is kept, and every edit can be undone. `convert` exports the result."""
    context.obj = take


def _take(context: typer.Context) -> "Take":
    from hanim_live.takes.take import Take

    return Take(context.obj)


def _add(context: typer.Context, kind: str, **fields: Any) -> None:
    take = _take(context)
    take.edit(kind, **fields)
    say(f"{take.path} now lasts {take.motion(1).times_s[-1]:.2f} s")


@edit.command("list")
def list_edits(context: typer.Context) -> None:
    """Print the edits in force, one JSON object a line."""
    for fields in _take(context).edits:
        typer.echo(printable(json.dumps(fields)))


@edit.command()
def undo(context: typer.Context) -> None:
    """Take back the last edit."""
    if not _take(context).undo():
        raise HanimLiveError(f"{context.obj} has no edit to undo. It is as it was recorded.")


@edit.command()
def redo(context: typer.Context) -> None:
    """Bring back the edit that was undone last."""
    if not _take(context).redo():
        raise HanimLiveError(f"{context.obj} has no edit to redo. Only an undone edit can be redone.")


@edit.command()
def trim(context: typer.Context, start: Start = 0.0, end: End = None) -> None:
    """Keep only a range."""
    _add(context, "trim", start_s=start, end_s=end)


@edit.command()
def cut(
    context: typer.Context, start: Start, end: Annotated[float, typer.Option(metavar="S")], blend: Blend = 0.3
) -> None:
    """Remove a range."""
    _add(context, "cut", start_s=start, end_s=end, blend_s=blend)


@edit.command()
def retime(context: typer.Context, speed: Annotated[float, typer.Argument(help="2 is twice as fast.")]) -> None:
    """Speed up or slow down."""
    _add(context, "retime", speed=speed)


@edit.command()
def smooth(
    context: typer.Context, window: Annotated[float, typer.Option(metavar="S", help="In seconds.")] = 0.2
) -> None:
    """Average out shake. Planted feet stay put."""
    _add(context, "smooth", window_s=window)


@edit.command()
def mirror(context: typer.Context) -> None:
    """Swap left and right."""
    _add(context, "mirror")


@edit.command()
def in_place(context: typer.Context) -> None:
    """Take out the travel."""
    _add(context, "in_place")


@edit.command()
def loop(
    context: typer.Context,
    start: Start = 0.0,
    end: End = None,
    blend: Blend = 0.5,
    best: Annotated[bool, typer.Option("--best", help="Use the first range that loop-points lists.")] = False,
) -> None:
    """Keep a range, and blend its end into its start."""
    if best:
        if start or end is not None:
            raise HanimLiveError("--best chooses the range itself. Leave out --start and --end, or --best.")
        start, end, _ = _take(context).loop_points(blend_s=blend)[0]
        say(f"Looping from {start:g} s to {end:g} s")
    _add(context, "loop", blend_s=blend, **({"start_s": start, "end_s": end} if start or end is not None else {}))


@edit.command()
def loop_points(context: typer.Context, blend: Blend = 0.5) -> None:
    """List the ranges that loop best, the best first."""
    for start_s, end_s, mismatch_m in _take(context).loop_points(blend_s=blend):
        typer.echo(f"--start {start_s:g} --end {end_s:g}  # The ends are {100 * mismatch_m:.1f} cm apart")


@edit.command()
def join(context: typer.Context, source: Source, blend: Blend = 0.4, seconds: Seconds = None) -> None:
    """Add another motion at the end."""
    _add(context, "join", source=source, blend_s=blend, duration_s=seconds)


@edit.command()
def layer(
    context: typer.Context,
    source: Source,
    parts: Annotated[list[str], typer.Argument(help="legs, upper-body, arms, left-arm, right-arm, hands, head, face.")],
    start: Start = 0.0,
    end: End = None,
    blend: Blend = 0.3,
) -> None:
    """Take parts of the body from another motion."""
    _add(context, "layer", source=source, parts=list(map(_name, parts)), start_s=start, end_s=end, blend_s=blend)


@edit.command()
def key(
    context: typer.Context,
    time: Annotated[float, typer.Argument(help="In seconds.")],
    move: Annotated[
        list[str] | None,
        typer.Option(
            metavar="PART=X,Y,Z", help="Move pelvis, left-hand, right-hand, left-foot or right-foot, in metres."
        ),
    ] = None,
    turn: Annotated[list[str] | None, typer.Option(metavar="JOINT=X,Y,Z", help="Turn a joint, in degrees.")] = None,
    start: Annotated[float | None, typer.Option(metavar="S", show_default="the key before")] = None,
    end: Annotated[float | None, typer.Option(metavar="S", show_default="the key after")] = None,
) -> None:
    """Pose the figure at one time. The change fades out towards --start and --end."""
    _add(context, "key", time_s=time, move_m=_vectors(move), turn_deg=_vectors(turn), start_s=start, end_s=end)


def _name(typed: str) -> str:
    return typed.strip().lower().replace("-", "_")


def _vectors(options: list[str] | None) -> dict[str, list[float]]:
    vectors = {}
    for option in options or []:
        name, _, numbers = option.partition("=")
        try:
            x, y, z = map(float, numbers.split(","))
        except ValueError:
            raise HanimLiveError(f"'{option}' is not a name and three numbers. Write it as {name}=0,0.2,0.") from None
        vectors[_name(name)] = [x, y, z]
    return vectors
