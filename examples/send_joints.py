"""Drives hanim-live with Kinect v2 joints: a made-up person who waves their left arm. Put your sensor in `joints`.

    hanim-live live ws://:9100     and     python send_joints.py ws://127.0.0.1:9100
    hanim-live live osc://:9100    and     python send_joints.py osc://127.0.0.1:9100

Add ?token=… to the address if hanim-live was given one. It needs only: pip install websockets python-osc
"""

import json
import math
import sys
import time
from urllib.parse import parse_qs, urlsplit

from pythonosc.udp_client import SimpleUDPClient
from websockets.sync.client import connect

TRACKED = 2


def joints(time_s):
    """x, y, z and state in the SDK's order and camera space: metres, +Y up, +Z away, +X to the performer's right."""

    def point(x, height, forward=0.0):
        return [x, height - 1.0, 2.5 - forward, TRACKED]

    def arm(side, raised_rad):  # Shoulder, elbow, wrist, hand, hand tip and thumb.
        reaches = (0, 0), (0.29, 0), (0.54, 0), (0.62, 0), (0.7, 0), (0.6, 0.04)
        return [point(side * (0.19 + r * math.sin(raised_rad)), 1.42 - r * math.cos(raised_rad), f) for r, f in reaches]

    def leg(side):  # Hip, knee, ankle and foot.
        return [
            point(side * 0.09, height, forward) for height, forward in ((0.92, 0), (0.5, 0), (0.08, 0), (0.03, 0.11))
        ]

    left, right = arm(-1, 2.5 + 0.3 * math.sin(6 * time_s)), arm(1, 0.15)
    trunk = [point(0.0, height) for height in (0.95, 1.2, 1.5, 1.64)]
    return [*trunk, *left[:4], *right[:4], *leg(-1), *leg(1), point(0.0, 1.43), *left[4:], *right[4:]]


def frames():
    began_s = time.monotonic()
    while True:
        time_s = time.monotonic() - began_s
        yield time_s, joints(time_s)
        time.sleep(1 / 30)


url = urlsplit(sys.argv[1] if len(sys.argv) > 1 else "ws://127.0.0.1:9100")
if url.scheme == "ws":
    with connect(url.geturl(), proxy=None) as connection:
        for time_s, body in frames():
            connection.send(
                json.dumps({"sensor": "kinect_v2", "time_s": time_s, "bodies": [{"id": 1, "joints": body}]})
            )
else:
    client, token = SimpleUDPClient(url.hostname, url.port), parse_qs(url.query).get("token", [])
    for time_s, body in frames():
        client.send_message("/joints/kinect_v2", [*token, time_s, 1, *(number for joint in body for number in joint)])
