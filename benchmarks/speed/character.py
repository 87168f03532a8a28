"""How long a character takes to load, and the script time that a pose and a face take, in Chromium.

    python -m benchmarks.speed.character CHARACTER

Loading is reading the file, and then opening the page until the character is drawn with its textures. Each frame turns
every joint and changes all 52 expressions. X3DOM's frame, which hands the result to the graphics card, is timed apart.
"""

import os
import shutil
import sys
import time
from pathlib import Path

import numpy as np
import psutil
from playwright.sync_api import sync_playwright

from benchmarks.speed.apply_pose import no_takes
from benchmarks.speed.result import HEADING, Result
from hanim_live.figures import figure_in_file, uploaded_figure
from stream.access import AccessPolicy
from stream.figures import Figures
from stream.routes import Routes
from stream.server import Server

WARM_UP_FRAMES, FRAMES = 20, 100


def processor_s() -> float:
    """Spent so far by this process and by the browser's. Unlike the clock, it hardly depends on what else runs."""
    return sum(sum(own.cpu_times()[:2]) for own in (psutil.Process(), *psutil.Process().children(recursive=True)))


def main(path: Path) -> None:
    began_s, spent_s = time.perf_counter(), -processor_s()
    figures = Figures(figure_in_file(path, lambda _: None), lambda _: lambda pose: pose)
    read_s, spent_s = time.perf_counter() - began_s, spent_s + processor_s()
    with (
        Server(figures, uploaded_figure, Routes(figures, no_takes), AccessPolicy(), port=0) as server,
        sync_playwright() as playwright,
    ):
        chromium = os.environ.get("CHROMIUM") or shutil.which("chromium-headless-shell") or shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=chromium, args=["--enable-unsafe-swiftshader"])
        page = browser.new_page(viewport={"width": 800, "height": 450})
        script, spent_s = Path(__file__).with_suffix(".js").read_text(encoding="utf-8"), spent_s - processor_s()
        page.goto(server.url)
        shown_s, spent_s = page.evaluate(script, 0)["shown_ms"] / 1000, spent_s + processor_s()
        found = page.evaluate(script, WARM_UP_FRAMES + FRAMES)
    applying_ms, drawing_ms = np.array(found["times_ms"][WARM_UP_FRAMES:]).T
    moved = f"{len(figures.current.skeleton.names)} joints, {found['driven']} displacers"
    results = [
        Result("Loading, s", read_s + shown_s, 5, f"{read_s:.2f} s of it in Python"),
        Result("Loading, s of all processors", spent_s, None),
        Result("A pose and a face, median ms", np.median(applying_ms), 4, moved),
        Result("A pose and a face, 95th percentile ms", np.percentile(applying_ms, 95), None),
        Result("X3DOM's frame, median ms of script", np.median(drawing_ms), None),
    ]
    print(HEADING, *results, sep="\n")
    sys.exit(int(any(result.is_missed for result in results)))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
