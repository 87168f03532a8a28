"""How soon the studio shows a ten-minute take, and what scrubbing and posing it cost, in Chromium at 1366 by 768.

    python -m benchmarks.speed.studio

Opening is timed from the click on the take until its own figure has been drawn. The targets are 2 s for that, and
8 ms of script for each step of a scrub, which leaves half of a 60 Hz frame for drawing.
"""

import itertools
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from playwright.sync_api import Page, sync_playwright

from formats.take import read_observations, write_take
from hanim_live import Retargeter, Take
from hanim_live.sources.opening import DEMO_TAKE
from humanoid.observation import Observation

OPEN_TARGET_S, SCRUB_TARGET_MS = 2.0, 8.0

OPEN = """async (name) => {
  const [studio, stage] = await Promise.all([import("/studio/state.js"), import("/page/state.js")]);
  const until = async (isDone) => { while (!isDone()) await new Promise(requestAnimationFrame); };
  await until(() => stage.state.humanoid && !studio.state.busy);
  const [before, began_ms] = [stage.state.humanoid, performance.now()];
  document.querySelector(`#library [title="${name}"]`).click();
  await until(() => studio.state.take.name === name && stage.state.humanoid !== before);
  await new Promise(requestAnimationFrame);
  const shown_ms = performance.now();
  await until(() => !studio.state.busy);
  return [shown_ms - began_ms, performance.now() - began_ms];
}"""
SCRUB = """async () => {
  const [{ seek }, { state }] = await Promise.all([import("/studio/actions.js"), import("/page/state.js")]);
  const times_ms = [];
  for (let step = 0; step < 100; step++) {
    const began_ms = performance.now();
    seek(step * 179);
    await new Promise((resolve) => queueMicrotask(() => queueMicrotask(resolve)));
    if (state.pose.frame !== step * 179) throw new Error("The pose was not shown");
    state.humanoid.tick(0);
    const posed_ms = performance.now();
    await new Promise(requestAnimationFrame);
    times_ms.push([posed_ms - began_ms, performance.now() - began_ms]);
  }
  return times_ms;
}"""
POSE = """async () => {
  const { preview, edit } = await import("/studio/actions.js");
  const timed = async (act) => { const from_ms = performance.now(); await act(); return performance.now() - from_ms; };
  const times_ms = [];
  for (let step = 0; step < 20; step++) {
    times_ms.push(await timed(() => preview({ move_m: { left_hand: [0, step / 50, 0] }, turn_deg: {} })));
    await new Promise((resolve) => setTimeout(resolve, 100));
  }
  const key = { time_s: 300, start_s: 299, end_s: 301, move_m: { left_hand: [0, 0.3, 0] } };
  return [times_ms, await timed(() => edit("key", key))];
}"""


def ten_minutes() -> Iterator[Observation]:
    """The demo's dance, with its hands and face, forwards and backwards in turn."""
    once = list(read_observations(DEMO_TAKE))
    for frame, seen in zip(range(600 * 30), itertools.cycle(once + once[::-1]), strict=False):
        yield replace(seen, time_s=frame / 30)


def measure(page: Page) -> bool:
    first_ms, solved_ms = page.evaluate(OPEN, "long")
    page.evaluate(OPEN, "short")
    again_ms, _ = page.evaluate(OPEN, "long")
    print(f"First opening: {first_ms:.0f} ms to the live poses, {solved_ms:.0f} ms to the solved ones.")
    print(f"Opening again: {again_ms:.0f} ms.")
    script_ms, frame_ms = np.array(page.evaluate(SCRUB)).T
    for name, times_ms in ("Script for a scrub step", script_ms), ("With drawing", frame_ms):
        print(f"{name}: median {np.median(times_ms):.1f} ms, 95th percentile {np.percentile(times_ms, 95):.1f} ms.")
    previews_ms, key_ms = page.evaluate(POSE)
    print(f"A dragged pose comes back in a median {np.median(previews_ms):.0f} ms. Keying it takes {key_ms:.0f} ms.")
    return bool(max(first_ms, again_ms) < 1000 * OPEN_TARGET_S and np.median(script_ms) < SCRUB_TARGET_MS)


def main() -> None:
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        step = Retargeter().step
        write_take(((seen, step(seen)) for seen in ten_minutes()), Path(folder, "long.take"))
        Take.create(Path(folder, "short.take"))
        command = [sys.executable, "-m", "hanim_live", "studio", "--takes", folder, "--no-browser", "--port", "0"]
        settings = {**os.environ, "HANIM_LIVE_CACHE": str(Path(folder, "cache"))}
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=settings) as server:
            try:
                chromium = os.environ.get("CHROMIUM") or shutil.which("chromium")
                browser = playwright.chromium.launch(executable_path=chromium, args=["--enable-unsafe-swiftshader"])
                page = browser.new_page(viewport={"width": 1366, "height": 768})
                page.goto(f"{server.stdout.readline().strip()}#take=short")
                page.get_by_text("10:00.0").wait_for()
                time.sleep(1)  # The first figure settles.
                is_met = measure(page)
            finally:
                server.terminate()
    sys.exit(0 if is_met else "Over a target.")


if __name__ == "__main__":
    main()
