"""Reads a character, in VRM, glTF or FBX, as an H-Anim figure. It is data: nothing in it runs or is fetched."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import numpy as np

from formats.characters.figure import figure_of
from formats.characters.joints import NoBodyError
from formats.characters.limits import MAX_BYTES
from formats.fbx.characters import fbx_as_glb
from formats.fbx.reading import is_fbx
from formats.gltf.document import Document, is_gltf, reporting_damage
from formats.motions import clip
from formats.motions.clip import HEAD_BYTES, MotionError
from formats.motions.mapping_file import parse_mapping
from formats.motions.rows import whole_frames
from formats.x3d.figure import Figure, folder_loader
from formats.x3d.figure.face import face_map_name, read_face_map
from formats.x3d.scene.graph import Load
from formats.x3d.scene.writer import identifier
from humanoid.errors import HanimLiveError

__all__ = ["SUFFIXES", "contents", "is_character", "parse_character", "read_character"]

SUFFIXES = ".vrm", ".glb", ".gltf", ".fbx"
SaveMap = Callable[[dict[str, str]], None]


def is_character(path: Path) -> bool:
    """Whether it is in a character's format. It may still hold only a motion."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        head = file.read(HEAD_BYTES)
    return path.suffix.lower() in SUFFIXES or is_gltf(head) or is_fbx(head, path)


class Contents(NamedTuple):
    has_mesh: bool = False
    has_animation: bool = False


def contents(path: Path) -> Contents:
    """A quick look, which raises nothing: a damaged file has neither."""
    if not is_character(path) or path.stat().st_size > clip.MAX_BYTES:
        return Contents()
    data = path.read_bytes()
    if is_fbx(data[:HEAD_BYTES], path):  # These are the names of kinds of record.
        return Contents(b"\x01Deformer" in data, b"\x01AnimCurve" in data)
    with suppress(MotionError), reporting_damage():
        document = Document(data, lambda _: None)
        fields = {own["target"]["path"] for each in document.all("animations") for own in each["channels"]}
        return Contents(
            any("mesh" in node for node in document.all("nodes")), bool(fields & {"rotation", "translation"})
        )
    return Contents()


def read_character(path: Path, mapping: Mapping[str, str] | None = None, save_map: SaveMap = lambda _: None) -> Figure:
    if path.stat().st_size > MAX_BYTES:
        raise HanimLiveError(f"{path}: It is larger than {MAX_BYTES >> 20} MB. Scale its textures down.")
    return parse_character(path.read_bytes(), str(path), folder_loader(path, MAX_BYTES), mapping, save_map)


def parse_character(
    data: bytes, name: str, load: Load, mapping: Mapping[str, str] | None = None, save_map: SaveMap = lambda _: None
) -> Figure:
    """`load` gives the files beside it. Those include NAME.face.json, and NAME.map unless a `mapping` is given.

    `save_map` hears each joint's H-Anim name or "", even if no body is found among them.
    """
    stem, sources = Path(name).stem, dict[str, bytes]()
    safe = identifier(stem)

    def kept(path: str, saved_as: str = "") -> bytes | None:
        if (content := load(path)) is not None:
            sources[saved_as or PurePosixPath(path).name] = content
        return content

    face_name = face_map_name(name)
    face_map = {} if (text := kept(face_name, f"{safe}.face.json")) is None else read_face_map(text, face_name)
    if mapping is None and (text := kept(f"{stem}.map", f"{safe}.map")) is not None:
        mapping = parse_mapping(text, f"{stem}.map")
    try:
        if is_fbx(data[:HEAD_BYTES], Path(name)):
            data = fbx_as_glb(data, stem, load)
        elif not is_gltf(data[:HEAD_BYTES]):
            raise MotionError("It is not VRM, glTF or FBX. Copy or export it again.")
        with reporting_damage(), np.errstate(over="raise", invalid="raise", divide="raise"):
            figure = figure_of(Document(data, kept), stem, mapping or {}, face_map)
    except MotionError as error:
        if isinstance(error, NoBodyError):
            save_map(dict.fromkeys(error.joints, ""))
        problem = str(error).replace(f"; {whole_frames(0)}", "")
        raise HanimLiveError(f"{name}{',' if problem.startswith('line ') else ':'} {problem}") from None
    except ArithmeticError:
        raise HanimLiveError(f"{name} has numbers too extreme to compute with. Check its scales.") from None
    assert figure.character
    save_map(figure.character.mapping)
    figure.sources = {f"{safe}.glb": data} | sources
    return figure
