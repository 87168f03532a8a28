"""Figures for the server: ours, a file's, or one that was dropped on the page."""

from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from formats.figure import SUFFIXES, Figure, parse_figure, read_figure
from formats.figure.face import displacers_of
from formats.scene.writer import document
from formats.x3d_figure import mannequin_node
from humanoid.errors import HanimLiveError
from humanoid.skeleton import standard_skeleton
from stream.figures import ServedFigure


def built_in_figure() -> ServedFigure:
    skeleton = standard_skeleton()
    humanoid = mannequin_node(skeleton)
    return ServedFigure("Mannequin", skeleton, document(humanoid), displacers=displacers_of(humanoid))


def figure_in_file(path: Path) -> ServedFigure:
    return _served(path.name, read_figure(path))


def uploaded_figure(files: Mapping[str, bytes]) -> ServedFigure:
    """Its textures and Inlines are found among `files` by their last names, as a browser tells no folders."""
    names = [name for name in files if name.lower().removesuffix(".gz").endswith(SUFFIXES)]
    if not names:
        raise HanimLiveError("None of that is a figure. Choose an .x3d or .wrl file, together with its textures.")
    outermost = (name for name in names if not any(name.encode() in files[other] for other in names if other != name))
    name = next(outermost, names[0])
    beside = {other.lower(): content for other, content in files.items()}
    return _served(name, parse_figure(files[name], name, lambda path: beside.get(PurePosixPath(path).name.lower())))


def _served(name: str, figure: Figure) -> ServedFigure:
    displacers = displacers_of(figure.humanoid)
    return ServedFigure(
        name, figure.skeleton, figure.to_x3d(), figure.files, figure.unmatched, figure.notes, displacers
    )
