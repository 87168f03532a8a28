"""A character's nodes: their tree, and where each is while the character stands still."""

from collections.abc import Iterable, Iterator

import numpy as np

from formats.gltf.document import Document, placement
from formats.motions.clip import refuse_excess
from formats.x3d.scene.transforms import affine
from humanoid import rotations
from humanoid.arrays import Floats

_SAME_POSE = 0.05  # How far the cells of two rotation matrices may differ: about three degrees.


class Rig:
    def __init__(self, document: Document) -> None:
        self.document, self.nodes = document, document.all("nodes")
        self.names = [str(node.get("name") or f"node {index}") for index, node in enumerate(self.nodes)]
        self.parents: dict[int, int] = {}  # Of the nodes in the scene, depth first. -1 stands for the scene.
        waiting = [(top, -1, 1) for top in reversed(self._tops())]
        while waiting:
            node, parent, depth = waiting.pop()
            refuse_excess(depth=depth)
            if node < 0 or self.parents.get(node, parent) != parent:
                raise ValueError(f"node {node} has two parents")
            if node not in self.parents:
                self.parents[node] = parent
                waiting += [(child, node, depth + 1) for child in reversed(self.nodes[node].get("children", ()))]
        self.worlds = np.tile(np.eye(4), (len(self.nodes) + 1, 1, 1))  # By node. The last is the scene's.
        self._place({})
        used = dict.fromkeys(self.nodes[node]["skin"] for node in self.parents if "skin" in self.nodes[node])
        self.skins = {skin: self._unbinds(skin) for skin in used}

    def _tops(self) -> list[int]:
        """Some exporters leave the skeleton out of the scene, so only meshes count as being in another scene."""
        children = {child for node in self.nodes for child in node.get("children", ())}
        scenes = [set(scene.get("nodes", ())) for scene in self.document.all("scenes")] or [set()]
        elsewhere = set().union(*scenes) - scenes[self.document.json.get("scene", 0)]
        return sorted(set(range(len(self.nodes))) - children - elsewhere)

    def _unbinds(self, index: int) -> tuple[list[int], Floats]:
        """A skin's joints, and the matrices from its mesh's space to theirs."""
        skin = self.document.json["skins"][index]
        joints = list(skin["joints"])
        refuse_excess(len(joints))
        if not joints or not self.parents.keys() >= {*joints}:
            raise ValueError(f"skin {index} has joints that are not in the scene")
        if "inverseBindMatrices" not in skin:
            return joints, np.tile(np.eye(4), (len(joints), 1, 1))
        matrices = self.document.values(skin["inverseBindMatrices"]).reshape(-1, 4, 4).mT
        return joints, matrices[np.arange(len(joints))]

    def _place(self, fixed: dict[int, Floats]) -> None:
        for node, parent in self.parents.items():
            shift, turn, scale = placement(self.nodes[node])
            local = affine(rotations.rotate(turn, np.eye(3)).T * scale, shift)
            self.worlds[node] = fixed.get(node, self.worlds[parent] @ local)
        if not np.isfinite(self.worlds).all():
            raise ValueError("a node's place is not all numbers")

    def above(self, node: int) -> Iterator[int]:
        while (node := self.parents[node]) >= 0:
            yield node

    def place(self, node: int) -> Floats:
        return self.worlds[node, :3, 3]

    def undo_saved_pose(self, body: Iterable[int]) -> None:
        """If the nodes of the `body` were saved in some frame of an animation, go back to how the skin was bound."""
        body = set(body)
        skins = sorted(self.skins.values(), key=lambda skin: -len(body.intersection(skin[0])))
        if not skins or not (own := [at for at, joint in enumerate(skins[0][0]) if joint in body]):
            return
        moves = (self.worlds[skins[0][0]] @ skins[0][1])[own, :3, :3]
        scales = np.cbrt(np.linalg.det(moves))
        if np.ptp(moves / scales[:, None, None], axis=0).max() < _SAME_POSE:
            return
        bound: dict[int, Floats] = {}
        for joints, unbinds in skins:
            # Each skin's matrices are in its own mesh's space, which a joint that is placed already gives away.
            spaces = (bound[joint] @ unbind for joint, unbind in zip(joints, unbinds, strict=True) if joint in bound)
            space = next(spaces, None if bound else affine(np.eye(3) * np.median(scales), np.zeros(3)))
            if space is not None:
                bound = dict(zip(joints, space @ np.linalg.inv(unbinds), strict=True)) | bound
        self._place(bound)
