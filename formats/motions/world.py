"""What motion files seldom state: which way is up, their unit, their floor, and when a foot is planted."""

import numpy as np

from humanoid import rotations
from humanoid.arrays import Bools, Floats
from humanoid.joints import JOINTS, SIDES, STANDARD_HEIGHT_M
from humanoid.mapper import BALL
from humanoid.skeleton import Skeleton

X, Y, Z = np.eye(3)
AXES = Y, Z, X, -Y, -Z, -X
# Each unit in metres, with the heights in metres for which it is believed.
_UNITS = {
    "metres": (1.0, 0.3, 3.5),
    "centimetres": (0.01, 0.85, 3.5),
    "millimetres": (0.001, 0.85, 3.5),
    "inches": (0.0254, 1.25, 2.16),
    "CMU's 5.644 cm": (0.0254 / 0.45, 1.3, 2.2),
    "decimetres": (0.1, 1.3, 2.2),
    "feet": (0.3048, 1.3, 2.2),
}
_ON_FLOOR = 0.08  # Of the height: how near zero the lowest joint is in a file whose floor is there.
_TRUSTED_FLOOR_M = 0.02  # Nearer than this, the file's own floor is kept.
_LOWEST_PERCENT = 10
_PLANTED_HEIGHT_M, _PLANTED_SPEED_M_S, _SPEED_SPAN_S = 0.06, 0.3, 0.04


def height_of(points: dict[str, Floats]) -> float | None:
    """The height that the limbs' lengths suggest, from each joint's (poses, 3) positions."""
    bones = [
        (f"{side}_{start}", f"{side}_{end}")
        for start, end in (("hip", "knee"), ("knee", "talocrural"), ("shoulder", "elbow"), ("elbow", "radiocarpal"))
        for side in SIDES
        if f"{side}_{start}" in points and f"{side}_{end}" in points
    ]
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


def floor_and_contacts(skeleton: Skeleton, times_s: Floats, ankles_m: Floats, turns: Floats) -> tuple[float, Bools]:
    """The floor's height and the (frames, 2) planted feet, from each ankle's (2, frames, ...) place and world turn."""
    soles = []
    for side, ankle_m, turn in zip(SIDES, ankles_m, turns, strict=True):
        center_m = skeleton.center_m(f"{side}_talocrural")
        under = (skeleton.center_m(f"{side}_{joint}") * (1, 0, 1) for joint in ("talocrural", BALL))
        soles.append([ankle_m + rotations.rotate(turn, point_m - center_m) for point_m in under])
    soles_m = np.array(soles)  # (side, heel or ball, frames, 3)
    floor_m = float(np.percentile(soles_m[..., 1].min(axis=(0, 1)), _LOWEST_PERCENT))
    span_s = times_s + np.array([[-_SPEED_SPAN_S], [_SPEED_SPAN_S]])
    before = np.searchsorted(times_s, span_s[0], "right").clip(1) - 1
    after = np.searchsorted(times_s, span_s[1]).clip(max=len(times_s) - 1)
    moves_m = np.linalg.norm(soles_m[:, :, after] - soles_m[:, :, before], axis=-1)
    is_still = moves_m <= _PLANTED_SPEED_M_S * (times_s[after] - times_s[before])
    contacts = (is_still & (soles_m[..., 1] < floor_m + _PLANTED_HEIGHT_M)).any(axis=1).T
    return (0.0 if abs(floor_m) < _TRUSTED_FLOOR_M else floor_m), np.ascontiguousarray(contacts)
