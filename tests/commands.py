"""Runs a command in this process, which saves the second that starting Python and the solver takes.

A test needs a process of its own only for what belongs to a process: its limits, its imports, being killed, or what
native libraries print.
"""

import io
import logging
import os
import signal
import subprocess
import sys
import warnings
from contextlib import ExitStack, chdir, redirect_stderr, redirect_stdout
from unittest.mock import patch

import typer

from hanim_live import cli, export

# Without FBX, which takes seconds in Blender, and whose file is then put in place as a GLB is.
QUICK_FORMATS = [suffix for suffix in export.FORMATS if suffix != ".fbx"]


def run(*arguments):
    """The lines that it said. A refusal is raised."""
    with redirect_stderr(io.StringIO()) as said:
        typer.main.get_command(cli.app).main([str(word) for word in arguments], "hanim-live", standalone_mode=False)
    return said.getvalue().splitlines()


def finished(*arguments, folder):
    """What `subprocess.run` would give for the command, with the warnings that pytest would keep for itself."""
    words, out, errors, status = ["hanim-live", *map(str, arguments)], io.StringIO(), io.StringIO(), 0
    with ExitStack() as stack:
        for change in (
            chdir(folder),
            redirect_stdout(out),
            redirect_stderr(errors),
            patch.object(sys, "argv", words),
            patch.dict(os.environ, {cli.DEBUG_VARIABLE: ""}),
            patch.object(cli, "_mute_native_logs"),
            patch.object(logging.root, "handlers", []),
        ):
            stack.enter_context(change)
        for interruption in signal.SIGINT, signal.SIGTERM:
            stack.callback(signal.signal, interruption, signal.getsignal(interruption))
        warned = stack.enter_context(warnings.catch_warnings(record=True))
        for hidden in DeprecationWarning, ResourceWarning:  # As Python hides them from users.
            warnings.simplefilter("ignore", hidden)
        try:
            cli.main()
        except SystemExit as stop:
            status = stop.code or 0
    errors.writelines(f"{warning.message}\n" for warning in warned)
    if isinstance(status, str):
        errors.write(f"{status}\n")
        status = 1
    return subprocess.CompletedProcess(words, status, out.getvalue(), errors.getvalue())


def refusal(*arguments, folder):
    """The one line with which the command fails."""
    done = finished(*arguments, folder=folder)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1), done.stderr
    return done.stderr
