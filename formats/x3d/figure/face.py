"""A humanoid's displacers, and the face map that says which expressions drive them."""

import json
from collections.abc import Iterator
from pathlib import PurePath

from formats.x3d.scene.graph import Load
from formats.x3d.scene.node import Node, quoted
from humanoid.displacers import Displacers, fits, mapped, match_displacers, parse_face_map
from humanoid.errors import HanimLiveError, listed
from humanoid.expression_names import Mix
from humanoid.face_joints import FACE_JOINTS

_METADATA_NAME = "expressions"  # A map is kept inside the displacers, so that it goes wherever the figure goes.
_MAX_MAP_BYTES = 4 << 20


def displacers_of(humanoid: Node) -> Displacers:
    """A face joint that carries nothing, as in many published figures, leaves its work to displacers."""
    nodes = humanoid.find("HAnimDisplacer")
    joints = (joint for joint in humanoid.find("HAnimJoint") if joint.name in FACE_JOINTS)
    moving = [joint.name for joint in joints if joint.fields.get("skinCoordIndex") or joint.find("Shape")]
    kept = {node.name: mix for node in nodes if (mix := _kept_mix(node)) is not None}
    return match_displacers((node.name for node in nodes), moving, kept)


def _kept_mix(displacer: Node) -> Mix | None:
    for metadata in displacer.held("metadata"):
        if metadata.name == _METADATA_NAME:
            try:
                gains = {name: float(gain) for name, gain in (term.split("=") for term in metadata.strings("value"))}
                return parse_face_map({"": gains})[""]
            except (ValueError, HanimLiveError):
                return None  # Somebody else's metadata of the same name.
    return None


def keep_mix(displacer: Node, mix: Mix) -> None:
    terms = quoted(f"{name}={gain:g}" for name, gain in mix.items())
    displacer.links = [("metadata", Node("MetadataString", {"name": _METADATA_NAME, "value": terms}))]


def face_map_name(figure_name: str) -> str:
    return PurePath(figure_name.removesuffix(".gz")).stem + ".face.json"


def apply_face_map(humanoid: Node, figure_name: str, load: Load) -> Iterator[str]:
    """Take in the map that lies beside the figure, if any. Yields what the user should hear."""
    file_name = face_map_name(figure_name)
    nodes = humanoid.find("HAnimDisplacer")
    if (content := load(file_name)) is not None:
        face_map = read_face_map(content, file_name)
        chosen = mapped({node.name for node in nodes}, face_map)
        for node in (node for node in nodes if node.name in chosen):
            keep_mix(node, chosen[node.name])
        if strays := [pattern for pattern in face_map if not any(fits(name, pattern) for name in chosen)]:
            yield f"{file_name} names displacers that the figure lacks: {listed(strays)}."
    if unmatched := displacers_of(humanoid).unmatched:
        yield f"These displacers match no expression: {listed(unmatched)}. Map them in {file_name}."


def read_face_map(content: bytes, file_name: str) -> dict[str, Mix]:
    if len(content) > _MAX_MAP_BYTES:
        raise HanimLiveError(f"{file_name} is over {_MAX_MAP_BYTES >> 20} MB, too large for a face map. Move it away.")
    try:
        return parse_face_map(json.loads(content))
    except HanimLiveError as error:
        raise HanimLiveError(f"{file_name}: {error}") from None
    except (ValueError, RecursionError) as error:
        raise HanimLiveError(f'{file_name} is not JSON ({error}). Write it as in {{"grin": "mouthSmile"}}.') from None
