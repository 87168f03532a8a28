"""Apply a list of edits in order."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from msgspec import UNSET

from humanoid.edits import kinds, shaping, timing
from humanoid.edits.frames import step_s
from humanoid.edits.layers import layer
from humanoid.edits.posing import key_pose
from humanoid.motion import Motion
from humanoid.skeleton import Skeleton

# Gives the motion that a join or layer names, on a skeleton. It may use the wanted duration to make one that long.
Sources = Callable[[str, Skeleton, float | None], Motion]


def apply_edits(motion: Motion, edits: Sequence[kinds.Edit], sources: Sources, done: int = 0) -> Motion:
    """`motion` is evenly sampled, has the first `done` edits already, and stays as it is. The result starts at 0."""
    motion = replace(motion, times_s=motion.times_s - motion.times_s[0])
    for index in range(done, len(edits)):
        motion = _apply(motion, edits[index], key_times_s(edits[:index]), sources)
    return motion


def key_times_s(edits: Sequence[kinds.Edit]) -> list[float]:
    """The times of the keys made since frames were last added, removed or moved."""
    times_s: list[float] = []
    for edit in edits:
        if isinstance(edit, kinds.Key):
            times_s.append(edit.time_s)
        elif isinstance(edit, kinds.Trim | kinds.Cut | kinds.Retime | kinds.Loop):
            times_s.clear()
    return times_s


def _apply(motion: Motion, edit: kinds.Edit, keys_s: list[float], sources: Sources) -> Motion:
    def other(source: str, duration_s: float | None) -> Motion:
        found, step = sources(source, motion.skeleton, duration_s), step_s(motion)
        count = timing.frame_count(float(np.ptp(found.times_s)), step)
        found = replace(
            found.sampled_at(found.times_s[0] + np.arange(count, dtype=float) * step),
            times_s=np.arange(count, dtype=float) * step,
        )
        return found if duration_s is None else timing.repeated(found, timing.frame_count(duration_s, step))

    match edit:
        case kinds.Trim():
            return timing.trim(motion, edit.start_s, edit.end_s)
        case kinds.Cut():
            return timing.cut(motion, edit.start_s, edit.end_s, edit.blend_s)
        case kinds.Retime():
            return timing.retime(motion, edit.speed)
        case kinds.Loop():
            end_s = None if edit.end_s is UNSET else edit.end_s
            return timing.loop(timing.trim(motion, edit.start_s or 0.0, end_s), edit.blend_s)
        case kinds.Join():
            return timing.join(motion, other(edit.source, edit.duration_s), edit.blend_s)
        case kinds.Smooth():
            return shaping.smooth(motion, edit.window_s)
        case kinds.Mirror():
            return shaping.mirror(motion)
        case kinds.InPlace():
            return shaping.in_place(motion)
        case kinds.Layer():
            first, last = timing.frame_range(motion, edit.start_s, edit.end_s)
            source = other(edit.source, (last - first) * step_s(motion))
            return layer(motion, source, edit.parts, edit.start_s, edit.end_s, edit.blend_s)
        case kinds.Key():
            return key_pose(motion, edit, keys_s)
