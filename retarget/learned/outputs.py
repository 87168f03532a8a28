"""What the network writes, and how that becomes places in the camera's space. Training shares this code."""

from typing import Any, NamedTuple

from retarget.learned.features import POINTS

# The points that may be still in the world: bearing weight on the floor, a seat or a step.
CONTACT_POINTS = tuple(f"{side}_{point}" for point in ("toe", "heel", "knee", "wrist", "elbow", "hip") for side in "lr")

_COUNT = len(POINTS)
OUTPUT_COUNT = 5 * _COUNT + 10 + len(CONTACT_POINTS)


class Outputs(NamedTuple):
    """Arrays of numpy or of PyTorch, in the view's space. Each error is the logarithm of a mean distance."""

    points_m: Any  # (…, POINTS, 3)
    log_errors_m: Any  # (…, POINTS, 2): across and along the view, relative to the trunk.
    log_distance_error: Any  # (…,): as a share of the distance.
    up: Any  # (…, 3), not yet of unit length.
    log_up_error_rad: Any
    velocity_m_s: Any  # (…, 3): of the hips.
    log_velocity_error_m_s: Any
    contact_logits: Any  # (…, CONTACT_POINTS)


def decoded(raw: Any, slopes: Any, distance_m: Any, world_m: Any, turn: Any, library: Any) -> Outputs:
    """A point is near the ray of its landmark, so the network only says how far along it, and how far beside."""
    each, whole = raw[..., : 5 * _COUNT].reshape(*raw.shape[:-1], _COUNT, 5), raw[..., 5 * _COUNT :]
    distance_m = (distance_m * library.exp(0.15 * whole[..., 0].clip(-10, 10)))[..., None, None]
    away_m = distance_m - 0.5 * world_m[..., 2:] - 0.15 * each[..., 2:3]
    return Outputs(
        library.concatenate([slopes * away_m + 0.05 * each[..., :2], -away_m], -1),
        each[..., 3:] - 3,
        whole[..., 1] - 3,
        turn[..., 1, :] + 0.15 * whole[..., 2:5],
        whole[..., 5] - 2.5,
        0.4 * whole[..., 6:9],
        whole[..., 9] - 1.5,
        2 * whole[..., 10:],
    )
