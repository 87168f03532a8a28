"""Small operations on evenly sampled motions, from which the edits are made."""

from dataclasses import replace

import numpy as np

from humanoid import rotations
from humanoid.arrays import Floats, Ints
from humanoid.face import EXPRESSIONS
from humanoid.marks import MARK_COUNT, Marks
from humanoid.motion import Motion

UP = 0.0, 1.0, 0.0
HORIZONTAL = np.array([1.0, 0.0, 1.0])
_LONE_FRAME_S = 1 / 30


def step_s(motion: Motion) -> float:
    return float(motion.times_s[1] - motion.times_s[0]) if len(motion) > 1 else _LONE_FRAME_S


def frame_at(motion: Motion, time_s: float) -> int:
    return min(round(time_s / step_s(motion)), len(motion) - 1)


def picked(motion: Motion, frames: Ints) -> Motion:
    """A copy of some frames, timed from zero."""
    face = None if motion.expressions is None else motion.expressions[frames]
    parts = motion.translations_m[frames], motion.rotations[frames], motion.contacts[frames], motion.measured[frames]
    marks = None if motion.marks is None else motion.marks[frames]
    return Motion(motion.skeleton, np.arange(len(frames), dtype=float) * step_s(motion), *parts, face, marks)


def copied(motion: Motion) -> Motion:
    return picked(motion, np.arange(len(motion)))


def expressions_of(motion: Motion) -> Floats:
    return np.zeros((len(motion), len(EXPRESSIONS))) if motion.expressions is None else motion.expressions


def marks_of(motion: Motion) -> Marks:
    return np.zeros((len(motion), MARK_COUNT), np.uint8) if motion.marks is None else motion.marks


def chained(*motions: Motion) -> Motion:
    fields = "translations_m", "rotations", "contacts", "measured"
    travel_m, turns, contacts, measured = (np.concatenate([getattr(m, field) for m in motions]) for field in fields)
    has_face = any(motion.expressions is not None for motion in motions)
    face = np.concatenate([expressions_of(motion) for motion in motions]) if has_face else None
    times_s = np.arange(len(turns), dtype=float) * step_s(max(motions, key=len))
    return Motion(
        motions[0].skeleton,
        times_s,
        travel_m,
        turns,
        contacts,
        measured,
        face,
        np.concatenate([*map(marks_of, motions)]),
    )


def mixed(first: Motion, second: Motion, share: Floats) -> Motion:
    """Frame by frame, `share` of the way from one motion to another of the same length."""
    column, has_face = share[:, None], first.expressions is not None or second.expressions is not None
    return replace(
        first,
        translations_m=first.translations_m + column * (second.translations_m - first.translations_m),
        rotations=rotations.slerp(first.rotations, second.rotations, column),
        contacts=(first.contacts | (column == 1)) & (second.contacts | (column == 0)),
        measured=first.measured & second.measured,
        marks=np.maximum(marks_of(first), marks_of(second)),
        expressions=(1 - column) * expressions_of(first) + column * expressions_of(second) if has_face else None,
    )


def heading_rad(root_turns: Floats) -> Floats:
    """Which way the pelvis faces, from its left-right line, which a bow does not disturb."""
    left = rotations.rotate(root_turns, np.array([1.0, 0.0, 0.0]))
    heading: Floats = np.arctan2(-left[..., 2], left[..., 0])
    return heading


def aligned(motion: Motion, frames: slice, other: Motion, other_frames: slice) -> Motion:
    """`motion` turned and moved on the floor, so that over its `frames` it is where `other` is over `other_frames`."""
    ours, theirs = (
        np.exp(1j * heading_rad(m.rotations[f, 0])).sum() for m, f in ((motion, frames), (other, other_frames))
    )
    turn, root_m = rotations.about(UP, float(np.angle(theirs * np.conj(ours)))), motion.skeleton.centers_m[0]
    travel_m = rotations.rotate(turn, motion.translations_m + root_m) - root_m
    travel_m += (other.translations_m[other_frames].mean(axis=0) - travel_m[frames].mean(axis=0)) * HORIZONTAL
    turns = motion.rotations.copy()
    turns[:, 0] = rotations.multiply(turn, turns[:, 0])
    return replace(motion, translations_m=travel_m, rotations=turns)
