"""Prints the figure's travel in the next 30 poses of a running hanim-live. It needs only: pip install websockets

python read_poses.py ws://127.0.0.1:8765/ws
"""

import json
import sys
from itertools import islice

from websockets.sync.client import connect

with connect(f"{sys.argv[1]}?format=json", proxy=None) as socket:
    poses = (message for message in map(json.loads, socket) if message["type"] == "pose")
    for pose in islice(poses, 30):
        print(pose["time_s"], pose["translation_m"])
