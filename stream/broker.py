"""Publishes poses to a NATS server, which carries them to any number of viewers.

A viewer asks on SUBJECT.join for poses that fit its figure. Viewers with the same figure share one subject, so the work
here grows with the figures and not with the audience.
"""

import asyncio
import hashlib
import json
import re
import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any
from urllib.parse import urlsplit

import msgspec

from humanoid.errors import HanimLiveError
from stream.description import DescriptionError, parse_description
from stream.figures import Figures, PoseFitting
from stream.protocol import MAX_PERSON, Message, PoseMessage, Topic, text_message

if TYPE_CHECKING:
    from nats.aio.msg import Msg

MAX_FEEDS = 16
MAX_JOIN_BYTES = 256 * 1024
IDLE_FEED_S = 60.0  # One that nobody has asked for in this long may make room. Its viewers, if any, then ask again.
HEARTBEAT_S = 1.0
_DEFAULT_SUBJECT, _DEFAULT_PORT = "hanim", 4222
_PATIENCE_S = 3


class _Join(msgspec.Struct):
    skeleton: Any
    person: Annotated[int, msgspec.Meta(ge=1, le=MAX_PERSON)] = 1


@dataclass
class _Feed:
    fitting: PoseFitting
    person: int
    asked_s: float


class Publisher:
    """Apart from its making, it runs on the server's thread."""

    def __init__(self, address: str, figures: Figures, say: Callable[[str], None]) -> None:
        try:
            url = urlsplit(address)
            self._subject, port = url.path.strip("/") or _DEFAULT_SUBJECT, url.port or _DEFAULT_PORT
            if (
                url.scheme not in ("nats", "tls")
                or not url.hostname
                or not re.fullmatch(r"[\w-]+(\.[\w-]+)*", self._subject)
            ):
                raise ValueError
        except ValueError:
            raise HanimLiveError("--publish needs a NATS server. Give nats://HOST:PORT/SUBJECT, or tls://.") from None
        try:
            from nats.aio.client import Client
        except ModuleNotFoundError:
            raise HanimLiveError("--publish needs an extra. Install it with: pip install 'hanim-live[nats]'") from None
        self._client, self._figures, self._say = Client(), figures, say
        self._server_url = f"{url.scheme}://{url.netloc}{'' if url.port else f':{port}'}"
        self._shown = f"{url.hostname}:{port}"  # The whole address may hold a password.
        self._run, self._feeds = secrets.token_hex(4), dict[str, _Feed]()
        self._newest: dict[int, PoseMessage] = {}
        self._unsent: set[int] = set()
        self._status: dict[str, object] = {"state": "starting", "people": [1]}
        self._has_mail, self._is_status_due, self._is_refused = asyncio.Event(), True, False

    async def start(self) -> None:
        """Raises HanimLiveError if the broker cannot be used now. Later losses are said, and mended."""
        from nats.errors import Error

        first_fault: asyncio.Future[None] = asyncio.get_running_loop().create_future()

        async def on_error(error: Exception) -> None:
            if not first_fault.done():
                first_fault.set_result(None)
            if "permissions violation" in str(error).lower() and not self._is_refused:
                self._is_refused = True
                self._say(
                    f"The NATS server refuses our subjects. Let this user publish and subscribe to {self._subject}.>"
                )

        async def on_lost() -> None:
            if self._client.is_reconnecting:
                self._say(f"The NATS server at {self._shown} is lost. Publishing resumes when it returns.")

        connecting = asyncio.create_task(
            self._client.connect(
                self._server_url,
                error_cb=on_error,
                disconnected_cb=on_lost,
                name="hanim-live",
                connect_timeout=_PATIENCE_S,
                reconnect_time_wait=1,
                max_reconnect_attempts=-1,
                pending_size=64 * 1024,  # Old poses are of no use.
            )
        )
        await asyncio.wait([connecting, first_fault], return_when=asyncio.FIRST_COMPLETED)
        if not self._client.is_connected:
            connecting.cancel()
            with suppress(asyncio.CancelledError, Error, OSError, ValueError):
                await connecting
            raise HanimLiveError(
                f"The NATS server at {self._shown} does not let us in. Check that it runs, and the login in --publish."
            )
        await self._client.subscribe(f"{self._subject}.join", cb=self._answer, pending_msgs_limit=10_000)
        self._sending = asyncio.create_task(self._send())
        self._say(f"Publishing to the NATS server at {self._shown}, under the subject {self._subject}.")

    async def stop(self) -> None:
        self._sending.cancel()
        with suppress(Exception):  # It is lost or stalled, and nothing is left to save.
            await asyncio.wait_for(self._client.close(), 1)

    def offer(self, topic: Topic, message: Message | PoseMessage) -> None:
        if isinstance(message, PoseMessage):
            self._newest[message.person] = message
            self._unsent.add(message.person)
        elif topic is Topic.STATUS:  # The source's name and the notes are not for a public audience.
            status = {name: value for name, value in json.loads(message).items() if name in ("state", "people")}
            self._status, self._is_status_due = status, self._is_status_due or status != self._status
        else:
            return
        self._has_mail.set()

    async def _send(self) -> None:
        from nats.errors import Error

        beat_s = 0.0
        while True:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._has_mail.wait(), HEARTBEAT_S / 2)
            self._has_mail.clear()
            people, self._unsent = self._unsent, set()
            if not self._client.is_connected:
                continue
            with suppress(Error, OSError):
                for subject, feed in list(self._feeds.items()):
                    if feed.person in people:
                        await self._client.publish(subject, feed.fitting.fit(self._newest[feed.person]).compact)
                if self._is_status_due or time.perf_counter() - beat_s >= HEARTBEAT_S:
                    self._is_status_due, beat_s = False, time.perf_counter()
                    status = text_message("status", {**self._status, "feeds": list(self._feeds)})
                    await self._client.publish(f"{self._subject}.status", status.encode())

    async def _answer(self, request: "Msg") -> None:
        if not request.reply.startswith("_INBOX."):  # Or a viewer could have us publish on any subject.
            return
        try:
            subject, feed = self._feed_for(request.data)
        except (msgspec.DecodeError, DescriptionError, RecursionError) as error:
            return await request.respond(text_message("error", {"message": str(error)}).encode())
        await request.respond(json.dumps({**json.loads(feed.fitting.hello), "subject": subject}).encode())
        if newest := self._newest.get(feed.person):  # The source may have ended, or be paused.
            await request.respond(feed.fitting.fit(newest).compact)

    def _feed_for(self, request: bytes) -> tuple[str, _Feed]:
        if len(request) > MAX_JOIN_BYTES:
            raise DescriptionError(f"a description may have up to {MAX_JOIN_BYTES >> 10} KiB")
        subject = f"{self._subject}.pose.{self._run}{hashlib.sha256(request).hexdigest()[:12]}"
        now_s = time.perf_counter()
        if subject not in self._feeds:
            join = msgspec.json.decode(request, type=_Join)
            described = parse_description(join.skeleton)
            if len(self._feeds) >= MAX_FEEDS:
                oldest = min(self._feeds, key=lambda subject: self._feeds[subject].asked_s)
                if now_s - self._feeds[oldest].asked_s < IDLE_FEED_S:
                    raise DescriptionError(f"hanim-live is already publishing for {MAX_FEEDS} other figures")
                del self._feeds[oldest]
            self._feeds[subject] = _Feed(self._figures.fitting_for(described), join.person, now_s)
        self._feeds[subject].asked_s = now_s
        return subject, self._feeds[subject]
