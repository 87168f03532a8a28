"""The `doctor` command: what works on this computer, and the cure for what does not."""

import typer

from hanim_live.commands.options import DEFAULT_PORT, DEFAULT_TAKES, Models, Port, Takes

_COLOURS = {"ok": typer.colors.GREEN, "note": typer.colors.YELLOW, "fault": typer.colors.RED}


def doctor(takes: Takes = DEFAULT_TAKES, port: Port = DEFAULT_PORT, models: Models = None) -> None:
    """Check cameras, models, system libraries and speed. It switches each camera on for a moment."""
    from hanim_live.examination import examine
    from humanoid.errors import printable

    faults = 0
    for topic, verdict, text in examine(takes, port, models):
        typer.echo(f"{typer.style(f'{verdict:6}', fg=_COLOURS[verdict])}{topic:10}{printable(text)}")
        faults += verdict == "fault"
    raise typer.Exit(min(faults, 1))
