"""Makes up performances that go from one key posture to another, at any pace and never twice alike."""

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

from humanoid.arrays import Floats
from training.library import BONES, PARENTS, RATE_HZ, Performance
from training.postures import FAMILIES, STANDING, Family

TRUNK, BEND, THIGH, THIGH_OUT, SHIN, FOOT, ARM, ARM_OUT, FOREARM, FOREARM_OUT = range(10)
_SIDES = ("Left", 1), ("Right", -1)
_SPREADS_DEG = np.array([4, 5, 5, 3, 3, 3, 9, 6, 10, 9])[:, None]
_LEFT_M = {"Shoulder": (0.04, 0.5), "Arm": (0.19, 0.48), "ForeArm": (0.46, 0.48), "Hand": (0.7, 0.48)}
_LEFT_M |= {"UpLeg": (0.085, -0.02), "Leg": (0.085, -0.45), "Foot": (0.085, -0.88)}
_PLACES_M = {"Hips": (0.0, 0.0), "Spine1": (0.0, 0.14), "Spine2": (0.0, 0.25), "Neck": (0.0, 0.54), "Head": (0.0, 0.64)}
_PLACES_M |= {side + bone: (sign * x, y) for side, sign in _SIDES for bone, (x, y) in _LEFT_M.items()}
_REST_M = np.array([(*_PLACES_M[bone], 0.0) for bone in BONES])
_ABOVE_FLOOR_M = {"Foot": 0.15, "Leg": 0.05, "Hand": 0.03, "ForeArm": 0.04}  # A foot is on its toes there.


def exercise(random: np.random.Generator, frames: int) -> Performance:
    family = FAMILIES[random.choice(len(FAMILIES), p=[each.chance for each in FAMILIES])]
    postures_deg = family.angles_deg()
    chosen = random.permutation(len(postures_deg))[: random.integers(2, 4)]
    if family is STANDING and random.random() < 0.6:
        chosen[random.integers(2)] = 0
    keys_deg = postures_deg[chosen]
    keys_deg += _SPREADS_DEG * (random.normal(size=(*keys_deg.shape[:2], 1)) + random.normal(0, 0.4, (10, 2)))
    return _performed(family, _between(keys_deg, frames, random), random)


def gestures(random: np.random.Generator, frames: int) -> Performance:
    """Somebody stands and moves their arms about, mostly in front of them."""
    keys_deg = np.repeat(STANDING.angles_deg()[:1], 8, axis=0)
    keys_deg[:, ARM] = random.exponential(35, (8, 2)).clip(max=170) - 8
    keys_deg[:, ARM_OUT] = random.exponential(20, (8, 2)).clip(max=80) + 3
    keys_deg[:, FOREARM] = (keys_deg[:, ARM] + random.triangular(10, 115, 145, (8, 2))).clip(max=215)
    keys_deg[:, FOREARM_OUT] = random.normal(-12, 27, (8, 2)).clip(-70, 50)
    keys_deg[:, ARM:] = np.where(random.random((8, 1, 1)) < 0.35, keys_deg[:, ARM:, :1], keys_deg[:, ARM:])
    return _performed(STANDING, _between(keys_deg, frames, random), random)


def _between(keys_deg: Floats, frames: int, random: np.random.Generator) -> Floats:
    """Round and round the keys, with a rest at some."""
    count = frames // 4 + 4
    moves_s = random.uniform(0.5, 1.6) * random.uniform(0.8, 1.25, count)
    rests_s = random.exponential(0.5, count) * (random.random(count) < 0.6) + 0.01
    times_s = np.column_stack([moves_s, rests_s]).cumsum() - moves_s[0] - random.uniform(0, 3)
    key, share = np.divmod(np.interp(np.arange(frames) / RATE_HZ, times_s, np.arange(count).repeat(2)), 1)
    before, after = (keys_deg[(key.astype(int) + step) % len(keys_deg)] for step in range(2))
    angles_deg: Floats = before + (after - before) * (np.sin(share * np.pi / 2) ** 2)[:, None, None]
    return angles_deg


def _wander_rad(frames: int, random: np.random.Generator) -> Floats:
    """(frames, 3), of about 1."""
    return np.asarray(9 * gaussian_filter1d(random.normal(size=(frames + 100, 3)), 24, axis=0)[50:-50])


def _performed(family: Family, angles_deg: Floats, random: np.random.Generator) -> Performance:
    frames, angles = len(angles_deg), np.radians(angles_deg).transpose(1, 2, 0)

    def swung(forwards: Floats, out: Floats) -> Rotation:
        return Rotation.from_euler("XZ", np.column_stack([-forwards, out]))

    def leant(forwards: Floats, wander_rad: float) -> Rotation:
        return swung(-forwards, 0 * forwards) * Rotation.from_rotvec(wander_rad * _wander_rad(frames, random))

    trunk, bend = angles[TRUNK, 0], angles[BEND, 0]
    head = trunk + bend - random.uniform(0, 0.4) * (trunk + bend).clip(-1, 1.5)
    turns = {"Hips": leant(trunk - bend / 2, 0.01), "Spine1": leant(trunk + bend / 3, 0.02)}
    turns |= {"Spine2": leant(trunk + bend, 0.04), "Neck": leant(head, 0.05), "Head": leant(head, 0.15)}
    stance = random.uniform(0.01, 0.17)
    for at, (side, sign) in enumerate(_SIDES):
        own = angles[:, at]
        # Knees may spread while the feet stay where they are.
        shin_out = 2 * stance - own[THIGH_OUT] if family.rear == "Foot" else own[THIGH_OUT]
        shin_out = np.where(own[THIGH_OUT] > 0.7, -1.3 * own[THIGH_OUT], shin_out)  # Crossed.
        shrug = 0.15 * (1 - np.cos(own[ARM] + trunk + bend) * np.cos(own[ARM_OUT])) + random.normal(-0.05, 0.05)
        forearm = swung(own[FOREARM], sign * (own[FOREARM_OUT] - np.pi / 2))
        flat = Rotation.from_euler("Y", np.full((frames, 1), -sign * 1.4))
        turns |= {
            side + "Shoulder": turns["Spine2"] * swung(0 * shrug, sign * shrug),
            side + "Arm": swung(own[ARM], sign * (own[ARM_OUT] - np.pi / 2)),
            side + "ForeArm": forearm,
            side + "Hand": flat if family.front else forearm * Rotation.from_rotvec(0.3 * _wander_rad(frames, random)),
            side + "UpLeg": swung(own[THIGH], sign * own[THIGH_OUT]),
            side + "Leg": swung(own[SHIN], sign * shin_out),
            side + "Foot": swung(own[FOOT], 0 * shin_out) * Rotation.from_euler("Y", sign * random.normal(0.15, 0.1)),
        }
    whole = Rotation.from_euler("Z", np.pi / 2 * family.lies_on_side)
    if family.front:
        places_m = _places_m([turns[bone] for bone in BONES])
        span_m = _support_m(places_m, family.front) - _support_m(places_m, family.rear)
        whole = swung(-np.arctan2(span_m[:, 1], span_m[:, 2]), np.zeros(frames))
    posed = [whole * turns[bone] for bone in BONES]
    return Performance(np.stack([turn.as_quat() for turn in posed], 1), _grounded(_places_m(posed), family), _REST_M)


def _places_m(turns: list[Rotation]) -> Floats:
    places_m = np.zeros((len(turns[0]), len(BONES), 3))
    for bone, parent in list(enumerate(PARENTS))[1:]:
        places_m[:, bone] = places_m[:, parent] + turns[parent].apply(_REST_M[bone] - _REST_M[parent])
    return places_m


def _loaded(places_m: Floats, bone: str) -> tuple[Floats, Floats]:
    """The places of a pair, and the share of the weight on each."""
    pair_m = places_m[:, [BONES.index(side + bone) for side, _ in _SIDES]]
    loads = np.exp(-pair_m[..., 1:2] / 0.03)
    return pair_m, loads / loads.sum(axis=1, keepdims=True)


def _support_m(places_m: Floats, bone: str) -> Floats:
    return np.asarray(np.multiply(*_loaded(places_m, bone)).sum(axis=1) - (0, _ABOVE_FLOOR_M[bone], 0))


def _grounded(places_m: Floats, family: Family) -> Floats:
    """Whatever bears the weight stays where it is."""
    pair_m, loads = _loaded(places_m, family.rear)
    path_m = (np.diff(pair_m, axis=0, prepend=pair_m[:1]) * loads).sum(axis=1).cumsum(axis=0)
    path_m[:, 1] = pair_m[..., 1].min(axis=1)
    return np.asarray(places_m - path_m[:, None])
