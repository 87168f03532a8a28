"""A rough network and other people's servers, all on loopback."""

import queue
import random
import shutil
import socket
import subprocess
import threading
import time
from contextlib import contextmanager, suppress

import pytest


class Relay:
    """Passes TCP on to a port, with each piece late by `delay_s` give or take `jitter_s` each way, and in order."""

    def __init__(self, port, delay_s=0.0, jitter_s=0.0):
        self._target, self._delay_s, self._jitter_s = port, delay_s, jitter_s
        self._listener, self._links = socket.create_server(("127.0.0.1", 0)), []
        self.port, self.bytes_down = self._listener.getsockname()[1], 0
        self.is_down = False  # Then everything is swallowed, and no connection closes.
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self):
        for link in self._listener, *self._links:
            with suppress(OSError):
                link.shutdown(socket.SHUT_RDWR)
            link.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                near, far = self._listener.accept()[0], socket.create_connection(("127.0.0.1", self._target))
                self._links += near, far
                for source, sink in (near, far), (far, near):
                    sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
                    pieces = queue.SimpleQueue()
                    threading.Thread(target=self._read, args=(source, pieces, source is far), daemon=True).start()
                    threading.Thread(target=self._write, args=(sink, pieces), daemon=True).start()

    def _read(self, source, pieces, is_down_stream):
        chance, is_broken = random.Random(0), False
        with suppress(OSError):
            while piece := source.recv(1 << 18):
                self.bytes_down += len(piece) * is_down_stream
                if not (is_broken := is_broken or self.is_down):
                    pieces.put((time.perf_counter() + self._delay_s + chance.uniform(-1, 1) * self._jitter_s, piece))
        pieces.put((0, b""))

    def _write(self, sink, pieces):
        with suppress(OSError):
            while (due := pieces.get())[1]:
                time.sleep(max(due[0] - time.perf_counter(), 0))
                sink.sendall(due[1])
            sink.shutdown(socket.SHUT_WR)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        return taken.getsockname()[1]


@contextmanager
def running(program, *arguments, port=None, **options):
    """Once it listens on `port`. Debian puts servers where only root's PATH looks."""
    if not (path := shutil.which(program) or shutil.which(program, path="/usr/sbin")):
        pytest.skip(f"needs {program}")
    process = subprocess.Popen(
        [path, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options
    )
    try:
        while port:
            assert process.poll() is None, f"{program} did not start"
            with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                break
            time.sleep(0.05)
        yield process
    finally:
        process.terminate()
        process.wait()
