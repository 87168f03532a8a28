"""A progress bar for a command that has several stages."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Protocol

from rich.console import Console
from rich.progress import Progress, TextColumn

Report = Callable[[str, float | None], None]  # Hears the stage's name and, where it is known, the share done.

LOG_STEP_S = 30.0


def no_report(_stage: str, _share: float | None) -> None:
    """For callers that show no progress."""


class DetailedReport(Protocol):
    def __call__(self, stage: str, share: float | None, detail: str = "", /) -> None: ...


@contextmanager
def progress_bar() -> Iterator[DetailedReport]:
    """A bar for each stage in turn, on a terminal only. A log gets a stage's detail, if it has one, now and then."""
    console = Console(stderr=True)
    columns = *Progress.get_default_columns(), TextColumn("{task.fields[detail]}", markup=False)
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as progress:
        current_stage, task, logged_s = "", progress.add_task("Starting", total=None, detail=""), time.perf_counter()

        def report(stage: str, share: float | None, detail: str = "", /) -> None:
            nonlocal current_stage, task, logged_s
            if stage != current_stage:
                progress.remove_task(task)
                current_stage, task = stage, progress.add_task(stage, total=None if share is None else 1, detail="")
            progress.update(task, completed=share, detail=detail)
            if detail and not console.is_terminal and time.perf_counter() > logged_s + LOG_STEP_S:
                logged_s = time.perf_counter()
                console.out(f"{stage}: {detail}", highlight=False)

        yield report
