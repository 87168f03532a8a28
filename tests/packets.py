"""Packets as other programs send them, written from each protocol's own conventions."""

import json
import struct

import numpy as np
from pythonosc.osc_message_builder import build_msg

from humanoid.layouts import AZURE_KINECT, KINECT_V2
from tests.sensor_files import camera_space, person

STILL = 0.0, 0.0, 0.0, 1.0


def about(axis, degrees):
    half = np.radians(degrees) / 2
    return (*(float(np.sin(half)) * (axis == name) for name in "xyz"), float(np.cos(half)))


def sensor_joints(layout=KINECT_V2, **place):
    points = person(layout, **place)
    return (points * (1000, -1000, -1000) if layout is AZURE_KINECT else camera_space(points)).tolist()


def json_frame(bodies=None, layout=KINECT_V2, **fields):
    bodies = {7: sensor_joints(layout)} if bodies is None else bodies
    listed = [{"id": identity, "joints": joints} for identity, joints in bodies.items()]
    return json.dumps({"sensor": layout.name, "bodies": listed, **fields}).encode()


def osc_frame(bodies=None, layout=KINECT_V2, time_s=0.0, token=()):
    bodies = {7: sensor_joints(layout)} if bodies is None else bodies
    numbers = [n for name, joints in bodies.items() for n in (name, *(n for joint in joints for n in (*joint, 2)))]
    return message(f"/joints/{layout.name}", *token, time_s, *numbers)


def message(address, *arguments):
    return build_msg(address, list(arguments)).dgram


def bundle(*elements):
    return b"#bundle\0" + struct.pack(">Q", 1) + b"".join(struct.pack(">i", len(one)) + one for one in elements)


def bone(name, turn=STILL, shift=(0.0, 0.0, 0.0)):
    return message("/VMC/Ext/Bone/Pos", name, *shift, *turn)


def vmc_frame(*messages, time_s=0.0):
    return bundle(*messages, message("/VMC/Ext/T", time_s))


def shapes(**weights):
    values = (message("/VMC/Ext/Blend/Val", name, float(weight)) for name, weight in weights.items())
    return bundle(*values, message("/VMC/Ext/Blend/Apply"))


def box(name, *content):
    return struct.pack("<I4s", sum(map(len, content)), name) + b"".join(content)


_ARM = (0.02, -0.07, 0.07), (0.13, 0.03, -0.03), (0.29, 0, 0), (0.24, 0, 0)
_LEG = (0.09, -0.04, 0.02), (0, -0.4, 0), (0, -0.4, -0.05), (0, -0.1, 0.12)
_MOCOPI_SHIFTS = [(0, 0.065, 0)] * 10 + [(s * x, y, z) for limb in (_ARM, _LEG) for s in (1, -1) for x, y, z in limb]
MOCOPI_HEAD = box(b"head", box(b"ftyp", b"sony motion format"), box(b"vrsn", b"\1"))


def mocopi_frame(turns=None, root=(0, 0.94, 0), time_s=0.0):
    """`turns` is by bone id: 0 is the root, 1 to 7 the back, 12 the left upper arm and 19 the left thigh."""
    transforms = (struct.pack("<7f", *(turns or {}).get(n, STILL), *at) for n, at in enumerate([root, *_MOCOPI_SHIFTS]))
    bones = (box(b"btdt", box(b"bnid", struct.pack("<H", n)), box(b"tran", one)) for n, one in enumerate(transforms))
    times = box(b"fnum", bytes(4)), box(b"time", bytes(4)), box(b"uttm", struct.pack("<d", 1.7e9 + time_s))
    return MOCOPI_HEAD + box(b"sndf", box(b"ipad", bytes(8))) + box(b"fram", *times, box(b"btrs", *bones))
