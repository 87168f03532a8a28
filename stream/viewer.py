"""One websocket client: what waits to be sent to it, and what it may send."""

import asyncio
import socket
import time
from collections import Counter
from collections.abc import Callable
from functools import lru_cache

from websockets.asyncio.server import ServerConnection
from websockets.exceptions import ConnectionClosed
from websockets.frames import CloseCode, Frame, Opcode
from websockets.protocol import State

from stream.description import Description
from stream.figures import Figures, PoseFitting
from stream.protocol import (
    Command,
    Format,
    Message,
    Next,
    PoseMessage,
    ProtocolError,
    ServerCommand,
    Subscription,
    Topic,
    parse_request,
    text_message,
)

Obey = Callable[[Command | ServerCommand], None]

MAX_MESSAGES_PER_S = 200
NEAR_S, PINGS, PING_INTERVAL_S = 0.015, 3, 2.0  # A client that answers one of so many pings that soon is near.
FAR_POSES_AHEAD = 16  # Across a network, a pose for each round trip would be too few.
_OPEN = State.OPEN  # Looking an enumeration's member up is slow.
_SEND_BUFFER_BYTES = 64 * 1024  # Left alone, the system would queue minutes of stale poses for a stalled viewer.


@lru_cache(maxsize=3)  # A pose's three forms.
def _framed(message: Message) -> bytes:
    """websockets' `broadcast` frames a message afresh for each viewer. A server neither masks nor, here, compresses."""
    frame = Frame(Opcode.TEXT, message.encode()) if isinstance(message, str) else Frame(Opcode.BINARY, message)
    return frame.serialize(mask=False)


class SharedPose(dict[Format, bytes]):
    """A pose on the server's figure, framed in each format when the first viewer needs that."""

    def __init__(self, message: PoseMessage, fitting: PoseFitting) -> None:
        self.message, self.fitting = message, fitting

    def __missing__(self, form: Format) -> bytes:
        self[form] = _framed(_in_format(self.fitting.fit(self.message), form))
        return self[form]


def _in_format(message: PoseMessage, form: Format) -> Message:
    return message.compact if form is Format.COMPACT else message.json if form is Format.JSON else message.binary


class Viewer:
    """It has one slot for each topic. A newer message replaces one that is still waiting, so nobody waits for it."""

    def __init__(
        self, connection: ServerConnection, subscription: Subscription, figures: Figures, *, may_be_near: bool = True
    ) -> None:
        self._connection, self._subscription, self._figures = connection, subscription, figures
        self._own_fitting: PoseFitting | None = None
        self._greeted_with: PoseFitting | None = None
        self._newest_pose: Message | PoseMessage | None = None
        self._slots: dict[Topic, Message | PoseMessage] = {}
        self._unanswered = Counter[Topic]()  # For a paced client, the messages for which no `next` has come.
        self._may_be_near, self._has_mail = may_be_near, asyncio.Event()
        self._person = subscription.person if Topic.POSE in subscription.topics else None
        self._protocol, self._transport = connection.protocol, connection.transport
        self._streams: PoseFitting | None = None  # What it was greeted with, while it is unpaced and has no mail.
        self._set_distance(is_far=subscription.format is Format.AUTO and not may_be_near)

    def offer_pose(self, pose: SharedPose) -> None:
        """As `offer`. This runs for every viewer and pose, so the usual case does as little as it can."""
        if pose.message.person != self._person:
            return
        transport = self._transport
        if self._streams is pose.fitting and self._protocol.state is _OPEN and not transport.get_write_buffer_size():
            self._newest_pose = pose.message
            transport.write(pose[self._format])
        else:
            self.offer(Topic.POSE, pose.message)

    def offer(self, topic: Topic, message: Message | PoseMessage) -> None:
        is_anothers = isinstance(message, PoseMessage) and message.person != self._subscription.person
        if topic not in self._subscription.topics or is_anothers:
            return
        if topic is Topic.POSE:
            self._newest_pose = message
        if self._is_ready_for(topic):  # Waking its task would cost more than the sending.
            self._transport.write(_framed(self._outgoing(topic, message)))
        else:
            self._slots[topic] = message
            self._wake()

    def _wake(self) -> None:
        self._streams = None
        self._has_mail.set()

    def _set_distance(self, *, is_far: bool) -> None:
        self._is_far, self._format = is_far, Format.COMPACT if is_far else self._subscription.format

    def _is_ready_for(self, topic: Topic) -> bool:
        """Never with a figure of its own: fitting poses to that is slow, and must not hold up the others."""
        return (
            self._greeted_with is self._figures.fitting
            and not (self._has_mail.is_set() or self._is_held_back(topic))
            and self._protocol.state is _OPEN
            and not self._transport.get_write_buffer_size()
        )

    def _is_held_back(self, topic: Topic) -> bool:
        return self._unanswered[topic] >= (FAR_POSES_AHEAD if self._is_far and topic is Topic.POSE else 1)

    def _outgoing(self, topic: Topic, message: Message | PoseMessage) -> Message:
        if self._subscription.is_paced:
            self._unanswered[topic] += 1
        return _in_format(self._fitting.fit(message), self._format) if isinstance(message, PoseMessage) else message

    def refit(self) -> None:
        """Its figure may have changed. The source may have ended too, so the last pose goes again."""
        if self._newest_pose is not None and self._fitting is not self._greeted_with:
            self.offer(Topic.POSE, self._newest_pose)
        self._wake()

    @property
    def _fitting(self) -> PoseFitting:
        return self._own_fitting or self._figures.fitting

    def hang_up(self) -> None:
        self._transport.abort()

    async def serve(self, obey: Obey | None) -> None:
        """Run until the connection closes. Without `obey`, commands are refused."""
        link = self._transport.get_extra_info("socket")
        link.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _SEND_BUFFER_BYTES)
        # asyncio sets this only on sockets of its own making. Without it, small messages can wait 40 ms.
        link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        try:
            await self._greet()
            async with asyncio.TaskGroup() as tasks:
                chores = [tasks.create_task(chore) for chore in (self._deliver(), self._sound_distance())]
                await self._listen(obey)
                for chore in chores:
                    chore.cancel()
        except* ConnectionClosed:
            pass

    async def _sound_distance(self) -> None:
        """A tunnel brings a far client to loopback. A browser answers pings however busy its page is."""
        while self._subscription.format is Format.AUTO and self._may_be_near:
            for _ in range(PINGS):
                if await (await self._connection.ping()) < NEAR_S:
                    self._set_distance(is_far=False)
                    return
            self._set_distance(is_far=True)
            self._wake()
            await asyncio.sleep(PING_INTERVAL_S)

    async def _deliver(self) -> None:
        while True:
            if self._fitting is not self._greeted_with:
                await self._greet()
            elif topic := next((topic for topic in self._slots if not self._is_held_back(topic)), None):
                await self._connection.send(self._outgoing(topic, self._slots.pop(topic)))
            else:
                self._has_mail.clear()
                self._streams = None if self._subscription.is_paced else self._greeted_with
                await self._has_mail.wait()

    async def _greet(self) -> None:
        self._greeted_with = self._fitting
        await self._connection.send(self._fitting.hello)

    async def _listen(self, obey: Obey | None) -> None:
        second_began_s, count = time.perf_counter(), 0
        async for message in self._connection:
            if time.perf_counter() - second_began_s >= 1:
                second_began_s, count = time.perf_counter(), 0
            count += await self._handle(message, obey)
            if count > MAX_MESSAGES_PER_S:
                await self._connection.close(CloseCode.POLICY_VIOLATION, f"over {MAX_MESSAGES_PER_S} messages a second")
                return

    async def _handle(self, message: Message, obey: Obey | None) -> bool:
        """Whether the message counts towards the limit. Answers to our own messages come at our rate, so do not."""
        try:
            request = parse_request(message)
            if isinstance(request, Next):
                was_awaited = self._unanswered[request.topic] > 0
                self._unanswered[request.topic] -= was_awaited
                if self._slots:
                    self._wake()
                return not was_awaited
            if isinstance(request, Description):
                self._own_fitting = self._figures.fitting_for(request)
                self.refit()
                return True
            if obey is None:
                raise ProtocolError("only hanim-live's own page may send commands")
            obey(request)
        except ProtocolError as error:
            await self._connection.send(text_message("error", {"message": str(error)}))
        return True
