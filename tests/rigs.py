"""A dancer on rigs of many kinds. Its true positions come from scipy, with none of the product's code."""

import numpy as np
from scipy.spatial.transform import Rotation

FRAMES, RATE_HZ = 12, 30
LIMBS = ("hip", "knee"), ("knee", "talocrural"), ("shoulder", "elbow"), ("elbow", "radiocarpal")

# Each joint's parent and offset in metres, in a T-pose.
TRUNK = {
    "root": (None, (0, 0, 0)), "spine": ("root", (0, 0.1, 0)), "chest": ("spine", (0, 0.2, 0)),
    "neck": ("chest", (0, 0.24, 0)), "head": ("neck", (0, 0.12, 0)),
}  # fmt: skip
SIDE = {
    "hip": ("root", (0.09, -0.04, 0)), "knee": ("hip", (0, -0.42, 0)), "talocrural": ("knee", (0, -0.42, 0)),
    "ball": ("talocrural", (0, -0.055, 0.13)), "collar": ("chest", (0.03, 0.18, 0)),
    "shoulder": ("collar", (0.15, 0, 0)), "elbow": ("shoulder", (0.29, 0, 0)), "radiocarpal": ("elbow", (0.26, 0, 0)),
}  # fmt: skip
TREE = TRUNK | {
    f"{side}_{name}": (parent if parent in TRUNK else f"{side}_{parent}", (sign * x, y, z))
    for side, sign in (("r", -1), ("l", 1))
    for name, (parent, (x, y, z)) in SIDE.items()
}
# The trunk's names, then a side's. {L}, {l} and {Left} stand for the side.
STYLES = {
    "biovision": "Hips Chest Chest2 Neck Head {Left}Hip {Left}Knee {Left}Ankle {Left}Toe {Left}Collar {Left}Shoulder "
    "{Left}Elbow {Left}Wrist",
    "mixamo": "m:Hips m:Spine m:Spine1 m:Neck m:Head m:{Left}UpLeg m:{Left}Leg m:{Left}Foot m:{Left}ToeBase "
    "m:{Left}Shoulder m:{Left}Arm m:{Left}ForeArm m:{Left}Hand".replace("m:", "mixamorig:"),
    "poser": "hip abdomen chest neck head {l}Thigh {l}Shin {l}Foot {l}Toe {l}Collar {l}Shldr {l}ForeArm {l}Hand",
    "vrm": "J_Bip_C_Hips J_Bip_C_Spine J_Bip_C_Chest J_Bip_C_Neck J_Bip_C_Head J_Bip_{L}_UpperLeg J_Bip_{L}_LowerLeg "
    "J_Bip_{L}_Foot J_Bip_{L}_ToeBase J_Bip_{L}_Shoulder J_Bip_{L}_UpperArm J_Bip_{L}_LowerArm J_Bip_{L}_Hand",
    "unreal": "pelvis spine_01 spine_02 neck_01 head thigh_{l} calf_{l} foot_{l} ball_{l} clavicle_{l} upperarm_{l} "
    "lowerarm_{l} hand_{l}",
    "smpl": "Pelvis Spine1 Spine2 Neck Head {L}_Hip {L}_Knee {L}_Ankle {L}_Foot {L}_Collar {L}_Shoulder {L}_Elbow "
    "{L}_Wrist",
    "h-anim 1": "HumanoidRoot vl5 vt10 vc4 skullbase {l}_hip {l}_knee {l}_ankle {l}_midtarsal {l}_sternoclavicular "
    "{l}_shoulder {l}_elbow {l}_wrist",
}


def names_in(style):
    if style == "numbers":
        return {joint: f"n{number}" for number, joint in enumerate(TREE)}
    words = STYLES[style].split()
    sides = (word.format(L=side[0], l=side[0].lower(), Left=side) for side in ("Right", "Left") for word in words[5:])
    return dict(zip(TREE, [*words[:5], *sides], strict=True))


def dance():
    """The root's (frames, 3) places and each joint's local turns. It starts from the T-pose."""
    random, ramp = np.random.default_rng(1), np.linspace(0, 1, FRAMES)[:, None]
    turns = {joint: Rotation.from_rotvec(ramp * random.normal(0, 0.25, 3)) for joint in TREE}
    return (0, 0.955, 0) + ramp * (0.3, 0, 0.5), turns


def true_positions_m():
    root_m, local = dance()
    positions, turns = {"root": root_m}, {"root": local["root"]}
    for joint, (parent, offset) in list(TREE.items())[1:]:
        positions[joint], turns[joint] = positions[parent] + turns[parent].apply(offset), turns[parent] * local[joint]
    return positions


def error_m(motion):
    """The farthest that a limb joint is from the truth, once the floor's height is set aside."""
    truth, found = true_positions_m(), motion.joint_positions_m()
    names = [name for name in motion.skeleton.names if name in truth]
    errors = np.array([found[:, motion.skeleton.names.index(name)] - truth[name] for name in names])
    assert len(names) == 12
    return np.abs(errors - (0, errors[0, 0, 1], 0)).max()


def depth_first(joint="root"):
    return [joint, *(below for child in TREE if TREE[child][0] == joint for below in depth_first(child))]


def bvh_text(style="mixamo", orders=("ZXY",), per_meter=100, world=None, is_heap=False, moves_all=False):
    """`world` turns the whole file. In a heap, every bone lies along X at rest."""
    (root_m, local), names, world = dance(), names_in(style), world or Rotation.identity()
    frames = dict.fromkeys([*TREE, None], world.inv())  # Each joint's own axes.
    if is_heap:
        frames |= {up: Rotation.align_vectors([bone], [(1, 0, 0)])[0] for up, bone in TREE.values() if up}
        frames["root"] = frames["spine"] = frames["chest"] = Rotation.from_euler("z", 90, degrees=True)
    lines, columns = ["HIERARCHY"], []

    def write(joint):
        parent, offset = TREE[joint]
        order, offset = orders[len(lines) % len(orders)], frames[parent].inv().apply(offset) * per_meter
        channels = [f"{axis}rotation" for axis in order]
        if parent is None or moves_all:
            channels = ["Xposition", "Yposition", "Zposition", *channels]
            columns.append(np.tile(offset, (FRAMES, 1)) if parent else world.apply(root_m) * per_meter)
        columns.append(
            (frames[parent].inv() * local[joint] * frames[joint]).as_euler(order, True, suppress_warnings=True)
        )
        lines.extend([f"{'JOINT' if parent else 'ROOT'} {names[joint]}", "{", "OFFSET {:f} {:f} {:f}".format(*offset)])
        lines.append(f"CHANNELS {len(channels)} {' '.join(channels)}")
        children = [child for child in TREE if TREE[child][0] == joint]
        for child in children:
            write(child)
        tip = frames[joint].inv().apply(TREE[joint][1]) * per_meter / 2
        lines.extend(["}"] if children else ["End Site", "{", "OFFSET {:f} {:f} {:f}".format(*tip), "}", "}"])

    write("root")
    rows = (" ".join(f"{value:.6f}" for value in row) for row in np.hstack(columns))
    return "\n".join([*lines, "MOTION", f"Frames: {FRAMES}", f"Frame Time: {1 / RATE_HZ:.6f}", *rows, ""])
