"""What Linux forgives, and Windows or macOS does not."""

from pathlib import Path

ROOT = Path(__file__).parents[1]
ROOMS = "capture", "formats", "hanim_live", "humanoid", "retarget", "stream"


def test_nothing_is_timed_by_the_clock_that_ticks_every_16_ms_on_windows():
    """That is `time.monotonic` before Python 3.13, and half a frame. `time.perf_counter` is fine everywhere."""
    sources = [path for room in ROOMS for path in (ROOT / room).rglob("*.py")]
    assert sources
    assert [path for path in sources if b"time.monotonic" in path.read_bytes()] == []
