"""The Virtual Motion Capture protocol, as its receiver (a "marionette")."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from capture.network.bones import Bones, SentBone
from capture.network.gate import Decoder
from capture.network.inbox import DroppedError
from capture.network.osc import are_numbers, messages_in
from humanoid import rotations, vrm

_ROOT, _BONE, _SHAPE, _APPLY, _STATUS, _TIME = _ADDRESSES = [
    f"/VMC/Ext/{name}" for name in ("Root/Pos", "Bone/Pos", "Blend/Val", "Blend/Apply", "OK", "T")
]
_JOINTS = {bone.lower(): joint for joint, bone in vrm.BONES.items()}
_UNMOVED = SentBone(np.zeros(3), rotations.identity())


class Vmc(Decoder):
    """Each message changes one part of a pose, and the protocol has no mark for a frame's end.

    So a frame ends with a packet whose last message is the time, when a part comes again, or when the packets pause.
    A brief pause counts only once the frame has all that the last one had.
    """

    def __init__(self) -> None:
        self._root, self._bones = _UNMOVED, dict[str, SentBone]()
        self._shapes, self._unapplied = dict[str, float](), dict[str, float]()
        self._time_s, self._is_tracked = math.nan, True
        self._renewed: set[str] = set()  # The parts that have come since the last frame.
        self._expected: set[str] = set()  # Those of a whole frame, with the time if that ends it.
        self._at_pause: set[str] = set()  # Those that had come by the last brief pause that did not count.

    def read(self, packet: bytes) -> Iterator[Bones]:
        messages, wrong = messages_in(packet, _ADDRESSES), None
        for address, arguments in messages:
            try:
                yield from self._obey(address, arguments)
            except DroppedError as error:  # The protocol has a receiver pass over such a message and use the rest.
                wrong = error
        if messages and messages[-1][0] == _TIME and self._renewed:
            # A time that comes alone after a pause may be the start of the next frame.
            yield self._frame(self._renewed if self._at_pause == self._renewed else self._renewed | {_TIME})
        if wrong:
            raise wrong

    def pause(self, *, is_brief: bool = False) -> Iterator[Bones]:
        if is_brief and not (self._expected and self._expected <= self._renewed):
            self._at_pause = set(self._renewed)
        elif self._renewed:
            yield self._frame(self._renewed)

    def _frame(self, expected: set[str]) -> Bones:
        bones, root = dict(self._bones), self._root
        hips = bones.get("humanoid_root", _UNMOVED)
        hips_m = root.shift_m + rotations.rotate(root.turn, hips.shift_m)
        bones["humanoid_root"] = SentBone(hips_m, rotations.multiply(root.turn, hips.turn))
        has_face = bool(self._shapes) or any(eye in bones for eye in vrm.EYES)
        eyes = np.array([bones.pop(eye, _UNMOVED).turn for eye in vrm.EYES])
        expressions = vrm.expressions_of(self._shapes, eyes) if has_face else None
        time_s, self._time_s, self._renewed = self._time_s, math.nan, set()
        self._expected, self._at_pause = expected, set()
        return Bones(time_s, bones, expressions, self._is_tracked)

    def _obey(self, address: str, arguments: list[Any]) -> Iterator[Bones]:
        if address == _ROOT:
            bone = _bone(address, arguments)
            yield from self._renew(_ROOT)
            self._root = bone
        elif address == _BONE:
            if joint := _JOINTS.get(_name(address, arguments, 7)):
                bone = _bone(address, arguments)
                yield from self._renew(joint)
                self._bones[joint] = bone
        elif address == _SHAPE:
            if (name := _name(address, arguments, 1)) in vrm.BLEND_SHAPES:
                self._unapplied[name] = min(float(arguments[1]), 1.0)
        elif address == _APPLY:
            yield from self._renew(_APPLY)
            self._shapes |= self._unapplied
        elif address == _STATUS:
            self._is_tracked = arguments[3:4] != [0]
        elif arguments and are_numbers(arguments[:1]):
            self._time_s = float(arguments[0])

    def _renew(self, part: str) -> Iterator[Bones]:
        if part in self._renewed:
            yield self._frame(self._at_pause or self._renewed)  # The pause was the sender's end of a frame after all.
        self._renewed.add(part)


def _name(address: str, arguments: list[Any], count: int) -> str:
    """The name that comes before `count` numbers, in lower case. Later versions add arguments after those."""
    numbers = arguments[1 : 1 + count]
    is_whole = len(numbers) == count and isinstance(arguments[0], str) and are_numbers(numbers)
    if not (is_whole and all(map(math.isfinite, numbers))):
        raise DroppedError(f"{address} did not have a name and {count} finite number{'s' * (count > 1)}")
    return str(arguments[0]).lower()


def _bone(address: str, arguments: list[Any]) -> SentBone:
    _name(address, arguments, 7)
    if (bone := SentBone.checked(arguments[1:4], arguments[4:8])) is None:
        raise DroppedError(f"{address} did not have a position in metres and a unit quaternion")
    return SentBone(bone.shift_m * vrm.UNITY_POSITION, bone.turn * vrm.UNITY_TURN)
