"""Tracks a video once and keeps the take, so that a later run only has to solve it."""

import hashlib
import subprocess
import sys
from functools import cache
from pathlib import Path

import capture
from capture.trackers.face_model import face_model
from hanim_live.cache import cache_folder

# A change anywhere else in `capture/` has every video tracked again.
NOT_FOR_VIDEO = {"__pycache__", "calibration", "markers", "multiview", "network", "skeletons", "tables"}


def tracked(video: Path) -> Path:
    """The take of a video, named for the video's bytes and for everything that decides what is seen in them."""
    key = hashlib.sha256(_tracker_digest() + video.read_bytes()).hexdigest()[:16]
    take = cache_folder() / "benchmarks" / "takes" / f"{video.parent.name}-{key}.take"
    if not take.is_file():
        take.parent.mkdir(parents=True, exist_ok=True)
        command = [sys.executable, "-m", "hanim_live", "convert", str(video), "-o", str(take)]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode:
            raise SystemExit(done.stderr.strip())
    return take


@cache
def _tracker_digest() -> bytes:
    digest = hashlib.sha256(b"without a face" if face_model().exception() else b"")
    root = Path(capture.__file__).parent
    for path in sorted(root.rglob("*")):
        if path.is_file() and NOT_FOR_VIDEO.isdisjoint(path.relative_to(root).parts):
            digest.update(path.read_bytes())
    return digest.digest()
