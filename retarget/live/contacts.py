"""The contacts that a pose reports."""

from humanoid.contacts import CONTACTS
from retarget.body.markers import BACK, HEEL, HELD, KNEES, SEAT, SIDE_MARKERS
from retarget.body.state import Body
from retarget.compiled import kernel
from retarget.live.state import Hold, Track
from retarget.terms.ground import SKULL, Ground, middle_of
from retarget.terms.soles import NEAR_FLOOR_M
from retarget.vectors import length

SEAT_BIT, BACK_BIT, HEAD_BIT = (list(CONTACTS).index(name) for name in ("seat", "back", "head"))
_REPLANT_S, _DOWN_M_S = 0.1, 0.15


@kernel
def contact_bits(holds: list[Hold], body: Body, tracks: list[Track], ground: Ground, step_s: float) -> int:
    """A bit for each of `CONTACTS`. An anchor that is let go and taken again on the spot does not count as a step."""
    bits = 0
    for which, marker in enumerate(HELD):
        hold = holds[which]
        is_on_heel = which < KNEES and hold.is_held
        is_on_heel = (
            is_on_heel and body.markers[HEEL + which * SIDE_MARKERS].position.y < ground.height_m + NEAR_FLOOR_M
        )
        if hold.free_s < _REPLANT_S or is_on_heel:
            is_still = length(body.markers[marker].position - tracks[marker].previous) < _DOWN_M_S * step_s
            bits |= is_still << (BACK_BIT if which >= BACK else SEAT_BIT if which >= SEAT else which)
    link, offset, radius_m = SKULL
    is_lain = bits >> KNEES > 0 and middle_of(body, link, offset).y - radius_m < ground.height_m + NEAR_FLOOR_M
    return bits | is_lain << HEAD_BIT
