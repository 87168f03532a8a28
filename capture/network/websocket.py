"""Listens for websocket messages on a thread of its own. Programs may connect; web pages may not."""

import asyncio
import logging
import re
import threading
from concurrent.futures import Future
from http import HTTPStatus
from urllib.parse import parse_qsl

from websockets.asyncio.server import ServerConnection, serve
from websockets.exceptions import ConnectionClosed
from websockets.frames import CloseCode
from websockets.http11 import Request, Response

from capture.network.address import Address
from capture.network.gate import TOO_LARGE, Gate
from capture.network.inbox import OVERSIZED, REFUSED, DroppedError

MAX_CONNECTIONS = 8
HANG_UP_BYTES = 1 << 20  # A message must be read to be passed over, so a larger one ends its connection.
_GOODBYE_S = 0.3
_NUMERIC_HOST = re.compile(r"(localhost|[\d.]+|\[[\da-f:.]+\]):\d+")

_logger = logging.getLogger(__name__)  # websockets logs a traceback for each connection that is not HTTP.
_logger.addFilter(lambda record: record.msg != "opening handshake failed")


class WebsocketListener:
    def __init__(self, address: Address, gate: Gate) -> None:
        self._address, self._gate, self._socket = address, gate, address.bind()
        self.port: int = self._socket.getsockname()[1]
        self._connections: set[ServerConnection] = set()
        self._closing, started = asyncio.Event(), Future[asyncio.AbstractEventLoop]()
        self._thread = threading.Thread(target=self._serve, args=(started,), name="ws input", daemon=True)
        self._thread.start()
        self._loop = started.result()

    def close(self) -> None:
        self._loop.call_soon_threadsafe(self._closing.set)
        self._thread.join()

    def _serve(self, started: Future[asyncio.AbstractEventLoop]) -> None:
        # Windows' default loop stops listening for good when a caller resets its connection before it is accepted.
        with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
            runner.run(self._run(started))

    async def _run(self, started: Future[asyncio.AbstractEventLoop]) -> None:
        started.set_result(asyncio.get_running_loop())
        server = await serve(
            self._receive,
            sock=self._socket,
            process_request=self._admit,
            compression=None,
            server_header=None,
            max_size=HANG_UP_BYTES,
            close_timeout=_GOODBYE_S,
            ping_timeout=None,  # A program that only sends may never answer a ping.
            logger=_logger,
        )
        await self._closing.wait()
        server.close()
        await asyncio.wait([asyncio.create_task(server.wait_closed())], timeout=2 * _GOODBYE_S)

    def _admit(self, connection: ServerConnection, request: Request) -> Response | None:
        sender, query = connection.remote_address[0], dict(parse_qsl(request.path.partition("?")[2]))
        host, origin = (", ".join(request.headers.get_all(name)).lower() for name in ("Host", "Origin"))
        if not self._address.allows(sender):
            cause = f"{sender} is not among the senders in from="
        # Some libraries give our own address as their origin. No page can have that one, since we serve none.
        elif origin and not (origin == f"http://{host}" and _NUMERIC_HOST.fullmatch(host)):
            cause = "a web page may not send joints"
        elif not self._address.accepts(query.get("token", "")):
            cause = "the token was missing or wrong"
        elif len(self._connections) >= MAX_CONNECTIONS:
            cause = f"{MAX_CONNECTIONS} senders are connected already"
        else:
            return None
        self._gate.inbox.drop(DroppedError(cause, REFUSED))
        return connection.respond(HTTPStatus.FORBIDDEN, f"Refused: {cause}.\n")

    async def _receive(self, connection: ServerConnection) -> None:
        self._connections.add(connection)
        try:
            while True:
                self._gate.receive(await connection.recv(decode=False), connection.id)
        except ConnectionClosed as closed:
            if closed.sent and closed.sent.code == CloseCode.MESSAGE_TOO_BIG:
                self._gate.inbox.drop(DroppedError(TOO_LARGE, OVERSIZED))
        finally:
            self._connections.remove(connection)
            self._gate.release(connection.id)
