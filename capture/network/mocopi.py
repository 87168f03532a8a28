"""Sony mocopi's own UDP format: nested boxes, each a little-endian size, a four-letter name and the content."""

import math
import struct
from collections.abc import Iterable, Iterator

from capture.network.bones import Bones, SentBone
from capture.network.gate import Decoder
from capture.network.inbox import DroppedError
from humanoid import rotations
from humanoid.joints import SIDES

_FORMAT = b"sony motion format"
_BOX, _BONE_ID, _TRANSFORM, _UNIX_TIME = map(struct.Struct, ("<I4s", "<H", "<7f", "<d"))
_LOWEST_BACK = "torso_1"  # It lies below our first vertebra, which takes its turn too.
# By bone id. The vertebrae are ours that lie nearest in height. mocopi's axes are H-Anim's.
_JOINTS = (
    *("humanoid_root", _LOWEST_BACK, "vl5", "vl3", "vl1", "vt10", "vt6", "vt1", "vc4", "vc2", "skullbase"),
    *(f"{side}_{joint}" for side in SIDES for joint in ("sternoclavicular", "shoulder", "elbow", "radiocarpal")),
    *(f"{side}_{joint}" for side in SIDES for joint in ("hip", "knee", "talocrural", "metatarsophalangeal_2")),
)
_NOT_MOCOPI = "a packet was not whole, or not in the format that the mocopi app calls mocopi (UDP)"


class Mocopi(Decoder):
    def read(self, packet: bytes) -> Iterable[Bones]:
        try:
            boxes = dict(_boxes(packet))
            if dict(_boxes(boxes[b"head"]))[b"ftyp"] != _FORMAT:
                raise DroppedError(_NOT_MOCOPI)
            if b"skdf" in boxes:  # The skeleton's definition says nothing that each frame does not.
                return []
            return [_frame(dict(_boxes(boxes[b"fram"])))]
        except (KeyError, struct.error):
            raise DroppedError(_NOT_MOCOPI) from None


def _frame(boxes: dict[bytes, bytes]) -> Bones:
    by_id = {}
    for bone in (dict(_boxes(content)) for name, content in _boxes(boxes[b"btrs"]) if name == b"btdt"):
        numbers = _TRANSFORM.unpack(bone[b"tran"])
        by_id[_BONE_ID.unpack(bone[b"bnid"])[0]] = SentBone.checked(numbers[4:], numbers[:4])
    bones = {joint: found for number, joint in enumerate(_JOINTS) if (found := by_id.get(number))}
    if len(bones) < len(_JOINTS):
        raise DroppedError(f"a frame did not have {len(_JOINTS)} bones, each with a position and a unit quaternion")
    bones["vl5"] = bones["vl5"]._replace(turn=rotations.multiply(bones.pop(_LOWEST_BACK).turn, bones["vl5"].turn))
    return Bones(_UNIX_TIME.unpack(boxes[b"uttm"])[0] if b"uttm" in boxes else math.nan, bones)


def _boxes(content: bytes) -> Iterator[tuple[bytes, bytes]]:
    end = 0
    while end < len(content):
        size, name = _BOX.unpack_from(content, end)
        start, end = end + _BOX.size, end + _BOX.size + size
        if end > len(content):
            raise DroppedError(_NOT_MOCOPI)
        yield name, content[start:end]
