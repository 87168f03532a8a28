"""The smooth body: sweater, trousers, shoes, neck and hands. Every number is metres on our standard figure."""

from collections.abc import Iterator

import numpy as np

from humanoid import rotations
from humanoid.arrays import Floats
from humanoid.easing import ramp
from humanoid.mannequin import palette
from humanoid.mannequin.cage import Cage, oval
from humanoid.mannequin.mesh import UP, center_m, ellipsoid, loft
from humanoid.mannequin.surface import SPINE, Surface, Weights, merged, painted

_LEFT_HALF = range(6)  # Of the twelve columns of the trunk, counted from the front.
_ARMHOLE = 2, 3


def skin() -> Surface:
    left = merged([_hand(), _shoe(), *_cores()])
    return merged([_sweater(), _trousers(), _neck(), left.with_mirror_image()])


def _between(first: str, second: str, share: Floats | float) -> Weights:
    return {first: 1 - share, second: share}


def _cores() -> Iterator[Surface]:
    """Blended skin thins at a deep bend. These balls lie just under it at rest, and hold its volume there."""
    for joint, radius_m, color in (
        ("l_elbow", 0.034, palette.SWEATER),
        ("l_hip", 0.069, palette.TROUSERS),
        ("l_knee", 0.048, palette.TROUSERS),
    ):
        yield painted(ellipsoid(radius_m, sides=14).moved(center_m(joint)), color, {joint: 1.0})


def _sweater() -> Surface:
    cage, body, rib = Cage(), palette.SWEATER, palette.RIBBING
    # Height, half width, half depth, Z of the middle, colour, and how much the side follows the shoulder blade.
    levels = [
        (1.480, 0.040, 0.042, -0.014, rib, 0.0), (1.508, 0.052, 0.054, -0.012, rib, 0.0),
        (1.502, 0.062, 0.063, -0.013, rib, 0.0), (1.493, 0.076, 0.068, -0.016, body, 0.1),
        (1.470, 0.134, 0.080, -0.018, body, 0.9), (1.400, 0.160, 0.106, -0.006, body, 0.7),
        (1.325, 0.150, 0.118, 0.002, body, 0.2), (1.255, 0.146, 0.112, 0.003, body, 0.0),
        (1.175, 0.136, 0.099, 0.002, body, 0.0), (1.100, 0.134, 0.095, 0.000, body, 0.0),
        (1.035, 0.148, 0.102, -0.004, body, 0.0), (1.010, 0.154, 0.106, -0.006, body, 0.0),
        (1.004, 0.153, 0.105, -0.006, rib, 0.0), (0.976, 0.158, 0.108, -0.007, rib, 0.0),
        (0.974, 0.135, 0.088, -0.007, rib, 0.0),
    ]  # fmt: skip
    rings = []
    for y, width, depth, z, color, shrug in levels:
        points_m = oval(12, (0.0, y, z), width, depth, squareness=0.16 * (y < 1.48))
        if y > 1.47:
            points_m[:, 1] -= 0.16 * (points_m[:, 2] - z)  # The neckline is lower in front.
        outwards = ramp(points_m[:, 0], 0.02, 0.15)
        arm = 0.08 * ramp(points_m[:, 0], 0.10, 0.15) * (shrug > 0.15)
        blade = shrug * outwards * (1 - arm)
        rings.append(
            cage.ring(points_m, color, {SPINE: 1 - blade - arm, "l_acromioclavicular": blade, "l_shoulder": arm})
        )
    for at in range(len(rings) - 1):
        cage.bridge(rings[at], rings[at + 1], [c for c in _LEFT_HALF if at not in (4, 5) or c not in _ARMHOLE])
    top, middle, bottom = rings[4:7]
    _shoulder(cage, [middle[2], *top[2:5], middle[4], *bottom[4:1:-1]])
    _sleeve(cage)
    cage.mirror()
    return cage.smoothed()


def _shoulder(cage: Cage, armhole: list[int]) -> None:
    """The sweater's body ends in a dome around the joint. The sleeve turns inside it, so no twist can pinch either."""
    rings, z = [armhole], center_m("l_shoulder")[2]
    for x, y, height, depth in (0.180, 1.409, 0.060, 0.062), (0.220, 1.411, 0.046, 0.050), (0.236, 1.410, 0.0, 0.0):
        points_m = oval(8, (x, y, z), height, depth, heading=np.array([1.0, 0.0, 0.0]))
        rings.append(cage.ring(points_m, palette.SWEATER, _between("l_acromioclavicular", "l_shoulder", 0.2)))
    cage.tube(*rings)


def _sleeve(cage: Cage) -> None:
    x, _, z = center_m("l_shoulder")
    cap = (1.452, 0.0, 0.0), (1.447, 0.032, 0.036), (1.412, 0.050, 0.054), (1.360, 0.052, 0.056)
    rings = [
        cage.ring(oval(8, (x, y, z), width, depth), palette.SWEATER, {"l_shoulder": 1.0}) for y, width, depth in cap
    ]
    # Height, half width, half depth, and the share of the forearm.
    for y, width, depth, forearm in (
        (1.280, 0.047, 0.052, 0.0), (1.205, 0.043, 0.046, 0.0), (1.152, 0.040, 0.042, 0.04), (1.130, 0.040, 0.042, 0.5),
        (1.108, 0.040, 0.042, 0.96), (1.055, 0.041, 0.044, 1.0), (0.975, 0.034, 0.037, 1.0), (0.930, 0.029, 0.033, 1.0),
    ):  # fmt: skip
        points_m = oval(8, (x, y, z), width, depth)
        rings.append(cage.ring(points_m, palette.SWEATER, _between("l_shoulder", "l_elbow", forearm)))
    for y, width, depth in (0.924, 0.026, 0.030), (0.896, 0.025, 0.030), (0.897, 0.014, 0.018):
        rings.append(cage.ring(oval(8, (x, y, z), width, depth), palette.RIBBING, {"l_elbow": 1.0}))
    cage.tube(*rings)


def _trousers() -> Surface:
    cage, color, rings = Cage(), palette.TROUSERS, []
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


def _neck() -> Surface:
    cage = Cage()
    levels = (
        (1.610, 0.050, -0.006, 1.0),
        (1.565, 0.044, -0.004, 0.7),
        (1.520, 0.043, -0.009, 0.1),
        (1.465, 0.046, -0.014, 0),
    )
    cage.tube(
        *(
            cage.ring(oval(8, (0.0, y, z), radius, 1.05 * radius), palette.MAPLE, _between(SPINE, "skullbase", head))
            for y, radius, z, head in levels
        )
    )
    return cage.smoothed()


def _hand() -> Surface:
    """A ring of the palm goes along the back of the hand from the index finger, and returns along the palm."""
    cage, color, (x, _, z) = Cage(), palette.MAPLE, center_m("l_radiocarpal")
    wrist = [
        cage.ring(oval(10, (x, y, z), width, depth, phase=0.5), color, _between("l_elbow", "l_radiocarpal", hand))
        for y, width, depth, hand in ((0.912, 0.019, 0.024, 0.0), (0.876, 0.017, 0.025, 0.55))
    ]
    gaps_z = np.array([0.028, 0.004, -0.0175, -0.038, -0.058])  # Beside and between the fingers.
    arch, fingers = np.array([0.85, 1.0, 1.05, 1.0, 0.8]), range(2, 6)
    # How much each finger has of each point of a ring.
    beside = np.array([[1, 0.5, 0, 0, 0], [0, 0.5, 0.5, 0, 0], [0, 0, 0.5, 0.5, 0], [0, 0, 0, 0.5, 1]])
    shares = dict(zip(fingers, np.hstack([beside, beside[:, ::-1]]), strict=True))
    palm = []
    for y, half_m, spread, bones, knuckles in (
        (0.852, 0.019, 0.82, 0, 0),
        (0.812, 0.017, 1.0, 0.9, 0),
        (0.778, 0.0135, 1.0, 0.6, 0.4),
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
    _digit(cage, [palm[0][0], palm[1][0], palm[1][9], palm[0][9]], thumb, 0.0132, first_share=0.72)
    for at, radius_m in enumerate((0.0105, 0.0107, 0.0102, 0.0093)):
        joints = "metacarpophalangeal", "carpal_proximal_interphalangeal", "carpal_distal_interphalangeal"
        root = [palm[2][column] for column in (at, at + 1, 8 - at, 9 - at)]
        _digit(cage, root, [f"l_{joint}_{at + 2}" for joint in joints], radius_m, first_share=0.45)
    return cage.smoothed()


def _digit(cage: Cage, root: list[int], joints: list[str], radius_m: float, first_share: float) -> None:
    (first, second, third), (a, b, c) = joints, map(center_m, joints)
    stations = [
        (a + first_share * (b - a), 1.0, {first: 1.0}),
        (b, 1.02, _between(first, second, 0.5)),
        ((b + c) / 2, 0.92, {second: 1.0}),
        (c, 0.92, _between(second, third, 0.5)),
        (c + 0.55 * (c - b), 0.88, {third: 1.0}),
        (c + 0.98 * (c - b), 0.62, {third: 1.0}),
    ]
    heading = c - a if first.endswith("1") else -UP
    rings = [
        cage.ring(oval(4, at_m, girth * radius_m, girth * radius_m, heading=heading, phase=0.5), palette.MAPLE, weights)
        for at_m, girth, weights in stations
    ]
    cage.tube(root, *rings)
    cage.quads.append(rings[-1][::-1])
