"""Rebuilds a humanoid so that its joints have a centre and nothing else: upright, in metres, on the floor."""

from collections.abc import Iterator
from itertools import permutations, product

import numpy as np

from formats.soundness import MAX_JOINTS
from formats.x3d.scene.node import Node, SceneError, numbers
from formats.x3d.scene.transforms import (
    NO_TURN,
    ORIGIN,
    PLACING_FIELDS,
    affine,
    applied,
    fields_of,
    matrix_of,
    turn_matrix,
)
from humanoid.arrays import Floats, Ints
from humanoid.joints import JOINTS, ancestors, standard_name
from humanoid.units import DECIMETRE_M, FOOT_M, UNITS_M

PLAUSIBLE_HEIGHTS_M = 0.3, 3.5
_LIKELY_UNITS_M = *UNITS_M.values(), DECIMETRE_M, FOOT_M
_ADULT_HEIGHTS_M = 1.4, 2.1
_UPRIGHT_COSINE = np.cos(0.02)


class RestPose:
    """A humanoid's joints in the file's order, each with the matrix that places its content at rest."""

    def __init__(self, humanoid: Node, outer: Floats) -> None:
        self.humanoid, self.outer = humanoid, outer
        self.parents: dict[Node, Node | None] = {}
        self.matrices: dict[Node, Floats] = {}
        self.content: dict[Node | None, list[tuple[Node, Floats]]] = {None: []}  # What each joint carries.
        self._has_joints: dict[Node, bool] = {}
        joints = [node for top in humanoid.held("skeleton") for node in top.find("HAnimJoint")]
        # The standard's way is centres in the humanoid's space, and then rotations are only the pose that was saved.
        # Exporters of other rigs place each joint in its parent's frame, and then they are part of the build.
        self._is_posed = sum(joint.vector("translation", ORIGIN).any() for joint in joints[1:]) * 2 < len(joints)
        self._names = {standard_name(joint.name) or standard_name(joint.label) for joint in joints}
        for top in humanoid.held("skeleton"):
            self._visit(top, None, outer)

    def _visit(self, node: Node, parent: Node | None, matrix: Floats) -> None:
        if node in self.parents:
            return
        if node.kind == "HAnimJoint":
            if len(self.parents) == MAX_JOINTS:
                raise SceneError(node.line, f"There are more than {MAX_JOINTS} joints.", "Simplify the rig.")
            saved = self._saved_fields(node, is_root=parent is None) if self._is_posed else []
            built = {name: text for name, text in node.fields.items() if name not in saved}
            matrix = matrix @ matrix_of(Node(node.kind, built, line=node.line))
            self.parents[node], self.matrices[node], self.content[node], parent = parent, matrix, [], node
        elif not self._holds_joints(node):
            self.content[parent].append((node, matrix))
            return
        else:
            matrix = matrix @ matrix_of(node)
        for child in node.held("children"):
            self._visit(child, parent, matrix)

    def _saved_fields(self, joint: Node, *, is_root: bool) -> list[str]:
        """Those that are only a saved pose. A root's own put the figure in its place, unless its legs show that."""
        if not is_root:
            return ["rotation"]
        is_heading = turn_matrix(joint.vector("rotation", NO_TURN))[1, 1] > _UPRIGHT_COSINE
        has_hips = self._names >= {"l_hip", "r_hip"}
        return ["rotation"] * (has_hips or not is_heading) + ["translation"] * (
            has_hips and "l_talocrural" in self._names
        )

    def _holds_joints(self, node: Node) -> bool:
        if node not in self._has_joints:
            self._has_joints[node] = node.kind == "HAnimJoint" or any(map(self._holds_joints, node.held("children")))
        return self._has_joints[node]

    def center(self, joint: Node) -> Floats:
        return applied(self.matrices[joint], joint.vector("center", ORIGIN))

    def standard_joints(self) -> dict[str, Node]:
        """The first joint that bears each of the standard's names, in its name field or else in its DEF."""
        named = ((standard_name(joint.name) or standard_name(joint.label), joint) for joint in reversed(self.parents))
        return {name: joint for name, joint in named if name}

    def misplaced(self, standard: dict[str, Node]) -> Iterator[tuple[Node, Node | None, Node | None]]:
        """Each of those joints that hangs from the wrong one of them, with that one and the right one."""
        members = set(standard.values())
        for name, joint in reversed(standard.items()):
            found = self.parents[joint]
            while found and found not in members:  # Joints of the author's own may come between.
                found = self.parents[found]
            wanted = next((standard[ancestor] for ancestor in ancestors(name) if ancestor in standard), None)
            if found is not wanted:
                yield joint, found, wanted

    def mend_hierarchy(self) -> list[str]:
        """Arms that hang from the skull, as in some published figures, would swing with every nod."""
        moves = {joint: wanted for joint, _, wanted in self.misplaced(self.standard_joints())}
        self.parents |= moves
        return [joint.name or joint.label for joint in moves]

    def skin_matrices(self, count: int, bindings: dict[Node, Floats]) -> Floats:
        """The (count, 4, 4) matrices that take the skin's points to where they rest."""
        blended, total = np.zeros((count, 4, 4)), np.zeros(count)
        for joint, matrix in self.matrices.items():
            indices, weights = skin_weights(joint, count)
            np.add.at(blended, indices, weights[:, None, None] * (matrix @ bindings.get(joint, np.eye(4))))
            np.add.at(total, indices, weights)
        blended[total <= 0], total[total <= 0] = self.outer, 1.0
        return blended / total[:, None, None]


def skin_weights(joint: Node, count: int) -> tuple[Ints, Floats]:
    """Without the points that do not exist. As in players, the last weight stands for any that are missing."""
    indices, weights = joint.indices("skinCoordIndex"), joint.numbers("skinCoordWeight")
    weights = weights[np.minimum(np.arange(len(indices)), len(weights) - 1)] if len(weights) else np.ones(len(indices))
    is_real = (indices >= 0) & (indices < count) & (weights > 0)
    return indices[is_real], weights[is_real]


def binding_matrices(humanoid: Node) -> dict[Node, Floats]:
    """What takes the skin into each listed joint's own frame. One value stands for all joints."""
    columns = [
        values if len(values := humanoid.numbers(f"jointBinding{name}", len(default))) else np.array([default])
        for name, default in (("Positions", ORIGIN), ("Rotations", (0, 0, 1, 0)), ("Scales", (1, 1, 1)))
    ]
    matrices = {}
    for index, joint in enumerate(humanoid.held("joints")[:MAX_JOINTS]):
        position, turn, scale = (column[min(index, len(column) - 1)] for column in columns)
        matrices[joint] = affine(turn_matrix(turn) * scale, position)
    return matrices


def upright_turn(centers: dict[str, Floats]) -> Floats:
    """The quarter turns that best match the joints to the standard's, for a figure that has a trunk and hips."""
    spine = [name for name in centers if name == "skullbase" or name.endswith("shoulder") or name[0] == "v"]
    if not (spine and "l_hip" in centers and "r_hip" in centers):
        return np.eye(3)
    left = centers["l_hip"] - centers["r_hip"]
    up = np.mean([centers[name] for name in spine], axis=0) - (centers["l_hip"] + centers["r_hip"]) / 2
    turns = (np.eye(3)[list(axes)] * signs for axes in permutations(range(3)) for signs in product((1, -1), repeat=3))
    best: Floats = max((t for t in turns if np.linalg.det(t) > 0), key=lambda t: (t @ left)[0] + (t @ up)[1])
    return best


def height_of(centers: dict[str, Floats]) -> float | None:
    """The height that the lengths of the legs and trunk suggest, if the figure has them."""
    chain = [name for name in ("l_talocrural", "l_knee", "l_hip", "l_shoulder") if name in centers]
    if len(chain) < 3:
        return None
    own, ours = (
        np.linalg.norm(np.diff(points, axis=0), axis=1).sum()
        for points in ([centers[name] for name in chain], [JOINTS[name].center_m for name in chain])
    )
    return float(1.75 * own / ours) or None


def unit_m(height: float | None) -> float:
    """The length of the file's unit: a metre if that is plausible, or else one that makes an adult."""
    if height is None or PLAUSIBLE_HEIGHTS_M[0] <= height <= PLAUSIBLE_HEIGHTS_M[1]:
        return 1.0
    return next(
        (unit for unit in _LIKELY_UNITS_M if _ADULT_HEIGHTS_M[0] <= height * unit <= _ADULT_HEIGHTS_M[1]), 1.75 / height
    )


def surface_points(node: Node, matrix: Floats) -> Iterator[Floats]:
    """The corners of the faces below a node. Lines, such as those that illustrate a skeleton, do not count."""
    matrix = matrix @ matrix_of(node)
    if node.kind == "Box":
        yield applied(matrix, np.array(list(product((-0.5, 0.5), repeat=3))) * node.vector("size", (2, 2, 2)))
    elif node.kind.endswith("Set") and "Line" not in node.kind:
        yield from (applied(matrix, coord.numbers("point", 3)) for coord in node.held("coord"))
    elif node.kind not in ("HAnimSite", "Switch"):
        for child in node.held("children", "geometry"):
            yield from surface_points(child, matrix)


def placed(node: Node, matrix: Floats) -> Node:
    """A node that shows at `matrix` what `node` shows. Segments and sites stay where the standard has them."""
    if np.allclose(matrix, np.eye(4), atol=1e-9):
        return node
    if node.kind == "HAnimSite":
        fields = {name: text for name, text in node.fields.items() if name not in PLACING_FIELDS}
        return Node(node.kind, fields | fields_of(matrix @ matrix_of(node)), node.links, node.label, node.line)
    if node.kind != "HAnimSegment":
        return Node("Transform", fields_of(matrix)).add(node)
    segment = Node(node.kind, dict(node.fields), [], node.label, node.line).add(*node.held("metadata"), to="metadata")
    if "centerOfMass" in node.fields:
        segment.fields["centerOfMass"] = numbers(applied(matrix, node.vector("centerOfMass", ORIGIN)), 6)
    if shapes := [child for child in node.held("children") if child.kind != "HAnimSite"]:
        segment.add(Node("Transform", fields_of(matrix)).add(*shapes))
    segment.add(*(placed(child, matrix) for child in node.held("children") if child.kind == "HAnimSite"))
    return segment.add(*node.held("coord"), to="coord").add(*node.held("displacers"), to="displacers")
