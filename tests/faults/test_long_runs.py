"""`python -m benchmarks.speed.soak` is the same for eight hours, with the delay too."""

import gc
import tracemalloc
from itertools import islice

import pytest

from formats.take import read_poses
from tests.audience import audience
from tests.stages import as_fast_as_saved, dance, live_stage, wait_for_disk

STRETCH_FRAMES, STRETCHES = 1200, 4


@pytest.mark.slow
def test_memory_stays_flat_while_frames_are_solved_sent_and_recorded(tmp_path):
    total, held_bytes = STRETCH_FRAMES * STRETCHES, []

    def frames():
        source = dance(total)
        for stretch in range(1, STRETCHES + 1):
            for count, left in (STRETCH_FRAMES - 1, 1), (1, 0):  # The writer holds its last batch, so that is short.
                yield from as_fast_as_saved(islice(source, count), stage.recorder)
                wait_for_disk(stage.recorder, (stretch * STRETCH_FRAMES - left - 1) / 30)
            gc.collect()
            held_bytes.append(tracemalloc.get_traced_memory()[0])
            tracemalloc.start()

    with live_stage(tmp_path) as stage, audience(stage.url, total - 1) as received:
        stage.recorder.start()
        try:
            stage.play(frames())
        finally:
            tracemalloc.stop()
        assert [got[-1] for got, _ in received()] == [total - 1]
    assert held_bytes[-1] - held_bytes[1] < 16 * STRETCH_FRAMES * (STRETCHES - 2)  # Less than a float for each frame.
    assert sum(1 for _ in read_poses(stage.recorder.saved[0])) == total
