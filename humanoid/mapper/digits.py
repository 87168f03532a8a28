"""The fingers of a foreign hand."""

import re

from humanoid.mapper.names import digit_by_name, is_end
from humanoid.mapper.tree import Tree

_THUMB = "carpometacarpal", "metacarpophalangeal", "carpal_interphalangeal"
_FINGER = "carpometacarpal", "metacarpophalangeal", "carpal_proximal_interphalangeal", "carpal_distal_interphalangeal"


def fingers(tree: Tree, side: str, wrist: int) -> dict[str, int]:
    chains: dict[int, list[int]] = {}
    for joint in tree.below(wrist):
        if not is_end(tree.names[joint]) and (number := digit_by_name(tree.names[joint])):
            chain = chains.setdefault(number, [])
            if not chain or chain[-1] in tree.lineage(joint):
                chain.append(joint)
    found: dict[str, int] = {}
    for number, chain in (chains or _by_shape(tree, wrist)).items():
        if len(chain) > 1:  # A single joint, as in CMU's takes, stands for no finger in particular.
            parts = _THUMB if number == 1 else _FINGER if _has_metacarpal(tree, wrist, chain) else _FINGER[1:]
            found |= {f"{side}_{part}_{number}": joint for part, joint in zip(parts, chain, strict=False)}
    return found


def _has_metacarpal(tree: Tree, wrist: int, chain: list[int]) -> bool:
    """A fourth joint is either in the palm or the finger's tip. One in the palm is far from the next."""
    if re.search("(?i)metacarpal|inhand", tree.names[chain[0]]):
        return True
    return len(chain) > 3 and tree.distance(chain[0], chain[1]) > tree.distance(wrist, chain[0])


def _by_shape(tree: Tree, wrist: int) -> dict[int, list[int]]:
    """Of five chains, the thumb ends nearest the wrist's side of the palm, and the others follow in a row."""
    palm = next((joint for joint in [wrist, *tree.below(wrist)] if len(tree.children[joint]) == 5), None)
    if palm is None:
        return {}
    chains = [[joint for joint in tree.longest_chain(child) if tree.names[joint]] for child in tree.children[palm]]
    if min(map(len, chains)) < 2:
        return {}
    knuckles = [chain[1] if _has_metacarpal(tree, wrist, chain) else chain[0] for chain in chains]
    thumb = min(knuckles, key=lambda knuckle: tree.distance(wrist, knuckle))
    beside_thumb = tree.longest_chain(thumb)[1]
    row = sorted(knuckles, key=lambda knuckle: -1.0 if knuckle == thumb else tree.distance(beside_thumb, knuckle))
    return {number: chains[knuckles.index(knuckle)] for number, knuckle in enumerate(row, 1)}
