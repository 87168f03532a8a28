"""The smooth body: sweater, trousers, shoes and hands. Every number is metres on our standard figure."""

from collections.abc import Iterator

import numpy as np

from humanoid import rotations
from humanoid.arrays import Floats
from humanoid.easing import ramp
from humanoid.mannequin import palette
from humanoid.mannequin.cage import Cage, oval
from humanoid.mannequin.look import Look, rgb
from humanoid.mannequin.mesh import UP, center_m, ellipsoid, loft
from humanoid.mannequin.surface import SPINE, Surface, Weights, merged, painted

_LEFT_HALF = range(6)  # Of the twelve columns of the trunk, counted from the front.
_ARMHOLE = 2, 3
_RIBBING = 0.8  # Of the sweater's brightness.


def skin(look: Look) -> Surface:
    flesh, top, trousers = rgb(look.skin_color), rgb(look.top_color), rgb(look.trousers_color)
    left = merged([_hand(flesh), _shoe(), *_cores(top, trousers)])
    return merged([_sweater(top), _trousers(trousers), left.with_mirror_image()])


def _between(first: str, second: str, share: Floats | float) -> Weights:
    return {first: 1 - share, second: share}


def _cores(top: Floats, trousers: Floats) -> Iterator[Surface]:
    """Blended skin thins at a deep bend. These solids lie just under it at rest, and hold its volume there."""
    for joint, radius_m, color in (
        ("l_elbow", 0.034, top),
        ("l_hip", 0.069, trousers),
        ("l_knee", 0.048, trousers),
    ):
        yield painted(ellipsoid(radius_m, sides=14).moved(center_m(joint)), color, {joint: 1.0})
    arm = [(1.30, 0.036, 0.04), (1.35, 0.044, 0.048), (1.39, 0.045, 0.049), (1.43, 0.044, 0.047), (1.452, 0.02, 0.025)]
    x, _, z = center_m("l_shoulder")
    yield painted(loft([(*ring, z) for ring in arm], sides=12).moved((x - 0.003, 0, 0)), top, {"l_shoulder": 1.0})


def _sweater(body: Floats) -> Surface:
    """It has a roll neck, which goes up into the head."""
    cage, rib = Cage(), _RIBBING * body
    # Height, half width, half depth, Z of the middle, colour, and the share of the skull.
    collar = [
        (1.585, 0.046, 0.046, 0.0, rib, 1.0), (1.545, 0.052, 0.052, -0.004, rib, 0.8),
        (1.515, 0.060, 0.060, -0.008, rib, 0.25), (1.495, 0.060, 0.060, -0.011, rib, 0.0),
    ]  # fmt: skip
    # The last number is now how much the side follows the shoulder blade.
    levels = [
        (1.492, 0.072, 0.066, -0.014, body, 0.1), (1.478, 0.130, 0.076, -0.016, body, 0.8),
        (1.405, 0.158, 0.100, -0.008, body, 0.7), (1.325, 0.146, 0.112, 0.000, body, 0.2),
        (1.255, 0.144, 0.111, 0.003, body, 0.0), (1.175, 0.140, 0.104, 0.002, body, 0.0),
        (1.100, 0.143, 0.103, 0.000, body, 0.0), (1.030, 0.156, 0.110, -0.004, body, 0.0),
        (0.995, 0.164, 0.114, -0.006, body, 0.0), (0.988, 0.160, 0.110, -0.006, rib, 0.0),
        (0.958, 0.166, 0.113, -0.008, rib, 0.0), (0.956, 0.135, 0.088, -0.007, rib, 0.0),
    ]  # fmt: skip
    rings = []
    for y, width, depth, z, color, share in collar + levels:
        points_m = oval(12, (0.0, y, z), width, depth, squareness=0.16 * (y < 1.48))
        if 1.47 < y < 1.5:
            points_m[:, 1] -= 0.25 * (points_m[:, 2] - z)  # The neckline is lower in front.
        arm = 0.05 * ramp(points_m[:, 0], 0.10, 0.15) * (share > 0.15)
        blade = share * ramp(points_m[:, 0], 0.02, 0.15) * (1 - arm)
        weights: Weights = {SPINE: 1 - blade - arm, "l_acromioclavicular": blade, "l_shoulder": arm}
        rings.append(cage.ring(points_m, color, weights if y < collar[-1][0] else _between(SPINE, "skullbase", share)))
    for at in range(len(rings) - 1):
        cage.bridge(rings[at], rings[at + 1], [c for c in _LEFT_HALF if at not in (5, 6) or c not in _ARMHOLE])
    top, middle, bottom = rings[5:8]
    _sleeve(cage, [middle[2], *top[2:5], middle[4], *bottom[4:1:-1]], body)
    cage.mirror()
    return cage.smoothed()


def _sleeve(cage: Cage, armhole: list[int], color: Floats) -> None:
    """It is one piece with the body, and turns down from the armhole."""
    (x, _, z), rings = center_m("l_shoulder"), [armhole]
    # The middle, half width, half depth, how far the ring faces outwards, and the share of the arm.
    for middle_m, width, depth, outwards, arm in (
        ((0.180, 1.398, z), 0.078, 0.064, 2.0, 0.3),
        ((0.193, 1.366, z), 0.064, 0.058, 0.85, 1.0),
    ):
        points_m = oval(8, middle_m, width, depth, heading=np.array([outwards, -1.0, 0.0]))
        rings.append(cage.ring(points_m, color, _between("l_acromioclavicular", "l_shoulder", arm)))
    # Height, half width, half depth, and the share of the forearm.
    for y, width, depth, forearm in (
        (1.295, 0.046, 0.052, 0.0), (1.205, 0.043, 0.046, 0.0), (1.152, 0.040, 0.042, 0.04), (1.130, 0.040, 0.042, 0.5),
        (1.108, 0.040, 0.042, 0.96), (1.055, 0.041, 0.044, 1.0), (0.965, 0.039, 0.042, 1.0), (0.912, 0.034, 0.038, 1.0),
    ):  # fmt: skip
        points_m = oval(8, (x, y, z), width, depth)
        rings.append(cage.ring(points_m, color, _between("l_shoulder", "l_elbow", forearm)))
    for y, width, depth, hand in (0.904, 0.027, 0.032, 0.0), (0.864, 0.025, 0.034, 0.65), (0.865, 0.012, 0.018, 0.65):
        points_m = oval(8, (x, y, z), width, depth)
        rings.append(cage.ring(points_m, _RIBBING * color, _between("l_elbow", "l_radiocarpal", hand)))
    cage.tube(*rings)


def _trousers(color: Floats) -> Surface:
    cage, rings = Cage(), []
    # The last number is how much the front follows the thigh. The seat follows less, so that it stays round.
    for y, width, depth, z, thigh in (
        (1.005, 0.138, 0.090, -0.006, 0.0), (0.965, 0.156, 0.103, -0.009, 0.0), (0.900, 0.176, 0.116, -0.014, 0.5),
    ):  # fmt: skip
        points_m = oval(12, (0.0, y, z), width, depth, squareness=0.16)
        share = thigh * (0.4 + 0.6 * ramp(points_m[:, 0], 0.0, 0.1)) * (0.5 + 0.5 * ramp(points_m[:, 2], -0.1, 0.0))
        if thigh:
            points_m[[0, 6], 1:] += (-0.02, -0.012), (-0.02, 0.012)
        rings.append(cage.ring(points_m, color, _between(SPINE, "l_hip", share)))
    for at in range(len(rings) - 1):
        cage.bridge(rings[at], rings[at + 1], _LEFT_HALF)
    crotch = cage.ring(np.array([[0.0, 0.825, -0.008]]), color, _between(SPINE, "l_hip", 0.4))
    leg = [[*rings[-1][1:7], *crotch, rings[-1][0]]]
    groin = oval(8, (0.092, 0.815, -0.002), 0.082, 0.090, heading=np.array([0.2, -0.98, 0.0]))
    leg.append(cage.ring(groin, color, _between(SPINE, "l_hip", 0.8 + 0.2 * ramp(groin[:, 2], -0.09, 0.0))))
    # Height, half width, half depth, Z of the middle, and the share of the calf.
    for y, width, depth, z, calf in (
        (0.720, 0.079, 0.087, 0.006, 0.0), (0.610, 0.067, 0.072, 0.005, 0.0), (0.526, 0.059, 0.063, 0.003, 0.03),
        (0.495, 0.058, 0.063, 0.004, 0.5), (0.464, 0.057, 0.062, 0.000, 0.97), (0.370, 0.058, 0.065, -0.010, 1.0),
        (0.250, 0.051, 0.056, -0.006, 1.0), (0.130, 0.044, 0.049, -0.002, 1.0), (0.088, 0.044, 0.051, 0.0, 1.0),
        (0.086, 0.024, 0.026, 0.0, 1.0),
    ):  # fmt: skip
        leg.append(cage.ring(oval(8, (0.09, y, z), width, depth), color, _between("l_hip", "l_knee", calf)))
    cage.tube(*leg)
    cage.mirror()
    return cage.smoothed()


def _shoe() -> Surface:
    # It lies along Z, so a ring is: how far forward, half width, half height, height of the middle.
    outline = [
        (-0.064, 0.024, 0.036, 0.026), (-0.035, 0.039, 0.066, 0.040), (0.030, 0.042, 0.066, 0.040),
        (0.090, 0.049, 0.042, 0.024), (0.150, 0.050, 0.033, 0.019), (0.204, 0.032, 0.022, 0.014),
    ]  # fmt: skip
    upright = loft([(z, width, height, -y) for z, width, height, y in outline], sides=14, squareness=0.2)
    mesh = upright.turned(rotations.about((1.0, 0.0, 0.0), np.pi / 2)).moved((0.091, 0.0, 0.0))
    _, y, z = mesh.points_m.T
    y[:] = y.clip(min=0.0)  # The floor planes the sole flat.
    toes, calf = ramp(z, 0.11, 0.155), ramp(y, 0.07, 0.12) * 0.6
    colors = np.where(y[:, None] < 0.003, palette.SOLE, palette.WHITE)
    return painted(mesh, colors, {"l_knee": calf, "l_talocrural": 1 - toes - calf, "l_metatarsophalangeal_2": toes})


def _hand(color: Floats) -> Surface:
    """A ring of the palm goes along the back of the hand from the index finger, and returns along the palm."""
    cage, (x, _, z) = Cage(), center_m("l_radiocarpal")
    wrist = [
        cage.ring(oval(10, (x, y, z), width, depth, phase=0.5), color, _between("l_elbow", "l_radiocarpal", hand))
        for y, width, depth, hand in ((0.912, 0.019, 0.024, 0.0), (0.876, 0.017, 0.025, 0.55))
    ]
    gaps_z = np.array([0.025, 0.004, -0.0175, -0.038, -0.055])  # Beside and between the fingers.
    arch, fingers = np.array([0.85, 1.0, 1.05, 1.0, 0.8]), range(2, 6)
    # How much each finger has of each point of a ring.
    beside = np.array([[1, 0.5, 0, 0, 0], [0, 0.5, 0.5, 0, 0], [0, 0, 0.5, 0.5, 0], [0, 0, 0, 0.5, 1]])
    shares = dict(zip(fingers, np.hstack([beside, beside[:, ::-1]]), strict=True))
    palm = []
    for y, half_m, spread, bones, knuckles in (
        (0.852, 0.016, 0.74, 0, 0),
        (0.812, 0.0145, 0.97, 0.9, 0),
        (0.778, 0.012, 1.0, 0.6, 0.4),
    ):
        heights = y + np.array([0.002, 0.0, 0.0, 0.005, 0.012]) * (0.852 - y) / 0.074
        back, front = (
            np.column_stack([x + side * half_m * arch, heights, z + (gaps_z - z) * spread]) for side in (1, -1)
        )
        weights = {f"l_carpometacarpal_{finger}": bones * share for finger, share in shares.items()}
        weights |= {f"l_metacarpophalangeal_{finger}": knuckles * share for finger, share in shares.items()}
        palm.append(
            cage.ring(np.vstack([back, front[::-1]]), color, {**weights, "l_radiocarpal": 1 - bones - knuckles})
        )
    cage.tube(*wrist, palm[0])
    cage.bridge(palm[0], palm[1], range(9))
    cage.bridge(palm[1], palm[2])
    thumb = ["l_carpometacarpal_1", "l_metacarpophalangeal_1", "l_carpal_interphalangeal_1"]
    _digit(cage, [palm[0][0], palm[1][0], palm[1][9], palm[0][9]], thumb, 0.012, color, first_share=0.72)
    for at, radius_m in enumerate((0.0097, 0.0099, 0.0094, 0.0086)):
        joints = "metacarpophalangeal", "carpal_proximal_interphalangeal", "carpal_distal_interphalangeal"
        root = [palm[2][column] for column in (at, at + 1, 8 - at, 9 - at)]
        _digit(cage, root, [f"l_{joint}_{at + 2}" for joint in joints], radius_m, color, first_share=0.45)
    return cage.smoothed()


def _digit(cage: Cage, root: list[int], joints: list[str], radius_m: float, color: Floats, first_share: float) -> None:
    (first, second, third), (a, b, c) = joints, map(center_m, joints)
    stations = [
        (a + first_share * (b - a), 1.0, {first: 1.0}),
        (b, 1.02, _between(first, second, 0.5)),
        ((b + c) / 2, 0.92, {second: 1.0}),
        (c, 0.92, _between(second, third, 0.5)),
        (c + 0.35 * (c - b), 0.88, {third: 1.0}),
        (c + 0.68 * (c - b), 0.62, {third: 1.0}),
    ]
    heading = c - a if first.endswith("1") else -UP
    rings = [
        cage.ring(oval(4, at_m, girth * radius_m, girth * radius_m, heading=heading, phase=0.5), color, weights)
        for at_m, girth, weights in stations
    ]
    cage.tube(root, *rings)
    cage.quads.append(rings[-1][::-1])
