"""Passes a studio socket's messages to a process of its own, so that slow work never holds up the live figure."""

import asyncio
import multiprocessing
import shutil
import signal
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from websockets.asyncio.server import ServerConnection

from hanim_live.sources.options import SourceOptions
from hanim_live.studio.folder import Surroundings, fingerprint
from stream.figures import Figures
from stream.studio_messages import answer

MAX_SOCKETS = 8
_WATCH_INTERVAL_S = 0.25


class _Worker:
    """Making and ending one take a while, so neither is for the server's own thread."""

    def __init__(self, folder: Path) -> None:
        context = multiprocessing.get_context("spawn")  # Forking is unsafe beside threads, and Windows lacks it.
        self.scratch = TemporaryDirectory(prefix="hanim-live-", ignore_cleanup_errors=True)
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_work, args=(theirs, folder, self.scratch.name), daemon=True)
        self._process.start()
        theirs.close()
        self._thread = ThreadPoolExecutor(1)  # A wait of minutes must not use up the loop's shared threads.

    async def send(self, message: object) -> None:
        await asyncio.wrap_future(self._thread.submit(self._pipe.send, message))

    async def receive(self) -> tuple[bytes, bool]:
        """A reply, and whether it is the request's last."""
        return await asyncio.wrap_future(self._thread.submit(self._pipe.recv))

    def end(self) -> None:
        self._process.kill()
        self._process.join()
        self._thread.shutdown()
        self.scratch.cleanup()


def _work(pipe: Any, folder: Path, scratch: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server, which then ends this process.
    from hanim_live.studio.session import Session

    with suppress(EOFError, OSError):  # The server has gone.
        session = Session(folder, lambda news: pipe.send((news, False)))
        while True:
            message = pipe.recv()
            if isinstance(message, Surroundings):
                session.surroundings = message
            else:
                pipe.send((session.respond(message), True))
    shutil.rmtree(scratch, ignore_errors=True)


class Studio:
    """`recording` gives the take being written. Without it there is no sensor, and a worker is kept ready."""

    def __init__(
        self, folder: Path, figures: Figures, options: SourceOptions, recording: Callable[[], Path | None] | None = None
    ) -> None:
        self._folder, self._figures, self._options, self._recording = folder.resolve(), figures, options, recording
        self._spares = [] if recording else [_Worker(self._folder)]
        self._sockets = 0

    async def serve(self, connection: ServerConnection) -> None:
        """Closing the socket calls off whatever is under way."""
        if self._sockets >= MAX_SOCKETS:
            await connection.recv()
            await connection.send(answer("error", message="Too many studio pages are open. Close one and reload."))
            return
        self._sockets += 1
        try:
            worker = self._spares.pop() if self._spares else await asyncio.to_thread(_Worker, self._folder)
            jobs = [self._relay(connection, worker), connection.wait_closed()]
            if connection.request and connection.request.path.endswith("?watch"):
                jobs.append(self._tell_of_changes(connection))
            tasks = [asyncio.create_task(job) for job in jobs]
            try:
                await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            finally:
                for task in tasks:
                    task.cancel()
                await asyncio.gather(asyncio.to_thread(worker.end), *tasks, return_exceptions=True)
        finally:
            self._sockets -= 1
        if not self._recording and not self._spares and connection.server.is_serving():
            self._spares.append(await asyncio.to_thread(_Worker, self._folder))

    async def _tell_of_changes(self, connection: ServerConnection) -> None:
        """The disk is the one place where other pages, commands and programs all show what they have done."""
        known = None
        while True:
            now = await asyncio.to_thread(fingerprint, self._folder, self._recording() if self._recording else None)
            if now != known:  # The first time too, since the page's own first look may have been earlier.
                await connection.send(answer("changed"))
            known = now
            await asyncio.sleep(_WATCH_INTERVAL_S)

    async def _relay(self, connection: ServerConnection, worker: _Worker) -> None:
        told = None
        async for message in connection:
            figure = None if self._figures.current is self._figures.built_in else self._figures.current
            recording = self._recording() if self._recording else None
            now = Surroundings(Path(worker.scratch.name), figure, bool(self._recording), recording, self._options)
            if now != told:
                await worker.send(told := now)
            await worker.send(message)
            is_last = False
            while not is_last:
                reply, is_last = await worker.receive()
                await connection.send(reply)
