"""Tracks a video once and keeps the take, so that a later run only has to solve it."""

import argparse
import hashlib
import subprocess
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import capture
from capture.trackers.face_model import face_model
from hanim_live import observe
from hanim_live.cache import cache_folder
from humanoid.observation import Observation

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


def clips_on_command_line(description: str | None) -> Iterator[tuple[str, list[Observation]]]:
    """Each one's name and observations."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("clips", nargs="+", type=Path, help="videos or takes")
    return (
        (f"{clip.parent.name}/{clip.name}", list(observe(clip if clip.suffix == ".take" else tracked(clip))))
        for clip in parser.parse_args().clips
    )


@cache
def _tracker_digest() -> bytes:
    digest = hashlib.sha256(b"without a face" if face_model().exception() else b"")
    root = Path(capture.__file__).parent
    for path in sorted(root.rglob("*")):
        if path.is_file() and NOT_FOR_VIDEO.isdisjoint(path.relative_to(root).parts):
            digest.update(path.read_bytes())
    return digest.digest()
