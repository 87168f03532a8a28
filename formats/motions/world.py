"""What motion files seldom state: which way is up, their unit, their floor, and when a foot is planted."""

import numpy as np

from humanoid.arrays import Bools, Floats
from humanoid.contacts import SOLES, in_contact
from humanoid.joints import JOINTS, LIMB_BONES, STANDARD_HEIGHT_M
from humanoid.units import DECIMETRE_M, FOOT_M, UNITS_M

X, Y, Z = np.eye(3)
AXES = Y, Z, X, -Y, -Z, -X
# Each unit in metres, with the heights in metres for which it is believed.
_UNITS = {
    "metres": (UNITS_M["m"], 0.3, 3.5),
    "centimetres": (UNITS_M["cm"], 0.85, 3.5),
    "millimetres": (UNITS_M["mm"], 0.85, 3.5),
    "inches": (UNITS_M["in"], 1.25, 2.16),
    "CMU's 5.644 cm": (UNITS_M["in"] / 0.45, 1.3, 2.2),
    "decimetres": (DECIMETRE_M, 1.3, 2.2),
    "feet": (FOOT_M, 1.3, 2.2),
}
_ON_FLOOR = 0.08  # Of the height: how near zero the lowest joint is in a file whose floor is there.
_TRUSTED_FLOOR_M = 0.02  # Nearer than this, the file's own floor is kept.
_LOWEST_PERCENT = 10
_PLANTED_HEIGHT_M, _SPEED_SPAN_S = 0.06, 0.04
_SHORTEST_STAND_S = 0.15  # The top of a jump is still for less.


def height_of(points: dict[str, Floats]) -> float | None:
    """The height that the limbs' lengths suggest, from each joint's (poses, 3) positions."""
    bones = [(start, end) for start, end in LIMB_BONES.items() if start in points and end in points]
    own = sum(float(np.median(np.linalg.norm(points[start] - points[end], axis=-1))) for start, end in bones)
    ours = sum(np.linalg.norm(np.subtract(JOINTS[start].center_m, JOINTS[end].center_m)) for start, end in bones)
    return float(STANDARD_HEIGHT_M * own / ours) if own else None


def unit_of(height: float, stated_m: float | None) -> tuple[float, list[str]]:
    """The length of the file's unit, and a note if that was a guess."""
    _, least_m, most_m = _UNITS["metres"]
    if stated_m and least_m <= height * stated_m <= most_m:
        return stated_m, []
    for name, (length_m, least_m, most_m) in _UNITS.items():
        if least_m <= height * length_m <= most_m:
            return length_m, [f"Its unit is taken to be {name}, which makes the figure {height * length_m:.2f} m tall."]
    return STANDARD_HEIGHT_M / height, [f"Its unit is unknown, so the figure was made {STANDARD_HEIGHT_M} m tall."]


def up_axis(points: Floats, body_up: Floats, rest_up: Floats, height: float, is_y_up: bool) -> Floats:
    """Of (joints, poses, 3) positions. People mostly stand, but one who lies down is still on the floor."""

    def evidence(axis: Floats) -> float:
        is_on_floor = np.median(np.abs((points @ axis).min(axis=0))) < _ON_FLOOR * height
        custom = np.dot([rest_up, Y, Z], axis).clip(0) @ (0.25, 0.7 if is_y_up else 0.2, 0.1)
        return float((body_up @ axis).mean() + 0.7 * is_on_floor + custom)

    return max(AXES, key=evidence)


def floor_and_contacts(times_s: Floats, points_m: Floats) -> tuple[float, Bools]:
    """The floor's height and each frame's contacts, from each frame's `touching_points_m`."""
    floor_m = float(np.percentile(points_m[:, SOLES, :, 1].min(axis=(1, 2)), _LOWEST_PERCENT))
    floor_m = min(floor_m, float(np.median(points_m[..., 1].min(axis=(1, 2)))))  # For somebody who mostly lies.
    before = np.searchsorted(times_s, times_s - _SPEED_SPAN_S, "right").clip(1) - 1
    after = np.searchsorted(times_s, times_s + _SPEED_SPAN_S).clip(max=len(times_s) - 1)
    moves_m, spans_s = points_m[after] - points_m[before], times_s[after] - times_s[before]
    contacts = in_contact(points_m, moves_m, spans_s, floor_m + _PLANTED_HEIGHT_M)
    is_lowest = points_m[..., 1].min(axis=2) < points_m[..., 1].min(axis=(1, 2))[:, None] + _PLANTED_HEIGHT_M
    contacts |= _on_other_levels(times_s, in_contact(points_m, moves_m, spans_s, np.inf), is_lowest & ~contacts)
    return (0.0 if abs(floor_m) < _TRUSTED_FLOOR_M else floor_m), contacts


def _on_other_levels(times_s: Floats, is_still: Bools, is_lowest: Bools) -> Bools:
    """A part that stays still while nothing of the body is lower stands on something, such as a stair."""
    held = np.zeros_like(is_still)
    for contact in np.flatnonzero((is_still & is_lowest).any(axis=0)):
        for first, after in np.flatnonzero(np.diff(is_still[:, contact], prepend=False, append=False)).reshape(-1, 2):
            bearing_s = times_s[first:after][is_lowest[first:after, contact]]
            held[first:after, contact] = len(bearing_s) and np.ptp(bearing_s) >= _SHORTEST_STAND_S
    return held
