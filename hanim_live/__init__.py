"""Real-time motion capture for H-Anim humanoids.

`observe(source)` yields `Observation`s, and `Retargeter().step(observation)` turns each into a `Pose`.
`Take(path)` edits and exports a recording.
"""

import importlib
import importlib.util
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hanim_live.sources import observe
    from hanim_live.takes import Take
    from humanoid.errors import HanimLiveError
    from humanoid.motion import Motion
    from humanoid.observation import Observation
    from humanoid.pose import Pose
    from retarget.live import Retargeter

__all__ = ["HanimLiveError", "Motion", "Observation", "Pose", "Retargeter", "Take", "observe"]

# Each is imported on first use, so that `--help` does not wait for numba.
_HOMES = {
    "HanimLiveError": "humanoid.errors",
    "Motion": "humanoid.motion",
    "Observation": "humanoid.observation",
    "Pose": "humanoid.pose",
    "Retargeter": "retarget.live",
    "Take": "hanim_live.takes",
    "observe": "hanim_live.sources",
}
_ROOMS = ("capture", "formats", "humanoid", "retarget", "stream")


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


def _refuse_shadowed_rooms() -> None:
    """The rooms are top-level packages with common names, so a user's own `capture.py` can stand in front of one."""
    for room in _ROOMS:
        spec = importlib.util.find_spec(room)
        ours = Path(__file__).parents[1] / room / "__init__.py"
        if spec and spec.origin and Path(spec.origin).resolve() != ours.resolve():
            raise SystemExit(f"{spec.origin} hides hanim-live's own package '{room}'. Give yours another name.")


_refuse_shadowed_rooms()
