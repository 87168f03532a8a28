"""Prints each speed beside its target, and exits 1 if one is missed. Run it on an idle machine.

python -m benchmarks.speed [SECTION...] [--video VIDEO] [--momentum PYTHON] [--data DIR]
"""

import argparse
import importlib
import sys
from pathlib import Path

from benchmarks.accuracy.data import Data, add_data_option
from benchmarks.speed.beside_momentum import PYTHON_HELP
from benchmarks.speed.result import HEADING

# Each is a module here whose `measure` takes the options and yields results.
SECTIONS = "frame", "holistic", "convert", "delay", "viewers", "start", "first_start", "step"
USUAL_VIDEO = "video/demo/demo_dance.mp4"


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.speed", description=__doc__.partition("\n")[0])
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"some of {', '.join(SECTIONS)}; else all")
    parser.add_argument("--video", type=Path, help=f"a video of one person, by default {USUAL_VIDEO}")
    parser.add_argument("--momentum", metavar="PYTHON", help=PYTHON_HELP)
    add_data_option(parser)
    options = parser.parse_args()
    if unknown := set(options.sections) - set(SECTIONS):
        parser.error(f"{', '.join(unknown)}: the sections are {', '.join(SECTIONS)}")
    if options.video and not options.video.is_file():
        parser.error(f"there is no file {options.video}")
    sections = options.sections or SECTIONS
    if not options.video and set(sections) - {"delay", "viewers", "step"}:
        options.video = Data(options.data).file(USUAL_VIDEO)
    print(HEADING)
    is_missed = False
    for section in sections:
        if section == "step" and not options.momentum:
            print(f"step is skipped: it needs --momentum, {PYTHON_HELP}.")
            continue
        for result in importlib.import_module(f"benchmarks.speed.{section}").measure(options):
            print(result, flush=True)
            is_missed |= result.is_missed
    sys.exit(int(is_missed))


if __name__ == "__main__":
    main()
