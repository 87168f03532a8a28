"""The 146 joints of H-Anim 2: names, hierarchy, levels of articulation (LOA), and where ours rest.

The standard publishes centres for only some joints, and those are asymmetric and bend the knee. The centres here are
our own: a symmetric adult of `STANDARD_HEIGHT_M` with straight limbs.
"""

import re
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

STANDARD_HEIGHT_M = 1.75
SIDES = {"l": 1.0, "r": -1.0}  # The sign of X on each side.

BALL = "metatarsophalangeal_2"  # Of a foot, without its side.

# The left limb and the right, each as its base, its hinge and its end.
Limb = tuple[str, str, str]
LEGS: list[Limb] = [(f"{side}_hip", f"{side}_knee", f"{side}_talocrural") for side in SIDES]
ARMS: list[Limb] = [(f"{side}_shoulder", f"{side}_elbow", f"{side}_radiocarpal") for side in SIDES]
LIMB_BONES = {start: end for limb in LEGS + ARMS for start, end in pairwise(limb)}

Center = tuple[float, float, float]


class StandardJoint(NamedTuple):
    name: str
    parent: str | None  # At LOA 4. At a lower level, the parent is the nearest ancestor that the level has.
    loa: int  # The lowest level that has this joint.
    segment: str
    center_m: Center


# A link of a chain: joint, LOA, segment, centre. Paired links are given for the left side, without the prefix.
_Link = tuple[str, int, str, Center]


def _chain(parent: str, links: list[_Link], side: str = "") -> Iterator[StandardJoint]:
    prefix, sign = (f"{side}_", SIDES[side]) if side else ("", 1.0)
    for name, loa, segment, (x, y, z) in links:
        yield StandardJoint(prefix + name, parent, loa, prefix + segment, (sign * x, y, z))
        parent = prefix + name


def _toe(number: int, x: float, ball_z: float, length: float) -> list[_Link]:
    low, mid = (1, 2) if number == 2 else (4, 4)  # Below LOA 4 the second toe stands for the whole forefoot.
    links: list[_Link] = [
        (f"tarsometatarsal_{number}", mid, f"metatarsal_{number}", (x, 0.040, 0.065)),
        (f"metatarsophalangeal_{number}", low, f"tarsal_proximal_phalanx_{number}", (x, 0.020, ball_z)),
    ]
    second, third = (x, 0.016, ball_z + 0.45 * length), (x, 0.012, ball_z + 0.72 * length)
    if number == 1:
        return [*links, ("tarsal_interphalangeal_1", 4, "tarsal_distal_phalanx_1", second)]
    return [
        *links,
        (f"tarsal_proximal_interphalangeal_{number}", 4, f"tarsal_middle_phalanx_{number}", second),
        (f"tarsal_distal_interphalangeal_{number}", mid, f"tarsal_distal_phalanx_{number}", third),
    ]


def _leg(side: str) -> Iterator[StandardJoint]:
    ankle, navicular, cuboid = (f"{side}_{n}" for n in ("talocrural", "talocalcaneonavicular", "transversetarsal"))
    limb: list[_Link] = [
        ("hip", 1, "thigh", (0.09, 0.915, 0.0)),
        ("knee", 1, "calf", (0.09, 0.495, 0.0)),
        ("talocrural", 1, "talus", (0.09, 0.075, 0.0)),
        ("talocalcaneonavicular", 4, "navicular", (0.085, 0.060, 0.025)),
    ]
    yield from _chain("sacroiliac", limb, side)
    for number, x, ball_z, length in (1, 0.066, 0.135, 0.065), (2, 0.090, 0.135, 0.062), (3, 0.104, 0.131, 0.057):
        cuneiform: _Link = (f"cuneonavicular_{number}", 4, f"cuneiform_{number}", (x, 0.050, 0.045))
        yield from _chain(navicular, [cuneiform, *_toe(number, x, ball_z, length)], side)
    heel: list[_Link] = [
        ("calcaneocuboid", 4, "calcaneus", (0.100, 0.040, 0.005)),
        ("transversetarsal", 4, "cuboid", (0.112, 0.036, 0.035)),
    ]
    yield from _chain(ankle, heel, side)
    for number, x, ball_z, length in (4, 0.117, 0.125, 0.052), (5, 0.129, 0.117, 0.046):
        yield from _chain(cuboid, _toe(number, x, ball_z, length), side)


# Vertebra: LOA, height, depth.
_VERTEBRAE = {
    "l5": (1, 1.010, -0.020), "l4": (3, 1.045, -0.015), "l3": (2, 1.080, -0.013), "l2": (3, 1.115, -0.015),
    "l1": (2, 1.150, -0.020), "t12": (3, 1.183, -0.026), "t11": (3, 1.214, -0.032), "t10": (2, 1.244, -0.037),
    "t9": (3, 1.273, -0.041), "t8": (3, 1.301, -0.044), "t7": (3, 1.328, -0.045), "t6": (2, 1.354, -0.045),
    "t5": (3, 1.379, -0.043), "t4": (3, 1.403, -0.040), "t3": (3, 1.426, -0.036), "t2": (3, 1.448, -0.031),
    "t1": (2, 1.470, -0.026), "c7": (3, 1.490, -0.021), "c6": (3, 1.507, -0.016), "c5": (3, 1.524, -0.012),
    "c4": (2, 1.541, -0.009), "c3": (3, 1.558, -0.006), "c2": (2, 1.575, -0.004), "c1": (3, 1.592, -0.002),
}  # fmt: skip


def _trunk() -> Iterator[StandardJoint]:
    spine: list[_Link] = [(f"v{name}", loa, name, (0.0, y, z)) for name, (loa, y, z) in _VERTEBRAE.items()]
    yield from _chain("humanoid_root", [*spine, ("skullbase", 1, "skull", (0.0, 1.605, 0.0))])
    for part, y, z in ("eyelid", 1.607, 0.054), ("eyeball", 1.612, 0.054), ("eyebrow", 1.648, 0.060):
        for side in SIDES:
            yield from _chain("skullbase", [(f"{part}_joint", 3, part, (0.043, y, z))], side)
    yield StandardJoint("temporomandibular", "skullbase", 3, "jaw", (0.0, 1.570, 0.020))


_ARM_X = 0.19


def _finger(number: int, z: float, knuckle_y: float, length: float) -> list[_Link]:
    x, middle_y, distal_y = _ARM_X, knuckle_y - 0.46 * length, knuckle_y - 0.74 * length
    return [
        (f"carpometacarpal_{number}", 2, f"metacarpal_{number}", (x, 0.845, 0.55 * z)),
        (f"metacarpophalangeal_{number}", 2, f"carpal_proximal_phalanx_{number}", (x, knuckle_y, z)),
        (f"carpal_proximal_interphalangeal_{number}", 2, f"carpal_middle_phalanx_{number}", (x, middle_y, z)),
        (f"carpal_distal_interphalangeal_{number}", 2, f"carpal_distal_phalanx_{number}", (x, distal_y, z)),
    ]


def _arm(side: str) -> Iterator[StandardJoint]:
    wrist = f"{side}_radiocarpal"
    limb: list[_Link] = [
        ("sternoclavicular", 2, "clavicle", (0.025, 1.445, 0.0)),
        ("acromioclavicular", 2, "scapula", (0.150, 1.455, -0.015)),
        ("shoulder", 1, "upperarm", (_ARM_X, 1.425, -0.015)),
        ("elbow", 1, "forearm", (_ARM_X, 1.130, -0.015)),
        ("radiocarpal", 1, "carpal", (_ARM_X, 0.875, -0.015)),
    ]
    thumb: list[_Link] = [
        ("midcarpal_1", 4, "trapezium", (_ARM_X - 0.002, 0.863, -0.002)),
        ("carpometacarpal_1", 2, "metacarpal_1", (_ARM_X - 0.006, 0.850, 0.008)),
        ("metacarpophalangeal_1", 2, "carpal_proximal_phalanx_1", (_ARM_X - 0.012, 0.816, 0.036)),
        ("carpal_interphalangeal_1", 2, "carpal_distal_phalanx_1", (_ARM_X - 0.016, 0.789, 0.054)),
    ]
    yield from _chain("vt1", limb, side)
    yield from _chain(wrist, thumb, side)
    index: _Link = ("midcarpal_2", 4, "trapezoid", (_ARM_X, 0.860, -0.007))
    yield from _chain(wrist, [index, *_finger(2, 0.015, 0.782, 0.090)], side)
    middle: _Link = ("midcarpal_3", 4, "capitate", (_ARM_X, 0.860, -0.015))
    yield from _chain(wrist, [middle, *_finger(3, -0.007, 0.780, 0.098)], side)
    yield from _chain(wrist, [("midcarpal_4_5", 4, "hamate", (_ARM_X, 0.860, -0.027))], side)
    yield from _chain(f"{side}_midcarpal_4_5", _finger(4, -0.028, 0.784, 0.092), side)
    yield from _chain(f"{side}_midcarpal_4_5", _finger(5, -0.047, 0.791, 0.074), side)


# In the standard's order, in which a parent always comes before its children.
JOINTS: dict[str, StandardJoint] = {
    joint.name: joint
    for joint in (
        StandardJoint("humanoid_root", None, 0, "sacrum", (0.0, 0.915, 0.0)),
        StandardJoint("sacroiliac", "humanoid_root", 1, "pelvis", (0.0, 0.945, -0.010)),
        *_leg("l"),
        *_leg("r"),
        *_trunk(),
        *_arm("l"),
        *_arm("r"),
    )
}

SPINE = ["humanoid_root", *(name for name in JOINTS if name.startswith("v")), "skullbase"]


def ancestors(name: str) -> Iterator[str]:
    """From a joint's parent up to the root."""
    while parent := JOINTS[name].parent:
        yield (name := parent)


def opposite(name: str) -> str:
    """The same joint or point on the other side of the body; a name on the midline is its own opposite."""
    return {"l_": "r_", "r_": "l_"}.get(name[:2], name[:2]) + name[2:]


SEGMENTS: dict[str, StandardJoint] = {joint.segment: joint for joint in JOINTS.values()}


def _older_names() -> Iterator[tuple[str, str]]:
    """The paired joints that H-Anim 1, or a draft of H-Anim 2, called otherwise."""
    yield from {
        "ankle": "talocrural", "subtalar": "tarsometatarsal_2", "midtarsal": "metatarsophalangeal_2",
        "metatarsal": "tarsal_distal_interphalangeal_2", "wrist": "radiocarpal", "thumb1": "carpometacarpal_1",
        "thumb2": "metacarpophalangeal_1", "thumb3": "carpal_interphalangeal_1",
        "talocalcaneal": "talocalcaneonavicular", "calcaneuscuboid": "calcaneocuboid",
        "tarsal_distal_interphalangeal_1": "tarsal_interphalangeal_1",
    }.items()  # fmt: skip
    finger = (
        "carpometacarpal",
        "metacarpophalangeal",
        "carpal_proximal_interphalangeal",
        "carpal_distal_interphalangeal",
    )
    for number, digit in enumerate(("index", "middle", "ring", "pinky"), start=2):
        yield from ((f"{digit}{place}", f"{joint}_{number}") for place, joint in enumerate(finger))
    toe = "tarsometatarsal", "metatarsophalangeal", "tarsal_proximal_interphalangeal", "tarsal_distal_interphalangeal"
    yield from ((joint, f"{joint}_2") for joint in (*finger, *toe, "cuneonavicular"))


def _older_segment_names() -> Iterator[tuple[str, str]]:
    yield from {
        "hindfoot": "talus", "midproximal": "metatarsal_2", "middistal": "tarsal_proximal_phalanx_2",
        "forefoot": "tarsal_distal_phalanx_2", "hand": "carpal", "calcaneum": "calcaneus", "cuneiform": "cuneiform_2",
        "metatarsal": "metatarsal_2",
    }.items()  # fmt: skip
    for number, digit in enumerate(("thumb", "index", "middle", "ring", "pinky"), start=1):
        yield f"{digit}_metacarpal", f"metacarpal_{number}"
        for place in ("proximal", "distal") if number == 1 else ("proximal", "middle", "distal"):
            yield f"{digit}_{place}", f"carpal_{place}_phalanx_{number}"
    for place in "proximal", "middle", "distal":
        yield from ((f"{bone}_{place}_phalanx", f"{bone}_{place}_phalanx_2") for bone in ("carpal", "tarsal"))


def on_both_sides(pairs: Iterator[tuple[str, str]]) -> dict[str, str]:
    return {f"{side}_{old}": f"{side}_{new}" for old, new in pairs for side in SIDES}


# Every name that some version of the standard gives, exactly as it is spelt, with today's.
JOINT_NAMES = {**{name: name for name in JOINTS}, **on_both_sides(_older_names()), "HumanoidRoot": "humanoid_root"}
SEGMENT_NAMES = {**{name: name for name in SEGMENTS}, **on_both_sides(_older_segment_names()), "head": "skull"}
_LOWER_JOINT_NAMES = {old.lower(): new for old, new in JOINT_NAMES.items()}
_MAX_WORDS = 6  # In any name of the standard.


def standard_name(name: str) -> str | None:
    """The H-Anim 2 name of an H-Anim 1 or 2 joint, whatever its DEF prefix and letter case."""
    return _by_ending(name, _LOWER_JOINT_NAMES)


def standard_segment_name(name: str) -> str | None:
    return _by_ending(name, SEGMENT_NAMES)


def _by_ending(name: str, names: Mapping[str, str]) -> str | None:
    words = re.findall(r"[a-z0-9]+", name.lower())[-_MAX_WORDS:]
    return next((names[ending] for at in range(len(words)) if (ending := "_".join(words[at:])) in names), None)
