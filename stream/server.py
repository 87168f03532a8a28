"""The server: one loopback port for the page and the websocket, run on a thread of its own."""

import asyncio
import errno
import logging
import socket
import sys
import threading
from collections import Counter
from collections.abc import Awaitable, Callable, Mapping
from concurrent.futures import Future
from contextlib import suppress
from http import HTTPStatus
from queue import SimpleQueue
from typing import Any, Self

from websockets.asyncio.server import ServerConnection, serve
from websockets.exceptions import ConnectionClosed
from websockets.http11 import Request, Response

from humanoid.errors import HanimLiveError, printable
from stream.access import AccessDeniedError, AccessPolicy, Caller, OriginRefusedError, RefusalLog
from stream.figures import Figures, ServedFigure
from stream.protocol import (
    PRIVATE_TOPICS,
    Command,
    Message,
    PoseMessage,
    ProtocolError,
    ResetFigure,
    Subscription,
    Topic,
    text_message,
)
from stream.routes import Routes, text_response
from stream.upload import receive_files
from stream.viewer import Viewer

# Makes a figure of uploaded files, by name, or raises HanimLiveError. It is called on a thread of its own.
FigureReader = Callable[[Mapping[str, bytes]], ServedFigure]
SocketHandler = Callable[[ServerConnection], Awaitable[None]]

MAX_MESSAGE_BYTES = 256 * 1024
MAX_VIEWERS = 1000

_HOST = "127.0.0.1"
_FIGURE_UPLOAD = "/upload/figure"
_STUDIO = "/studio/ws"
_REQUEST_TIMEOUT_S = 600  # This covers making the answer too, and a download first solves its take.
_GOODBYE_S = 0.5

# websockets logs a traceback for each connection that is not HTTP, or that a browser opens ahead and never uses.
_logger = logging.getLogger(__name__)
_logger.addFilter(lambda record: record.msg != "opening handshake failed")


def _say_on_stderr(line: str) -> None:
    print(printable(line), file=sys.stderr, flush=True)


class Server:
    """Serves inside a `with` block. Any thread may publish; what our own page asks for arrives in `commands`."""

    def __init__(
        self,
        figures: Figures,
        read_figure: FigureReader,
        routes: Routes,
        access: AccessPolicy,
        *,
        port: int,
        studio: SocketHandler | None = None,
        say: Callable[[str], None] = _say_on_stderr,
    ) -> None:
        """Takes the port at once (0 picks a free one), or raises HanimLiveError."""
        self.commands: SimpleQueue[Command] = SimpleQueue()
        self._figures, self._read_figure, self._routes, self._access = figures, read_figure, routes, access
        self._studio, self._refusals = studio, RefusalLog(say)
        self._one_upload_at_a_time = asyncio.Lock()
        self._viewers: set[Viewer] = set()
        self._audience: Counter[Topic] = Counter()
        self._newest: dict[tuple[Topic, int | None], Message | PoseMessage] = {}  # Poses by person.
        self._undistributed: dict[tuple[Topic, int | None], Message | PoseMessage] = {}  # Filled by other threads.
        self._closing = asyncio.Event()
        self._listener = listen(port)
        self.url = f"http://{_HOST}:{self._listener.getsockname()[1]}/"

    def __enter__(self) -> Self:
        started: Future[asyncio.AbstractEventLoop] = Future()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._run(started)), name="server", daemon=True)
        self._thread.start()
        self._loop = started.result()
        return self

    def __exit__(self, *_: object) -> None:
        self._loop.call_soon_threadsafe(self._closing.set)
        self._thread.join()

    def publish(self, topic: Topic, message: Message | PoseMessage) -> None:
        """Returns at once. A viewer who comes later starts with the newest message of each topic."""
        # If the viewers are too many for this computer, a newer message replaces one that has not gone out yet.
        self._undistributed[topic, message.person if isinstance(message, PoseMessage) else None] = message
        self._loop.call_soon_threadsafe(self._distribute)

    def has_audience(self, topic: Topic) -> bool:
        return self._audience[topic] > 0

    def _distribute(self) -> None:
        for topic, person in list(self._undistributed):
            message = self._undistributed.pop((topic, person))
            if topic is not Topic.SENSOR:  # Pictures are made only while someone looks, so a kept one could be old.
                self._newest[topic, person] = message
            for viewer in self._viewers:
                viewer.offer(topic, message)

    async def _run(self, started: Future[asyncio.AbstractEventLoop]) -> None:
        asyncio.get_running_loop().set_exception_handler(_report_unless_reset)
        try:
            server = await serve(
                self._serve_socket,
                sock=self._listener,
                backlog=MAX_VIEWERS,
                process_request=self._answer,
                compression=None,
                server_header=None,
                open_timeout=_REQUEST_TIMEOUT_S,
                max_size=MAX_MESSAGE_BYTES,
                write_limit=0,  # A message that the system cannot take yet waits in its slot, to be replaced.
                logger=_logger,
            )
        except Exception as error:
            started.set_exception(error)
            return
        started.set_result(asyncio.get_running_loop())
        await self._closing.wait()
        server.close()
        # Stalled viewers and idle connections never say goodbye. Leaving the loop cancels their tasks.
        await asyncio.wait([asyncio.create_task(server.wait_closed())], timeout=_GOODBYE_S)
        for viewer in self._viewers:
            viewer.hang_up()

    async def _answer(self, connection: ServerConnection, request: Request) -> Response | None:
        """Every request passes here. None lets the websocket open."""
        path, _, query = request.path.partition("?")
        try:
            caller = self._access.identify(request.headers)
            if getattr(request, "method", "GET") != "GET":  # Before 17, websockets hangs up on these itself.
                response = text_response(HTTPStatus.METHOD_NOT_ALLOWED, "This server only answers GET.")
                response.headers["Allow"] = "GET"
                return response
            if path == "/ws":
                if Subscription.from_query(query).topics & PRIVATE_TOPICS and caller is not Caller.OWN_PAGE:
                    raise AccessDeniedError(
                        "The sensor, cameras and recorder topics are for hanim-live's own page only."
                    )
                if len(self._viewers) >= MAX_VIEWERS:
                    return text_response(HTTPStatus.SERVICE_UNAVAILABLE, f"There are {MAX_VIEWERS} viewers already.")
                return None
            if path == _FIGURE_UPLOAD or (path == _STUDIO and self._studio):
                if caller is not Caller.OWN_PAGE:
                    raise AccessDeniedError("Uploads and the studio are for hanim-live's own page only.")
                return None
            response = await self._routes.answer(path, caller)
        except AccessDeniedError as error:
            if isinstance(error, OriginRefusedError):
                self._refusals.tell(error.origin)
            return text_response(HTTPStatus.FORBIDDEN, str(error))
        except ProtocolError as error:
            return text_response(HTTPStatus.BAD_REQUEST, str(error))
        if caller is Caller.ALLOWED_PAGE:
            response.headers["Access-Control-Allow-Origin"] = request.headers["Origin"]
        return response

    async def _serve_socket(self, connection: ServerConnection) -> None:
        assert connection.request is not None
        path, _, query = connection.request.path.partition("?")
        if path == _FIGURE_UPLOAD:
            with suppress(ConnectionClosed):
                await self._receive_figure(connection)
        elif path == _STUDIO and self._studio:
            with suppress(ConnectionClosed):
                await self._studio(connection)
        else:
            in_control = self._access.identify(connection.request.headers) is Caller.OWN_PAGE
            await self._serve_viewer(connection, Subscription.from_query(query), in_control)

    async def _receive_figure(self, connection: ServerConnection) -> None:
        try:
            if (files := await receive_files(connection)) is None:
                return
            async with self._one_upload_at_a_time:
                self._switch_figure(await asyncio.to_thread(self._read_figure, files))
            await connection.send(text_message("done", {}))
        except HanimLiveError as error:
            await connection.send(text_message("error", {"message": str(error)}))

    def _switch_figure(self, figure: ServedFigure) -> None:
        self._figures.switch(figure)
        for viewer in self._viewers:
            viewer.refit()

    def _obey(self, command: Command | ResetFigure) -> None:
        if isinstance(command, ResetFigure):
            self._switch_figure(self._figures.built_in)
        else:
            self.commands.put(command)

    async def _serve_viewer(self, connection: ServerConnection, subscription: Subscription, in_control: bool) -> None:
        viewer = Viewer(connection, subscription, self._figures)
        for (topic, _), message in self._newest.items():
            viewer.offer(topic, message)
        self._viewers.add(viewer)
        self._audience.update(subscription.topics)
        try:
            await viewer.serve(self._obey if in_control else None)
        finally:
            self._viewers.remove(viewer)
            self._audience.subtract(subscription.topics)


def _report_unless_reset(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """Windows' loop prints a traceback when it closes a connection that the browser has reset."""
    if not isinstance(context.get("exception"), ConnectionResetError):
        loop.default_exception_handler(context)


def listen(port: int) -> socket.socket:
    try:
        return socket.create_server((_HOST, port))
    except OSError as error:
        cause = "is in use, perhaps by another hanim-live" if error.errno == errno.EADDRINUSE else "cannot be opened"
        raise HanimLiveError(
            f"Port {port} {cause}. Choose another with --port N, or any free one with --port 0."
        ) from error
