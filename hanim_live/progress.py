"""A progress bar for a command that has several stages."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import Progress

Report = Callable[[str, float | None], None]  # Hears the stage's name and, where it is known, the share done.


@contextmanager
def progress_bar() -> Iterator[Report]:
    """A bar for each stage in turn, on a terminal only."""
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        current_stage, task = "", progress.add_task("Starting", total=None)

        def report(stage: str, share: float | None) -> None:
            nonlocal current_stage, task
            if stage != current_stage:
                progress.remove_task(task)
                current_stage, task = stage, progress.add_task(stage, total=None if share is None else 1)
            progress.update(task, completed=share)

        yield report
