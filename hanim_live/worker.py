"""The one job runner: a process that answers requests in turn, and that may crash or be killed at any moment.

Requests go pickled to its standard input, and replies come back on its standard output. It ends with its parent,
however that ends, which the pools of `multiprocessing` and Pebble do not.
"""

import asyncio
import os
import pickle
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from queue import SimpleQueue
from typing import Any, BinaryIO

# Runs in the process, and gives what answers each request. It is given a way to send news ahead of an answer.
Opening = Callable[[Callable[[Any], None]], Callable[[Any], Any]]

# Jobs share the cores. A library's own threads would only fight over them, and could change the last bit of a sum.
_THREAD_VARIABLES = "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"


class WorkerLostError(Exception):
    """Its text is the process's exit status."""


class Worker:
    """Starting and ending one take a while, so neither is for the server's own thread."""

    def __init__(self, opening: Opening, scratch: str = "") -> None:
        """`scratch` is a folder that the process deletes if its parent dies."""
        # -P keeps the user's own modules, in the current folder, from standing in front of ours.
        command, pipe = [sys.executable, "-P", "-m", __name__, scratch], subprocess.PIPE
        environment = os.environ | dict.fromkeys(_THREAD_VARIABLES, "1")
        self._process: Any = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=environment
        )
        self._thread = ThreadPoolExecutor(1)  # A wait of minutes must not use up an event loop's shared threads.
        self._send(opening)

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def ask(self, request: object) -> Any:
        """For a worker that sends no news. Raises WorkerLostError."""
        self._send(request)
        return self._receive()[0]

    async def replies(self, request: object) -> AsyncIterator[Any]:
        """Any news, and then the answer. Raises WorkerLostError."""
        await asyncio.wrap_future(self._thread.submit(self._send, request))
        is_last = False
        while not is_last:
            reply, is_last = await asyncio.wrap_future(self._thread.submit(self._receive))
            yield reply

    def end(self) -> None:
        """Calls off the work in hand. Any thread may call it."""
        self._process.kill()
        self._process.wait()
        self._thread.shutdown()
        with suppress(OSError), self._process:  # Leaving the block closes the pipes.
            pass

    def _send(self, message: object) -> None:
        with suppress(OSError, ValueError):  # It has ended, as the wait for its reply will show.
            _write(self._process.stdin, message)

    def _receive(self) -> Any:
        try:
            return pickle.load(self._process.stdout)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            self._process.kill()
            raise WorkerLostError(self._process.wait()) from None


def _write(pipe: BinaryIO, message: object) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


def _listen(pipe: BinaryIO, messages: SimpleQueue[Any]) -> None:
    """The pipe closes however the parent ends, and then the work in hand is not wanted."""
    try:
        while True:
            messages.put(pickle.load(pipe))
    finally:
        if scratch := sys.argv[1]:
            shutil.rmtree(scratch, ignore_errors=True)
        os._exit(1)


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent decides.
    requests, replies, messages = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"), SimpleQueue[Any]()
    with open(os.devnull, "r+b") as nowhere:  # Libraries must not print into the pipes, or wait on them.
        os.dup2(nowhere.fileno(), 0)
        os.dup2(nowhere.fileno(), 1)
    threading.Thread(target=_listen, args=(requests, messages), daemon=True).start()
    answer = messages.get()(lambda news: _write(replies, (news, False)))
    while True:
        _write(replies, (answer(messages.get()), True))


if __name__ == "__main__":
    _serve()
