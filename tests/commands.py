"""Runs a command in this process, which saves the second that starting Python and the solver takes."""

import io
from contextlib import redirect_stderr

import typer

from hanim_live.cli import app


def run(*arguments):
    """The lines that it said. A refusal is raised."""
    with redirect_stderr(io.StringIO()) as said:
        typer.main.get_command(app).main([str(word) for word in arguments], "hanim-live", standalone_mode=False)
    return said.getvalue().splitlines()
