"""Solve a take that is all there, in linear time and bounded working memory."""

import math
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import cast

import numpy as np

from humanoid import rotations
from humanoid.arrays import Floats
from humanoid.contacts import CONTACTS
from humanoid.errors import HanimLiveError
from humanoid.motion import Motion
from humanoid.observation import Observation
from humanoid.skeleton import Skeleton, standard_skeleton
from retarget.body.skeletons import at_level
from retarget.compiled import records
from retarget.hands.digits import FINGER_JOINTS
from retarget.live.tracker import Tracker
from retarget.offline.frames import KeptFrame
from retarget.offline.holds import contacts_of
from retarget.offline.learning_ahead import CALIBRATION_FRAMES, calibrated_tracker
from retarget.offline.playback import Solution, joined, play
from retarget.offline.refinement import refine
from retarget.sensors import plan_for
from retarget.sensors.sensor import Hinted
from retarget.transfer import Transfer

_WINDOW_FRAMES, _OVERLAP_FRAMES = 900, 60


def on_figure(motion: Motion, figure: Skeleton | None, loa: int | None = None) -> Motion:
    """Move a performer's motion onto `figure`, or without one onto their own proportions at `loa`, if that is given."""
    if figure is None and loa is not None and motion.skeleton.names != standard_skeleton(loa).names:
        figure = at_level(motion.skeleton, loa)
    return motion if figure is None else Transfer(figure).apply(motion)


def solve_performance(observations: Iterable[Observation], *, causal: bool = False, is_alone: bool = True) -> Solution:
    """The motion on the performer's own skeleton, and where the sensor was."""
    remaining = _read(_in_order(observations), looks_ahead=not causal)
    opening: list[Observation] = []
    sample: list[Observation] = []
    for observation in remaining:
        opening.append(observation)
        if observation.has_person:
            sample.append(observation)
            if len(sample) == CALIBRATION_FRAMES:
                break
    tracker = calibrated_tracker(sample, lengths_only=causal)
    if not is_alone:
        tracker.share_stage()
    batches = _batches(chain(opening, remaining))
    pieces, floor_m = [], 0.0
    for piece, lowest_m in ((play(tracker, batch), 0.0) for batch in batches) if causal else _refined(tracker, batches):
        floor_m = min(floor_m, lowest_m)
        # Until they are joined, long takes would otherwise be in memory twice.
        piece.motion.rotations = cast(Floats, piece.motion.rotations.astype(np.float32))
        pieces.append(piece)
    solution = joined(pieces, tracker.skeleton())
    solution.motion.translations_m[:, 1] -= floor_m  # The floor is the lowest level that they stood on.
    solution.sensor.position_m[:, 1] -= floor_m
    if not causal:  # Before anyone is seen there is no better guess than how they first appear.
        motion, first = solution.motion, int(solution.motion.measured.argmax())
        motion.contacts &= motion.measured[:, None]
        motion.translations_m[:first], motion.rotations[:first] = motion.translations_m[first], motion.rotations[first]
    return solution


def _in_order(observations: Iterable[Observation]) -> Iterator[Observation]:
    latest_s, layout = -math.inf, None
    for observation in observations:
        layout = layout or observation.layout
        if observation.layout is not layout:
            raise HanimLiveError(f"The take changes from {layout.name} to {observation.layout.name} points. Split it.")
        if latest_s < observation.time_s < math.inf:
            latest_s = observation.time_s
            yield observation


def _read(observations: Iterator[Observation], *, looks_ahead: bool) -> Iterator[Observation]:
    """Through the sensor's reader, if it has one, so that it runs once however often a frame is solved."""
    for first in observations:
        new_reader, whole = plan_for(first.layout).new_reader, chain([first], observations)
        if new_reader is None or isinstance(first, Hinted):
            yield from whole
        else:
            yield from new_reader(first.layout).read_all(whole, looks_ahead=looks_ahead)


def _batches(observations: Iterator[Observation]) -> Iterator[list[Observation]]:
    while batch := list(islice(observations, _WINDOW_FRAMES)):
        yield batch


def _refined(tracker: Tracker, batches: Iterator[list[Observation]]) -> Iterator[tuple[Solution, float]]:
    """Each window with its lowest level. It begins with the last frames of the one before, and fades in over them."""
    tail, live, earlier = records(KeptFrame, 0), np.zeros((0, len(CONTACTS)), bool), None
    for batch in batches:
        frames, shared = records(KeptFrame, len(tail) + len(batch)), len(tail)
        frames[:shared] = tail
        piece = play(tracker, batch, frames[shared:])
        live = np.vstack([live[len(live) - shared :], piece.motion.contacts])
        tail = frames[-_OVERLAP_FRAMES:].copy()
        translations_m, turns, floor_m = refine(tracker.solvers, frames)
        contacts = contacts_of(frames, live)
        flatness = frames["flatness"][shared:].repeat(len(FINGER_JOINTS) // 2, axis=1)
        fingers = piece.motion.rotations[:, FINGER_JOINTS]
        turns[shared:, FINGER_JOINTS] = (
            rotations.slerp(fingers, rotations.identity(1), flatness) if flatness.any() else fingers
        )
        if earlier is not None:
            turns[:shared, FINGER_JOINTS] = earlier.rotations[-shared:, FINGER_JOINTS]
        piece.motion.translations_m, piece.motion.rotations = translations_m[shared:], turns[shared:]
        piece.motion.contacts = contacts[shared:]
        if earlier is not None:
            # Each window is poorest at its own edge, so the fade is kept to the middle of the overlap.
            share = np.clip(np.linspace(-0.5, 1.5, shared), 0, 1)[:, None]
            earlier.translations_m[-shared:] += share * (translations_m[:shared] - earlier.translations_m[-shared:])
            earlier.rotations[-shared:] = rotations.slerp(earlier.rotations[-shared:], turns[:shared], share)
            earlier.contacts[-shared // 2 :] = contacts[shared // 2 : shared]
        earlier = piece.motion
        yield piece, floor_m
