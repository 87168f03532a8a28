"""Learn the performer's bone lengths, and where the sensor's points sit on them, while they move."""

import math

from retarget.anatomy import CHEST, FOOT_LENGTH, HIP_WIDTH, LENGTH_COUNT, SHOULDER_WIDTH, SIDE_LENGTHS, TORSO_LENGTH
from retarget.compiled import kernel
from retarget.priors import is_root_held
from retarget.rig import SURE, Length, Rig
from retarget.sensor_points import ANKLE, BALL_OF_FOOT, SIDE_MARKERS
from retarget.vectors import (
    UP,
    ZERO,
    Vec,
    clamp,
    dot,
    inverse,
    length,
    put,
    rotate,
    scaled_along,
    turn_value,
    unit,
    value,
)

_MEMORY_FRAMES = 1800.0  # Old frames fade, so that a new performer is learned too.
_PRIOR_SPREAD_M = 0.02  # How far a person's bone is from the standard one of their size.
_ASYMMETRY_M = 0.02  # Jitter that would make the two sides count equally for each other.
_NOTICEABLE_M = 0.0005
_MAX_OFFSET_M = Vec(0.0, 0.12, 0.06)


@kernel
def seen_length_m(rig: Rig, span: Length) -> float:
    """NaN unless both ends are sure.

    A camera's 3D points say more about its network than about the person. There, a bone is as much longer than it
    was fitted as its ends were missed in the picture.
    """
    seen, fitted, missed = ZERO, ZERO, ZERO
    for end in range(4):
        marker, share = rig.markers[span.ends[end]], 0.5 if end < 2 else -0.5
        if marker.confidence < SURE or (
            rig.is_hip_centered and is_root_held(rig)
        ):  # A held body misses for other reasons.
            return math.nan
        seen, fitted = seen + marker.seen.position * share, fitted + marker.position * share
        missed = missed + scaled_along(value(marker.misfit), value(marker.seen.ray), share, 0.0)
    return span.value_m + rig.tuning.picture_gain * dot(missed, unit(fitted)) if rig.is_hip_centered else length(seen)


@kernel
def learn_lengths(rig: Rig) -> None:
    seen_m, standard_m = 0.0, 0.0
    for index in range(LENGTH_COUNT):
        span = rig.lengths[index]
        sample_m = seen_length_m(rig, span)
        if 0.3 < sample_m / span.standard_m < 2.0:
            miss_m = sample_m - span.total_m / span.count if span.count > 3 else 0.0
            weight = 1 / (1 + (miss_m / (0.02 + 4 * rig.jitter_m)) ** 2)
            if index == TORSO_LENGTH and miss_m < 0:
                weight *= 0.4  # A back that bends is shorter from end to end.
            if not rig.is_hip_centered:  # Jitter across a bone makes it seem longer.
                sample_m -= rig.jitter_m**2 * (2 + rig.tuning.jitter_along_ratio**2) / (1.5 * span.standard_m)
            keep = 1 - weight / _MEMORY_FRAMES
            span.total_m, span.count = keep * span.total_m + weight * sample_m, keep * span.count + weight
        seen_m, standard_m = seen_m + span.total_m, standard_m + span.count * span.standard_m
    size = seen_m / standard_m if standard_m > 0 else 1.0
    kinship = 1.0 if rig.is_hip_centered else min((rig.jitter_m / _ASYMMETRY_M) ** 2, 1.0)
    unit_size = 1 / size if rig.is_hip_centered else 1.0  # One camera cannot tell a tall person from a near one.
    for index in range(LENGTH_COUNT):
        span = rig.lengths[index]
        other = rig.lengths[(index + SIDE_LENGTHS) % (2 * SIDE_LENGTHS) if index < HIP_WIDTH else index]
        total_m, count, usual_m = (
            span.total_m + kinship * other.total_m,
            span.count + kinship * other.count,
            size * span.standard_m,
        )
        prior = (
            20 + rig.tuning.picture_prior * count
            if rig.is_hip_centered
            else (rig.jitter_m / _PRIOR_SPREAD_M) ** 2 + 1e-3
        )
        prior += 0.2 * max(rig.lengths[SHOULDER_WIDTH].count / 2 - count, 0.0)  # What is seldom seen is badly seen.
        mean_m = unit_size * clamp((total_m + prior * usual_m) / (count + prior), 0.55 * usual_m, 1.6 * usual_m)
        if abs(mean_m - span.value_m) > _NOTICEABLE_M:
            span.value_m, rig.size, rig.is_shape_stale = mean_m, unit_size * size, True


@kernel
def learn_offsets(rig: Rig) -> None:
    """Move loose markers towards where they are seen on the fitted body, and find how each flat foot slopes."""
    rig.offsets_count = min(rig.offsets_count + 1, _MEMORY_FRAMES)
    gain = 2 / (rig.offsets_count + 1)
    is_upright = rotate(rig.links[CHEST].turn, UP).y > 0.9  # Or a bent back would pass for misplaced points.
    for index in range(2 * SIDE_MARKERS, rig.marker_count):
        marker = rig.markers[index]
        if marker.confidence >= SURE and marker.learns.y > 0:
            miss = rotate(inverse(turn_value(rig.links[marker.link].turn)), marker.seen.position - marker.position)
            old = value(marker.learned_offset)
            y = clamp(old.y + gain * miss.y, -_MAX_OFFSET_M.y, _MAX_OFFSET_M.y)
            z = clamp(old.z + gain * miss.z * marker.learns.z * is_upright, -_MAX_OFFSET_M.z, _MAX_OFFSET_M.z)
            put(marker.offset, marker.offset + (Vec(0.0, y, z) - old))
            put(marker.learned_offset, Vec(0.0, y, z))
    for side in range(2):
        foot = rig.feet[side]
        ankle, ball = rig.markers[ANKLE + side * SIDE_MARKERS], rig.markers[BALL_OF_FOOT + side * SIDE_MARKERS]
        if foot.planted and min(ankle.confidence, ball.confidence) >= SURE and not rig.are_lengths_known:
            foot_m = rig.lengths[FOOT_LENGTH + side * SIDE_LENGTHS].value_m
            slope = (ankle.seen.position.y - ball.seen.position.y) / foot_m
            foot.slope_count = min(foot.slope_count + 1, _MEMORY_FRAMES)
            # A heel is often raised and never lowered, so steeper samples count for little.
            miss_slope = min(slope - foot.seen_slope, 0.03 + 6 * rig.jitter_m)
            foot.seen_slope = clamp(foot.seen_slope + 3 * miss_slope / (foot.slope_count + 4), 0.0, 0.75)
            if abs(foot.seen_slope - foot.slope) > 0.01:
                foot.slope, rig.is_shape_stale = foot.seen_slope, True
