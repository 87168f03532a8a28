"""Learn from a take, before solving it, what the live solver has to learn as it goes."""

import math
from itertools import takewhile

from humanoid.contacts import SOLES
from humanoid.errors import HanimLiveError
from humanoid.observation import Observation
from retarget.body.anatomy import ROOT
from retarget.body.presence import HIDDEN_AFTER_S
from retarget.live.tracker import Tracker
from retarget.offline.playback import play

CALIBRATION_FRAMES = 5400  # Of a person in view. More add nothing to lengths, tilt or floor.
_OPENING_FRAMES = 60
_SAME_FLOOR_M = 0.3  # A floor that ends further from the first was found afresh, and says nothing of the start.


def calibrated_tracker(sample: list[Observation], *, lengths_only: bool) -> Tracker:
    """A tracker that has seen no frame, but knows the sample's lengths, and otherwise its noise, face and stage too."""
    if not sample or not play(first := Tracker(sample[0].layout), sample).motion.measured.any():
        raise HanimLiveError("Nobody was seen in the take. The performer's head and shoulders must be in view.")
    tracker = Tracker(first.layout)
    learned, s = first.solvers, tracker.solvers
    for field in "lengths", "size", "foot_slopes":
        s["shape"][field] = learned["shape"][field]
    s["learning"]["are_lengths_known"] = s["shape"]["is_stale"] = True
    if lengths_only:
        return tracker

    tracker.face.neutral = first.face.neutral
    for owner, field in (
        ("jitter", "size_m"),
        ("jitter", "count"),
        ("learning", "offsets_count"),
        ("shape", "learned_offsets"),
    ):
        s[owner][field] = learned[owner][field]
    # A camera that moves or cuts has no one place. Its first frames give a tilt to start from, and the rest is as live.
    opening = list(takewhile(lambda seen: seen.shot.number == sample[0].shot.number, sample))
    if moves := any(seen.shot.is_moving for seen in opening):
        opening = opening[: _OPENING_FRAMES + [seen.shot.is_moving for seen in opening].index(True)]
    if len(opening) < len(sample) or moves:
        play(first := Tracker(first.layout), opening)
    for field in "side", "level", "tilt", "has_moved":
        s["stage"][field] = first.solvers["stage"][field]
    s["stage"]["tilt"]["is_known"], s["stage"]["shot"] = True, opening[0].shot.number
    if moves:
        return tracker
    # With the tilt fixed, a second run finds the floor's mean height.
    levelled = s.copy()
    levelled["sensor"]["tuning"]["floor_play_m"], levelled["sensor"]["tuning"]["floor_memory_s"] = 0.0, math.inf
    solution = play(Tracker(first.layout, levelled), opening)
    has_feet = solution.motion.contacts[:_OPENING_FRAMES, SOLES].any()
    heights_m = solution.sensor.position_m[:, 1]
    is_same_floor = abs(heights_m[-1] - heights_m[:_OPENING_FRAMES][-1]) < _SAME_FLOOR_M
    s["sensor"]["tuning"]["floor_memory_s"] = s["sensor"]["tuning"]["whole_floor_memory_s"]
    # The sensor is carried along while the hips are out of view, so its last place may not suit the first frame.
    if has_feet and is_same_floor and levelled["presence"]["links"]["unseen_s"][0, ROOT] <= HIDDEN_AFTER_S:
        s["stage"] = levelled["stage"]
        s["stage"]["floor_s"] = s["sensor"]["tuning"]["whole_floor_known_s"]
    return tracker
