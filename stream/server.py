"""The server: one port for the page and the websocket, run on a thread of its own."""

import asyncio
import errno
import json
import logging
import random
import socket
import sys
import threading
from collections import Counter
from collections.abc import Awaitable, Callable, Coroutine, Mapping
from concurrent.futures import Future
from contextlib import suppress
from http import HTTPStatus
from queue import SimpleQueue
from typing import Any, Protocol, Self
from urllib.parse import parse_qs
from weakref import WeakKeyDictionary

from websockets.asyncio.server import ServerConnection, serve
from websockets.exceptions import ConnectionClosed
from websockets.http11 import Request, Response

from humanoid.errors import HanimLiveError, printable
from stream.access import AccessDeniedError, AccessPolicy, Caller, OriginRefusedError, RefusalLog, split_at_token
from stream.camera_messages import NOT_WANTED
from stream.doorway import GREETING_S, Doorway, PromptConnection, TooManyGuessesError
from stream.figures import Figures, ServedFigure
from stream.hosting import Hosting, is_loopback
from stream.links import links
from stream.protocol import (
    PRIVATE_TOPICS,
    Command,
    Message,
    PoseMessage,
    ProtocolError,
    ResetFigure,
    Revoke,
    ServerCommand,
    Subscription,
    Topic,
    text_message,
)
from stream.routes import Routes, file_response, text_response
from stream.upload import receive_files
from stream.viewer import SharedPose, Viewer

# Makes a figure of uploaded files, by name, or raises HanimLiveError. It is called on a thread of its own.
FigureReader = Callable[[Mapping[str, bytes]], ServedFigure]
SocketHandler = Callable[[ServerConnection], Awaitable[None]]

MAX_MESSAGE_BYTES = 256 * 1024
MAX_VIEWERS = 1000

_HOST = "127.0.0.1"
_FIGURE_UPLOAD = "/upload/figure"
_STUDIO = "/studio/ws"
_CAMERA = "/camera/ws"
_LINKS, _AUTHORITY = "/links.json", "/certificate.crt"
_REQUEST_TIMEOUT_S = 600  # This covers making the answer too, and a download first solves its take.
_GOODBYE_S = 0.5
_KEEPALIVE_S = 15, 20  # Each viewer has an interval of its own, or all who came together would be pinged together.

# websockets logs a traceback for each connection that is not HTTP, or that a browser opens ahead and never uses.
_logger = logging.getLogger(__name__)
_logger.addFilter(lambda record: record.msg != "opening handshake failed")


def _say_on_stderr(line: str) -> None:
    print(printable(line), file=sys.stderr, flush=True)


class Cameras(Protocol):
    """Takes in the pictures that browsers send."""

    @property
    def numbers(self) -> list[int]: ...

    async def serve(self, connection: ServerConnection) -> None: ...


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
        hosting: Hosting | None = None,
        say: Callable[[str], None] = _say_on_stderr,
    ) -> None:
        """Takes the port at once (0 picks a free one), or raises HanimLiveError. `hosting` goes beyond loopback."""
        self.cameras: Cameras | None = None
        self.on_new_url: Callable[[], None] = lambda: None
        self.relays: list[Callable[[Topic, Message | PoseMessage], None]] = []  # Called on the server's thread.
        self.commands: SimpleQueue[Command] = SimpleQueue()
        self._figures, self._read_figure, self._routes, self._access = figures, read_figure, routes, access
        self._studio, self._refusals = studio, RefusalLog(say)
        self._one_upload_at_a_time = asyncio.Lock()
        self._viewers: set[Viewer] = set()
        self._audience: Counter[Topic] = Counter()
        self._newest: dict[tuple[Topic, int | None], Message | PoseMessage] = {}  # Poses by person.
        self._undistributed: dict[tuple[Topic, int | None], Message | PoseMessage] = {}  # Filled by other threads.
        self._closing = asyncio.Event()
        self.hosting, self._doorway = hosting, hosting and Doorway(hosting.tokens)
        self._admitted = WeakKeyDictionary[ServerConnection, tuple[Caller, str]]()  # With the route.
        self._listener = listen(port, hosting.address if hosting else _HOST)
        self.port: int = self._listener.getsockname()[1]

    @property
    def url(self) -> str:
        """Of our own page."""
        return self.hosting.own_page(self.port) if self.hosting else f"http://{_HOST}:{self.port}/"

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

    def complete(self, work: Coroutine[Any, Any, None]) -> None:
        """Run it on the server's thread, and wait for it."""
        asyncio.run_coroutine_threadsafe(work, self._loop).result()

    def has_audience(self, topic: Topic) -> bool:
        return self._audience[topic] > 0

    def _distribute(self) -> None:
        for topic, person in list(self._undistributed):
            message = self._undistributed.pop((topic, person))
            if topic is not Topic.SENSOR:  # Pictures are made only while someone looks, so a kept one could be old.
                self._newest[topic, person] = message
            if isinstance(message, PoseMessage):
                pose = SharedPose(message, self._figures.fitting)
                for viewer in self._viewers:
                    viewer.offer_pose(pose)
            else:
                for viewer in self._viewers:
                    viewer.offer(topic, message)
            for relay in self.relays:
                relay(topic, message)

    async def _run(self, started: Future[asyncio.AbstractEventLoop]) -> None:
        asyncio.get_running_loop().set_exception_handler(_report_unless_reset)
        secure: dict[str, Any] = {}
        if self.hosting:
            secure = {
                "ssl": self.hosting.tls,
                "ssl_handshake_timeout": GREETING_S,
                "create_connection": PromptConnection,
            }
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
                # A message that the system cannot take yet waits in its slot, to be replaced. TLS would stall at 0.
                write_limit=int(bool(secure)),
                logger=_logger,
                **secure,
            )
        except Exception as error:
            started.set_exception(error)
            return
        started.set_result(asyncio.get_running_loop())
        watching = self._doorway and asyncio.create_task(self._doorway.watch_tokens(lambda: self.on_new_url()))
        await self._closing.wait()
        if watching:
            watching.cancel()
        server.close()
        # Stalled viewers and idle connections never say goodbye. Leaving the loop cancels their tasks.
        await asyncio.wait([asyncio.create_task(server.wait_closed())], timeout=_GOODBYE_S)
        for viewer in self._viewers:
            viewer.hang_up()

    async def _answer(self, connection: ServerConnection, request: Request) -> Response | None:
        """Every request passes here. None lets the websocket open."""
        path, _, query = request.path.partition("?")
        try:
            if self.hosting and self._doorway:
                token, path = split_at_token(path)
                right = await self._doorway.right_of(connection, token)
                caller = self._access.identify_bearer(right, request.headers, self.hosting.public_url)
                if not path:  # The page's relative addresses need the slash.
                    response = text_response(HTTPStatus.TEMPORARY_REDIRECT, "Add a slash.")
                    response.headers["Location"] = f"{token}/{'?' * bool(query)}{query}"
                    return response
            else:
                caller = self._access.identify(request.headers)
            self._admitted[connection] = caller, path
            connection.ping_interval = random.uniform(*_KEEPALIVE_S)
            if getattr(request, "method", "GET") != "GET":  # Before 17, websockets hangs up on these itself.
                response = text_response(HTTPStatus.METHOD_NOT_ALLOWED, "This server only answers GET.")
                response.headers["Allow"] = "GET"
                return response
            if path in ("/ws", _FIGURE_UPLOAD, _CAMERA) or (path == _STUDIO and self._studio):
                return self._refusal_of_socket(path, query, caller)
            response = self._about_hosting(path, query, caller) or await self._routes.answer(path, caller)
        except TooManyGuessesError as error:
            return text_response(HTTPStatus.TOO_MANY_REQUESTS, str(error))
        except AccessDeniedError as error:
            if isinstance(error, OriginRefusedError):
                self._refusals.tell(error.origin)
            return text_response(HTTPStatus.FORBIDDEN, str(error))
        except ProtocolError as error:
            return text_response(HTTPStatus.BAD_REQUEST, str(error))
        if caller is Caller.ALLOWED_PAGE and len(origins := request.headers.get_all("Origin")) == 1:
            response.headers["Access-Control-Allow-Origin"] = origins[0]
        return response

    def _refusal_of_socket(self, path: str, query: str, caller: Caller) -> Response | None:
        if path == _CAMERA:  # Without tokens, the camera's page is one of our own.
            if caller is not (Caller.CAMERA_PAGE if self.hosting else Caller.OWN_PAGE):
                raise AccessDeniedError("Pictures are taken only from the page behind the camera's link.")
        elif caller is Caller.CAMERA_PAGE:
            raise AccessDeniedError("This link is only for sending a camera.")
        elif path != "/ws":
            if caller is not Caller.OWN_PAGE:
                raise AccessDeniedError("Uploads and the studio are for hanim-live's own page only.")
        elif Subscription.from_query(query).topics & PRIVATE_TOPICS and caller is not Caller.OWN_PAGE:
            raise AccessDeniedError("The sensor, cameras and recorder topics are for hanim-live's own page only.")
        elif len(self._viewers) >= MAX_VIEWERS:
            return text_response(HTTPStatus.SERVICE_UNAVAILABLE, f"There are {MAX_VIEWERS} viewers already.")
        return None

    def _about_hosting(self, path: str, query: str, caller: Caller) -> Response | None:
        if path == _AUTHORITY and self.hosting and self.hosting.authority:
            return file_response(path, self.hosting.authority.read_bytes())
        if path != _LINKS:
            return None
        if caller is not Caller.OWN_PAGE:
            raise AccessDeniedError("The links are for hanim-live's own page only.")
        phones, (root, *_) = self.cameras.numbers if self.cameras else [], parse_qs(query).get("root", [""])
        return file_response(path, json.dumps(links(self.hosting, self.port, phones, root)).encode())

    async def _serve_socket(self, connection: ServerConnection) -> None:
        assert connection.request is not None
        (caller, path), query = self._admitted[connection], connection.request.path.partition("?")[2]
        with suppress(ConnectionClosed):
            if path == _FIGURE_UPLOAD:
                await self._receive_figure(connection)
            elif path == _STUDIO and self._studio:
                await self._studio(connection)
            elif path == _CAMERA:
                await (self.cameras.serve(connection) if self.cameras else connection.close(NOT_WANTED))
            else:
                await self._serve_viewer(connection, Subscription.from_query(query), caller is Caller.OWN_PAGE)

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

    def _obey(self, command: Command | ServerCommand) -> None:
        if isinstance(command, ResetFigure):
            self._switch_figure(self._figures.built_in)
        elif isinstance(command, Revoke):
            if not self.hosting:
                raise ProtocolError("there are no tokens without --host")
            self.hosting.tokens.renew(command.right)
        else:
            self.commands.put(command)

    async def _serve_viewer(self, connection: ServerConnection, subscription: Subscription, in_control: bool) -> None:
        # A proxy on this computer brings every watcher to loopback.
        may_be_near = is_loopback(connection.remote_address[0]) and (in_control or not self.hosting)
        viewer = Viewer(connection, subscription, self._figures, may_be_near=may_be_near)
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


def listen(port: int, host: str = _HOST) -> socket.socket:
    try:
        if ":" in host:
            return socket.create_server((host, port), family=socket.AF_INET6, dualstack_ipv6=host == "::")
        return socket.create_server((host, port))
    except (OSError, ValueError) as error:
        if (number := getattr(error, "errno", None)) in (None, errno.EADDRNOTAVAIL, errno.EAFNOSUPPORT):
            raise HanimLiveError(
                f"{host} is no address of this computer. Give --host one that is, or 0.0.0.0."
            ) from error
        cause = "is in use, perhaps by another hanim-live" if number == errno.EADDRINUSE else "cannot be opened"
        raise HanimLiveError(
            f"Port {port} {cause}. Choose another with --port N, or any free one with --port 0."
        ) from error
