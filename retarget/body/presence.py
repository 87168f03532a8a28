"""Which parts of the body are in view. The live solver keeps it, and the whole-take solver replays it."""

from typing import Annotated

from retarget.body.anatomy import LINK_COUNT

HIDDEN_AFTER_S = 0.4  # A shorter gap is bridged by prediction; after a longer one the past is forgotten.


class LinkPresence:
    unseen_s: float  # Since a marker on or beyond it was seen.
    is_fresh: bool  # Whether its past says nothing about this frame.


class Presence:
    links: Annotated[list[LinkPresence], LINK_COUNT]
    is_down: bool  # Whether the performer lies, or has sat up since. Hidden legs then do not stand.
    is_root_held: bool  # Whether too little is in view to say where the performer stands.
    holds_pelvis: bool  # Whether the pelvis is held upright too, so that hidden legs rest.
    holds_travel: bool  # As `is_root_held`, except in a frame that places the performer afresh.
