"""Runs jobs in processes that are kept from one to the next: a crash costs one file, and a start is paid once."""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing, suppress
from itertools import islice

from hanim_live.archive.job import Job, Outcome

# Jobs share the cores. A library's own threads would only fight over them, and could change the last bit of a sum.
_THREAD_VARIABLES = "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"


class Workers:
    """There are as many processes as threads that have called `convert` at once."""

    def __init__(self) -> None:
        self._lock, self._is_closed = threading.Lock(), False
        self._idle: list[subprocess.Popen[bytes]] = []
        self._busy: set[subprocess.Popen[bytes]] = set()

    def convert(self, job: Job) -> Outcome:
        with self._lock:
            if self._is_closed:
                return Outcome([], "The run was stopped.")
            while self._idle and self._idle[-1].poll() is not None:
                _end(self._idle.pop())
            process = self._idle.pop() if self._idle else _started()
            self._busy.add(process)
        assert process.stdin and process.stdout
        try:
            pickle.dump(job, process.stdin)
            process.stdin.flush()
            outcome: Outcome = pickle.load(process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            ending = f"Its worker ended with status {_end(process)}"
            outcome = Outcome([], f"{ending}, by a crash or for lack of memory. Run again, with fewer --jobs.")
        with self._lock:
            self._busy.remove(process)
            if process.returncode is None:
                self._idle.append(process)
        return outcome

    def rest(self) -> None:
        """End the processes that have no job."""
        with self._lock:
            while self._idle:
                _end(self._idle.pop())

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            for process in self._busy:
                process.kill()
                process.wait()
        self.rest()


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


def _started() -> subprocess.Popen[bytes]:
    # -P keeps the user's own modules, in the current folder, from standing in front of ours.
    command, pipe = [sys.executable, "-P", "-m", "hanim_live.archive.worker"], subprocess.PIPE
    environment = os.environ | dict.fromkeys(_THREAD_VARIABLES, "1")
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=environment)


def _end(process: subprocess.Popen[bytes]) -> int:
    with suppress(OSError), process:  # Leaving the block closes the pipes, and waits.
        process.kill()
    return process.wait()
