"""Reads anyone's H-Anim figure, as data: X3D XML or VRML97, H-Anim 1 or 2, gzipped or not."""

import base64
import copy
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from formats.file_names import folded
from formats.x3d.figure.cleaning import Cleaner, picture_type
from formats.x3d.figure.face import apply_face_map
from formats.x3d.figure.foreign_names import rename_foreign_joints
from formats.x3d.figure.rebuilding import rebuilt
from formats.x3d.figure.rest_pose import RestPose, binding_matrices
from formats.x3d.figure.rigging import has_rigging
from formats.x3d.figure.strays import doubly_placed
from formats.x3d.scene.graph import MAX_BYTES, Load, Scene, read_scene
from formats.x3d.scene.node import Node, SceneError, quoted
from formats.x3d.scene.transforms import matrix_of
from formats.x3d.scene.writer import document
from humanoid.arrays import Floats
from humanoid.errors import HanimLiveError
from humanoid.skeleton import Skeleton

if TYPE_CHECKING:
    from formats.gltf.character import Character  # glTF's writer reads figures.

__all__ = ["MAX_BYTES", "SUFFIXES", "Figure", "is_figure", "parse_figure", "read_figure"]

SUFFIXES = ".x3d", ".x3dz", ".x3dv", ".x3dvz", ".wrl", ".wrz", ".vrml"  # Each also with ".gz" after it.
_NOT_IN_X3DOM = "Extrusion", "UnlitMaterial"  # Of the nodes that a figure keeps.


def is_figure(name: str) -> bool:
    return name.lower().removesuffix(".gz").endswith(SUFFIXES)


@dataclass(eq=False)
class Figure:
    skeleton: Skeleton
    unmatched: tuple[str, ...]  # The file's joints that are not H-Anim's. They follow their parents.
    files: dict[str, bytes]  # Textures, by the relative URL that `to_x3d` gives them.
    notes: tuple[str, ...]  # What else the user should hear, a sentence each.
    humanoid: Node
    is_animated: bool  # Whether the file had animations or scripts, which are not kept.
    character: "Character | None" = None  # What it was made from, if that was a VRM, glTF or FBX file.
    sources: dict[str, bytes] = field(default_factory=dict)  # A character's files by safe names, its own file first.

    def to_x3d(self) -> bytes:
        """An X3D 4 document of the figure alone."""
        return document(self.humanoid)

    def self_contained(self) -> Node:
        """A copy of the humanoid with its textures inside it."""
        copies = {node: copy.copy(node) for node in self.humanoid.walk()}
        for node in copies.values():
            node.fields, node.links = dict(node.fields), [(held_in, copies[child]) for held_in, child in node.links]
            if node.kind == "ImageTexture":
                data = self.files[node.strings("url")[0]]
                node.fields["url"] = quoted(
                    [f"data:image/{picture_type(data)};base64,{base64.b64encode(data).decode()}"]
                )
        return copies[self.humanoid]


def read_figure(path: Path) -> Figure:
    return parse_figure(read_limited(path), str(path), folder_loader(path))


def parse_figure(data: bytes, name: str, load: Load) -> Figure:
    """`load` gives a texture or an Inline by its path from the figure's folder, or None."""
    try:
        with np.errstate(over="raise", invalid="raise"):
            return _figure(read_scene(data, load), name, load)
    except SceneError as error:
        raise HanimLiveError(f"{name}, {error}") from None
    except (FloatingPointError, np.linalg.LinAlgError):
        raise HanimLiveError(f"{name} has scales too extreme to compute with. Check its Transforms.") from None


def read_limited(path: Path, most_bytes: int = MAX_BYTES) -> bytes:
    """Enough of a file to tell whether it is over the limit."""
    if not path.is_file():
        raise HanimLiveError(f"There is no figure file {path}. Name an .x3d, .wrl, .vrm, .glb or .fbx file.")
    with path.open("rb") as file:
        return file.read(min(most_bytes, path.stat().st_size) + 1)


def folder_loader(figure: Path, most_bytes: int = MAX_BYTES) -> Load:
    """Reads inside a figure's folder only, links included. Letter case is ignored, as it was where most were made."""
    folder = figure.absolute().parent.resolve()

    def load(relative: str) -> bytes | None:
        path = folder
        try:
            for part in relative.split("/"):
                same = (entry for entry in path.iterdir() if folded(entry.name) == folded(part))
                path = (path / part if (path / part).exists() else next(same, path / part)).resolve()
                if not path.is_relative_to(folder):
                    return None
            return read_limited(path, most_bytes) if path.is_file() else None
        except (OSError, RuntimeError):  # RuntimeError is a loop of links.
            return None

    return load


def humanoids_in(node: Node, outer: Floats) -> Iterator[tuple[Node, Floats]]:
    """Each humanoid, with the matrix that scales and turns it. Where it stands in its scene is left out."""
    matrix = outer @ matrix_of(node)
    if node.kind == "HAnimHumanoid":
        matrix[:3, 3] = 0.0
        yield node, matrix
    else:
        for child in node.held("children"):
            yield from humanoids_in(child, matrix)


def _figure(scene: Scene, name: str, load: Load) -> Figure:
    found = dict(humanoids_in(scene.root, np.eye(4)))
    if not found:  # H-Anim 1.0's Humanoid only names the joints, which stand beside it.
        found = {Node("HAnimHumanoid").add(*scene.root.find("HAnimJoint")[:1], to="skeleton"): np.eye(4)}
    written, outer = next(iter(found.items()))
    if not written.held("skeleton"):
        written.add(*(written.held("children") or scene.root.find("HAnimJoint")[:1]), to="skeleton")
    cleaner = Cleaner(load)
    rest = RestPose(cleaner.clean(written) or written, without_turn(outer))
    if not rest.parents:
        cure = "Keep the files that it inlines beside it." if scene.unread else "Choose a file with an HAnimHumanoid."
        raise HanimLiveError(f"{name} has no H-Anim joints. {cure}")
    bindings = {
        kept: matrix for joint, matrix in binding_matrices(written).items() if (kept := cleaner.copies.get(joint))
    }
    renamed = rename_foreign_joints(rest)
    moved = rest.mend_hierarchy()
    strays = dict(doubly_placed(rest.parents))
    for transform in strays:
        del transform.fields["translation"]
    humanoid, skeleton, unmatched, scale = rebuilt(rest, bindings)

    notes = [f"The texture {address} is not a picture in the figure's folder." for address in cleaner.missing]
    parts = set(written.walk())
    unread = dict.fromkeys(
        address[:100] for node in scene.unread if node in parts for address in node.strings("url")[:1]
    )
    notes += [f"{address} is not in the figure's folder, and is left out." for address in unread]
    notes += renamed
    if moved:
        notes.append(f"These joints were moved to their parents in the standard: {', '.join(moved)}.")
    if strays:
        names = ", ".join(dict.fromkeys(joint.name or joint.label for joint in strays.values()))
        notes.append(f"Shapes that a Transform had moved away from their joints were put back: {names}.")
    if lacking := [kind for kind in _NOT_IN_X3DOM if humanoid.find(kind) and not has_rigging(humanoid)]:
        notes.append(f"X3DOM has no {' or '.join(lacking)}, so the page and HTML exports show the figure without it.")
    notes += apply_face_map(humanoid, name, load)
    if scale != 1:
        notes.append(f"It was scaled by {scale:.4g} to a person's size.")
    if len(found) > 1:
        notes.append(f"The first of its {len(found)} humanoids is used.")
    is_animated = any(node.kind in ("TimeSensor", "HAnimMotion", "Script") for node in scene.root.walk())
    unmatched = [] if has_rigging(humanoid) else unmatched  # A character's own bones are no mistake.
    return Figure(skeleton, tuple(unmatched), cleaner.files, tuple(notes), humanoid, is_animated)


def without_turn(matrix: Floats) -> Floats:
    """Only the scale. Which way the figure is up is told by its joints, and which way it faced does not matter."""
    _, scales, axes = np.linalg.svd(matrix[:3, :3])
    stretch = np.eye(4)
    stretch[:3, :3] = axes.T * scales @ axes
    return stretch
