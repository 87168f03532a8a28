"""Learn the performer's bone lengths, and where the sensor's points sit on them, while they move."""

import math

from retarget.body.anatomy import (
    CHEST,
    FOOT,
    FOOT_LENGTH,
    HIP_WIDTH,
    LENGTH_COUNT,
    SHOULDER_WIDTH,
    SIDE_LENGTHS,
    SIDE_STEP,
    TORSO_LENGTH,
)
from retarget.body.markers import ANKLE, BALL_OF_FOOT, SIDE_MARKERS
from retarget.body.shape import Length, Shape
from retarget.body.state import Body
from retarget.compiled import kernel
from retarget.live.state import SURE, Hold, Learning, Sightings
from retarget.sensors.sensor import Sensor
from retarget.sensors.tuning import Tuning
from retarget.vectors import (
    TINY,
    UP,
    ZERO,
    Vec,
    clamp,
    inverse,
    length,
    put,
    rotate,
    turn_value,
    value,
)

_MEMORY_FRAMES = 1800.0  # Old frames fade, so that a new performer is learned too.
_PRIOR_SPREAD_M = 0.02  # How far a person's bone is from the standard one of their size.
_NOTICEABLE_M = 0.0005
_MAX_OFFSET_M = Vec(0.0, 0.12, 0.06)


@kernel
def seen_length_m(sightings: Sightings, span: Length) -> float:
    """NaN unless both ends are sure."""
    seen = ZERO
    for end in range(4):
        own = sightings.of[span.ends[end]]
        seen = seen + own.seen.position * ((0.5 if end < 2 else -0.5) if own.confidence >= SURE else math.nan)
    return length(seen)


@kernel
def learn_lengths(shape: Shape, sightings: Sightings, tuning: Tuning, jitter_m: float) -> None:
    seen_m, standard_m = 0.0, 0.0
    for index in range(LENGTH_COUNT):
        span = shape.lengths[index]
        sample_m = seen_length_m(sightings, span)
        stretch_m = jitter_m**2 * (2 + tuning.jitter_along_ratio**2) / (1.5 * span.standard_m)  # By jitter across it.
        if 0.3 < sample_m / span.standard_m < 2.0:
            miss_m = sample_m - span.total_m / span.count if span.count > 3 else 0.0
            weight = 1 / (1 + (miss_m / (0.02 + 4 * jitter_m)) ** 2)
            if index == TORSO_LENGTH and miss_m < 0:
                weight *= 0.4  # A back that bends is shorter from end to end.
            keep = 1 - weight / _MEMORY_FRAMES
            span.total_m, span.count = keep * span.total_m + weight * (sample_m - stretch_m), keep * span.count + weight
        seen_m, standard_m = seen_m + span.total_m, standard_m + span.count * span.standard_m
    size = seen_m / standard_m if standard_m > 0 else 1.0
    kinship, prior = min((jitter_m / (tuning.asymmetry_m + TINY)) ** 2, 1.0), (jitter_m / _PRIOR_SPREAD_M) ** 2 + 1e-3
    for index in range(LENGTH_COUNT):
        span, usual_m = shape.lengths[index], size * shape.lengths[index].standard_m
        other = shape.lengths[(index + SIDE_LENGTHS) % (2 * SIDE_LENGTHS) if index < HIP_WIDTH else index]
        total_m, count = span.total_m + kinship * other.total_m, span.count + kinship * other.count
        weight = prior + tuning.usual_lengths * count
        weight += 0.2 * max(shape.lengths[SHOULDER_WIDTH].count / 2 - count, 0.0)  # Seldom seen is badly seen.
        mean_m = clamp((total_m + weight * usual_m) / (count + weight), 0.55 * usual_m, 1.6 * usual_m)
        if abs(mean_m - span.value_m) > _NOTICEABLE_M:
            span.value_m, shape.size, shape.is_stale = mean_m, size, True


@kernel
def forget_proportions(shape: Shape, learning: Learning) -> None:
    """The next frames count as the first."""
    learning.offsets_count = 0
    for span in shape.lengths:
        span.total_m = span.count = 0.0


@kernel
def learn_offsets(
    shape: Shape,
    learning: Learning,
    body: Body,
    sightings: Sightings,
    holds: list[Hold],
    sensor: Sensor,
    jitter_m: float,
) -> None:
    """Move loose markers towards where they are seen, on `body` too, and find how each flat foot slopes."""
    learning.offsets_count = min(learning.offsets_count + 1, _MEMORY_FRAMES)
    gain = 2 / (learning.offsets_count + 1)
    is_upright = rotate(body.links[CHEST].turn, UP).y > 0.9  # Or a bent back would pass for misplaced points.
    for index in range(2 * SIDE_MARKERS, body.marker_count):
        marker, own, learns = body.markers[index], sightings.of[index], sensor.points[index].learns
        if own.confidence >= SURE and learns.y > 0:
            miss = rotate(inverse(turn_value(body.links[marker.link].turn)), own.seen.position - marker.position)
            old = value(shape.learned_offsets[index])
            y = clamp(old.y + gain * miss.y, -_MAX_OFFSET_M.y, _MAX_OFFSET_M.y)
            z = clamp(old.z + gain * miss.z * learns.z * is_upright, -_MAX_OFFSET_M.z, _MAX_OFFSET_M.z)
            put(marker.offset, marker.offset + (Vec(0.0, y, z) - old))
            put(shape.learned_offsets[index], Vec(0.0, y, z))
    for side in range(2):
        ankle, ball = sightings.of[ANKLE + side * SIDE_MARKERS], sightings.of[BALL_OF_FOOT + side * SIDE_MARKERS]
        is_flat = holds[side].bears and rotate(body.links[FOOT + side * SIDE_STEP].turn, UP).y > 0.5
        if is_flat and min(ankle.confidence, ball.confidence) >= SURE and not learning.are_lengths_known:
            foot_m, slope = shape.lengths[FOOT_LENGTH + side * SIDE_LENGTHS].value_m, learning.seen_slopes[side]
            learning.slope_counts[side] = count = min(learning.slope_counts[side] + 1, _MEMORY_FRAMES)
            # A heel is often raised and never lowered, so steeper samples count for little.
            miss_slope = min((ankle.seen.position.y - ball.seen.position.y) / foot_m - slope, 0.03 + 6 * jitter_m)
            learning.seen_slopes[side] = slope = clamp(slope + 3 * miss_slope / (count + 4), 0.0, 0.75)
            if abs(slope - shape.foot_slopes[side]) > 0.01:
                shape.foot_slopes[side], shape.is_stale = slope, True
