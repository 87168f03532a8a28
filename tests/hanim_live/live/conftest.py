"""Runs `hanim-live` as a user does, and opens its page in Chromium."""

import os
import shutil
import subprocess
import sys
from contextlib import contextmanager

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

from humanoid.layouts import KINECT_V2
from retarget.live import warm_up

PATIENCE_MS = 90_000
expect.set_options(timeout=PATIENCE_MS)


@contextmanager
def _commands_in(folder):
    warm_up(hands_and_face=True)  # Or the commands would play with the solver uncompiled.
    processes = []

    def started(*arguments, port=0):
        command = [sys.executable, "-m", "hanim_live", *map(str, arguments), "--no-browser", "--port", str(port)]
        process = subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        processes.append(process)
        process.url = process.stdout.readline().strip()
        assert process.url.startswith(("http://127.0.0.1:", "https://127.0.0.1:")), process.stderr.read()
        process.socket_url = process.url.replace("http", "ws", 1) + "ws"
        return process

    yield started
    for process in processes:
        process.kill()
        process.communicate()


@pytest.fixture
def start(tmp_path):
    """Starts a command in `tmp_path`, and gives its process once that has printed its `url`."""
    with _commands_in(tmp_path) as started:
        yield started


@pytest.fixture(scope="module")
def start_for_module(tmp_path_factory):
    with _commands_in(tmp_path_factory.mktemp("commands")) as started:
        yield started


@pytest.fixture(scope="package")
def playwright():
    """It does not last the session, because `asyncio.run` fails in a thread where Playwright is open."""
    with sync_playwright() as running:
        yield running


@pytest.fixture(scope="package")
def browser(playwright):
    # The headless shell opens a page in a fraction of the time, as it builds no window around it.
    system = os.environ.get("CHROMIUM") or shutil.which("chromium-headless-shell") or shutil.which("chromium")
    return playwright.chromium.launch(executable_path=system, args=["--enable-unsafe-swiftshader"])


@pytest.fixture
def page(browser):
    """A small window, since the scene is drawn without a graphics card. No script may fail in it."""
    opened, errors = browser.new_page(viewport={"width": 800, "height": 450}, ignore_https_errors=True), []
    opened.set_default_timeout(PATIENCE_MS)
    opened.on("pageerror", lambda error: errors.append(error))
    yield opened
    opened.close()
    assert not errors


@pytest.fixture(scope="session")
def waving(tmp_path_factory):
    """A Kinect v2 file, 2 s at 30 Hz, of someone who faces the sensor and waves their left arm overhead."""
    rows = []
    for frame in range(60):
        body = {"pelvis": (0, 0.95), "spine": (0, 1.2), "shoulder_center": (0, 1.43), "neck": (0, 1.5)}
        body["head"] = (0, 1.64)
        for side, sign, raised_rad in ("l", 1, 2.5 + 0.3 * np.sin(frame * np.pi / 15)), ("r", -1, 0.15):
            for name, y in ("hip", 0.92), ("knee", 0.5), ("ankle", 0.08), ("foot", 0.03):
                body[f"{side}_{name}"] = (0.09 * sign, y)
            arm = {"shoulder": 0, "elbow": 0.29, "wrist": 0.54, "hand": 0.62, "hand_tip": 0.7, "thumb": 0.6}
            for name, reach in arm.items():
                body[f"{side}_{name}"] = (sign * (0.19 + reach * np.sin(raised_rad)), 1.42 - reach * np.cos(raised_rad))
        depths = {name: 2.5 - 0.11 * name.endswith("foot") - 0.04 * name.endswith("thumb") for name in body}
        # The Kinect's X points to the right of someone who faces it.
        joints = (f"{-body[name][0]:.4f},{body[name][1] - 1:.4f},{depths[name]:.4f},2" for name in KINECT_V2.points)
        rows.append(f"{10**10 + round(frame * 1e7 / 30)},{','.join(joints)},\n")
    path = tmp_path_factory.mktemp("kinect") / "waving.csv"
    path.write_text("".join(rows))
    return path
