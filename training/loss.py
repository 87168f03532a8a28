"""What training minimises, and what it reports on the validation clips."""

import torch
from torch import Tensor

from retarget.learned.features import POINTS, TRUNK
from retarget.learned.outputs import Outputs, decoded
from training.batches import Batch
from training.network import Network

_LIMBS = [POINTS.index(f"{s}_{name}") for name in ("hip", "knee", "ankle", "shoulder", "elbow", "wrist") for s in "lr"]
_LEGS = [point.endswith(("knee", "ankle", "heel", "toe")) for point in POINTS]
_IMPORTANCE = torch.tensor([1.0 if index in _LIMBS else 0.4 for index in range(len(POINTS))])


def outputs_of(network: Network, batch: Batch, *, is_warm: bool = False) -> Outputs:
    return decoded(
        network(batch.features, is_warm=is_warm), batch.slopes, batch.distance_m, batch.world_m, batch.turn, torch
    )


def loss_of(out: Outputs, batch: Batch) -> Tensor:
    """Distances, so that the network finds medians, and the likelihood of those distances for its stated errors."""
    truth_m = batch.truth_m @ batch.turn
    # At a desk the hips are out of view, so the shoulders alone stand for the trunk.
    shares = (0.25 + 0.25 * batch.is_desk[..., None] * torch.tensor([1, 1, -1, -1]))[..., None]
    middle_m, true_middle_m = ((each[..., TRUNK, :] * shares).sum(dim=-2) for each in (out.points_m, truth_m))
    miss_m = out.points_m - truth_m - (middle_m - true_middle_m)[..., None, :]
    counts = _IMPORTANCE * (1 - 0.97 * batch.is_desk[..., None] * torch.tensor(_LEGS))
    stands, far_m = 1 - batch.is_desk, true_middle_m.norm(dim=-1)
    # Where the truth is a little nearer or farther along the same ray, only the distance is wrong.
    ratio = (middle_m.norm(dim=-1) / far_m).clamp(min=1e-3)
    aside_m, farther = _size(middle_m / ratio[..., None] - true_middle_m), ratio.log().abs()
    tilt_rad = _size(torch.nn.functional.normalize(out.up, dim=-1) - (batch.up[..., None, :] @ batch.turn)[..., 0, :])
    drift_m_s = _size(out.velocity_m_s - (batch.velocity_m_s[..., None, :] @ batch.turn)[..., 0, :])
    contacts = torch.nn.functional.binary_cross_entropy_with_logits(
        out.contact_logits, batch.contacts, reduction="none"
    )
    errors_m = torch.stack([_size(miss_m[..., :2]), miss_m[..., 2].abs()], dim=-1)
    # The square root keeps frames in which the tracker has failed from drowning out the rest.
    each = ((_size(miss_m) + 0.06).sqrt() * 6 + 0.05 * _doubt(errors_m, out.log_errors_m).sum(dim=-1)) * counts
    whole = (
        3 * aside_m
        + 1.5 * farther
        + 1.5 * tilt_rad
        + stands * ((0.4 + 0.6 * batch.is_moving) * drift_m_s + 0.35 * contacts[..., :4].mean(dim=-1))
    )
    whole = whole + 0.05 * stands * contacts[..., 4:].mean(dim=-1) + 0.02 * _doubt(farther, out.log_distance_error)
    whole = (
        whole
        + 0.02 * _doubt(tilt_rad, out.log_up_error_rad)
        + 0.02 * stands * _doubt(drift_m_s, out.log_velocity_error_m_s)
    )
    # An error that changes from frame to frame is seen as shaking, and counts extra.
    pace = batch.is_real[:, 1:] / (batch.steps_s[:, 1:] + 0.1)
    shaking = (_size((miss_m @ batch.turn.mT).diff(dim=1)) * counts[:, 1:]).mean(dim=-1)
    wandering = (
        _size((((middle_m - true_middle_m)[..., None, :] @ batch.turn.mT)[..., 0, :]).diff(dim=1))
        * 3
        / far_m[:, 1:].clamp(min=3)
    )
    return ((each.mean(dim=-1) + whole) * batch.is_real).mean() + ((0.6 * shaking + 0.25 * wandering) * pace).mean()


def _size(vectors: Tensor) -> Tensor:
    return (vectors.square().sum(dim=-1) + 1e-7).sqrt()


def _doubt(error: Tensor, log_expected: Tensor) -> Tensor:
    return error.detach().clamp(1e-3, 1.5) / log_expected.clamp(min=-7).exp() + log_expected


def report(network: Network, batch: Batch) -> str:
    with torch.no_grad():
        out = outputs_of(network, batch)
    truth_m, raw_m, lines = (batch.truth_m @ batch.turn)[..., _LIMBS, :], batch.world_m[..., _LIMBS, :], []
    for name, chosen, anchor, scored in (
        ("whole", 1 - batch.is_desk, slice(0, 2), slice(0, 12)),
        ("desk", batch.is_desk, slice(6, 8), slice(8, 12)),
    ):
        for kind, points_m in ("network", out.points_m[..., _LIMBS, :]), ("tracker", raw_m):
            miss_m = points_m - truth_m
            errors_m = (
                (miss_m - miss_m[..., anchor, :].mean(dim=-2, keepdim=True))[..., scored, :].norm(dim=-1).mean(dim=-1)
            )
            lines.append(f"{name} {kind} {1000 * errors_m[chosen * batch.is_real > 0].mean():.1f} mm")
    return f"loss {loss_of(out, batch):.3f}, {', '.join(lines)}"
