"""Compiles the solver in another process, so that a first start has something to show or to do meanwhile."""

import operator
import threading
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any, Self, TypeVar

from hanim_live.worker import Worker, WorkerLostError
from retarget.compiled import Entry, is_cached
from retarget.live import is_compiled, warm_up
from retarget.uncompiled import NeedsCompilingError, run_uncompiled

Item = TypeVar("Item")

_WAIT_S = 0.2  # Windows delivers Ctrl-C only between waits.
_REHEARSED_FRAMES = 60


class Compiler:
    """Inside its `with` block, an entry that would have to be compiled first runs as plain Python instead.

    A worker compiles such entries in the order of their first calls, and each changes over as soon as it is ready.
    """

    def __init__(self) -> None:
        self._jobs: dict[Entry, Future[None]] = {}
        self._worker: _Compiling | None = None
        self._adding = threading.Lock()  # The server's thread calls entries too.

    def __enter__(self) -> Self:
        Entry.stand_in = self._stand_in
        return self

    def __exit__(self, *_: object) -> None:
        Entry.stand_in = None
        if self._worker:
            self._worker.end()

    def is_busy(self) -> bool:
        """Once it is not, the worker and its memory are given up, and entries compile as they do without it."""
        if Entry.stand_in is None:
            return False
        with self._adding:
            if not all(job.done() for job in self._jobs.values()):
                return True
            self.__exit__()
        return False

    def _stand_in(self, entry: Entry, arguments: tuple[Any, ...]) -> Any:
        with self._adding:
            if entry not in self._jobs and Entry.stand_in and not is_cached(entry):
                self._worker = self._worker or _Compiling()
                job = partial(entry.compile, entry.signature_of(arguments))
                self._jobs[entry] = self._worker.submit(job, then_here=True)
        if pending := self._jobs.get(entry):
            with suppress(NeedsCompilingError):
                return run_uncompiled(entry, arguments)
            _wait_for(pending)
        return entry.compiled(*arguments)


def compile_solver(*, hands_and_face: bool, whole_take: bool) -> None:
    """Or find it compiled. The result stays on disk for other processes."""
    from formats.take import read_observations
    from hanim_live.sources.opening import DEMO_TAKE
    from retarget.offline import solve_performance

    warm_up(hands_and_face=hands_and_face)
    if whole_take:
        solve_performance(islice(read_observations(DEMO_TAKE), _REHEARSED_FRAMES))


def read_while_compiling(frames: Iterator[Item], *, hands_and_face: bool, whole_take: bool) -> Generator[Item]:
    """Slow frames, which are read ahead and held back until the solver is compiled."""
    if not is_compiled(hands_and_face=hands_and_face):
        worker, held = _Compiling(), []
        try:
            job = worker.submit(partial(compile_solver, hands_and_face=hands_and_face, whole_take=whole_take))
            for frame in frames:
                held.append(frame)
                if job.done():
                    break
            _wait_for(job)
        finally:
            worker.end()
        yield from held
    yield from frames


class _Compiling:
    """A worker with a queue. Its jobs only fill numba's cache, so one that is lost costs nothing but time."""

    def __init__(self) -> None:
        self._worker, self._queue = Worker(_open), ThreadPoolExecutor(1, "compiling")

    def submit(self, job: Callable[[], None], *, then_here: bool = False) -> Future[None]:
        """`then_here` runs the job again in this process, off the caller's thread, which loads what it compiled."""

        def run() -> None:
            with suppress(WorkerLostError):
                self._worker.ask(job)
                if then_here:
                    job()

        return self._queue.submit(run)

    def end(self) -> None:
        self._worker.end()
        self._queue.shutdown()


def _open(_: object) -> Callable[[Any], Any]:
    return operator.call


def _wait_for(job: Future[None]) -> None:
    while not job.done():
        wait([job], _WAIT_S)
