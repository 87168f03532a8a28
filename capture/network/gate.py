"""What every packet passes, whatever carried it: the sender, size and rate checks, then its protocol's decoder."""

import math
from collections.abc import Hashable, Iterable

from capture.bodies import SensorFrame
from capture.network.bones import Bones
from capture.network.inbox import OVERSIZED, REFUSED, TOO_FREQUENT, Allowance, DroppedError, Inbox

MAX_PACKET_BYTES = 32 * 1024
MAX_BYTES_PER_S = 2_000_000
MIN_COST_BYTES = 100  # A smaller packet counts as this, which makes 20,000 a second.
BURST_S = 0.25
HOLD_S = 1.0  # A sender keeps the figure until it has been silent for this long.
TOO_LARGE = f"a packet was over {MAX_PACKET_BYTES // 1024} KiB"


class Decoder:
    """One protocol's packets as frames. No I/O."""

    def read(self, packet: bytes) -> Iterable[SensorFrame | Bones]:
        """The frames that the packet completes. Raises DroppedError for a packet that is wrong."""
        raise NotImplementedError

    def pause(self, *, is_brief: bool = False) -> Iterable[SensorFrame | Bones]:
        """The frames that a pause in the packets completes. A busy sender makes brief ones inside a frame too."""
        return ()


class Gate:
    """For one thread. Nothing that a packet holds makes it raise."""

    def __init__(self, decoder: Decoder, inbox: Inbox) -> None:
        self.inbox, self._decoder = inbox, decoder
        self._bytes = Allowance(MAX_BYTES_PER_S, MAX_BYTES_PER_S * BURST_S)
        self._sender: Hashable = None
        self._heard_at_s = -math.inf

    def receive(self, packet: bytes, sender: Hashable) -> None:
        now_s = self.inbox.clock()
        try:
            if sender != self._sender and now_s < self._heard_at_s + HOLD_S:
                raise DroppedError("another sender has the figure", REFUSED)
            if len(packet) > MAX_PACKET_BYTES:
                raise DroppedError(TOO_LARGE, OVERSIZED)
            if not self._bytes.grants(max(len(packet), MIN_COST_BYTES), now_s):
                raise DroppedError("the limit of packets or bytes a second was passed", TOO_FREQUENT)
            for frame in self._decoder.read(packet):
                self._sender, self._heard_at_s = sender, now_s
                self.inbox.put(frame)
        except DroppedError as error:
            self.inbox.drop(error)

    def pause(self, *, is_brief: bool = False) -> None:
        for frame in self._decoder.pause(is_brief=is_brief):
            self.inbox.put(frame)

    def release(self, sender: Hashable) -> None:
        """The sender has said goodbye, so the next need not wait."""
        if sender == self._sender:
            self._heard_at_s = -math.inf
