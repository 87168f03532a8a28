"""Figures for the server and for exports: ours, a file's, or one that was dropped on the page."""

from collections.abc import Callable, Mapping
from pathlib import Path, PurePosixPath

import msgspec

from formats import characters
from formats.gltf.vrm import Vrm
from formats.x3d.figure import Figure, is_figure, parse_figure, read_figure
from formats.x3d.figure.face import displacers_of
from formats.x3d.figure.rigging import followers_of
from formats.x3d.mannequin import mannequin_node
from formats.x3d.scene.node import Node
from formats.x3d.scene.writer import document
from formats.x3d.skeleton_view import show_skeleton
from formats.x3d.writing import write_figure
from humanoid.errors import HanimLiveError
from humanoid.mannequin import USUAL_LOOK, Look
from humanoid.skeleton import Skeleton, standard_skeleton
from stream.figures import ServedFigure

_LOOK_FILE = "mannequin.look.json"  # What the page uploads when a look is chosen.


def built_in_figure(look: Look = USUAL_LOOK) -> ServedFigure:
    skeleton = standard_skeleton()
    humanoid = mannequin_node(skeleton, look=look)
    return ServedFigure("Mannequin", skeleton, document(humanoid), displacers=displacers_of(humanoid))


def figure_in_file(path: Path, say: Callable[[str], None]) -> ServedFigure:
    return _served(path.name, open_figure(path, say))


def save_figure(humanoid: Node, skeleton: Skeleton, out: Path, *, shows_skeleton: bool) -> None:
    if shows_skeleton:
        show_skeleton(humanoid)
    write_figure(humanoid, skeleton, out)


def uploaded_figure(files: Mapping[str, bytes]) -> ServedFigure:
    if _LOOK_FILE not in files:
        return _served(*figure_among(files))
    try:
        return built_in_figure(msgspec.json.decode(files[_LOOK_FILE], type=Look))
    except msgspec.DecodeError as error:
        raise HanimLiveError(f"{_LOOK_FILE} is not a look ({error}). Choose one on the page.") from None


def figure_among(files: Mapping[str, bytes]) -> tuple[str, Figure]:
    """With its file's name. The files that it needs are found by their last names, as a browser tells no folders."""
    beside = {other.lower(): content for other, content in files.items()}

    def load(path: str) -> bytes | None:
        return beside.get(PurePosixPath(path).name.lower())

    if names := [name for name in files if is_figure(name)]:
        outer = (name for name in names if not any(name.encode() in files[other] for other in names if other != name))
        name = next(outer, names[0])
        return name, parse_figure(files[name], name, load)
    if names := [name for suffix in characters.SUFFIXES for name in files if name.lower().endswith(suffix)]:
        return names[0], characters.parse_character(files[names[0]], names[0], load)
    raise HanimLiveError("None of that is a figure. Choose a VRM, glTF, FBX, X3D or VRML file, with its textures.")


def read_avatar(path: Path) -> Figure:
    return characters.read_character(path) if characters.is_character(path) else read_figure(path)


def open_figure(path: Path, say: Callable[[str], None]) -> Figure:
    return announced(read_avatar(path), path, say)


def announced(figure: Figure, path: Path, say: Callable[[str], None]) -> Figure:
    if figure.unmatched:
        say(f"{path.name}: These joints did not match, and follow their parents: {', '.join(figure.unmatched)}")
    for note in figure.notes:
        say(f"{path.name}: {note}")
    return figure


def _served(name: str, figure: Figure) -> ServedFigure:
    character = figure.character
    return ServedFigure(
        name,
        figure.skeleton,
        figure.to_x3d(),
        figure.files,
        figure.unmatched,
        figure.notes,
        displacers_of(figure.humanoid),
        followers_of(figure.humanoid),
        figure.sources,
        character.modelled if character and Vrm(character.document) else None,
    )
