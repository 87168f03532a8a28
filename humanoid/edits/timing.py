"""Edits that choose, order or stretch frames."""

from dataclasses import replace

import numpy as np

from humanoid.edits.footing import blended, drawn_back, moved, support_offset_m
from humanoid.edits.frames import HORIZONTAL, aligned, chained, frame_at, picked, step_s
from humanoid.errors import HanimLiveError
from humanoid.motion import Motion

MAX_FRAMES = 1_000_000
_CLOSED_LOOP_M = 0.5  # A loop that ends nearer than this to its start is taken to be on the spot.


def frame_range(motion: Motion, start_s: float, end_s: float | None) -> tuple[int, int]:
    """The first and the last frame, which differ."""
    first, last = frame_at(motion, start_s), len(motion) - 1 if end_s is None else frame_at(motion, end_s)
    if first >= last:
        duration_s, end = motion.times_s[-1], "the end" if end_s is None else f"{end_s:g} s"
        raise HanimLiveError(f"From {start_s:g} s to {end} is empty. Choose a range within 0 to {duration_s:.2f} s.")
    return first, last


def frame_count(duration_s: float, step: float) -> int:
    count = max(round(duration_s / step), 1) + 1
    if count > MAX_FRAMES:
        raise HanimLiveError(f"That would make more than {MAX_FRAMES} frames. Make it shorter.")
    return count


def trim(motion: Motion, start_s: float, end_s: float | None) -> Motion:
    first, last = frame_range(motion, start_s, end_s)
    return picked(motion, np.arange(first, last + 1))


def retime(motion: Motion, speed: float) -> Motion:
    """At the same frame rate, and ending on the same pose."""
    count = frame_count(motion.times_s[-1] / speed, step_s(motion))
    return replace(
        motion.sampled_at(np.linspace(0, motion.times_s[-1], count)),
        times_s=np.arange(count, dtype=float) * step_s(motion),
    )


def join(first: Motion, second: Motion, blend_s: float) -> Motion:
    """The two overlap for `blend_s`, or for one frame."""
    shared = min(frame_at(first, blend_s) + 1, len(second))
    frame_count(first.times_s[-1] + second.times_s[-1], step_s(first))
    second = aligned(second, slice(shared), first, slice(-shared, None))
    before, after = np.arange(len(first)), np.arange(len(second))
    closing = picked(first, before[-shared:])
    second = moved(second, support_offset_m(closing, picked(second, after[:shared])))
    overlap = blended(closing, picked(second, after[:shared]))
    return chained(picked(first, before[:-shared]), overlap, picked(second, after[shared:]))


def cut(motion: Motion, start_s: float, end_s: float, blend_s: float) -> Motion:
    first, last = frame_range(motion, start_s, end_s)
    if first == 0 or last == len(motion) - 1:
        if last - first >= len(motion) - 2:
            raise HanimLiveError("That would cut everything. Choose a shorter range.")
        return picked(motion, np.arange(last, len(motion)) if first == 0 else np.arange(first + 1))
    # The blend borrows from both sides of each end, so that the motion gets shorter by exactly the range.
    half = min(frame_at(motion, blend_s / 2), first, len(motion) - 1 - last)
    before, after = picked(motion, np.arange(first + half + 1)), picked(motion, np.arange(last - half, len(motion)))
    return join(before, after, 2 * half * step_s(motion))


def loop_overlap(motion: Motion, blend_s: float) -> int:
    """How many frames of each end a loop blends, if the motion has twice as many."""
    return max(frame_at(motion, blend_s), 1) + 1


def loop(motion: Motion, blend_s: float) -> Motion:
    """The opening frames move to the end, blended. A motion that travels keeps doing so, as a cycle."""
    shared = min(loop_overlap(motion, blend_s), len(motion) // 2)
    if shared < 2:
        raise HanimLiveError("The motion is too short to loop. It needs four frames.")
    frames = np.arange(len(motion))
    opening, closing = picked(motion, frames[:shared]), picked(motion, frames[-shared:])
    travel_m = (closing.translations_m - opening.translations_m).mean(axis=0) * HORIZONTAL
    travel_m += support_offset_m(closing, moved(opening, travel_m))
    looped = chained(picked(motion, frames[shared - 1 : -shared]), blended(closing, moved(opening, travel_m)))
    return drawn_back(looped, travel_m) if 0 < np.linalg.norm(travel_m) < _CLOSED_LOOP_M else looped


def repeated(motion: Motion, count: int, blend_s: float = 0.4) -> Motion:
    """The first `count` frames, going round as a loop if there are too few."""
    if count <= len(motion) or len(motion) < 4:
        return picked(motion, np.arange(count).clip(max=len(motion) - 1))
    cycle = loop(motion, blend_s)
    opening = len(motion) - len(cycle)  # The frames that the loop has moved to its end.
    laps, frames = np.divmod(np.arange(count - opening), len(cycle) - 1)
    rounds = picked(cycle, frames)
    rounds.translations_m += np.outer(laps, cycle.translations_m[-1] - cycle.translations_m[0])
    return chained(picked(motion, np.arange(opening)), rounds)
