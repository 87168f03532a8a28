"""Takes in the pictures of browsers that serve as cameras, and tells each what its performer needs to know."""

import asyncio
import time
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Self
from urllib.parse import parse_qs

import numpy as np
from websockets.asyncio.server import ServerConnection
from websockets.frames import CloseCode

from capture.network.phones import PHONES, Parcel, Phone, PhoneClock
from stream.camera_messages import NOT_WANTED, REPLACED, SentPicture, parse_camera_message
from stream.protocol import Command, ProtocolError, Topic, text_message
from stream.viewer import MAX_MESSAGES_PER_S

_BODY_PARTS = "nose", "shoulder", "elbow", "wrist", "hip", "knee", "ankle", "toe"


class Phones:
    """Inside a `with` block, the sources `phone:N` of those numbers can be opened."""

    def __init__(self, numbers: Iterable[int], obey: Callable[[Command], None] | None = None) -> None:
        """Without `obey` there is nothing to record."""
        self.numbers, self._obey = list(numbers), obey
        self.reports: Mapping[Topic, Mapping[str, Any]] = {}  # The pipeline's newest.
        self.on_arrival: Callable[[], None] = lambda: None  # Of a connection's first picture.
        self.senders: dict[int, ServerConnection] = {}
        self._farewells = set[asyncio.Task[None]]()

    def __enter__(self) -> Self:
        PHONES.update({number: Phone() for number in self.numbers})
        return self

    def __exit__(self, *_: object) -> None:
        for number in self.numbers:
            del PHONES[number]

    async def serve(self, connection: ServerConnection) -> None:
        assert connection.request
        (asked, *_) = parse_qs(connection.request.path.partition("?")[2]).get("number", ["1"])
        if asked not in map(str, self.numbers):
            return await connection.close(NOT_WANTED)
        # The newest wins, since a phone that lost its network leaves a socket that seems alive.
        number, earlier = int(asked), self.senders.get(int(asked))
        self.senders[number] = connection
        if earlier:
            self._farewells.add(farewell := asyncio.create_task(earlier.close(REPLACED)))
            farewell.add_done_callback(self._farewells.discard)
        try:
            await self._listen(connection, number, PHONES[number])
        finally:
            if self.senders.get(number) is connection:
                del self.senders[number]

    async def _listen(self, connection: ServerConnection, number: int, phone: Phone) -> None:
        clock, has_arrived, second_began_s, count = PhoneClock(), False, 0.0, 0
        async for message in connection:
            if (now_s := time.perf_counter()) - second_began_s >= 1:
                second_began_s, count = now_s, 0
            if (count := count + 1) > MAX_MESSAGES_PER_S or self.senders.get(number) is not connection:
                return await connection.close(
                    CloseCode.POLICY_VIOLATION, f"over {MAX_MESSAGES_PER_S} messages a second"
                )
            try:
                sent = parse_camera_message(message)
            except ProtocolError as error:
                await connection.send(text_message("error", {"message": str(error)}))
                continue
            if isinstance(sent, SentPicture):
                phone.put(Parcel(sent.jpeg, clock.ours_s(sent.time_s, now_s), sent.up))
                await connection.send(text_message("received", self._news(phone)))
                if not has_arrived:
                    has_arrived = True
                    self.on_arrival()
            elif self._obey:
                self._obey(sent)

    def _news(self, phone: Phone) -> dict[str, object]:
        """A camera hears of the recording that is under way, but of no take's name or place."""
        status, recorder = (self.reports.get(topic, {}) for topic in (Topic.STATUS, Topic.RECORDER))
        points = {}
        if (seen := phone.seen) and seen.camera and seen.confidence.any():
            shares = (np.nan_to_num(seen.pixels) / (seen.camera.width_px, seen.camera.height_px)).round(3).tolist()
            points = {
                name: at for name, at in zip(seen.layout.points, shares, strict=True) if name.endswith(_BODY_PARTS)
            }
        return {
            "state": status.get("state"),
            "points": points,
            "can_record": self._obey is not None,
            "countdown_s": recorder.get("countdown_s"),
            "recorded_s": (recorder.get("recording") or {}).get("duration_s"),
            "has_failed": bool(recorder.get("problem")),
            "problem": phone.problem,
        }
