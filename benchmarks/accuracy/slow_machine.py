"""How far still wrists move when desk clips are thinned as on a slow machine, and how far the hidden ankles move."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import maximum_filter1d

import hanim_live
from benchmarks.accuracy.tracking import clips_on_command_line
from humanoid.arrays import Floats
from humanoid.motion import Motion
from humanoid.observation import Observation

BODY_HZ, HANDS_HZ, TRIES = 5.0, 1.5, 4
STILL_M_S, STILL_S = 0.25, 0.3  # A wrist is still if it stays this slow for this long before and after.


def thinned(observations: list[Observation], random: np.random.Generator) -> list[Observation]:
    kept, body_s, hands_s = [], -np.inf, -np.inf
    for seen in observations:
        if seen.time_s >= body_s:
            has_hands, body_s = seen.time_s >= hands_s, seen.time_s + random.uniform(0.4, 1.45) / BODY_HZ
            hands_s = seen.time_s + random.uniform(0.6, 1.1) / HANDS_HZ if has_hands else hands_s
            kept.append(seen if has_hands else replace(seen, hands=(None, None), face=None))
    return kept


def pair_m(motion: Motion, joint: str) -> Floats:
    return motion.joint_positions_m()[:, [motion.skeleton.names.index(f"{side}_{joint}") for side in "lr"]]


def main() -> None:
    clips = clips_on_command_line(__doc__)
    print("clip, solver: looks at a still wrist, the worst of them in cm, ankles in cm")
    for name, observations in clips:
        for causal in True, False:
            full, random, misses_m = hanim_live.solve(observations, causal=causal), np.random.default_rng(0), []
            wrists_m, span = pair_m(full, "radiocarpal"), round(2 * STILL_S / np.median(np.diff(full.times_s)))
            speeds_m_s = np.linalg.norm(np.gradient(wrists_m, full.times_s, axis=0), axis=-1)
            is_still = maximum_filter1d(speeds_m_s, span, axis=0) < STILL_M_S
            for _ in range(TRIES):
                slow = hanim_live.solve(thinned(observations, random), causal=causal)
                frames = np.abs(full.times_s[:, None] - slow.times_s).argmin(axis=0)
                apart_m = np.linalg.norm(pair_m(slow, "radiocarpal") - wrists_m[frames], axis=-1)
                misses_m += apart_m[is_still[frames]].tolist()
            ankles_m = np.linalg.norm(np.ptp(pair_m(full, "talocrural"), axis=0), axis=-1).max()
            print(
                f"{name}, {'live' if causal else 'whole take'}:",
                f"{len(misses_m)} {100 * max(misses_m, default=np.nan):.1f} {100 * ankles_m:.1f}",
            )


if __name__ == "__main__":
    main()
