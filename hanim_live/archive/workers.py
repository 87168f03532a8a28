"""Runs jobs in processes that are kept from one to the next: a crash costs one file, and a start is paid once."""

import threading
from collections.abc import Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing
from itertools import islice

from hanim_live.archive.job import Job, Outcome, converting
from hanim_live.worker import Worker, WorkerLostError


class Workers:
    """There are as many as threads that have called `convert` at once."""

    def __init__(self) -> None:
        self._lock, self._is_closed = threading.Lock(), False
        self._idle, self._busy = list[Worker](), set[Worker]()

    def convert(self, job: Job) -> Outcome:
        with self._lock:
            if self._is_closed:
                return Outcome([], "The run was stopped.")
            while self._idle and not self._idle[-1].is_alive:
                self._idle.pop().end()
            self._busy.add(worker := self._idle.pop() if self._idle else Worker(converting))
        try:
            outcome: Outcome = worker.ask(job)
        except WorkerLostError as status:
            ending = f"Its worker ended with status {status}"
            outcome = Outcome([], f"{ending}, by a crash or for lack of memory. Run again, with fewer --jobs.")
        with self._lock:
            self._busy.remove(worker)
            self._idle.append(worker)
        return outcome

    def end(self, *, is_closing: bool) -> None:
        """End those that have no job, or else all of them for good."""
        with self._lock:
            self._is_closed = is_closing
            for worker in [*self._idle, *(self._busy if is_closing else ())]:
                worker.end()

    def close(self) -> None:
        self.end(is_closing=True)


def on_this_machine(jobs: Iterator[Job], at_once: int) -> Generator[tuple[Job, Outcome]]:
    """In the order in which they end. A job is drawn only when a worker is free for it."""
    with ThreadPoolExecutor(at_once) as threads, closing(Workers()) as workers:
        in_hand: dict[Future[Outcome], Job] = {}
        while True:
            in_hand |= {threads.submit(workers.convert, job): job for job in islice(jobs, at_once - len(in_hand))}
            if not in_hand:
                return
            for future in wait(in_hand, 1.0, FIRST_COMPLETED).done:  # Windows hears Ctrl+C only between waits.
                yield in_hand.pop(future), future.result()
