"""The kinds of edit. Takes store these names and fields, so a field may be added but none ever changes.

Times are seconds from the start of the motion as the edits before have left it.
"""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

import msgspec

from humanoid.errors import HanimLiveError

LONGEST_S = 36_000.0

Time = Annotated[float, msgspec.Meta(ge=0, le=LONGEST_S)]
Blend = Annotated[float, msgspec.Meta(ge=0, le=10)]
Metres = Annotated[float, msgspec.Meta(ge=-10, le=10)]
Degrees = Annotated[float, msgspec.Meta(ge=-360, le=360)]
Part = Literal["legs", "upper_body", "arms", "left_arm", "right_arm", "hands", "head", "face"]
Handle = Literal["pelvis", "left_hand", "right_hand", "left_foot", "right_foot"]


class _Edit(msgspec.Struct, tag_field="kind", frozen=True, forbid_unknown_fields=True):
    pass


class Trim(_Edit, tag="trim", frozen=True):
    """Keep only this range."""

    start_s: Time = 0.0
    end_s: Time | None = None


class Cut(_Edit, tag="cut", frozen=True):
    """Remove this range, and carry on from where the figure stood."""

    start_s: Time
    end_s: Time
    blend_s: Blend = 0.3


class Retime(_Edit, tag="retime", frozen=True):
    speed: Annotated[float, msgspec.Meta(ge=0.05, le=20)]


class Smooth(_Edit, tag="smooth", frozen=True):
    """Average over about this long. Planted feet stay where they are."""

    window_s: Annotated[float, msgspec.Meta(gt=0, le=5)] = 0.2


class Mirror(_Edit, tag="mirror", frozen=True):
    pass


class InPlace(_Edit, tag="in_place", frozen=True):
    """Take out the travel, as on a treadmill, and keep the sway."""


class Loop(_Edit, tag="loop", frozen=True):
    """Blend the end into the start, so that the last pose is the first. Only the range is kept."""

    blend_s: Blend = 0.5
    start_s: Time | msgspec.UnsetType = msgspec.UNSET  # Stored only if given.
    end_s: Time | msgspec.UnsetType | None = msgspec.UNSET


class Join(_Edit, tag="join", frozen=True):
    """Add another motion at the end, turned and moved to where this one stops."""

    source: str
    blend_s: Blend = 0.4
    duration_s: Time | None = None  # Of the other motion; a behaviour repeats to fill it.


class Layer(_Edit, tag="layer", frozen=True):
    """Take some parts of the body from another motion, which repeats if it is shorter. Legs bring their travel."""

    source: str
    parts: Annotated[tuple[Part, ...], msgspec.Meta(min_length=1)]
    start_s: Time = 0.0
    end_s: Time | None = None
    blend_s: Blend = 0.3


class Key(_Edit, tag="key", frozen=True):
    """Change the pose at one time, fading to no change at `start_s` and `end_s`.

    Without those it fades to the keys on either side, or holds if none follows, as key frames do.
    """

    time_s: Time
    move_m: dict[Handle, tuple[Metres, Metres, Metres]] = {}  # On the stage.
    turn_deg: dict[str, tuple[Degrees, Degrees, Degrees]] = {}  # A rotation vector in the joint's own axes.
    start_s: Time | None = None
    end_s: Time | None = None


Edit = Trim | Cut | Retime | Smooth | Mirror | InPlace | Loop | Join | Layer | Key


def edit_from(fields: Mapping[str, Any]) -> Edit:
    """Check plain values, such as `{"kind": "trim", "end_s": 2}`."""
    try:
        edit: Edit = msgspec.convert(fields, Edit)
    except msgspec.ValidationError as error:
        problem = str(error).replace("`$.", "`")
        raise HanimLiveError(f"That is no edit: {problem}. `hanim-live edit --help` lists the edits.") from error
    return edit
