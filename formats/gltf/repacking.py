"""Copies a glTF document into one GLB that any reader opens: uncompressed, in floats, with PNG and JPEG pictures."""

import copy
from functools import cache

import numpy as np

from formats.gltf.compression import DRACO, MESHOPT
from formats.gltf.container import INDICES, VERTICES, Container
from formats.gltf.document import Document, Json
from formats.gltf.pictures import DAMAGE, opened, portable, source_of
from formats.x3d.figure.cleaning import picture_type
from humanoid import rotations
from humanoid.arrays import Floats

_UNDONE = {DRACO, *MESHOPT, "KHR_mesh_quantization", "EXT_texture_webp", "EXT_mesh_gpu_instancing"}
_REWRITTEN = "accessors", "animations", "asset", "buffers", "bufferViews"
# A white pixel, for a picture that is missing. Its place must be kept, as extensions may name it.
_BLANK_PNG = bytes.fromhex(
    "89504e470d0a1a0a0000000d49484452000000010000000108000000003a7e9b55"
    "0000000a49444154789c63f80f0001010100b138f6140000000049454e44ae426082"
)


def repacked(document: Document, gltf: Container) -> Json:
    """Stores the numbers and pictures in `gltf`, and gives the rest of the document. Its animations are left out.

    Nodes, meshes, materials and textures keep their numbers, so that extensions such as VRM's still hold.
    """
    document.start_afresh()
    rest = {key: copy.deepcopy(value) for key, value in document.json.items() if key not in _REWRITTEN and value != []}
    rest["asset"] = {key: own for key, own in document.json.get("asset", {}).items() if key in ("copyright", "extras")}
    _store_meshes(document, rest.get("meshes", []), gltf)
    for skin in rest.get("skins", ()):
        if "inverseBindMatrices" in skin:
            skin["inverseBindMatrices"] = gltf.accessor(document.values(skin["inverseBindMatrices"]))
    for index, image in enumerate(rest.get("images", ())):
        data = _portable_picture(document, index)
        image.pop("uri", None)
        image.update(bufferView=gltf.view(data), mimeType=f"image/{picture_type(data) or 'ktx2'}")
    for texture in rest.get("textures", ()):
        if (source := source_of(texture)) is not None:
            texture["source"] = source
    for owner in *rest.get("textures", ()), *rest["nodes"]:
        _drop_undone(owner)
    for key in "extensionsUsed", "extensionsRequired":
        if names := [name for name in rest.pop(key, ()) if name not in _UNDONE]:
            rest[key] = names
    return rest


def _store_meshes(document: Document, meshes: list[Json], gltf: Container) -> None:
    stored: dict[object, int] = {}  # Primitives may share their accessors.

    @cache
    def target(accessor: int) -> int:
        return gltf.sparse_accessor(document.values(accessor)[:, :3])

    for primitive in (primitive for mesh in meshes for primitive in mesh["primitives"]):
        columns, indices = document.vertices(primitive)
        for name, rows in _tidied(columns).items():
            if (key := (name, primitive["attributes"][name])) not in stored:
                stored[key] = gltf.accessor(rows, "uint16" if name.startswith("JOINTS") else "float32", VERTICES)
            primitive["attributes"][name] = stored[key]
        if indices is not None and len(indices):
            primitive["indices"] = gltf.accessor(indices, "uint32", INDICES)
        if targets := primitive.pop("targets", None):
            kinds = "POSITION", "NORMAL", "TANGENT"
            primitive["targets"] = [
                {key: target(own[key]) for key in kinds if own.get(key, -1) >= 0} for own in targets
            ]
        _drop_undone(primitive)


def _tidied(columns: dict[str, Floats]) -> dict[str, Floats]:
    """Quantised directions and weights are not exact enough to pass as floats."""
    for name in columns.keys() & {"NORMAL", "TANGENT"}:
        ways = columns[name][:, :3]
        ways[:] = np.where(ways.any(axis=1, keepdims=True), rotations.unit(ways), (0, 1, 0))
    if sets := [name for name in columns if name.startswith("WEIGHTS")]:
        totals = sum(columns[name].sum(axis=1) for name in sets) + np.zeros(1)
        columns[sets[0]][:, 0] += totals <= 0
        for name in sets:
            columns[name] /= np.where(totals > 0, totals, 1)[:, None]
            columns[name.replace("WEIGHTS", "JOINTS")] *= columns[name] > 0
    return columns


def _portable_picture(document: Document, index: int) -> bytes:
    data = document.picture(index) or b""
    try:
        picture = opened(data)
        return portable(data, picture) if picture else data if data.startswith(b"\xabKTX") else _BLANK_PNG
    except DAMAGE:
        return _BLANK_PNG


def _drop_undone(owner: Json) -> None:
    if kept := {name: own for name, own in (owner.pop("extensions", None) or {}).items() if name not in _UNDONE}:
        owner["extensions"] = kept
