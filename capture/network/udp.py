"""Listens for UDP packets on a thread of its own."""

import socket
import threading
from contextlib import suppress

from capture.network.address import Address
from capture.network.gate import Gate
from capture.network.inbox import REFUSED, DroppedError

PAUSE_S = 0.008  # Longer than the usual gaps between one frame's packets.
_IDLE_S = 0.1
_LARGEST_DATAGRAM_BYTES = 1 << 16
_BUFFER_BYTES = 1 << 20


class UdpListener:
    def __init__(self, address: Address, gate: Gate) -> None:
        self._address, self._gate, self._socket = address, gate, address.bind()
        with suppress(OSError):  # With the system's own size, a burst is only lost sooner.
            self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, _BUFFER_BYTES)
        self.port: int = self._socket.getsockname()[1]
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._listen, name="UDP input", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closed.set()
        self._thread.join()
        self._socket.close()

    def _listen(self) -> None:
        wait_s = _IDLE_S
        while not self._closed.is_set():
            self._socket.settimeout(wait_s)
            try:
                packet, (sender, *_) = self._socket.recvfrom(_LARGEST_DATAGRAM_BYTES)
            except TimeoutError:
                self._gate.pause(is_brief=wait_s == PAUSE_S)
                wait_s = _IDLE_S
                continue
            wait_s = PAUSE_S
            if self._address.allows(sender):
                self._gate.receive(packet, sender)  # By host alone: some senders take a new port for each packet.
            else:
                self._gate.inbox.drop(DroppedError(f"{sender} is not among the senders in from=", REFUSED))
