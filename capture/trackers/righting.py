"""Notices when the pose network has taken a body the wrong way round, such as the feet of a push-up for its head.

Each crop follows from the last reading, so the mistake would last. Presence and visibility do not show it, but the heat
maps are colder than those of a crop that is turned the right way.
"""

from capture.trackers.inference import UP
from capture.trackers.patience import Patience
from capture.trackers.pose_networks import BodySighting, PoseNetworks
from capture.trackers.pose_tracker import KEEP_PRESENCE
from humanoid.arrays import Picture

PLAIN_HEAT = 0.6  # A reading that is this warm is not doubted,
UPRIGHT_COSINE = 0.7  # and nor is one of somebody who leans less than this.
CLEAR_GAIN = 0.03
LONGEST_PAUSE_S = 0.5


class Righting:
    """Give it one person's sightings in order."""

    def __init__(self, networks: PoseNetworks) -> None:
        self._networks, self._patience = networks, Patience(LONGEST_PAUSE_S)

    def better(self, picture: Picture, seen: BodySighting, time_s: float) -> BodySighting | None:
        """The body read the other way round, if that is plainer."""
        crop = seen.next_crop
        if seen.heat > PLAIN_HEAT or crop.up @ UP > UPRIGHT_COSINE:
            self._patience.renew()
        elif self._patience.allows_try(time_s):
            other = self._networks.look(picture, self._networks.look(picture, crop._replace(up=-crop.up)).next_crop)
            is_turned = other.next_crop.up @ crop.up < UPRIGHT_COSINE
            if is_turned and other.presence > KEEP_PRESENCE and other.heat > seen.heat + CLEAR_GAIN:
                return other
        return None
