"""Real-time motion capture for H-Anim humanoids.

`observe(source)` yields `Observation`s. `Retargeter().step` turns each into a `Pose` as it comes, and `solve` turns
all of them into a `Motion`, which `write_motion` saves. `Take(path)` edits and exports a recording.
"""

import importlib.util
from pathlib import Path
from typing import TYPE_CHECKING

__all__ = [
    "CONTACTS",
    "EXPRESSIONS",
    "LAYOUTS",
    "HanimLiveError",
    "Motion",
    "Observation",
    "Pose",
    "Retargeter",
    "Skeleton",
    "Take",
    "avatar_skeleton",
    "observe",
    "observe_people",
    "read_motion",
    "solve",
    "write_motion",
]

# Each is imported on first use, so that `--help` does not wait for numba.
_HOMES = {
    "hanim_live.motions": ("avatar_skeleton", "read_motion", "write_motion"),
    "hanim_live.observing": ("observe", "observe_people", "solve"),
    "hanim_live.takes.take": ("Take",),
    "humanoid.contacts": ("CONTACTS",),
    "humanoid.errors": ("HanimLiveError",),
    "humanoid.face": ("EXPRESSIONS",),
    "humanoid.layouts": ("LAYOUTS",),
    "humanoid.motion": ("Motion",),
    "humanoid.observation": ("Observation",),
    "humanoid.pose": ("Pose",),
    "humanoid.skeleton": ("Skeleton",),
    "retarget.live": ("Retargeter",),
}
_ROOMS = ("capture", "formats", "humanoid", "retarget", "stream")

if TYPE_CHECKING:
    from hanim_live.motions import avatar_skeleton, read_motion, write_motion
    from hanim_live.observing import observe, observe_people, solve
    from hanim_live.takes.take import Take
    from humanoid.contacts import CONTACTS
    from humanoid.errors import HanimLiveError
    from humanoid.face import EXPRESSIONS
    from humanoid.layouts import LAYOUTS
    from humanoid.motion import Motion
    from humanoid.observation import Observation
    from humanoid.pose import Pose
    from humanoid.skeleton import Skeleton
    from retarget.live import Retargeter
else:  # Hidden from type checkers, which would accept any name.

    def __getattr__(name: str) -> object:
        for home, names in _HOMES.items():
            if name in names:
                return getattr(importlib.import_module(home), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return list(__all__)


def _refuse_shadowed_rooms() -> None:
    """Our packages are top-level and have common names, so a user's own `capture.py` can stand in front of one."""
    for room in _ROOMS:
        spec = importlib.util.find_spec(room)
        ours = Path(__file__).parents[1] / room / "__init__.py"
        if spec and spec.origin and Path(spec.origin).resolve() != ours.resolve():
            raise SystemExit(f"{spec.origin} hides hanim-live's own package '{room}'. Give yours another name.")


_refuse_shadowed_rooms()
