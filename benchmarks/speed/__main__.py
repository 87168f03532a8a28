"""Prints each speed figure beside its target, and exits 1 if one is missed. Run it on an idle machine.

python -m benchmarks.speed [SECTION...] --video VIDEO --referee REFEREE --momentum PYTHON
"""

import argparse
import importlib
import sys
from pathlib import Path

from benchmarks.speed.result import HEADING

SHARED = Path(__file__).resolve().parents[3] / "shared"
# Each is a module here whose `measure` takes the options and yields results.
SECTIONS = "frame", "delay", "viewers", "start", "step"


def reason_to_skip(section: str, options: argparse.Namespace) -> str | None:
    if section == "frame" and not options.video.is_file():
        return "it needs --video, with one person in view"
    if section == "step" and not (options.momentum and options.referee.is_dir()):
        return "it needs --momentum, a Python with pymomentum-core and scipy, and the referee's folder"
    return None


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.speed", description=__doc__.partition("\n")[0])
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"some of {', '.join(SECTIONS)}; else all")
    parser.add_argument("--video", type=Path, default=SHARED / "video/demo/demo_dance.mp4")
    parser.add_argument("--referee", type=Path, default=SHARED / "referee")
    parser.add_argument("--momentum", metavar="PYTHON", help="a Python 3.12 with pymomentum-core and scipy")
    options = parser.parse_args()
    if unknown := set(options.sections) - set(SECTIONS):
        parser.error(f"{', '.join(unknown)}: the sections are {', '.join(SECTIONS)}")
    print(HEADING)
    is_missed = False
    for section in options.sections or SECTIONS:
        if reason := reason_to_skip(section, options):
            print(f"{section} is skipped: {reason}.")
            continue
        for result in importlib.import_module(f"benchmarks.speed.{section}").measure(options):
            print(result, flush=True)
            is_missed |= result.is_missed
    sys.exit(int(is_missed))


if __name__ == "__main__":
    main()
