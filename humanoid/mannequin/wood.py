"""The rigid body: an artist's wooden mannequin. Every number is metres on our standard figure."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from humanoid import rotations
from humanoid.joints import JOINTS
from humanoid.mannequin import palette
from humanoid.mannequin.mesh import Mesh, Ring, center_m, ellipsoid, loft, rod
from humanoid.mannequin.surface import Color, Surface, merged, painted


def wood() -> Surface:
    left = merged([*_left_arm(), *_left_hand(), *_left_leg(), *_left_foot()])
    return merged([*_trunk(), left.with_mirror_image()])


def _part(joint: str, mesh: Mesh, color: Color = palette.MAPLE) -> Surface:
    return painted(mesh, color, {joint: 1.0})


def _ball(joint: str, radius_m: float) -> Surface:
    return _part(joint, ellipsoid(radius_m).moved(center_m(joint)), palette.WALNUT)


def _limb(joint: str, outline: list[Ring]) -> Surface:
    x, _, z = JOINTS[joint].center_m
    return _part(joint, loft(outline, sides=16).moved((x, 0.0, z)))


def _trunk() -> Iterator[Surface]:
    pelvis = [
        (0.835, 0.030, 0.045, -0.005), (0.880, 0.075, 0.095, -0.012), (0.945, 0.168, 0.112, -0.014),
        (1.000, 0.150, 0.096, -0.006), (1.045, 0.128, 0.086, 0.000),
    ]  # fmt: skip
    chest = [
        (1.125, 0.112, 0.082, 0.000), (1.185, 0.130, 0.098, 0.002), (1.300, 0.160, 0.122, 0.002),
        (1.390, 0.172, 0.112, -0.006), (1.455, 0.150, 0.072, -0.020), (1.492, 0.060, 0.050, -0.022),
    ]  # fmt: skip
    yield _part("sacroiliac", loft(pelvis, sides=28, squareness=0.12))
    yield _part("vl3", ellipsoid((0.114, 0.135, 0.083), sides=24).moved((0.0, 1.085, -0.002)), palette.WALNUT)
    yield _part("vt6", loft(chest, sides=28, squareness=0.15))
    for joint, next_joint, radii_m in ("vt1", "vc4", (0.047, 0.040)), ("vc4", "skullbase", (0.040, 0.040)):
        neck = rod(center_m(joint), center_m(next_joint), *radii_m, sides=16)
        yield _part(joint, neck, palette.WALNUT)


def _left_arm() -> Iterator[Surface]:
    upper_arm = [
        (1.148, 0.030, 0.032, 0.0), (1.200, 0.036, 0.040, 0.001), (1.290, 0.043, 0.050, 0.003),
        (1.370, 0.050, 0.052, 0.0), (1.402, 0.042, 0.044, 0.0),
    ]  # fmt: skip
    forearm = [
        (0.888, 0.019, 0.025, 0.0), (0.950, 0.023, 0.028, 0.0), (1.060, 0.040, 0.043, 0.0), (1.113, 0.031, 0.033, 0.0),
    ]  # fmt: skip
    # The peg keeps the arm joined to the chest through a shrug.
    peg = rod(np.array([0.09, 1.425, -0.015]), center_m("l_shoulder"), 0.024, 0.024)
    yield _part("l_acromioclavicular", peg, palette.WALNUT)
    yield _ball("l_shoulder", 0.050)
    yield _limb("l_shoulder", upper_arm)
    yield _ball("l_elbow", 0.033)
    yield _limb("l_elbow", forearm)
    yield _ball("l_radiocarpal", 0.022)


def _left_hand() -> Iterator[Surface]:
    palm = [
        (0.778, 0.011, 0.043, 0.0),
        (0.805, 0.015, 0.044, 0.0),
        (0.845, 0.018, 0.037, 0.0),
        (0.866, 0.015, 0.024, 0.0),
    ]
    x, _, z = JOINTS["l_radiocarpal"].center_m
    mesh = loft(palm, sides=16, squareness=0.3).moved((x, 0.0, z))
    yield _part("l_radiocarpal", mesh)
    yield from _digit(["l_carpometacarpal_1", "l_metacarpophalangeal_1", "l_carpal_interphalangeal_1"], 0.0145, 0.84)
    knuckles = "metacarpophalangeal", "carpal_proximal_interphalangeal", "carpal_distal_interphalangeal"
    for number, radius_m in (2, 0.0102), (3, 0.0104), (4, 0.0098), (5, 0.0088):
        yield from _digit([f"l_{knuckle}_{number}" for knuckle in knuckles], radius_m, 0.91)


def _digit(joints: list[str], radius_m: float, taper: float) -> Iterator[Surface]:
    for joint, next_joint in pairwise(joints):
        phalanx = rod(center_m(joint), center_m(next_joint), radius_m, radius_m * taper)
        yield _part(joint, phalanx)
        radius_m *= taper
    before_m, last_m = center_m(joints[-2]), center_m(joints[-1])
    yield _part(joints[-1], rod(last_m, last_m + 0.65 * (last_m - before_m), radius_m, radius_m * taper))


def _left_leg() -> Iterator[Surface]:
    thigh = [
        (0.520, 0.046, 0.048, 0.002), (0.590, 0.054, 0.059, 0.004), (0.730, 0.075, 0.083, 0.008),
        (0.840, 0.081, 0.086, 0.004), (0.885, 0.064, 0.068, 0.0),
    ]  # fmt: skip
    calf = [
        (0.095, 0.027, 0.030, 0.0), (0.180, 0.030, 0.034, -0.001), (0.290, 0.047, 0.052, -0.008),
        (0.385, 0.058, 0.064, -0.012), (0.470, 0.043, 0.045, 0.0),
    ]  # fmt: skip
    yield _ball("l_hip", 0.068)
    yield _limb("l_hip", thigh)
    yield _ball("l_knee", 0.047)
    yield _limb("l_knee", calf)
    yield _ball("l_talocrural", 0.031)


def _left_foot() -> Iterator[Surface]:
    # These lie along Z, so a ring is: how far forward, half width, half height, height of the middle.
    foot = [
        (-0.062, 0.022, 0.024, 0.020), (-0.030, 0.035, 0.042, 0.028), (0.030, 0.038, 0.046, 0.030),
        (0.090, 0.047, 0.031, 0.019), (0.138, 0.047, 0.024, 0.015),
    ]  # fmt: skip
    toes = [(0.130, 0.046, 0.023, 0.014), (0.170, 0.046, 0.020, 0.012), (0.202, 0.028, 0.014, 0.009)]
    for joint, outline in ("l_talocrural", foot), ("l_metatarsophalangeal_2", toes):
        upright = loft([(z, width, height, -y) for z, width, height, y in outline], sides=20, squareness=0.2)
        lying = upright.turned(rotations.about((1.0, 0.0, 0.0), np.pi / 2)).moved((0.092, 0.0, 0.0))
        lying.points_m[:, 1] = lying.points_m[:, 1].clip(min=0.0)  # The floor planes the sole flat.
        yield _part(joint, lying)
