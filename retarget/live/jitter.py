"""Estimate the sensor's jitter from the trunk's third differences, and from bones that seem to change length."""

from retarget.body.anatomy import HIP_WIDTH
from retarget.body.shape import Shape
from retarget.body.state import Body
from retarget.compiled import kernel
from retarget.live.proportions import seen_length_m
from retarget.live.state import SURE, Jitter, Sightings
from retarget.sensors.tuning import Tuning
from retarget.vectors import clamp, length, put, scaled_along, value

FIRST_JITTER_M, _MOST_JITTER_M = 0.005, 0.04
_MEMORY_S = 2.0
_SLOWEST_STEP_S = 0.07  # At lower rates a third difference is mostly real motion.
# The geometric mean of a point's third difference across the ray, over its jitter, if half of an error lasts a frame.
_THIRD_DIFFERENCE_PER_JITTER = 2.95


@kernel
def measure_jitter(
    jitter: Jitter, sightings: Sightings, body: Body, shape: Shape, tuning: Tuning, step_s: float
) -> None:
    product, count, past = 1.0, 0, jitter.history
    for index in range(body.marker_count):
        if not body.markers[index].is_trunk:
            continue
        own, newest = sightings.of[index], 3 * index
        jitter.history_counts[index] = jitter.history_counts[index] + 1 if own.confidence >= SURE else 0
        if jitter.history_counts[index] > 3 and step_s < _SLOWEST_STEP_S:
            third = own.seen.position - past[newest + 2] + (past[newest + 1] - past[newest]) * 3.0
            product, count = product * (length(scaled_along(third, value(own.seen.ray), 1.0, 0.0)) + 1e-5), count + 1
        put(past[newest + 2], value(past[newest + 1]))
        put(past[newest + 1], value(past[newest]))
        put(past[newest], value(own.seen.position))
    sample_m = product ** (1 / count) / _THIRD_DIFFERENCE_PER_JITTER if count else 0.0
    stretch_m, count = 0.0, 0
    for index in range(HIP_WIDTH):
        miss_m = abs(seen_length_m(sightings, shape.lengths[index]) - shape.lengths[index].value_m)
        if miss_m < 0.1:
            stretch_m, count = stretch_m + miss_m, count + 1
    sample_m = max(sample_m, tuning.stretch_jitter * stretch_m / max(count, 1))
    if sample_m == 0:
        return
    if jitter.count > 5:
        sample_m = min(sample_m, 3 * jitter.size_m)
    jitter.count += 1
    gain = clamp(step_s / _MEMORY_S, 1 / jitter.count, 1.0)
    jitter.size_m = clamp(jitter.size_m + gain * (sample_m - jitter.size_m), tuning.jitter_floor_m, _MOST_JITTER_M)
