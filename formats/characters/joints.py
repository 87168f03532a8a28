"""Which of a character's nodes become joints, which of those are H-Anim's, and what each hangs from."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import product

import numpy as np

from formats.characters.rig import Rig
from formats.motions.clip import Clip, MotionError, refuse_excess, unique
from formats.motions.matching import given_joints, matched_joints
from formats.motions.people import tree_of
from formats.x3d.scene.writer import Names, identifier
from humanoid import rotations
from humanoid.joints import JOINTS, SIDES, ancestors, standard_name
from humanoid.mapper.names import LIMBS, WORDS, Meaning, meaning

_DEFORMS, _ORIGINAL = "DEF-", "ORG-"  # Rigify's prefixes. Its other bones are the animator's controls.


class NoBodyError(MotionError):
    def __init__(self, joints: tuple[str, ...]) -> None:
        super().__init__(
            "No person's trunk is among its joints, by their names or their shape. List them with "
            "`convert CHARACTER -o FIGURE.x3d --save-map FILE`, name them there, and give that as --map."
        )
        self.joints = joints


@dataclass(eq=False)
class Joints:
    parents: dict[int, int]  # By node. -1 for the root.
    standard: dict[str, int]  # The node of each H-Anim joint.
    mapping: dict[str, str]  # The file's names, each with its H-Anim name or "".
    notes: list[str]

    def in_order(self) -> list[int]:
        return _depth_first(self.parents)

    def above(self, node: int) -> list[int]:
        line = []
        while (node := self.parents[node]) >= 0:
            line.append(node)
            refuse_excess(depth=len(line))
        return line

    def names(self, rig: Rig) -> dict[int, str]:
        """The other joints keep their own names, unless a reader could take those for H-Anim's."""
        names, taken = {node: name for name, node in self.standard.items()}, Names()
        for node in self.parents:
            if node not in names:
                own = identifier(rig.names[node])
                names[node] = taken.unique(f"{own}_bone" if standard_name(own) or not own.strip("_") else own)
        return names


def find_joints(rig: Rig, needed: set[int], table: Mapping[str, int], mapping: Mapping[str, str]) -> Joints:
    """`needed` are the nodes that must be joints. `table` is the file's own, and `mapping` the user's."""
    parents = _bones(rig, needed | {*table.values()}, is_guessed=not table)
    refuse_excess(len(parents))
    nodes = _depth_first(parents)
    place_of = {-1: -1} | {node: place for place, node in enumerate(nodes)}
    clip = Clip(
        unique([rig.names[node] for node in nodes]),
        tuple(place_of[parents[node]] for node in nodes),
        np.zeros(1),
        np.repeat(rig.worlds[nodes, None, :3, 3], 2, axis=1),
        rotations.identity(len(nodes), 2),
        mirrored=frozenset(np.flatnonzero(np.linalg.det(rig.worlds[nodes]) < 0).tolist()),
    )
    given, notes = given_joints(clip.names, mapping)
    if "humanoid_root" in table:
        own = {place_of[node]: name for name, node in table.items() if name not in given.values()}
        given = dict.fromkeys(range(len(nodes)), "") | own | given
    matched, guesses = matched_joints(clip, tree_of(clip), given)
    if "humanoid_root" not in matched:
        raise NoBodyError(clip.names)
    ours = {place: name for name, place in matched.items()}
    standard = {name: nodes[matched[name]] for name in JOINTS if name in matched}
    listed = {name: ours.get(place, "") for place, name in enumerate(clip.names)}
    joints = Joints(parents, standard, listed, [*notes, *guesses])
    _hang_from_root(joints, needed)
    return joints


def _bones(rig: Rig, needed: set[int], *, is_guessed: bool) -> dict[int, int]:
    """One tree of the skins' joints and the needed nodes, as each node's parent."""
    bones = {joint for joints, _ in rig.skins.values() for joint in joints}
    deforming = {rig.names[bone]: bone for bone in bones if rig.names[bone].startswith(_DEFORMS)}
    if len(deforming) > len(bones & needed) / 2:
        bones = {*deforming.values()}
    bones |= needed
    parents: dict[int, int] = {}
    for bone in (node for node in rig.parents if node in bones):
        twins = (deforming.get(rig.names[node].replace(_ORIGINAL, _DEFORMS), node) for node in rig.above(bone))
        parents[bone] = next((node for node in twins if node in bones and not _descends(node, {bone}, parents)), -1)
    if not parents:
        raise MotionError("It has no skeleton. Rig it, and export it with its skin.")
    _join_branches(rig, parents)
    if is_guessed:
        _join_ends(rig, parents)
    return parents


def _descends(node: int, tops: Collection[int], parents: Mapping[int, int]) -> bool:
    while node >= 0 and node not in tops:
        node = parents.get(node, -1)
    return node >= 0


def _join_branches(rig: Rig, parents: dict[int, int]) -> None:
    """An export of deforming bones alone leaves the limbs and the face loose. Each takes a joint of the trunk."""
    branches = {top: _depth_first(parents, top) for top, parent in parents.items() if parent < 0}
    meanings = {top: meaning(rig.names[top]) for top in branches}
    pelvis = max(branches, key=lambda top: (len(branches[top]) > 2, not meanings[top].side, len(branches[top])))
    trunk = [node for node in branches.pop(pelvis) if node == pelvis or not meaning(rig.names[node]).side]
    out = np.linalg.norm(rig.worlds[:, :3, 3] - rig.place(pelvis), axis=1)
    collars = {meanings[top].side: top for top in branches if meanings[top].word == "shoulder"}
    for top in branches:
        inner = [node for node in trunk if out[node] < out[top]] or [pelvis]
        parents[top] = inner[np.linalg.norm(rig.worlds[inner, :3, 3] - rig.place(top), axis=1).argmin()]
        if meanings[top].word == "upperarm":
            parents[top] = collars.get(meanings[top].side, parents[top])
        elif collars and out[parents[top]] > out[[*collars.values()]].max():  # Above the collar, it is the head's.
            parents[top] = trunk[out[trunk].argmax()]


def _join_ends(rig: Rig, parents: dict[int, int]) -> None:
    """In a rig for inverse kinematics, a foot or a hand may hang from the root, apart from its limb."""
    named = {meaning(rig.names[node]): node for node in reversed(parents)}
    for (middle, _, end), side in product(LIMBS, SIDES):
        bend, tip = (
            next((named[own] for word in WORDS[part] if (own := Meaning(side, word)) in named), -1)
            for part in (middle, end)
        )
        if min(bend, tip) >= 0 and not (_descends(tip, {bend}, parents) or _descends(bend, {tip}, parents)):
            parents[tip] = bend


def _hang_from_root(joints: Joints, needed: set[int]) -> None:
    """Makes humanoid_root the top, and puts each standard joint below the one that the standard says."""
    parents, standard = joints.parents, joints.standard
    root, members = standard["humanoid_root"], {*standard.values()}
    for node in joints.above(root):
        parents.update({child: root for child, parent in parents.items() if parent == node})
        if node not in needed | members:
            del parents[node]
        elif parents[node] < 0:
            parents[node] = root
    parents[root] = -1
    for name, node in list(standard.items())[1:]:
        wanted = next(standard[above] for above in ancestors(name) if above in standard)
        if next(above for above in joints.above(node) if above in members) != wanted:
            parents[node] = wanted


def _depth_first(parents: Mapping[int, int], top: int = -1) -> list[int]:
    children: dict[int, list[int]] = {}
    for node, parent in parents.items():
        children.setdefault(parent, []).append(node)
    order, waiting = [], [top]
    while waiting:
        order.append(node := waiting.pop())
        waiting += reversed(children.get(node, ()))
    return order[top < 0 :]
