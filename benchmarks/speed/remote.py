"""A phone's take beside a conversion of the same video, and drawing over a rough network. All on loopback.

python -m benchmarks.speed.remote VIDEO [--slowed 2]

The video shows one person. Chromium, the tracker and the server share this machine, so `--slowed` may be needed for
the tracker to get every picture, as it would with a real phone. Both are then solved at the true speed.
"""

import argparse
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

import numpy as np
from playwright.sync_api import Playwright, expect, sync_playwright

import hanim_live
from benchmarks.speed.result import HEADING, Result
from tests.networks import Relay
from tests.phones import camera_file, phone_with

CLIP_S, WATCHED_S = 4, 30
EVEN = 0.1  # A drawn frame is evenly spaced if the pose has advanced by the time since the last, within this share.
WATCH = """async (seconds) => {
  const { Connection, socketAddress } = await import("../client/connection.js"), drawn = [];
  const onMessage = ({ type, time_s }) => type === "pose" && drawn.push([document.timeline.currentTime / 1000, time_s]);
  new Connection(socketAddress("../ws"), ["pose"], { onMessage });
  await new Promise((resolve) => setTimeout(resolve, 1000 * seconds));
  return drawn;
}"""


@contextmanager
def hosted(folder: Path, *arguments: str) -> Iterator[tuple[int, dict[str, str]]]:
    """Its port and its tokens."""
    command = [sys.executable, "-m", "hanim_live", *arguments, "--host", "127.0.0.1", "--port", "0", "--no-browser"]
    environment = {**os.environ, "HANIM_LIVE_KEYS": str(folder)}
    with subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield urlsplit(server.stdout.readline()).port, {it.stem: it.read_text() for it in folder.glob("*.token")}
        finally:
            server.terminate()


def phone(playwright: Playwright, video: Path, slowed: int, folder: Path) -> Iterator[Result]:
    rate_hz = 30 / slowed
    y4m = camera_file(video, folder / "a.y4m", f"scale=-2:540,setpts={slowed}*PTS,fps={rate_hz}", "-t", CLIP_S * slowed)
    with (
        hosted(folder, "live", "phone", "--no-hands", "--no-face") as (port, tokens),
        phone_with(playwright, y4m) as it,
    ):
        page = it.new_page()
        page.goto(f"https://127.0.0.1:{port}/{tokens['camera']}/")
        expect(page.locator("#state")).to_have_text("Tracking", timeout=60_000)
        page.tap("#record")
        page.wait_for_timeout(1000 * (2 * CLIP_S * slowed + 5))
        page.tap("#record")
        expect(page.locator("#record")).to_have_text("Record")
    converted = list(hanim_live.observe(y4m, hands=False, face=False))
    sent = list(hanim_live.observe(next(folder.glob("recordings/*.take"))))

    # Chromium loops the file, so one whole lap is cut out, where its landmarks match the file's.
    times_s, pixels = np.array([seen.time_s for seen in sent]), np.array([seen.pixels for seen in sent])
    wanted_px, length_s = np.array([seen.pixels for seen in converted]), converted[-1].time_s

    def lap(start_s: float) -> np.ndarray:
        return np.flatnonzero((times_s > start_s - 0.5 / rate_hz) & (times_s < start_s + length_s + 0.5 / rate_hz))

    def misfit_px(start_s: float) -> float:
        frames = np.rint((times_s[lap(start_s)] - start_s) * rate_hz).astype(int).clip(0, len(converted) - 1)
        return np.nanmean(np.abs(pixels[lap(start_s)] - wanted_px[frames]))

    start_s = min(np.arange(times_s[0], times_s[-1] - length_s, 0.25 / rate_hz), key=misfit_px)
    beats = (times_s[lap(start_s)] - start_s) * rate_hz
    start_s += np.median(beats - beats.round()) / rate_hz
    recorded = hanim_live.solve([replace(sent[at], time_s=(sent[at].time_s - start_s) / slowed) for at in lap(start_s)])
    reference = hanim_live.solve([replace(seen, time_s=seen.time_s / slowed) for seen in converted])
    ours_m, theirs_m = recorded.joint_positions_m(), reference.sampled_at(recorded.times_s).joint_positions_m()
    for what, misses_m, at_most in (
        ("from the root", ours_m - ours_m[:, :1] - theirs_m + theirs_m[:, :1], 15),
        ("on the stage", ours_m - theirs_m, None),
    ):
        detail = f"{len(recorded)} of {len(converted)} pictures, at {rate_hz:g} Hz"
        yield Result(
            f"A phone's joints {what}, mm off", 1000 * np.linalg.norm(misses_m, axis=-1).mean(), at_most, detail
        )


def rough_network(playwright: Playwright, folder: Path) -> Iterator[Result]:
    chromium = os.environ.get("CHROMIUM") or shutil.which("chromium-headless-shell") or shutil.which("chromium")
    with (
        hosted(folder, "demo") as (port, tokens),
        closing(Relay(port, 0.08, 0.03)) as relay,
        closing(playwright.chromium.launch(executable_path=chromium)) as browser,
    ):
        page = browser.new_page(ignore_https_errors=True)
        page.goto(f"https://127.0.0.1:{relay.port}/{tokens['watch']}/page/style.css")  # A page that draws nothing else.
        drawn_s, poses_s = np.array(page.evaluate(WATCH, WATCHED_S)).T
        is_settled = drawn_s[1:] > drawn_s[0] + 1
        speeds = (np.diff(poses_s) / np.diff(drawn_s))[is_settled]
        yield Result("80 ms ± 30 ms: frames that step back", np.count_nonzero(np.diff(poses_s) <= 0), 0)
        yield Result(
            "80 ms ± 30 ms: uneven frames, %", 100 * np.mean(np.abs(speeds - 1) > EVEN), 1, f"of {len(speeds)}"
        )
        yield Result(
            "Poses with fingers and face over TLS, kB/s", relay.bytes_down / 1000 / WATCHED_S, 10, "all traffic"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("video", type=Path, nargs="?", help="without one, only the network is measured")
    parser.add_argument("--slowed", type=int, default=1, choices=(1, 2, 3, 5), help="Chromium plays only whole rates")
    options, results = parser.parse_args(), list[Result]()
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        results += phone(playwright, options.video, options.slowed, Path(folder)) if options.video else ()
        results += rough_network(playwright, Path(folder))
    print(HEADING, *results, sep="\n")
    sys.exit(any(result.is_missed for result in results))


if __name__ == "__main__":
    main()
