"""Viewers in a process of their own, on bare sockets, so that they cost the machine as little as they can."""

import multiprocessing
import selectors
import socket
import struct
import time
from array import array
from contextlib import contextmanager
from urllib.parse import urlsplit

import numpy as np

PATIENCE_S = 60
_CROWD, _NAP_S = 100, 0.001
_BINARY, _PING = 0x82, 0x89
_HANDSHAKE = (
    "GET /ws HTTP/1.1\r\nHost: 127.0.0.1\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
    "Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n"
)


@contextmanager
def audience(url, last_frame, keen=1, stalled=0):
    """Gives a function that waits until all have had `last_frame`. The stalled ones read nothing until the keen have.

    That returns, for each viewer with the keen first, the frames that it got and when, by `time.perf_counter`.
    Its `busy_s` is then the processor time that the keen took to read.
    """
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=_watch, args=(theirs, urlsplit(url).port, last_frame, keen, stalled), daemon=True)
    process.start()
    theirs.close()
    try:
        ours.recv()

        def received():
            viewers, received.busy_s = ours.recv()
            return viewers

        yield received
    finally:
        process.kill()
        process.join()


def delays_ms(viewer, frames, arrived_s):
    """Until a viewer had each of `frames`. A pose that a newer one replaced counts as late as that one."""
    got, times_s = viewer
    return 1000 * (np.array(times_s)[np.searchsorted(got, frames)] - arrived_s)


class _Viewer:
    def __init__(self, port, is_stalled):
        self.link, self.frames, self.times_s = socket.socket(), array("I"), array("d")
        if is_stalled:  # Or the system would take in the whole run for it.
            self.link.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        self.link.connect(("127.0.0.1", port))
        self.link.sendall(_HANDSHAKE.encode())
        head = b""
        while b"\r\n\r\n" not in head:
            head += self._receive()
        assert head.startswith(b"HTTP/1.1 101"), head
        self._unread = head.partition(b"\r\n\r\n")[2]

    def read(self):
        unread, now_s = self._unread + self._receive(), time.perf_counter()
        while len(unread) >= 4:  # No message of these runs is of under 2 bytes or over 64 KiB.
            start, size = (4, unread[2] << 8 | unread[3]) if unread[1] == 126 else (2, unread[1])
            if len(unread) < start + size:
                break
            if unread[0] == _BINARY:
                self.frames.append(struct.unpack_from("<I", unread, start + 4)[0])
                self.times_s.append(now_s)
            elif unread[0] == _PING:
                self.link.sendall(bytes([0x8A, 0x80 | size, 0, 0, 0, 0]) + unread[start : start + size])
            unread = unread[start + size :]
        self._unread = unread

    def _receive(self):
        if not (received := self.link.recv(1 << 16)):
            raise ConnectionError("The server hung up.")
        return received


def _watch(pipe, port, last_frame, keen, stalled):
    viewers = [_Viewer(port, number >= keen) for number in range(keen + stalled)]
    pipe.send("connected")
    times_s = [time.process_time()]
    for group in viewers[:keen], viewers[keen:]:
        with selectors.DefaultSelector() as waiting:
            for viewer in group:
                waiting.register(viewer.link, selectors.EVENT_READ, viewer)
            while waiting.get_map():
                if not (ready := waiting.select(PATIENCE_S)):
                    raise TimeoutError(f"Frame {last_frame} never came.")
                for (link, _, _, viewer), _ in ready:
                    viewer.read()
                    if viewer.frames and viewer.frames[-1] == last_frame:
                        waiting.unregister(link)
                if keen > _CROWD:  # Or the server would pay for waking this process at nearly every message.
                    time.sleep(_NAP_S)
        times_s.append(time.process_time())
    pipe.send(([(viewer.frames, viewer.times_s) for viewer in viewers], times_s[1] - times_s[0]))
