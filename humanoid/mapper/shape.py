"""Finds limbs whose names say nothing: twin branches of the tree, with a person's proportions."""

from itertools import accumulate, combinations

import numpy as np

from humanoid.mapper.names import meaning
from humanoid.mapper.tree import Tree

_TWIN_LIKENESS = 0.8  # The shorter of two limbs, as a share of the longer.
_MAX_BRANCHES, _MAX_LINKS = 12, 16  # Looked at, from one joint and in one limb.
# As shares of the two long bones together: the upper one, the gap between the sides, and the hand or foot.
_LEG, _ARM = (0.5, 0.21, 0.2), (0.55, 0.7, 0.25)
_ODDITY = 0.1  # The misfit of a joint inside a long bone. A limb that does not end where digits branch counts twice.

Twins = tuple[list[int], list[int]]


def limbs_by_shape(tree: Tree) -> dict[str, int]:
    """Hips, knees, ankles, shoulders, elbows and wrists, or nothing if there are not two pairs of limbs."""
    pairs = _twin_branches(tree)[:2]
    if len(pairs) < 2:
        return {}
    legs, arms = sorted(pairs, key=lambda pair: sum(tree.lengths[joint] for joint in tree.lineage(pair[0][0])[:-1]))
    leg_joints, arm_joints = _long_bones(tree, legs, _LEG), _long_bones(tree, arms, _ARM)
    points = tree.poses
    up = points[[arm[0] for arm in arm_joints]].mean(axis=0) - points[[leg[0] for leg in leg_joints]].mean(axis=0)
    # Toes point forwards, and so do bent knees.
    forward = sum(
        points[chain[-1]] - points[ankle] + points[knee] - (points[hip] + points[ankle]) / 2
        for chain, (hip, knee, ankle) in zip(legs, leg_joints, strict=True)
    )
    left, found = np.cross(up, forward), dict[str, int]()
    for (one, other), parts in (
        (leg_joints, ("hip", "knee", "talocrural")),
        (arm_joints, ("shoulder", "elbow", "radiocarpal")),
    ):
        sides = "".join(meaning(tree.names[limb[0]]).side for limb in (one, other))
        if sides not in ("lr", "rl"):
            sides = "lr" if ((points[one[0]] - points[other[0]]) * left).sum() > 0 else "rl"
        for side, limb in zip(sides, (one, other), strict=True):
            found |= {f"{side}_{part}": joint for part, joint in zip(parts, limb, strict=True)}
    return found


def _twin_branches(tree: Tree) -> list[Twins]:
    """Chains that start at one joint and are alike, the longest first."""
    found: list[tuple[float, Twins]] = []
    for children in tree.children:
        longest = sorted(children, key=tree.reaches.__getitem__)[-_MAX_BRANCHES:] if len(children) > 1 else []
        for one, other in combinations(longest, 2):
            chains, reach = (tree.longest_chain(one), tree.longest_chain(other)), tree.reaches[one]
            is_alike = reach > _TWIN_LIKENESS * tree.reaches[other] and len(tree.below(one)) == len(tree.below(other))
            if is_alike and min(map(len, chains)) >= 3:
                found.append((reach * (reach / tree.reaches[other]) ** 4, chains))
    pairs: list[Twins] = []
    for _, chains in sorted(found, reverse=True):
        if not any({chains[0][0], chains[1][0]} & {*taken[0], *taken[1]} for taken in pairs):
            pairs.append(chains)
    return pairs


def _long_bones(tree: Tree, twins: Twins, shares: tuple[float, float, float]) -> list[list[int]]:
    """On each side, the three joints that best divide a limb as a person's is divided."""
    along = list(accumulate(tree.lengths[joint] for joint in twins[0]))
    gaps = [tree.distance(*level) for level in zip(*twins, strict=False)][:_MAX_LINKS]

    def misfit(links: tuple[int, int, int]) -> float:
        start, middle, end = links
        whole = along[end] - along[start]
        if whole <= 0:
            return np.inf
        own = along[middle] - along[start], gaps[start], along[-1] - along[end]
        errors = np.abs(np.array(own) / whole - shares)
        oddities = (end - start - 2) + 2 * (len(tree.children[twins[0][end]]) < 2)
        return float(errors @ (2.0, 1.0, 0.5)) + _ODDITY * oddities

    best = min(combinations(range(len(gaps)), 3), key=misfit)
    return [[chain[link] for link in best] for chain in twins]
