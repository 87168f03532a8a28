"""Plays files at their own pace."""

import math
import threading
import time
from collections.abc import Callable, Generator, Iterator, Mapping
from dataclasses import replace
from itertools import chain, count

from capture.files.reading import Cue
from capture.frame import Frame
from capture.pace import RateMeter
from humanoid.motion import Motion
from humanoid.observation import STILL, Observation
from humanoid.pose import Pose

LOOP_GAP_S = 1 / 30
MIN_STEP_S = 1e-3
MAX_SKIPPING_S = 0.2  # A video that takes longer to decode than to play still shows a frame this often.
_SHOWN_RATE_HZ = 60.0


def play(
    first_lap: Iterator[Cue], reopen: Callable[[], Iterator[Cue]] | None, closed: threading.Event
) -> Generator[Frame | None]:
    cues, time_s, meter = first_lap, -LOOP_GAP_S, RateMeter()
    shots_before, shot = 0, STILL
    while True:
        start_s = time_s + LOOP_GAP_S
        for elapsed_s, frame in _when_due(cues, closed):
            shot, frame = frame.observation.shot, frame.after_shots(shots_before)
            time_s = max(start_s + elapsed_s, time_s + MIN_STEP_S)
            running = frame.running or meter.count(_parts_in(frame.observation), time_s)
            yield replace(frame, observation=replace(frame.observation, time_s=time_s), running=running)
        if reopen is None or closed.wait(LOOP_GAP_S):
            return
        cues = reopen()
        if shot != STILL:  # The camera leaps back to where it began.
            shots_before += shot.number + 1


def _parts_in(recorded: Observation) -> dict[str, int]:
    has_part = {"body": True, "hands": any(hand is not None for hand in recorded.hands), "face": recorded.face}
    return {part: 1 for part, is_there in has_part.items() if is_there}


def _when_due(cues: Iterator[Cue], closed: threading.Event) -> Iterator[tuple[float, Frame]]:
    """Each frame when it is due, with its time since the first. A costly one is skipped if the next is due too."""
    first = next(cues)
    began_at_s = seen_at_s = time.perf_counter()
    previous_s = -math.inf
    for cue in chain([first], cues):
        elapsed_s = cue.time_s - first.time_s
        step_s, previous_s = elapsed_s - previous_s, elapsed_s
        idle_s = max(began_at_s + elapsed_s - time.perf_counter(), 0.0)
        if closed.wait(min(idle_s, threading.TIMEOUT_MAX)):
            return
        now_s = time.perf_counter()
        if cue.is_costly and now_s > began_at_s + elapsed_s + step_s and now_s < seen_at_s + MAX_SKIPPING_S:
            continue
        if frame := cue.see(idle_s):
            yield elapsed_s, replace(frame, captured_at_s=now_s)
        seen_at_s = time.perf_counter()


def paced(motions: Mapping[int, Motion], *, loop: bool) -> Iterator[dict[int, Pose]]:
    """Everybody's pose, by place, when it is due. A person whose motion ends early holds its last pose.

    Frames that are overdue, or come faster than a screen shows them, are passed over.
    """
    motion = max(motions.values(), key=len)
    times_s, began_s = motion.times_s - motion.times_s[0], time.perf_counter()
    lap_s = float(times_s[-1]) + (float(times_s[1]) if len(motion) > 1 else 1 / _SHOWN_RATE_HZ)
    for lap in count() if loop else (0,):
        frame, lap_began_s = 0, began_s + lap * lap_s
        while True:
            time.sleep(max(lap_began_s + times_s[frame] - time.perf_counter(), 0.0))
            time_s = lap * lap_s + float(times_s[frame])
            yield {
                person - 1: replace(own.pose(min(frame, len(own) - 1)), time_s=time_s)
                for person, own in motions.items()
            }
            if frame == len(motion) - 1:
                break
            next_s = max(times_s[frame] + 0.9 / _SHOWN_RATE_HZ, time.perf_counter() - lap_began_s)
            frame = min(int(times_s.searchsorted(next_s)), len(motion) - 1)
