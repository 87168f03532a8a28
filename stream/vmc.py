"""Sends poses in the Virtual Motion Capture protocol, which VTuber programs receive."""

import socket
import struct
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from typing import Literal
from urllib.parse import urlsplit

import numpy as np
from pythonosc.osc_bundle_builder import IMMEDIATELY, OscBundleBuilder
from pythonosc.osc_message_builder import build_msg

from humanoid import rotations, vrm
from humanoid.arrays import Floats
from humanoid.errors import HanimLiveError
from humanoid.joints import JOINTS
from humanoid.motion import Motion
from humanoid.other_rigs import MIXAMO_NAMES, with_mixamo_names
from humanoid.pose import Pose
from humanoid.skeleton import Skeleton
from stream.figures import Figures, ServedFigure

Shapes = Literal["both", "arkit", "presets"]

MAX_PACKET_BYTES = 1400  # A larger one is split on the way, and lost whole if any piece is.
_EMPTY_BUNDLE = OscBundleBuilder(IMMEDIATELY).build().dgram
_WITHOUT_CHARACTER = (
    "VMC carries the lengths of bones, and some receivers apply them. If your avatar is stretched there, "
    "give its VRM as --avatar or drop it on the page."
)
_JOINTS = {f"mixamorig:{name}": joint for joint, name in MIXAMO_NAMES.items()}


class VmcEncoder:
    """One performer's poses as packets. No I/O."""

    def __init__(self, shapes: Shapes = "both", t_pose: Floats | None = None) -> None:
        """`t_pose` is for poses on a VRM character's skeleton: the rotations that give its own."""
        self._shapes, self._own_t_pose = shapes, t_pose
        self._t_poses: dict[tuple[str, ...], vrm.TPose] = {}  # Learned proportions change no bone's direction.

    def packets(self, pose: Pose) -> list[bytes]:
        bundles = [_EMPTY_BUNDLE]
        for message in self._messages(pose):
            element = len(message).to_bytes(4) + message
            if len(bundles[-1]) + len(element) > MAX_PACKET_BYTES:
                bundles.append(_EMPTY_BUNDLE)
            bundles[-1] += element
        return bundles

    def _messages(self, pose: Pose) -> Iterator[bytes]:
        yield _transform("Root", "root", np.zeros(3), rotations.identity())
        for joint, shift_m, turn in self._bones(pose):
            yield _transform("Bone", vrm.BONES[joint], shift_m, turn)
        if pose.expressions is not None:
            arkit = {} if self._shapes == "presets" else vrm.perfect_sync_shapes(pose.expressions)
            presets = {} if self._shapes == "arkit" else vrm.preset_shapes(pose.expressions)
            for name, weight in (arkit | presets).items():
                yield _named("/VMC/Ext/Blend/Val", name, weight)
            yield build_msg("/VMC/Ext/Blend/Apply", []).dgram
        yield build_msg("/VMC/Ext/OK", [1]).dgram
        yield build_msg("/VMC/Ext/T", [float(pose.time_s)]).dgram

    def _bones(self, pose: Pose) -> Iterator[tuple[str, Floats, Floats]]:
        """Each joint that has a bone, with its place and turn in its parent's space."""
        names = pose.skeleton.names
        if names not in self._t_poses:
            self._t_poses[names] = vrm.TPose(pose.skeleton, self._own_t_pose)
        t_pose = self._t_poses[names]
        raised = Skeleton(names, pose.skeleton.parents, t_pose.centers_m(pose.skeleton.centers_m))
        turned = replace(pose, skeleton=raised, rotations=t_pose.from_default(pose.rotations))
        folded = with_mixamo_names(Motion.from_poses([turned]))
        centers_m = folded.skeleton.centers_m
        yield "humanoid_root", centers_m[0] + pose.translation_m, folded.rotations[0, 0]
        for bone, parent in enumerate(folded.skeleton.parents[1:], 1):
            yield _JOINTS[folded.skeleton.names[bone]], centers_m[bone] - centers_m[parent], folded.rotations[0, bone]
        eyes = {eye: pose.rotations[names.index(eye)] for eye in vrm.EYES if eye in names}
        if pose.expressions is not None and self._own_t_pose is None:
            eyes = dict(zip(vrm.EYES, vrm.eye_turns(pose.expressions), strict=True))
        for eye, turn in eyes.items():
            if self._own_t_pose is None:
                yield eye, np.subtract(JOINTS[eye].center_m, JOINTS["skullbase"].center_m), turn
            else:
                yield eye, raised.center_m(eye) - raised.centers_m[raised.parents[names.index(eye)]], turn


def _transform(kind: str, name: str, shift_m: Floats, turn: Floats) -> bytes:
    numbers = [*(shift_m * vrm.UNITY_POSITION).tolist(), *(turn * vrm.UNITY_TURN).tolist()]
    return _named(f"/VMC/Ext/{kind}/Pos", name, *numbers)


def _named(address: str, name: str, *numbers: float) -> bytes:
    return _head(address, name, len(numbers)) + struct.pack(f">{len(numbers)}f", *numbers)


@cache
def _head(address: str, name: str, count: int) -> bytes:
    """A message up to its numbers. Building every message afresh would take longer than solving the pose."""
    return build_msg(address, [name, *[0.0] * count]).dgram[: -4 * count]


class VmcSender:
    """Never waits, and never raises once it is open: a receiver may come and go."""

    def __init__(self, target: str, shapes: Shapes, say: Callable[[str], None]) -> None:
        """`target` is [HOST:]PORT. Raises HanimLiveError if it is not."""
        try:
            url = urlsplit(f"//{target}" if ":" in target else f"//:{target}")
            if not url.port or url.path:
                raise ValueError
            found = socket.getaddrinfo(url.hostname or "127.0.0.1", url.port, type=socket.SOCK_DGRAM)
        except ValueError:
            raise HanimLiveError(f"--vmc-out {target} is not [HOST:]PORT. Give one such as 39539.") from None
        except OSError as error:
            raise HanimLiveError(f"--vmc-out {target}: {error.strerror}. Give the receiver's IP address.") from None
        # Receivers listen on IPv4, whatever else a name such as localhost stands for.
        family, _, _, _, address = min(found, key=lambda choice: choice[0] != socket.AF_INET)
        self.address = str(address[0]), url.port
        self._socket = socket.socket(family, socket.SOCK_DGRAM)
        self._socket.setblocking(False)
        self._encoder, self._target, self._say, self._has_failed = VmcEncoder(shapes), target, say, False
        self._shapes = shapes
        self._figures: Figures | None = None
        self._figure: ServedFigure | None = None
        self._fit: Callable[[Pose], Pose] | None = None

    def follow(self, figures: Figures) -> None:
        """From now on, while the figure is a VRM character, the poses are on its own bones."""
        self._figures = figures

    def send(self, pose: Pose) -> None:
        if self._figures and (figure := self._figures.current) is not self._figure:
            self._figure, self._encoder = figure, VmcEncoder(self._shapes, figure.t_pose)
            self._fit = None if figure.t_pose is None else self._figures.transferrer(figure.skeleton)
            if self._fit is None:
                self._say(_WITHOUT_CHARACTER)
        pose = self._fit(pose) if self._fit else pose
        try:
            for packet in self._encoder.packets(pose):
                self._socket.sendto(packet, self.address)
        except OSError as error:
            if not self._has_failed:
                self._say(f"A pose could not be sent to {self._target}: {error.strerror}. Sending goes on.")
            self._has_failed = True

    def close(self) -> None:
        self._socket.close()
