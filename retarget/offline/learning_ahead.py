"""Learn from a take, before solving it, what the live solver has to learn as it goes."""

import math

from humanoid.errors import HanimLiveError
from humanoid.observation import Observation
from retarget.body.anatomy import ROOT
from retarget.body.presence import HIDDEN_AFTER_S
from retarget.live.tracker import Tracker
from retarget.offline.playback import play

CALIBRATION_FRAMES = 5400  # Of a person in view. More add nothing to lengths, tilt or floor.
_OPENING_FRAMES = 60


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
    s["stage"]["sensor_turn"], s["stage"]["tilt"]["is_known"] = learned["stage"]["sensor_turn"], True
    # With the tilt fixed, a second run finds the floor's mean height.
    levelled = s.copy()
    levelled["sensor"]["tuning"]["floor_play_m"], levelled["sensor"]["tuning"]["floor_memory_s"] = 0.0, math.inf
    has_feet = play(Tracker(first.layout, levelled), sample).motion.contacts[:_OPENING_FRAMES].any()
    s["sensor"]["tuning"]["floor_memory_s"] *= 10
    # The sensor is carried along while the hips are out of view, so its last place may not suit the first frame.
    if has_feet and levelled["presence"]["links"]["unseen_s"][0, ROOT] <= HIDDEN_AFTER_S:
        s["stage"] = levelled["stage"]
        s["stage"]["floor_s"] = math.inf
    return tracker
