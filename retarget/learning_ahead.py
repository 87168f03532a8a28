"""Learn from a take, before solving it, what the live solver has to learn as it goes."""

import math

from humanoid.errors import HanimLiveError
from humanoid.observation import Observation
from retarget.anatomy import ROOT
from retarget.playback import play
from retarget.rig import HIDDEN_AFTER_S
from retarget.tracker import Tracker

CALIBRATION_FRAMES = 5400  # Of a person in view. More add nothing to lengths, tilt or floor.
_OPENING_FRAMES = 60


def calibrated_tracker(sample: list[Observation], *, lengths_only: bool) -> Tracker:
    """A tracker that has seen no frame, but knows the sample's lengths, and otherwise its noise, face and stage too."""
    if not sample or not play(first := Tracker(sample[0].layout), sample).motion.measured.any():
        raise HanimLiveError("Nobody was seen in the take. The performer's head and shoulders must be in view.")
    tracker = Tracker(first.layout)
    learned, rigs = first.rigs, tracker.rigs
    rigs["lengths"], rigs["size"], rigs["feet"]["slope"] = learned["lengths"], learned["size"], learned["feet"]["slope"]
    rigs["are_lengths_known"] = rigs["is_shape_stale"] = True
    if lengths_only:
        return tracker

    tracker.face.neutral = first.face.neutral
    for field in "jitter_m", "jitter_count", "offsets_count":
        rigs[field] = learned[field]
    rigs["markers"]["learned_offset"] = learned["markers"]["learned_offset"]
    rigs["stage"]["sensor_turn"], rigs["stage"]["is_tilt_known"] = learned["stage"]["sensor_turn"], True
    # With the tilt fixed, a second run finds the floor's mean height.
    levelled = rigs.copy()
    levelled["tuning"]["floor_play_m"], levelled["tuning"]["floor_memory_s"] = 0.0, math.inf
    has_feet = play(Tracker(first.layout, levelled), sample).motion.contacts[:_OPENING_FRAMES].any()
    rigs["tuning"]["floor_memory_s"] *= 10
    # The sensor is carried along while the hips are out of view, so its last place may not suit the first frame.
    if has_feet and levelled["links"]["unseen_s"][0, ROOT] <= HIDDEN_AFTER_S:
        rigs["stage"] = levelled["stage"]
        rigs["stage"]["floor_s"] = math.inf
    return tracker
