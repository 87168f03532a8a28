"""Revise the live solver's holds and levels, with paths that are smooth and a future that is known."""

from typing import Any

import numpy as np
from numpy.lib.recfunctions import structured_to_unstructured
from scipy import ndimage

from humanoid.arrays import Bools, Floats
from retarget.body.markers import HELD, KNEES, SEAT
from retarget.body.presence import HIDDEN_AFTER_S
from retarget.live.contacts import BACK_BIT, HEAD_BIT, SEAT_BIT
from retarget.live.levels import DROP_M, YIELD_M
from retarget.sensors.tuning import Tuning
from retarget.terms.soles import NEAR_FLOOR_M

_SEEN_BY = [marker - (which < KNEES) for which, marker in enumerate(HELD)]  # An ankle speaks for its ball.
_SHORTEST_CONTACT_S, _SHORTEST_REST_S = 0.1, 0.25
_BLIND_END_S = 0.15  # A smooth path coasts through a stop this close to its end, so the live holds count there.
_LATE_S = 0.3  # The live solver may take a hold this late, or let go of it for this long.
_SHORTEST_FLOOR_S = 0.4  # A lower level that is stood on for less is taken for an error.


class Holds:
    """Changes `held`, `bears` and the heights of a window's frames."""

    def __init__(self, frames: Any, markers: Any, tuning: Tuning, jitter_m: float) -> None:
        self._frames, self._markers, self._tuning, self._jitter_m = frames, markers, tuning, jitter_m
        self._step_s = float(np.median(frames["step_s"]))
        self._was_held, self._bore = frames["held"] > 0, frames["bears"] > 0
        # The lowest level so far.
        lows_m = np.where(self._bore.any(axis=1), frames["levels_m"].min(axis=1), 0.0)
        is_sure = (frames["ground_m"] < -2 * DROP_M) | (not tuning.drifts)  # Then no foot need have come to rest there.
        lows_m = np.where(is_sure, np.minimum(lows_m, frames["ground_m"] + YIELD_M), lows_m)
        self.floor_m = float(np.sort(lows_m)[round(_SHORTEST_FLOOR_S / self._step_s) :].min(initial=0.0))
        # There is no telling how long they stay on a level that they are on as the window begins or ends.
        self.floor_m = min(self.floor_m, float(frames["ground_m"][0]), 0.0 if tuning.drifts else lows_m[-1])
        levels_m = np.maximum(frames["levels_m"], self.floor_m)
        # Each foot's last level, and its next.
        moments = np.where(self._bore, np.arange(len(frames))[:, None], len(frames) - 1)
        self._levels_m = levels_m, np.take_along_axis(levels_m, np.minimum.accumulate(moments[::-1])[::-1], axis=0)
        for name, heights_m in ("floors_m", frames["floors_m"].min(axis=1)), ("ground_m", frames["ground_m"]):
            ahead_m = ndimage.minimum_filter1d(heights_m, len(self._span(2 * _LATE_S)))  # It gives way in good time.
            frames[name].T[:] = np.maximum(ahead_m, self.floor_m)
        frames["held"] = frames["bears"] = 0

    def revise(self, paths_m: Floats) -> Bools:
        """Returns (frames, HELD_COUNT) flags."""
        frames, tuning, places_m = self._frames, self._tuning, paths_m[:, HELD]
        rays = structured_to_unstructured(frames["evidence"]["ray"][:, _SEEN_BY])
        velocities = np.gradient(places_m, np.cumsum(frames["step_s"]), axis=0)
        velocities -= rays * (velocities * rays).sum(axis=-1, keepdims=True) * (1 - tuning.still_along_weight)
        odds = np.exp(tuning.stated_contact * frames["contact_logits"])
        still_m_s = (tuning.still_m_s + tuning.still_per_jitter * self._jitter_m) * odds
        still_m_s[:, KNEES:] *= tuning.still_rest_share
        is_seen = frames["presence"]["links"]["unseen_s"][:, self._markers["link"][_SEEN_BY]] <= HIDDEN_AFTER_S
        is_still = (np.linalg.norm(velocities, axis=-1) < still_m_s) & is_seen

        soles_m = places_m[:, :KNEES, 1] - self._markers["floor_height_m"][list(HELD[:KNEES])]
        last_m, next_m = self._levels_m
        frames["levels_m"] = np.where(np.abs(soles_m - last_m) < np.abs(soles_m - next_m), last_m, next_m)
        is_on_level = (np.abs(soles_m - frames["levels_m"]) < 1.25 * NEAR_FLOOR_M) | self._near(self._bore)
        is_on_level &= np.abs(soles_m - frames["levels_m"]) < 1.75 * NEAR_FLOOR_M
        is_lasting = ndimage.binary_opening(is_still[:, :KNEES], self._span(_SHORTEST_REST_S))
        held: Bools = is_still & np.hstack([is_on_level | is_lasting, self._near(self._was_held[:, KNEES:])])
        for parts, shortest_s in (slice(KNEES), _SHORTEST_CONTACT_S), (slice(KNEES, None), _SHORTEST_REST_S):
            held[:, parts] = ndimage.binary_opening(held[:, parts], self._span(shortest_s))
        end = len(self._span(_BLIND_END_S))
        held[-end:] |= (self._was_held & (np.linalg.norm(velocities, axis=-1) < 4 * still_m_s))[-end:]
        frames["held"], frames["bears"] = held, held[:, :KNEES] & is_on_level
        return held

    def _span(self, seconds: float) -> Bools:
        return np.ones((max(round(seconds / self._step_s), 1), 1), bool)

    def _near(self, flags: Bools) -> Bools:
        return np.asarray(ndimage.binary_dilation(flags, self._span(2 * _LATE_S)))


def contacts_of(frames: Any, live: Bools) -> Bools:
    """(frames, contacts). The live solver's `live` contacts tell which feet and heads lie on the floor."""
    held = frames["held"] > 0
    contacts = live.copy()
    contacts[:, :SEAT] = held[:, :SEAT]
    contacts[:, :KNEES] &= (frames["bears"] > 0) | live[:, :KNEES]
    contacts[:, [SEAT_BIT, BACK_BIT]] = held[:, SEAT:].reshape(len(held), 2, 2).any(axis=2)
    contacts[:, HEAD_BIT] &= held[:, KNEES:].any(axis=1)
    return contacts
