"""Caps on this process's CPU time, memory and file size, for the length of a block."""

import re
import signal
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

needs_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limits on a process")


class OutOfTime(BaseException):
    """Not an Exception, so that no handler in the product takes it for a refusal."""


@contextmanager
def capped(cpu_s, more_mb):
    """Raises OutOfTime or MemoryError. CPU time, unlike the clock, does not grow when the machine is busy."""
    import resource

    def stop(*_):
        raise OutOfTime(f"over {cpu_s} s of CPU time")

    used_kb = int(re.search(r"VmData:\s*(\d+)", Path("/proc/self/status").read_text())[1])
    before = signal.signal(signal.SIGPROF, stop)
    signal.setitimer(signal.ITIMER_PROF, cpu_s)
    try:
        with _limited(resource.RLIMIT_DATA, (used_kb << 10) + (more_mb << 20)):
            yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, before)


def full_disk(free_bytes):
    """No file can grow past this size."""
    import resource

    return _limited(resource.RLIMIT_FSIZE, free_bytes)


@contextmanager
def _limited(kind, most):
    import resource

    before = resource.getrlimit(kind)
    resource.setrlimit(kind, (most, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(kind, before)
