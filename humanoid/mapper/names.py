"""What the names of common rigs mean. One word can mean two joints, so each is read by its place in the limb."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from humanoid.mapper.tree import Tree
from humanoid.synonyms import rig_words

_POINTS = {"talocrural": "ankle", "ball": "toe", "shoulder": "arm", "radiocarpal": "wrist", "palm": "hand"}
WORDS = {part: rig_words(_POINTS.get(part, part)) for part in ("hip", "knee", "elbow", *_POINTS)}
WORDS["skullbase"] = rig_words("head")
# Each limb's middle joint, then the ones above and below it.
LIMBS = ("knee", "hip", "talocrural"), ("elbow", "shoulder", "radiocarpal")
_DIGITS = {"thumb": 1, "index": 2, "mid": 3, "ring": 4, "pinky": 5, "pinkie": 5, "little": 5}
_SIDES = {"l": "l", "left": "l", "lft": "l", "r": "r", "right": "r", "rt": "r", "rgt": "r"}
_NOISE = {"mixamorig", "bip", "def", "org", "j", "c", "cc", "b", "bn", "jnt", "bone", "bend", "character", "skel"}
_KNOWN = {word for words in WORDS.values() for word in words}


class Meaning(NamedTuple):
    side: str  # "l", "r" or "".
    word: str  # The rest of the name in lower case, without numbers or an exporter's prefix.


@lru_cache(maxsize=4096)
def meaning(name: str) -> Meaning:
    own = re.sub(r"(?i)^cc_base_", "", re.split("[:|]", name)[-1])
    words = [word.lower() for word in re.findall("[A-Z]+(?![a-z])|[A-Z]?[a-z]+", own)]
    side = next((_SIDES[word] for word in words if word in _SIDES), "")
    word = "".join(word for word in words if word not in _SIDES and word not in _NOISE)
    if not side and word not in _KNOWN:  # As in lfemur and LEFTUPLEG.
        for prefix, its_side in _SIDES.items():
            if word.startswith(prefix) and word[len(prefix) :] in _KNOWN:
                return Meaning(its_side, word[len(prefix) :])
    return Meaning(side, word)


def named(tree: Tree, part: str, side: str, among: Iterable[int]) -> int | None:
    """The first of `among` with the likeliest name for `part`."""
    meanings = [(meaning(tree.names[joint]), joint) for joint in among]
    return next((joint for word in WORDS[part] for found, joint in meanings if found == (side, word)), None)


def limbs_by_name(tree: Tree) -> dict[str, int]:
    """Hips, knees, ankles, shoulders, elbows and wrists."""
    found: dict[str, int] = {}
    for middle, upper, lower in LIMBS:
        for side in "lr":
            others = list(range(len(tree.names)))
            # A name may come twice: on a thigh and a shin both called "leg", or on an animator's control.
            while (bend := named(tree, middle, side, others)) is not None:
                others.remove(bend)
                start, end = (
                    named(tree, upper, side, tree.lineage(bend)[:-1]),
                    named(tree, lower, side, tree.below(bend)),
                )
                if start is not None:
                    found |= {f"{side}_{upper}": start, f"{side}_{middle}": bend}
                    found |= {} if end is None else {f"{side}_{lower}": end}
                    break
    return found


def digit_by_name(name: str) -> int | None:
    """1 for the thumb to 5 for the little finger."""
    if biped := re.search(r"(?i)[ _][lr][ _]finger([0-4])\d?$", name):
        return int(biped[1]) + 1
    word = meaning(name).word
    return next((number for digit, number in _DIGITS.items() if digit in word), None)


def is_end(name: str) -> bool:
    """Whether it only marks where a bone ends."""
    return not name or meaning(name).word.endswith(("end", "nub", "tip", "endsite"))
