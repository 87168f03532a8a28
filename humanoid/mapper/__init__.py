"""Which joint of a foreign skeleton is which of H-Anim's.

Names or, failing them, the tree's shape give the limbs. The pelvis, spine and collar bones are what joins those.
"""

from itertools import accumulate, takewhile

from humanoid.joints import BALL, JOINTS, SIDES, standard_name
from humanoid.mapper.digits import fingers
from humanoid.mapper.names import is_end, limbs_by_name, meaning, named
from humanoid.mapper.shape import limbs_by_shape
from humanoid.mapper.tree import Tree

__all__ = ["Tree", "match_joints"]

_LIMB_JOINTS = 12
_VERTEBRAE = [name for name in JOINTS if name.startswith("v")]
_PELVIS_WORDS = "hips", "hip", "pelvis"
_BACK_WORDS = "spine", "chest", "upperchest", "abdomen", "thorax", "torso", "lowerback", "upperback"
_NECK_SHARE = 0.85  # Of the way from the pelvis to the head.


def match_joints(tree: Tree) -> tuple[dict[str, int], bool]:
    """The joint that each H-Anim name was found at, and whether the tree's shape had to stand in for names."""
    standard = {standard_name(name): joint for joint, name in reversed(list(enumerate(tree.names)))}
    found = {name: joint for name, joint in reversed(standard.items()) if name}
    if "humanoid_root" in found or sum(name in _VERTEBRAE or name == "skullbase" for name in found) > 1:
        return {"humanoid_root": 0} | found if 0 not in found.values() else found, False
    by_name = limbs_by_name(tree)
    found = dict(by_name)
    if len(found) < _LIMB_JOINTS:
        by_shape = limbs_by_shape(tree)
        for name, joint in by_shape.items():
            if name not in found and joint not in found.values():
                found[name] = joint
    is_by_shape = any(tree.names[joint] for name, joint in found.items() if name not in by_name)
    for side in SIDES:
        if (wrist := found.get(f"{side}_radiocarpal")) is not None:
            found |= fingers(tree, side, wrist)
        if (ankle := found.get(f"{side}_talocrural")) is not None:
            ball = named(tree, "ball", side, tree.below(ankle))
            toes = [joint for joint in tree.longest_chain(ankle)[1:2] if not is_end(tree.names[joint])]
            found |= {f"{side}_{BALL}": joint for joint in (toes if ball is None else [ball])}
    for name, joint in _trunk(tree, found).items():
        if joint not in found.values():
            found[name] = joint
    return {name: joint for name, joint in found.items() if tree.names[joint]}, is_by_shape


def _trunk(tree: Tree, limbs: dict[str, int]) -> dict[str, int]:
    hips, shoulders = ([limbs[n] for side in SIDES if (n := f"{side}_{part}") in limbs] for part in ("hip", "shoulder"))
    head = named(tree, "skullbase", "", range(len(tree.names)))
    if not (hips or shoulders):
        return _spine_alone(tree, head)
    if (root := tree.fork(*hips, *shoulders, *([] if head is None else [head]))) is None:
        return {}
    pelvis = tree.fork(*hips) if len(hips) == 2 else root
    if not hips:
        pelvis = root = next((j for j in tree.lineage(root) if meaning(tree.names[j]).word in _PELVIS_WORDS), 0)
    found = {"humanoid_root": root}
    if pelvis is not None and pelvis != root:
        is_on_floor = tree.distance(root, pelvis) > 2 * tree.distance(*hips)
        found["humanoid_root" if is_on_floor else "sacroiliac"] = pelvis
    chest = tree.fork(*shoulders, *([] if head is None else [head])) if shoulders else None
    if chest is None:
        return _spine_alone(tree, head) | found
    if chest in shoulders:  # A lone arm, with no head to branch from.
        chest = next((j for j in reversed(tree.between(root, chest)) if not meaning(tree.names[j]).side), root)
    for side in SIDES:
        girdle = tree.between(chest, limbs.get(f"{side}_shoulder", chest))
        girdle = [joint for joint in girdle if meaning(tree.names[joint]).side == side] or girdle
        found |= dict(zip((f"{side}_sternoclavicular", f"{side}_acromioclavicular"), girdle[-2:], strict=False))
    head = _head_by_shape(tree, chest, shoulders) if head is None else head
    return _with_spine(tree, found, root, chest, head)


def _spine_alone(tree: Tree, head: int | None) -> dict[str, int]:
    """With no arms to mark the chest, names must tell the back from the neck."""
    words = [meaning(name).word for name in tree.names]
    tops = [joint for joint, word in enumerate(words) if word in _BACK_WORDS or word == "neck"]
    if head is None and not tops:
        return {}
    line = tree.lineage(tops[-1] if head is None else head)
    root = next((joint for joint in line if words[joint] in _PELVIS_WORDS), line[0])
    if root == line[-1]:
        return {}
    back = takewhile(lambda joint: joint != head and "neck" not in words[joint], line[line.index(root) + 1 :])
    chest = [root, *back][-1] if head is not None else line[-1]
    return _with_spine(tree, {"humanoid_root": root}, root, chest, head)


def _with_spine(tree: Tree, found: dict[str, int], root: int, chest: int, head: int | None) -> dict[str, int]:
    back = [*tree.between(root, chest), chest] if chest != root else []
    neck = [] if head is None else tree.between(chest, head)
    line = [root, *back, *neck, *([] if head is None else [head])]
    along = list(accumulate(tree.distance(*bone) for bone in zip([found["humanoid_root"], *line], line, strict=False)))
    whole = (along[-1] if head is not None else along[-1] / _NECK_SHARE) or 1.0
    shares = {joint: way / whole for joint, way in zip(line, along, strict=True)}
    first_of_neck = _VERTEBRAE.index("vc7")
    found |= _vertebrae(back, shares, _VERTEBRAE[:first_of_neck], follows_heights=True)
    found |= _vertebrae(neck, shares, _VERTEBRAE[first_of_neck:], follows_heights=False)
    if head is not None:
        found["skullbase"] = head
        meanings = {joint: meaning(tree.names[joint]) for joint in tree.below(head)}
        for joint, (side, word) in meanings.items():
            if word in ("eye", "faceeye", "adjfaceeye") and side:
                found.setdefault(f"{side}_eyeball_joint", joint)
            # Where the jaw has sides, as in Rigify's face, each bone is only a stretch of its edge.
            elif word in ("jaw", "lowerjaw") and ("l", word) not in meanings.values():
                found.setdefault("temporomandibular", joint)
    return found


def _head_by_shape(tree: Tree, chest: int, shoulders: list[int]) -> int | None:
    """The last joint of the chest's third branch, before it ends or divides."""
    arms = {joint for shoulder in shoulders for joint in tree.lineage(shoulder)}
    branches = [child for child in tree.children[chest] if child not in arms]
    head = None
    for joint in tree.longest_chain(max(branches, key=tree.reaches.__getitem__)) if branches else ():
        head = head if is_end(tree.names[joint]) else joint
        if len(tree.children[joint]) > 1:
            break
    return head


def _vertebrae(
    joints: list[int], shares: dict[int, float], names: list[str], *, follows_heights: bool
) -> dict[str, int]:
    """In order, each joint takes the vertebra nearest its share of the way up. Those of LOA 2 serve if they can."""
    usual = [name for name in names if JOINTS[name].loa <= 2]
    free = usual if len(joints) <= len(usual) else names
    if not follows_heights or len(joints) > len(free):
        return dict(zip(free, joints[-len(free) :], strict=False))
    low_m, high_m = (JOINTS[name].center_m[1] for name in ("humanoid_root", "skullbase"))
    found = {}
    for place, joint in enumerate(joints):
        height_m = low_m + shares[joint] * (high_m - low_m)
        choices = free[: len(free) - (len(joints) - 1 - place)]
        name = min(choices, key=lambda name: abs(JOINTS[name].center_m[1] - height_m))
        found[name], free = joint, free[free.index(name) + 1 :]
    return found
