"""A worker's process: jobs come pickled on standard input, and outcomes go back on standard output."""

import os
import pickle
import signal
import threading
from queue import SimpleQueue
from typing import BinaryIO

from hanim_live.archive.job import Job, run


def _receive(pipe: BinaryIO, jobs: SimpleQueue[Job]) -> None:
    """The pipe closes however the parent ends, and then the work in hand is not wanted."""
    try:
        while True:
            jobs.put(pickle.load(pipe))
    finally:
        os._exit(1)


def main() -> None:
    pipe, outcomes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    with open(os.devnull, "r+b") as nowhere:  # Libraries must not print into the pipes, or wait on them.
        os.dup2(nowhere.fileno(), 0)
        os.dup2(nowhere.fileno(), 1)
    jobs: SimpleQueue[Job] = SimpleQueue()
    threading.Thread(target=_receive, args=(pipe, jobs), daemon=True).start()
    while True:
        pickle.dump(run(jobs.get()), outcomes)
        outcomes.flush()


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent decides.
    main()
