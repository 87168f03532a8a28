"""The `hanim-live` command. Each command imports what it needs when it runs, so that `--help` is quick."""

import io
import os
import sys
from typing import Annotated

import typer

from hanim_live.commands.calibrate import calibrate
from hanim_live.commands.check import check
from hanim_live.commands.convert import convert
from hanim_live.commands.doctor import doctor
from hanim_live.commands.edit import edit, new
from hanim_live.commands.figure import figure
from hanim_live.commands.live import LiveCommand, demo, live, revoke, script, studio
from hanim_live.terminal import explained
from humanoid.errors import HanimLiveError, printable

DEBUG_VARIABLE = "HANIM_LIVE_DEBUG"

# Plain help takes half the time of rich's, and a usage error then stays on one line.
app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
app.command()(demo)
app.command(cls=LiveCommand)(live)
app.command()(studio)
app.command()(convert)
app.command()(calibrate)
app.command()(new)
app.add_typer(edit, name="edit")
app.command()(figure)
app.command()(check)
app.command()(script)
app.command()(revoke)
app.command()(doctor)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(f"hanim-live {version('hanim-live')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """Real-time motion capture for H-Anim humanoids."""


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # Redirected on Windows, it has a code page that lacks most letters.
        sys.stdout.reconfigure(errors="backslashreplace")
    if os.environ.get(DEBUG_VARIABLE):
        app(_arguments(), prog_name="hanim-live")
        return
    _mute_native_logs()
    try:
        app(_arguments(), prog_name="hanim-live")
    except (HanimLiveError, OSError, MemoryError, ModuleNotFoundError) as error:
        sys.exit(f"hanim-live: {printable(explained(error))}")


def _arguments() -> list[str]:
    """Windows' shells expand nothing. There typer would expand every word, even a quoted * or a name with brackets."""
    return [os.path.expanduser(word) if word.startswith(("~/", f"~{os.sep}")) else word for word in sys.argv[1:]]


def _mute_native_logs() -> None:
    """MediaPipe and FFmpeg log straight to descriptor 2, with no switch. Python's stderr moves to a copy of it."""
    sys.stderr = os.fdopen(os.dup(2), "w", buffering=1, encoding=sys.stderr.encoding, errors="backslashreplace")
    with open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), 2)
