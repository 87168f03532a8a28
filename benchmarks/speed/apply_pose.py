"""The script time that it takes to apply a pose to the skinned LOA 4 figure, in Chromium. The target is under 4 ms.

    python -m benchmarks.speed.apply_pose

Each frame turns all 146 joints, changes four expression weights, and skins points and normals. X3DOM's own drawing,
which copies the result to the graphics card, is timed apart.
"""

import os
import shutil
import sys
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

from formats.x3d.mannequin import figure_x3d
from hanim_live.figures import uploaded_figure
from humanoid.skeleton import standard_skeleton
from stream.access import AccessPolicy
from stream.figures import Figures, ServedFigure
from stream.routes import Routes
from stream.server import Server

TARGET_MS = 4.0
WARM_UP_FRAMES, FRAMES = 30, 200


async def no_takes(name: str) -> None:
    return None


def main() -> None:
    skeleton = standard_skeleton(4)
    figures = Figures(ServedFigure("LOA 4", skeleton, figure_x3d(skeleton)), lambda _: lambda pose: pose)
    with (
        Server(figures, uploaded_figure, Routes(figures, no_takes), AccessPolicy(), port=0) as server,
        sync_playwright() as playwright,
    ):
        chromium = os.environ.get("CHROMIUM") or shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=chromium, args=["--enable-unsafe-swiftshader"])
        page = browser.new_page(viewport={"width": 800, "height": 450})
        page.goto(server.url)
        measure = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
        result = page.evaluate(measure, WARM_UP_FRAMES + FRAMES)
    joints_ms, skin_ms, drawing_ms = np.array(result["times_ms"][WARM_UP_FRAMES:]).T
    total_ms = joints_ms + skin_ms
    print(f"{len(skeleton.names)} joints, {result['points']} skin points, {FRAMES} frames")
    for name, times_ms in ("joints", joints_ms), ("skin", skin_ms), ("pose applied", total_ms), ("drawing", drawing_ms):
        print(f"{name:>12}: median {np.median(times_ms):.1f} ms, 95th percentile {np.percentile(times_ms, 95):.1f} ms")
    sys.exit(0 if np.median(total_ms) < TARGET_MS else f"Over the target of {TARGET_MS} ms.")


if __name__ == "__main__":
    main()
