"""Hands with known angles, and what MediaPipe would report of them."""

import numpy as np

from humanoid import rotations
from tests.retarget import performances as perform
from tests.retarget.performances import X, Y, Z, ease, turn
from tests.retarget.sensors import CAMERA, camera

FINGER_STEMS = "metacarpophalangeal", "carpal_proximal_interphalangeal", "carpal_distal_interphalangeal"
THUMB = "carpometacarpal_1", "metacarpophalangeal_1", "carpal_interphalangeal_1"
DIGITS = [THUMB, *([f"{stem}_{number}" for stem in FINGER_STEMS] for number in range(2, 6))]


def forearms_forward(seconds):
    motion = perform.standing(seconds)
    for side in "lr":
        turn(motion, f"{side}_elbow", X, -1.3)
    return motion


def own_turn(motion, joint, axis, angle_rad):
    """Add a turn about one of the joint's own axes."""
    index = motion.skeleton.names.index(joint)
    motion.rotations[:, index] = rotations.multiply(motion.rotations[:, index], rotations.about(axis, angle_rad))


def gesturing(seconds=8, seed=0):
    """Each digit moves to a new random shape every second, with the last two joints only loosely coupled."""
    motion, random = forearms_forward(seconds), np.random.default_rng(seed)

    def wandering(low, high):
        keys = random.uniform(low, high, seconds + 1)
        return keys[0] + sum(step * ease(motion.times_s, n + 0.4, n + 0.9) for n, step in enumerate(np.diff(keys)))

    for side, sign in ("l", 1), ("r", -1):
        for knuckle, middle, last in DIGITS[1:]:
            curl = wandering(0, 1.7)
            own_turn(motion, f"{side}_{knuckle}", Z, -sign * wandering(0, 1.4))
            own_turn(motion, f"{side}_{knuckle}", X, wandering(-0.2, 0.2))
            own_turn(motion, f"{side}_{middle}", Z, -sign * curl)
            own_turn(motion, f"{side}_{last}", Z, -sign * curl * wandering(0.45, 0.8))
        across = np.array([0.92, -sign * 0.3, -sign * 0.25])
        for joint, most_rad in zip(THUMB, (0.7, 0.8, 1.1), strict=True):
            own_turn(motion, f"{side}_{joint}", across / np.linalg.norm(across), wandering(0, most_rad))
    return motion


def turning_palms():
    """Palms down at 2 s and up at 4 s."""
    motion = forearms_forward(6)
    for side, sign in ("l", 1), ("r", -1):
        own_turn(
            motion, f"{side}_elbow", Y, sign * (3 * ease(motion.times_s, 3, 3.6) - 1.5 * ease(motion.times_s, 1, 1.5))
        )
    return motion


def fingertips_together():
    motion = forearms_forward(3)
    for side, sign in ("l", 1), ("r", -1):
        turn(motion, f"{side}_elbow", X, -0.7)
        own_turn(motion, f"{side}_shoulder", Y, -sign * 0.625)
    return motion


def finger_on_chin():
    motion = turn(forearms_forward(3), "r_elbow", X, -1.0)
    own_turn(motion, "r_shoulder", Y, 0.95)
    return turn(motion, "r_shoulder", X, -0.3)


def hand_points_m(motion, side):
    """(frames, 21, 3) in the world."""
    names = motion.skeleton.names
    positions_m, turns = motion.skeleton.place(motion.translations_m, motion.rotations)
    points = [positions_m[:, names.index(f"{side}_radiocarpal")]]
    for digit in DIGITS:
        *_, middle, last = joints = [names.index(f"{side}_{joint}") for joint in digit]
        tip_m = 0.9 * (motion.skeleton.centers_m[last] - motion.skeleton.centers_m[middle])
        points += [
            *positions_m[:, joints].swapaxes(0, 1),
            positions_m[:, last] + rotations.rotate(turns[:, last], tip_m),
        ]
    return np.stack(points, axis=1)


def camera_with_hands(motion, noise_m=0.003, seed=0, distance_m=1.6):
    observations, random, hands = camera(motion, distance_m=distance_m), np.random.default_rng(seed), []
    for side in "lr":
        points = hand_points_m(motion, side) - (0, 1, distance_m)
        pixels = points[..., :2] / points[..., 2:] * (-CAMERA.focal_px, CAMERA.focal_px) + (360, 640)
        middle = points.mean(axis=1, keepdims=True)
        from_ray = np.concatenate(
            [np.cross(-middle, Z), np.linalg.norm(middle, axis=-1, keepdims=True) - middle[..., 2:]], axis=-1
        )
        local = rotations.rotate(from_ray / np.linalg.norm(from_ray, axis=-1, keepdims=True), points - middle)
        local += random.normal(size=local.shape) * noise_m
        hands.append(np.concatenate([local, np.ones_like(local[..., :1]), pixels], axis=-1))
    for observation, left, right in zip(observations, *hands, strict=True):
        observation.hands = left, right
    return observations
