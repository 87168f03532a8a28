"""Admits requests to a server that other machines can reach, and shows out those whose token is revoked."""

import asyncio
import time
from collections.abc import Callable
from weakref import WeakKeyDictionary

from websockets.asyncio.server import ServerConnection
from websockets.protocol import State

from stream.guessing import Guessing
from stream.tokens import Right, Tokens

REVOKED = 4401  # The code with which a socket is closed.
CHECK_INTERVAL_S = 0.5
GREETING_S = 10.0  # For the TLS handshake, and then again for the request.


class TooManyGuessesError(Exception):
    """The message is for the client."""


class PromptConnection(ServerConnection):
    """Connections that never ask for anything could otherwise use up all that the system allows."""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        self.loop.call_later(GREETING_S, self._hang_up_if_silent)

    def _hang_up_if_silent(self) -> None:
        if self.request is None:
            self.transport.abort()


class Doorway:
    def __init__(self, tokens: Tokens) -> None:
        self._tokens, self._guessing = tokens, Guessing()
        self._admitted = WeakKeyDictionary[ServerConnection, str]()
        self._farewells = set[asyncio.Task[None]]()

    async def right_of(self, connection: ServerConnection, token: str) -> Right | None:
        if not token:  # No guess at all, such as a browser's request for an icon.
            return None
        address = connection.remote_address[0]
        if (wait_s := self._guessing.wait_s(address, token, time.perf_counter())) is None:
            raise TooManyGuessesError("Too many wrong links have come from your address. Wait a minute.")
        if wait_s:
            await asyncio.sleep(wait_s)
        right = self._tokens.right_of(token)
        self._guessing.note(address, token, right, time.perf_counter())
        if right:
            self._admitted[connection] = token
        return right

    async def watch_tokens(self, on_new_control: Callable[[], None]) -> None:
        control = self._tokens[Right.CONTROL]
        while True:
            await asyncio.sleep(CHECK_INTERVAL_S)
            try:
                valid = {right: self._tokens[right] for right in Right}
            except OSError:  # Windows refuses a file while it is being replaced.
                continue
            for connection, token in list(self._admitted.items()):
                if token not in valid.values() and connection.state is State.OPEN:
                    self._farewells.add(farewell := asyncio.create_task(_show_out(connection)))
                    farewell.add_done_callback(self._farewells.discard)
            if control != (control := valid[Right.CONTROL]):
                on_new_control()


async def _show_out(connection: ServerConnection) -> None:
    """A client that does not answer could go on sending meanwhile, so it gets little time."""
    asyncio.get_running_loop().call_later(CHECK_INTERVAL_S, connection.transport.abort)
    await connection.close(REVOKED, "revoked")
