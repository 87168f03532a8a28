"""Chooses what a clip shows: which stretch of motion, on whom, and from where."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from humanoid import rotations
from humanoid.arrays import Floats
from humanoid.observation import Camera
from retarget.learned.features import POINTS
from training import corpus
from training.avatar import Avatar, bones_with
from training.exercises import exercise, gestures
from training.library import BONES, RATE_HZ, Performance

_SIZES_PX = (640, 480), (768, 432), (432, 768)
_HEAD, _NECK, _HANDS = BONES.index("Head"), BONES.index("Neck"), [BONES.index(f"{s}Hand") for s in ("Left", "Right")]
_KNEES = [BONES.index("LeftLeg"), BONES.index("RightLeg")]
_ARMS = bones_with("Shoulder", "Arm", "ForeArm", "Hand")
_MADE_UP, _OTHER_ARMS = 0.3, 0.25  # Shares of the scenes.
_GLITCH_M = 0.55  # No joint moves this far in a frame of the library.


class Scene(NamedTuple):
    """The camera stands still and looks along its -Z."""

    avatar: Avatar
    times_s: Floats  # (frames,)
    turns: Floats  # (frames, bones, 3, 3)
    places_m: Floats  # (frames, bones, 3)
    camera: Camera
    camera_turn: Floats  # (3, 3), from the camera to the world.
    camera_m: Floats  # (3,)
    framing: str  # "whole", "cropped" or "desk".

    def points_m(self) -> Floats:
        """(frames, POINTS, 3) in the world."""
        return self.avatar.points_at(self.turns, self.places_m)


class Stager:
    """Draws scenes from the prepared takes and avatars of the training split, or of the validation split."""

    def __init__(self, work: Path, *, is_validation: bool) -> None:
        takes = sorted((work / "takes").glob("*.npz"))
        self._takes = [
            Performance.load(path) for path in takes if corpus.is_validation_take(path.stem) == is_validation
        ]
        avatars = sorted((work / "avatars").glob("*.npz"))
        self._avatars = [path for path in avatars if corpus.is_validation_avatar(path.stem) == is_validation]
        self._starts = np.array([(n, frame) for n, take in enumerate(self._takes) for frame in range(len(take.turns))])
        self._chances = {
            is_desk: np.cumsum(np.concatenate([_interest(take, is_desk) for take in self._takes]))
            for is_desk in (False, True)
        }

    def scene(self, random: np.random.Generator, times_s: Floats) -> Scene:
        """`times_s` start at 0. Those past the end of the take that is drawn are dropped."""
        framing = str(random.choice(["whole", "cropped", "desk"], p=[0.66, 0.1, 0.24]))
        frames, is_desk = times_s * random.uniform(0.75, 1.2) * RATE_HZ, framing == "desk"
        if random.random() < _MADE_UP:
            take = (gestures if is_desk else exercise)(random, int(frames[-1]) + 2).at(frames)
        else:
            take = _with_level_head(self._stretch(frames, random, is_desk=is_desk), random)
        if not is_desk and random.random() < _OTHER_ARMS and _uprightness(take).min() > 0.6:
            is_made_up = random.random() < 0.3
            other = gestures(random, int(frames[-1]) + 2).at(frames) if is_made_up else self._stretch(frames, random)
            take = _with_arms_of(take, other)
        avatar = _avatar(self._avatars[random.integers(len(self._avatars))]).varied(random)
        turns, places_m = avatar.perform(_with_other_bearing(take, random))
        is_wide = is_desk or _is_low(places_m)
        size_px = _SIZES_PX[random.choice(3, p=[0.4, 0.55, 0.05] if is_wide else [0.3, 0.4, 0.3])]
        camera = Camera.from_field_of_view(*size_px, np.clip(random.normal(69, 9), 40, 100))
        if framing == "desk":
            turns, places_m = _seated(turns, places_m, random)
            view = _webcam(places_m[:, _NECK].mean(axis=0), random)
        else:
            view = _tripod(avatar.points_at(turns, places_m), camera, random, is_cropped=framing == "cropped")
        return Scene(avatar, times_s[: len(turns)], turns, places_m, camera, *view, framing)

    def _stretch(self, frames: Floats, random: np.random.Generator, *, is_desk: bool = False) -> Performance:
        chances = self._chances[is_desk]
        number, middle = self._starts[chances.searchsorted(random.uniform(0, chances[-1]))]
        take = self._takes[int(number)]
        frames = frames + np.clip(middle - frames[-1] / 2, 0, max(len(take.turns) - 1 - frames[-1], 0))
        return take.at(frames[frames <= len(take.turns) - 1])


@cache
def _avatar(path: Path) -> Avatar:
    return Avatar.load(path)


def _interest(take: Performance, is_desk: bool) -> Floats:
    """How often each frame is drawn. Most of the library is plain walking, so other postures count for more."""
    places_m = take.places_m
    if len(places_m) < 1.5 * RATE_HZ or np.linalg.norm(np.diff(places_m, axis=0), axis=-1).max() > _GLITCH_M:
        return np.zeros(len(places_m))
    uprightness = _uprightness(take)
    raised = (places_m[:, _HANDS, 1] - places_m[:, :1, 1] > 0.2).mean(axis=1)
    is_low = places_m[:, 0, 1] - places_m[:, _KNEES, 1].mean(axis=1) < 0.25
    interest: Floats = (
        (uprightness > 0.9) * ~is_low * (0.1 + raised)
        if is_desk
        else 1 + raised + 2.5 * is_low + 4 * (uprightness < 0.5)
    )
    return interest


def _uprightness(take: Performance) -> Floats:
    trunk_m = take.places_m[:, _HEAD] - take.places_m[:, 0]
    return np.asarray(trunk_m[:, 1] / np.linalg.norm(trunk_m, axis=-1))


def _is_low(places_m: Floats) -> bool:
    return bool(np.ptp(places_m[..., 1], axis=1).mean() < 0.9)


def _with_arms_of(take: Performance, other: Performance) -> Performance:
    """So that the network cannot tell the arms from the legs by knowing the library's takes."""
    theirs = other.turns[np.minimum(np.arange(len(take.turns)), len(other.turns) - 1)]
    onto_chest = rotations.multiply(take.turns[:, _NECK - 1], rotations.inverse(theirs[:, _NECK - 1]))
    take.turns[:, _ARMS] = rotations.multiply(onto_chest[:, None], theirs[:, _ARMS])
    rest_m = take.rest_m.copy()
    rest_m[_ARMS] = other.rest_m[_ARMS]
    return take._replace(rest_m=rest_m)


def _with_other_bearing(take: Performance, random: np.random.Generator) -> Performance:
    """Everybody in the library was fitted to one body. People hold their backs and shoulders each in their own way."""
    habits_rad = np.zeros((len(BONES), 3))
    habits_rad[bones_with("Hips", "Spine1", "Spine2"), 0] = random.normal(0, 0.04, 3)
    habits_rad[_ARMS] = np.tile(random.normal(0, 0.05, (4, 3)), (2, 1)) * np.repeat([(1, 1, 1), (1, -1, -1)], 4, axis=0)
    return take._replace(turns=rotations.multiply(take.turns, rotations.from_vector(habits_rad)))


def _with_level_head(take: Performance, random: np.random.Generator) -> Performance:
    """Many of the library's heads are tipped back throughout, so most lose their mean turn and get a new one."""
    if random.random() < 0.7:
        for bone in _NECK, _HEAD:
            chest, own = (Rotation.from_quat(take.turns[:, each]) for each in (_NECK - 1, bone))
            new = Rotation.from_rotvec(random.normal((0.05, 0, 0), (0.13, 0.13, 0.04)))
            take.turns[:, bone] = (own * (chest.inv() * own).mean().inv() * new).as_quat()
    return take


def _looking(eye_m: Floats, aim_m: Floats, roll_rad: float) -> Floats:
    back = (eye_m - aim_m) / np.linalg.norm(eye_m - aim_m)
    turn: Floats = Rotation.from_euler("YXZ", [np.arctan2(back[0], back[2]), -np.arcsin(back[1]), roll_rad]).as_matrix()
    return turn


def _tripod(
    points_m: Floats, camera: Camera, random: np.random.Generator, *, is_cropped: bool
) -> tuple[Floats, Floats]:
    """From any side and height, about as near as keeps the body in the picture, or only its upper part."""
    across_m = (points_m[:, POINTS.index("l_hip")] - points_m[:, POINTS.index("r_hip")]).mean(axis=0)
    heading = np.arctan2(-across_m[2], across_m[0]) + random.normal() * random.choice([0.25, 0.9, 3.0])
    is_low = _is_low(points_m)
    heading += is_low * random.choice([0, np.pi / 2, -np.pi / 2])  # Floor work is mostly filmed from the side.
    shown_m = points_m[:, : POINTS.index("l_knee")] if is_cropped else points_m
    middle_m = (shown_m.min(axis=(0, 1)) + shown_m.max(axis=(0, 1))) / 2
    height_m = random.uniform(0.7, 1.8) if random.random() < 0.8 else random.uniform(0.15, 2.7)
    height_m *= random.uniform(0.3, 1) if is_low and random.random() < 0.5 else 1
    slack = random.uniform(0.75, 1.1) if is_cropped else 1 + random.exponential(0.25)
    aim_m, roll_rad = middle_m + random.normal(0, 0.2, 3) * (1, 0.6, 1), random.normal(0, 0.02)
    aim_m[1] = height_m if random.random() < 0.3 and 0.7 < height_m < 1.6 else aim_m[1]
    half_px = np.array([camera.width_px, camera.height_px]) / 2
    for distance_m in 1.2 * 1.06 ** np.arange(42):
        eye_m = np.array(
            [middle_m[0] + distance_m * np.sin(heading), height_m, middle_m[2] + distance_m * np.cos(heading)]
        )
        turn = _looking(eye_m, aim_m, roll_rad)
        seen_m = (shown_m[::3] - eye_m) @ turn
        reach_px = slack * camera.focal_px * (np.abs(seen_m[..., :2]) + 0.12) / -seen_m[..., 2:]
        if (seen_m[..., 2] < -0.7).all() and (reach_px < half_px).all():
            break
    return turn, eye_m


def _seated(turns: Floats, places_m: Floats, random: np.random.Generator) -> tuple[Floats, Floats]:
    """Holds the hips in one place, facing +Z, and leaning a little."""
    back = turns[:, :1].transpose(0, 1, 3, 2)
    trunk_m = (back[:, 0] @ (places_m[:, _NECK] - places_m[:, 0])[..., None]).mean(axis=0)[:, 0]
    lean_rad = random.normal(0, 0.08) - random.uniform(0, 1.3) * np.arctan2(trunk_m[2], trunk_m[1])
    back = Rotation.from_euler("x", lean_rad).as_matrix() @ back
    return back @ turns, (back @ (places_m - places_m[:, :1])[..., None])[..., 0] + (0, 1, 0)


def _webcam(neck_m: Floats, random: np.random.Generator) -> tuple[Floats, Floats]:
    distance_m, heading = random.uniform(0.6, 1.5), random.normal(0, 0.2)
    eye_m = neck_m + np.array([distance_m * np.sin(heading), random.uniform(-0.3, 0.35), distance_m * np.cos(heading)])
    aim_m = neck_m + random.normal((0, -0.05, 0), (0.08, 0.06, 0))
    return _looking(eye_m, aim_m, random.normal(0, 0.02)), eye_m
