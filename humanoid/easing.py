"""Smooth steps."""

from humanoid.arrays import Floats


def ease(share: Floats) -> Floats:
    """From 0 to 1, starting and ending at rest."""
    share = share.clip(0, 1)
    return share * share * (3 - 2 * share)


def ramp(values: Floats, start: Floats | float, end: Floats | float) -> Floats:
    """0 at `start`, rising smoothly to 1 at `end`."""
    return ease((values - start) / (end - start))
