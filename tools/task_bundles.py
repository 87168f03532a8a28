"""Turns the networks of MediaPipe's JavaScript package into the `.task` bundles that its Python API loads.

A network is a TFLite FlatBuffer. Those are built from the end towards the start, so a builder that begins with the
whole of an old network can add a new root table that points at the old one's parts.
"""

import io
import json
import struct
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath

from flatbuffers import Builder
from flatbuffers.number_types import Int32Flags, UOffsetTFlags
from flatbuffers.table import Table

# Field numbers, from TFLite's schema.fbs.
MODEL_VERSION, MODEL_SUBGRAPHS, MODEL_BUFFERS, MODEL_METADATA = 0, 2, 4, 6
MODEL_SHARED = (1, 2, 3)  # Operator codes, subgraphs and description.
GRAPH_TENSORS, INPUTS, OUTPUTS, GRAPH_OPERATORS = 0, 1, 2, 3  # An operator's inputs and outputs have the same numbers.
SCHEMA_VERSION = 3

PRESENCE_OUTPUT, MASK_OUTPUT = 1, 2  # Places among the pose network's outputs.
ALIGNMENT = 64  # Weights are used where they lie, by vector instructions.

# The mean and deviation that bring a pixel into the range that a network expects.
MINUS_ONE_TO_ONE, ZERO_TO_ONE = (127.5, 127.5), (0.0, 255.0)


def bundles(package_files: Mapping[str, bytes]) -> dict[str, bytes]:
    """The pose and hand bundles by file name. The same input gives the same bytes."""
    networks = {**package_files, **packed_assets(package_files)}
    pose = {
        "pose_detector.tflite": adapt(networks["pose_detection.tflite"], MINUS_ONE_TO_ONE),
        "pose_landmarks_detector.tflite": adapt(networks["pose_landmark_full.tflite"], ZERO_TO_ONE, drop_mask=True),
    }
    hand = {
        "hand_detector.tflite": adapt(networks["palm_detection_full.tflite"], ZERO_TO_ONE),
        "hand_landmarks_detector.tflite": adapt(networks["hand_landmark_full.tflite"], ZERO_TO_ONE),
    }
    return {"pose_landmarker.task": aligned_zip(pose), "hand_landmarker.task": aligned_zip(hand)}


def packed_assets(files: Mapping[str, bytes]) -> dict[str, bytes]:
    """The files that Emscripten packed into one, by the index in its loader script."""
    loader = files["holistic_solution_packed_assets_loader.js"].decode()
    index, _ = json.JSONDecoder().raw_decode(loader, loader.index("[", loader.index('"files":')))
    packed = files["holistic_solution_packed_assets.data"]
    return {PurePosixPath(entry["filename"]).name: packed[entry["start"] : entry["end"]] for entry in index}


def adapt(network: bytes, pixel_range: tuple[float, float], *, drop_mask: bool = False) -> bytes:
    """Add the metadata that the Python API insists on, and optionally leave out the segmentation branch."""
    builder = Builder(2 * len(network))
    builder.Prep(ALIGNMENT, len(network))
    old_start = builder.CreateByteVector(network) - UOffsetTFlags.bytewidth

    def reused(table: Table, field: int) -> int:
        return int(old_start - table.Indirect(table.Pos + _slot(table, field)))

    def places(tables: Sequence[Table]) -> list[int]:
        return [old_start - table.Pos for table in tables]

    model = Table(network, struct.unpack_from("<I", network)[0])
    graph = _tables(model, MODEL_SUBGRAPHS)[0]
    outputs = _integers(graph, OUTPUTS)
    fields = {field: reused(model, field) for field in MODEL_SHARED if _slot(model, field)}
    if drop_mask:
        outputs[MASK_OUTPUT] = outputs[PRESENCE_OUTPUT]  # The API counts the outputs, so a cheap one takes its place.
        pruned = {field: reused(graph, field) for field in (GRAPH_TENSORS, INPUTS)}
        pruned[OUTPUTS] = _integer_vector(builder, outputs)
        pruned[GRAPH_OPERATORS] = _vector(builder, places(_operators_behind(graph, outputs)))
        fields[MODEL_SUBGRAPHS] = _vector(builder, [_table(builder, pruned)])

    buffers, entries = places(_tables(model, MODEL_BUFFERS)), places(_tables(model, MODEL_METADATA))
    entries.append(_table(builder, {0: builder.CreateString("TFLITE_METADATA")}, numbers={1: len(buffers)}))
    metadata = _metadata(pixel_range, len(outputs))
    builder.Prep(16, len(metadata))
    buffers.append(_table(builder, {0: builder.CreateByteVector(metadata)}))
    fields |= {MODEL_BUFFERS: _vector(builder, buffers), MODEL_METADATA: _vector(builder, entries)}
    builder.Finish(_table(builder, fields, numbers={MODEL_VERSION: SCHEMA_VERSION}), b"TFL3")
    return bytes(builder.Output())


def _operators_behind(graph: Table, outputs: Sequence[int]) -> list[Table]:
    """The operators that `outputs` depend on, in the order in which they run."""
    wanted_tensors, operators = set(outputs), []
    for operator in _tables(graph, GRAPH_OPERATORS)[::-1]:
        if not wanted_tensors.isdisjoint(_integers(operator, OUTPUTS)):
            wanted_tensors.update(_integers(operator, INPUTS))
            operators.append(operator)
    return operators[::-1]


def _metadata(pixel_range: tuple[float, float], output_count: int) -> bytes:
    """A ModelMetadata of metadata_schema.fbs that says only how to normalise the picture."""
    builder = Builder()

    def one_float(value: float) -> int:
        builder.StartVector(4, 1, 4)
        builder.PrependFloat32(value)
        return int(builder.EndVector())

    normalization = _table(builder, dict(enumerate(map(one_float, pixel_range))))
    process_unit = _table(builder, {1: normalization}, numbers={0: 1})  # 1 stands for NormalizationOptions.
    picture = _table(builder, {0: builder.CreateString("image"), 4: _vector(builder, [process_unit])})
    outputs = [_table(builder, {0: builder.CreateString(f"output_{n}")}) for n in range(output_count)]
    graph = _table(builder, {2: _vector(builder, [picture]), 3: _vector(builder, outputs)})
    builder.Finish(_table(builder, {3: _vector(builder, [graph])}), b"M001")
    return bytes(builder.Output())


def aligned_zip(members: Mapping[str, bytes]) -> bytes:
    """An uncompressed archive in which each member starts on a multiple of `ALIGNMENT`, as Android's zipalign makes."""
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w") as archive:
        for name, content in members.items():
            member = zipfile.ZipInfo(name)
            member.CRC = 0
            padding = -(output.tell() + len(member.FileHeader()) + 6) % ALIGNMENT
            member.extra = struct.pack(f"<3H{padding}x", 0xD935, 2 + padding, ALIGNMENT)
            archive.writestr(member, content)
    return output.getvalue()


def _slot(table: Table, field: int) -> int:
    """Where a field lies within its table, or 0 if it is absent."""
    return int(table.Offset(4 + 2 * field))


def _elements(table: Table, field: int) -> range:
    slot = _slot(table, field)
    return range(table.Vector(slot), table.Vector(slot) + 4 * table.VectorLen(slot), 4) if slot else range(0)


def _tables(table: Table, field: int) -> list[Table]:
    return [Table(table.Bytes, table.Indirect(position)) for position in _elements(table, field)]


def _integers(table: Table, field: int) -> list[int]:
    return [table.Get(Int32Flags, position) for position in _elements(table, field)]


def _table(builder: Builder, children: Mapping[int, int], numbers: Mapping[int, int] | None = None) -> int:
    numbers = numbers or {}
    builder.StartObject(1 + max([*children, *numbers]))
    for field, child in children.items():
        builder.PrependUOffsetTRelativeSlot(field, child, 0)
    for field, number in numbers.items():
        builder.PrependUint32Slot(field, number, 0)
    return int(builder.EndObject())


def _vector(builder: Builder, children: Sequence[int]) -> int:
    builder.StartVector(4, len(children), 4)
    for child in reversed(children):
        builder.PrependUOffsetTRelative(child)
    return int(builder.EndVector())


def _integer_vector(builder: Builder, values: Sequence[int]) -> int:
    builder.StartVector(4, len(values), 4)
    for value in reversed(values):
        builder.PrependInt32(value)
    return int(builder.EndVector())
