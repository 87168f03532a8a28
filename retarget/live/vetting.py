"""Undo swapped sides and refuse impossible points, whatever confidence the sensor claims."""

from retarget.body.anatomy import ROOT
from retarget.body.markers import HIP, SHOULDER, SIDE_MARKERS
from retarget.body.presence import HIDDEN_AFTER_S
from retarget.body.state import Body
from retarget.compiled import kernel
from retarget.live.state import Sightings, Stage, Track
from retarget.sensors.sensor import Sensor
from retarget.sensors.tuning import Tuning
from retarget.vectors import FORWARD, UP, dot, length, put, rotate, scaled_along, unit, value

# A frame is sound or has been repaired; or it is the wrong way round; or the sensor insists, and is to be believed.
SOUND, BACKWARDS, START_AGAIN = range(3)

_CLEARLY_BETTER = 0.4  # Another reading of the points must cost less than this share of the plain one,
_CLEAR_GAIN_M2 = 0.06  # and save this much.
_GOOD_FIT_M2 = 0.12**2  # The most that a repaired frame may cost for each point.
_JUMP_M = 0.15  # A point that jumps this far and breaks a bone is refused,
_LEAP_M = 0.42  # and one that jumps this far is refused anyway.
_SLACK_M_S = 4.0  # Both grow at this rate when frames are far apart.
_BONE_PLAY_M = 0.07
_DOUBTFUL = 0.6  # The confidence left to a point at the end of a badly stretched bone.
_STRIDE_STEP_S = 0.075  # Between frames further apart than this, walking legs really do change places.


@kernel
def _swap_sides(sightings: Sightings, body: Body, only_legs: bool) -> None:
    for index in range(body.marker_count):
        marker = body.markers[index]
        if marker.opposite > index and (marker.is_leg or not only_legs):
            a, b = sightings.of[index], sightings.of[marker.opposite]
            position, ray = value(a.seen.position), value(a.seen.ray)
            put(a.seen.position, value(b.seen.position))
            put(a.seen.ray, value(b.seen.ray))
            put(b.seen.position, position)
            put(b.seen.ray, ray)
            a.confidence, b.confidence = b.confidence, a.confidence


@kernel
def undo_swaps(
    sightings: Sightings, body: Body, tracks: list[Track], stage: Stage, tuning: Tuning, step_s: float
) -> int:
    """Put exchanged sides back, and give the verdict on the frame."""
    hips = (tracks[HIP].expected + tracks[HIP + SIDE_MARKERS].expected) * 0.5
    plain = swapped = plain_legs = swapped_legs = mirrored = both = turned = 0.0
    count, discount, ahead = 0, tuning.vetted_depth, unit(hips - stage.sensor_position)
    for index in range(2 * SIDE_MARKERS):
        opposite = body.markers[index].opposite
        one, other = sightings.of[index], sightings.of[opposite]
        if min(one.confidence, other.confidence) < 0.5 or max(one.unseen_s, other.unseen_s) > HIDDEN_AFTER_S:
            continue
        seen, ray = value(one.seen.position), value(one.seen.ray)
        reflection = ahead * (2 * discount * dot(seen - hips, ahead))
        half_turn = scaled_along(scaled_along(seen - hips, UP, 2.0, 0.0), ray, 1.0, discount)
        own = scaled_along(seen - tracks[index].expected, ray, 1.0, discount)
        crossed = scaled_along(seen - tracks[opposite].expected, ray, 1.0, discount)
        plain, swapped, count = plain + dot(own, own), swapped + dot(crossed, crossed), count + 1
        mirrored += dot(own - reflection, own - reflection)
        both += dot(crossed - reflection, crossed - reflection)
        turned += dot(own - half_turn, own - half_turn)
        if body.markers[index].is_leg:
            plain_legs, swapped_legs = plain_legs + dot(own, own), swapped_legs + dot(crossed, crossed)

    limit = min(_CLEARLY_BETTER * plain, plain - _CLEAR_GAIN_M2)
    legs_limit = min(_CLEARLY_BETTER * plain_legs, plain_legs - _CLEAR_GAIN_M2)
    whole = swapped < limit
    legs = not whole and step_s < _STRIDE_STEP_S and swapped_legs < legs_limit
    is_reversed = min(mirrored, both, turned) < min(limit, _CLEARLY_BETTER * swapped)
    if tuning.is_vetted:
        return START_AGAIN if is_reversed or whole else SOUND
    if is_reversed or (whole and swapped > count * _GOOD_FIT_M2):
        return BACKWARDS
    sightings.swapped_s = sightings.swapped_s + step_s if whole or legs else 0.0
    if whole or legs:
        faces_away = dot(rotate(body.links[ROOT].turn, FORWARD), value(sightings.of[SHOULDER].seen.ray)) > -0.3
        if sightings.swapped_s > max(tuning.back_turned_s * (whole and faces_away), HIDDEN_AFTER_S):
            sightings.swapped_s = 0.0
            return START_AGAIN
        _swap_sides(sightings, body, legs)
    return SOUND


@kernel
def refuse_outliers(
    sightings: Sightings, body: Body, tracks: list[Track], sensor: Sensor, jitter_m: float, step_s: float
) -> None:
    """Set the confidence of impossible points to 0."""
    discount, play_m = sensor.tuning.vetted_depth, _BONE_PLAY_M + 3 * jitter_m + sensor.tuning.bias_along_m
    for index in range(body.marker_count):
        sightings.of[index].breaks_bone = False
    for index in range(body.marker_count):
        after, opposite = sensor.points[index].after, body.markers[index].opposite
        start = after if after >= 0 else opposite if opposite != index else HIP
        own, other = sightings.of[index], sightings.of[start]
        if min(own.confidence, other.confidence) > 0:
            fitted_m = length(body.markers[index].position - body.markers[start].position)
            stretch_m = abs(length(own.seen.position - other.seen.position) - fitted_m)
            if stretch_m > play_m:
                own.breaks_bone = other.breaks_bone = True
            if stretch_m > 1.5 * play_m and after >= 0 and other.unseen_s == 0:
                own.confidence = min(own.confidence, _DOUBTFUL)
    slack_m = _SLACK_M_S * max(step_s - 1 / 30, 0.0)
    for index in range(body.marker_count):
        own, ray = sightings.of[index], value(sightings.of[index].seen.ray)
        if own.confidence > 0 and own.unseen_s <= HIDDEN_AFTER_S:
            # A point that moves on from where it was is believed, even if the fit has not kept up with it.
            jump_m = min(
                length(scaled_along(own.seen.position - tracks[index].expected, ray, 1.0, discount)),
                length(scaled_along(own.seen.position - own.accepted, ray, 1.0, discount)),
            )
            usual_m = slack_m + 2 * own.doubt_m + 0.5 * step_s * length(tracks[index].velocity)
            if jump_m > usual_m + (_JUMP_M if own.breaks_bone else _LEAP_M):
                own.confidence = 0.0


@kernel
def shows_a_body(sightings: Sightings, body: Body, lost_s: float) -> bool:
    """Whether the trunk is there to fit: three of its points, which do not coincide."""
    count, first, span_m = 0, 0, 0.0
    for index in range(body.marker_count):
        if body.markers[index].is_trunk and sightings.of[index].confidence > 0:
            first = first if count else index
            apart_m = length(sightings.of[index].seen.position - sightings.of[first].seen.position)
            count, span_m = count + 1, max(span_m, apart_m)
    can_start = min(sightings.of[SHOULDER].confidence, sightings.of[SHOULDER + SIDE_MARKERS].confidence) > 0
    return count >= 3 and 0.08 < span_m < 2.5 and (can_start or lost_s <= HIDDEN_AFTER_S)


@kernel
def discard_all(sightings: Sightings) -> None:
    for sighting in sightings.of:
        sighting.confidence = 0.0
