"""Real Chromium at a phone's size, with a video file as its camera."""

import os
import shutil
from contextlib import contextmanager

from tests.sensor_files import ffmpeg

PHONE = {"viewport": {"width": 390, "height": 760}, "is_mobile": True, "has_touch": True, "ignore_https_errors": True}


def camera_file(video, path, filters, *options):
    """Chromium loops it."""
    ffmpeg("-i", video, *options, "-vf", filters, "-pix_fmt", "yuv420p", path)
    return path


@contextmanager
def phone_with(playwright, y4m):
    """A context whose pages may use that camera."""
    system = os.environ.get("CHROMIUM") or shutil.which("chromium-headless-shell") or shutil.which("chromium")
    fakes = (
        "--use-fake-device-for-media-stream",
        "--use-fake-ui-for-media-stream",
        f"--use-file-for-fake-video-capture={y4m}",
    )
    browser = playwright.chromium.launch(executable_path=system, args=fakes)
    try:
        yield browser.new_context(**PHONE)
    finally:
        browser.close()
