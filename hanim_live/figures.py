"""Figures for the server and for exports: ours, a file's, or one that was dropped on the page."""

from collections.abc import Callable, Mapping
from pathlib import Path, PurePosixPath

from formats.x3d.figure import Figure, is_figure, parse_figure, read_figure
from formats.x3d.figure.face import displacers_of
from formats.x3d.mannequin import mannequin_node
from formats.x3d.scene.node import Node
from formats.x3d.scene.writer import document
from formats.x3d.skeleton_view import show_skeleton
from formats.x3d.writing import write_figure
from humanoid.errors import HanimLiveError
from humanoid.skeleton import Skeleton, standard_skeleton
from stream.figures import ServedFigure


def built_in_figure() -> ServedFigure:
    skeleton = standard_skeleton()
    humanoid = mannequin_node(skeleton)
    return ServedFigure("Mannequin", skeleton, document(humanoid), displacers=displacers_of(humanoid))


def figure_in_file(path: Path, say: Callable[[str], None]) -> ServedFigure:
    return _served(path.name, open_figure(path, say))


def save_figure(humanoid: Node, skeleton: Skeleton, out: Path, *, shows_skeleton: bool) -> None:
    if shows_skeleton:
        show_skeleton(humanoid)
    write_figure(humanoid, skeleton, out)


def uploaded_figure(files: Mapping[str, bytes]) -> ServedFigure:
    """Its textures and Inlines are found among `files` by their last names, as a browser tells no folders."""
    names = [name for name in files if is_figure(name)]
    if not names:
        raise HanimLiveError("None of that is a figure. Choose an .x3d or .wrl file, together with its textures.")
    outermost = (name for name in names if not any(name.encode() in files[other] for other in names if other != name))
    name = next(outermost, names[0])
    beside = {other.lower(): content for other, content in files.items()}
    return _served(name, parse_figure(files[name], name, lambda path: beside.get(PurePosixPath(path).name.lower())))


def open_figure(path: Path, say: Callable[[str], None]) -> Figure:
    figure = read_figure(path)
    if figure.unmatched:
        say(f"{path.name}: These joints did not match, and follow their parents: {', '.join(figure.unmatched)}")
    for note in figure.notes:
        say(f"{path.name}: {note}")
    return figure


def _served(name: str, figure: Figure) -> ServedFigure:
    displacers = displacers_of(figure.humanoid)
    return ServedFigure(
        name, figure.skeleton, figure.to_x3d(), figure.files, figure.unmatched, figure.notes, displacers
    )
