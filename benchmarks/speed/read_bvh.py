"""Times reading a large BVH, beside whichever of the other Python readers are installed.

    pip install pybvh bvhio bvhtools bvh
    python -m benchmarks.speed.read_bvh [FILE.bvh] [--frames N] [--data DIR]

The file's frames are repeated up to N. Readers take turns, and each one's least processor time counts.
"""

import argparse
import importlib
import re
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

from benchmarks.accuracy.data import Data, add_data_option
from formats.bvh.reading import parse_bvh, read_bvh
from formats.motions.reading import read_motion

USUAL_FILE = "mocap/cmu/01_01.bvh"
ROUNDS = 5
SLOW_S = 3.0  # A reader that takes longer runs once.


def rivals():
    calls = {
        "pybvh: numbers": ("pybvh", lambda module, path: module.read_bvh_file(path)),
        "pybvh: world positions": ("pybvh", lambda module, path: module.read_bvh_file(path).node_positions()),
        "bvhio: numbers": ("bvhio", lambda module, path: module.readAsBvh(str(path))),
        "bvhtools: numbers": ("bvhTools.bvhIO", lambda module, path: module.readBvh(str(path))),
        "bvh: words": ("bvh", lambda module, path: module.Bvh(path.read_text())),
    }
    for label, (name, call) in calls.items():
        try:
            module = importlib.import_module(name)
        except ImportError:
            print(f"{name} is not installed")
        else:
            yield label, lambda path, call=call, module=module: call(module, path)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, nargs="?", help=f"by default {USUAL_FILE}")
    add_data_option(parser)
    parser.add_argument("--frames", type=int, default=20_000)
    arguments = parser.parse_args()
    source = arguments.file or Data(arguments.data).file(USUAL_FILE)
    header, rate, rows = re.split(r"(Frame Time.*\n)", source.read_text())
    header = re.sub(r"Frames:\s*\d+", f"Frames: {arguments.frames}", header)
    readers = {
        "hanim-live: numbers": lambda path: parse_bvh(path.read_text("utf-8-sig")),
        "hanim-live: world positions": lambda path: read_bvh(path.read_text("utf-8-sig")),
        "hanim-live: mapped to H-Anim": read_motion,
        **dict(rivals()),
    }
    times_s = {label: [] for label in readers}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "large.bvh")
        path.write_text(header + rate + "\n".join(islice(cycle(rows.strip().splitlines()), arguments.frames)) + "\n")
        print(f"{arguments.frames} frames, {path.stat().st_size / 1e6:.0f} MB")
        for _ in range(ROUNDS):
            for label, read in readers.items():
                if min(times_s[label], default=0) < SLOW_S:
                    began_s = time.process_time()
                    read(path)
                    times_s[label].append(time.process_time() - began_s)
    for label, taken_s in times_s.items():
        print(f"{label:32} {min(taken_s):7.3f} s")


if __name__ == "__main__":
    main()
