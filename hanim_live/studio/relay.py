"""Passes a studio socket's messages to a process of its own, so that slow work never holds up the live figure."""

import asyncio
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from websockets.asyncio.server import ServerConnection

from hanim_live.sources.options import SourceOptions
from hanim_live.studio.folder import fingerprint
from hanim_live.studio.session import Session, Surroundings
from hanim_live.worker import Worker
from stream.figures import Figures
from stream.studio_messages import answer

MAX_SOCKETS = 8
_WATCH_INTERVAL_S = 0.25


class _Desk:
    """A session's process, and a folder that lasts as long."""

    def __init__(self, folder: Path) -> None:
        self.scratch = TemporaryDirectory(prefix="hanim-live-", ignore_cleanup_errors=True)
        self.worker = Worker(partial(Session, folder), self.scratch.name)

    def end(self) -> None:
        self.worker.end()
        self.scratch.cleanup()


class Studio:
    """`recording` gives the take being written. Without it there is no sensor, and a worker is kept ready."""

    def __init__(
        self, folder: Path, figures: Figures, options: SourceOptions, recording: Callable[[], Path | None] | None = None
    ) -> None:
        self._folder, self._figures, self._options, self._recording = folder.resolve(), figures, options, recording
        self._spares = [] if recording else [_Desk(self._folder)]
        self._sockets = 0

    async def serve(self, connection: ServerConnection) -> None:
        """Closing the socket calls off whatever is under way."""
        if self._sockets >= MAX_SOCKETS:
            await connection.recv()
            await connection.send(answer("error", message="Too many studio pages are open. Close one and reload."))
            return
        self._sockets += 1
        try:
            desk = self._spares.pop() if self._spares else await asyncio.to_thread(_Desk, self._folder)
            jobs = [self._relay(connection, desk), connection.wait_closed()]
            if connection.request and connection.request.path.endswith("?watch"):
                jobs.append(self._tell_of_changes(connection))
            tasks = [asyncio.create_task(job) for job in jobs]
            try:
                await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            finally:
                for task in tasks:
                    task.cancel()
                await asyncio.gather(asyncio.to_thread(desk.end), *tasks, return_exceptions=True)
        finally:
            self._sockets -= 1
        if not self._recording and not self._spares and connection.server.is_serving():
            self._spares.append(await asyncio.to_thread(_Desk, self._folder))

    async def _tell_of_changes(self, connection: ServerConnection) -> None:
        """The disk is the one place where other pages, commands and programs all show what they have done."""
        known = None
        while True:
            now = await asyncio.to_thread(fingerprint, self._folder, self._recording() if self._recording else None)
            if now != known:  # The first time too, since the page's own first look may have been earlier.
                await connection.send(answer("changed"))
            known = now
            await asyncio.sleep(_WATCH_INTERVAL_S)

    async def _relay(self, connection: ServerConnection, desk: _Desk) -> None:
        told = None
        async for message in connection:
            figure = None if self._figures.current is self._figures.built_in else self._figures.current
            recording = self._recording() if self._recording else None
            now = Surroundings(Path(desk.scratch.name), figure, bool(self._recording), recording, self._options)
            async for reply in desk.worker.replies((None if now == told else (told := now), message)):
                await connection.send(reply)
