"""One input's conversion, as it is sent to a worker and comes back."""

import os
import time
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from hanim_live.conversion import Conversion
from hanim_live.sources.kinds import suited_to
from hanim_live.terminal import explained
from humanoid.errors import HanimLiveError
from retarget.version import RESULTS_VERSION


class Job(NamedTuple):
    conversion: Conversion
    folder: Path  # Where its relative paths start.
    program: str


class Outcome(NamedTuple):
    written: list[Path]  # Empty if it failed.
    message: str  # Why it failed, or else the notes about it.
    duration_s: float = 0.0


@cache
def this_program() -> str:
    return f"hanim-live {version('hanim-live')} with solver {RESULTS_VERSION}"


def converting(_tell: object) -> Callable[[Job], Outcome]:
    """What a `Worker` is opened with."""
    return run


def run(job: Job) -> Outcome:
    """In a worker's own process. Whatever goes wrong is the outcome."""
    began_s = time.perf_counter()
    try:
        if job.program != this_program():
            raise HanimLiveError(f"A worker has {this_program()}. Install {job.program} everywhere.")
        os.chdir(job.folder)
        asked = job.conversion
        written, notes = replace(asked, reading=suited_to(Path(str(asked.source)), asked.reading)).run()
        message = " ".join(notes)
    except (HanimLiveError, OSError, MemoryError, ModuleNotFoundError) as error:
        written, message = [], explained(error)
    except Exception as error:
        written, message = [], f"A fault in hanim-live stopped it: {error!r}. Convert it alone to see more."
    return Outcome(written, message, time.perf_counter() - began_s)
