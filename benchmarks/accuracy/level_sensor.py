"""How far the live solver tilts a level Kinect on takes that go high or low, and whether a walk rights a turned one."""

import argparse
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from benchmarks.accuracy.kinect import NOISE_M, RATE_HZ
from humanoid import rotations
from humanoid.layouts import KINECT_V2
from humanoid.observation import Observation
from retarget.learned.features import POINTS
from retarget.offline import solve_performance
from training import library
from training.avatar import Avatar
from training.library import BONES, Performance

LONGEST_S, LEVEL_DEG = 30, 3
CLIMBS_M, LYING_COSINE = 0.3, 0.3
WALKS = "02_01", "07_01", "08_01", "12_01", "35_01", "39_01", "69_01", "91_01", "15_01"
OTHER_NAMES = {"l_foot": "l_toe", "r_foot": "r_toe", "l_hand": "l_index", "r_hand": "r_index", "spine": "Spine2"}


def leaves_its_feet(take: Performance) -> bool:
    """Whether both feet are well above their lowest for a second, or the trunk is near horizontal for one."""
    places_m = take.places_m[: LONGEST_S * library.RATE_HZ]
    feet_m = places_m[:, [BONES.index("LeftFoot"), BONES.index("RightFoot")], 1].min(axis=1)
    trunk = rotations.unit(places_m[:, BONES.index("Neck")] - places_m[:, 0])
    return bool(
        ((feet_m > feet_m.min(initial=np.inf) + CLIMBS_M) | (trunk[:, 1] < LYING_COSINE)).sum() > library.RATE_HZ
    )


def tilts_deg(avatar: Avatar, take: Performance, turn: Rotation) -> np.ndarray:
    """The error of the vertical in each frame, for a sensor that is turned so."""
    frames = np.arange(0, min(len(take.turns) - 1, LONGEST_S * library.RATE_HZ), library.RATE_HZ / RATE_HZ)
    turns, bones_m = avatar.perform(take.at(frames))
    paths_m = dict(
        zip([*POINTS, *BONES], np.hstack([avatar.points_at(turns, bones_m), bones_m]).swapaxes(0, 1), strict=True)
    )
    unseen_m = np.full((len(frames), 3), np.nan)
    points_m = np.stack([paths_m.get(OTHER_NAMES.get(name, name), unseen_m) for name in KINECT_V2.points], axis=1)
    points_m = (points_m - (0, 1, 0)) @ turn.as_matrix().T - (0, 0, 3.5)
    points_m += np.random.default_rng(0).normal(size=points_m.shape) * NOISE_M
    seen = [
        Observation.of(n / RATE_HZ, KINECT_V2, each, np.isfinite(each[:, 0]) * 1.0) for n, each in enumerate(points_m)
    ]
    ups = rotations.rotate(solve_performance(seen, causal=True).sensor.turn, turn.apply([0, 1, 0]))
    return np.degrees(np.arccos(ups[:, 1].clip(-1, 1)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="the folder that `python -m training` has prepared")
    work = parser.parse_args().work
    avatar = Avatar.load(min((work / "avatars").glob("*.npz")))
    takes = {path.stem: Performance.load(path) for path in sorted((work / "takes").glob("*.npz"))}
    level = {
        name: tilts_deg(avatar, take, Rotation.identity()) for name, take in takes.items() if leaves_its_feet(take)
    }
    tilted = {name: round(tilts.max()) for name, tilts in level.items() if tilts.max() > LEVEL_DEG}
    print(f"{len(level) - len(tilted)} of {len(level)} takes stay within {LEVEL_DEG}°. The others reach {tilted}")
    for axis, angle_deg in ("x", 30), ("z", 90):
        turn = Rotation.from_euler(axis, angle_deg, degrees=True)
        print(
            f"Turned {angle_deg}° about {axis}, walks end at",
            *(f"{tilts_deg(avatar, takes[name], turn)[-1]:.0f}°" for name in WALKS),
        )


if __name__ == "__main__":
    main()
