"""Undo swapped sides and refuse impossible points, whatever confidence the sensor claims."""

from retarget.anatomy import ROOT
from retarget.compiled import kernel
from retarget.rig import HIDDEN_AFTER_S, Rig
from retarget.sensor_points import HIP, SHOULDER, SIDE_MARKERS
from retarget.vectors import FORWARD, UP, dot, length, put, rotate, scaled_along, unit, value

_CLEARLY_BETTER = 0.4  # Another reading of the points must cost less than this share of the plain one,
_CLEAR_GAIN_M2 = 0.06  # and save this much.
_GOOD_FIT_M2 = 0.12**2  # The most that a repaired frame may cost for each point.
_BACK_TURNED_S = 5.0  # How long a sensor that cannot tell back from front is corrected.
_JUMP_M = 0.15  # A point that jumps this far and breaks a bone is refused,
_LEAP_M = 0.42  # and one that jumps this far is refused anyway.
_SLACK_M_S = 4.0  # Both grow at this rate when frames are far apart.
_BONE_PLAY_M = 0.07
_DOUBTFUL = 0.6  # The confidence left to a point at the end of a badly stretched bone.
_STRIDE_STEP_S = 0.075  # Between frames further apart than this, walking legs really do change places.


@kernel
def _swap_sides(rig: Rig, only_legs: bool) -> None:
    for index in range(rig.marker_count):
        a, b = rig.markers[index], rig.markers[rig.markers[index].opposite]
        if a.opposite > index and (a.is_leg or not only_legs):
            position, ray = value(a.seen.position), value(a.seen.ray)
            put(a.seen.position, value(b.seen.position))
            put(a.seen.ray, value(b.seen.ray))
            put(b.seen.position, position)
            put(b.seen.ray, ray)
            a.confidence, b.confidence = b.confidence, a.confidence


@kernel
def _depth_discount(rig: Rig) -> float:
    """A camera's depths are too poor to count in full."""
    return 0.4 if rig.is_hip_centered else 1.0


@kernel
def undo_swaps(rig: Rig) -> bool:
    """Put exchanged sides back, or say False if the frame is the wrong way round and cannot be repaired."""
    hips = (rig.markers[HIP].expected + rig.markers[HIP + SIDE_MARKERS].expected) * 0.5
    plain = swapped = plain_legs = swapped_legs = mirrored = both = turned = 0.0
    count, discount = 0, _depth_discount(rig)
    ahead = unit(hips - rig.stage.sensor_position) if rig.is_hip_centered else rotate(rig.stage.sensor_turn, FORWARD)
    for index in range(2 * SIDE_MARKERS):
        marker, other = rig.markers[index], rig.markers[rig.markers[index].opposite]
        if min(marker.confidence, other.confidence) < 0.5 or max(marker.unseen_s, other.unseen_s) > HIDDEN_AFTER_S:
            continue
        seen, ray = value(marker.seen.position), value(marker.seen.ray)
        reflection = ahead * (2 * discount * dot(seen - hips, ahead))
        half_turn = scaled_along(scaled_along(seen - hips, UP, 2.0, 0.0), ray, 1.0, discount)
        own = scaled_along(seen - marker.expected, ray, 1.0, discount)
        crossed = scaled_along(seen - other.expected, ray, 1.0, discount)
        plain, swapped, count = plain + dot(own, own), swapped + dot(crossed, crossed), count + 1
        mirrored += dot(own - reflection, own - reflection)
        both += dot(crossed - reflection, crossed - reflection)
        turned += dot(own - half_turn, own - half_turn)
        if marker.is_leg:
            plain_legs, swapped_legs = plain_legs + dot(own, own), swapped_legs + dot(crossed, crossed)

    limit = min(_CLEARLY_BETTER * plain, plain - _CLEAR_GAIN_M2)
    whole = swapped < limit
    legs = (
        not whole
        and rig.step_s < _STRIDE_STEP_S
        and swapped_legs < min(_CLEARLY_BETTER * plain_legs, plain_legs - _CLEAR_GAIN_M2)
    )
    if min(mirrored, both, turned) < min(limit, _CLEARLY_BETTER * swapped) or (
        whole and swapped > count * _GOOD_FIT_M2
    ):
        return False
    rig.swapped_s = rig.swapped_s + rig.step_s if whole or legs else 0.0
    if whole or legs:
        faces_away = dot(rotate(rig.links[ROOT].turn, FORWARD), value(rig.markers[SHOULDER].seen.ray)) > -0.3
        if rig.swapped_s > (_BACK_TURNED_S if whole and faces_away and not rig.sees_backs else HIDDEN_AFTER_S):
            rig.lost_s, rig.swapped_s = rig.swapped_s, 0.0  # The sensor insists, so start again from what it says.
        else:
            _swap_sides(rig, legs)
    return True


@kernel
def refuse_outliers(rig: Rig) -> None:
    """Set the confidence of impossible points to 0."""
    discount, play_m = _depth_discount(rig), _BONE_PLAY_M + 3 * rig.jitter_m + rig.tuning.bias_along_m
    for index in range(rig.marker_count):
        rig.markers[index].breaks_bone = False
    for index in range(rig.marker_count):
        marker = rig.markers[index]
        other = rig.markers[marker.after if marker.after >= 0 else marker.opposite if marker.opposite != index else HIP]
        if min(marker.confidence, other.confidence) > 0:
            stretch_m = length(marker.seen.position - other.seen.position) - length(marker.position - other.position)
            if abs(stretch_m) > play_m:
                marker.breaks_bone = other.breaks_bone = True
            if abs(stretch_m) > 1.5 * play_m and marker.after >= 0 and other.unseen_s == 0:
                marker.confidence = min(marker.confidence, _DOUBTFUL)
    slack_m = _SLACK_M_S * max(rig.step_s - 1 / 30, 0.0)
    for index in range(rig.marker_count):
        marker = rig.markers[index]
        if marker.confidence > 0 and marker.unseen_s <= HIDDEN_AFTER_S:
            # A point that moves on from where it was is believed, even if the fit has not kept up with it.
            ray = value(marker.seen.ray)
            jump_m = min(
                length(scaled_along(marker.seen.position - marker.expected, ray, 1.0, discount)),
                length(scaled_along(marker.seen.position - marker.accepted, ray, 1.0, discount)),
            )
            usual_m = slack_m + 2 * marker.doubt_m + 0.5 * rig.step_s * length(marker.velocity)
            if jump_m > usual_m + (_JUMP_M if marker.breaks_bone else _LEAP_M):
                marker.confidence = 0.0


@kernel
def shows_a_body(rig: Rig) -> bool:
    """Whether the trunk is there to fit: three of its points, which do not coincide."""
    count, first, span_m = 0, 0, 0.0
    for index in range(rig.marker_count):
        marker = rig.markers[index]
        if marker.is_trunk and marker.confidence > 0:
            first = first if count else index
            count, span_m = count + 1, max(span_m, length(marker.seen.position - rig.markers[first].seen.position))
    can_start = min(rig.markers[SHOULDER].confidence, rig.markers[SHOULDER + SIDE_MARKERS].confidence) > 0
    return count >= 3 and 0.08 < span_m < 2.5 and (can_start or rig.lost_s <= HIDDEN_AFTER_S)
