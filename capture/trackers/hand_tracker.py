"""Follows one hand with MediaPipe's hand network: where it last was, or else where the body's wrist is."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from capture.trackers.body_view import BodyView, is_inside
from capture.trackers.gliding import Glider, Limits
from capture.trackers.inference import TO_OUR_AXES, Crop, Network
from capture.trackers.patience import Patience
from humanoid.arrays import Floats, Picture
from humanoid.observation import GUESSED, HAND_POINTS, Camera

MODEL = Path(__file__).parents[1] / "models" / "hand_landmarker.task"

WRIST, CENTRAL_KNUCKLES = 0, [5, 9, 13]
# The network was trained on crops twice the size of these points, moved a little towards the fingers.
FRAMED, CROP_SCALE, CROP_SHIFT = [0, 1, 2, 3, 5, 6, 9, 10, 13, 14, 17, 18], 2.0, 0.05

KEEP_PRESENCE, NEW_PRESENCE = 0.5, 0.7  # How sure the network must be to go on with a hand, and to take one up.
HINT_PRESENCE = 0.02  # A rough crop that scores this much gets a second, better placed look.
OTHER_HAND = 0.85  # How sure the network must be that it sees the other side's hand, for that to count.
MAX_WRIST_GAP_M = 0.12  # From the body's wrist, across the picture.
SURE_PRESENCE = 0.9  # A hand that is followed this surely may be twice as far: the body's wrist lags a quick one.
CROP_RANGE_M = 0.10, 0.90  # At the body's scale. A hand near the lens looks several times its size.
MIN_SHARE_IN_PICTURE = 2 / 3
GLIDING = Limits(side_px=112, window_px=11, levels=11.0, spare=3, reach=0.15, still_reach=0.015, still_s=0.3)
LONGEST_PAUSE_S = 0.25  # Between searches for a hand that is never found.
SAME_HAND = 0.07  # Two hands whose points are on average this share of a crop apart are one.

# The network gives a hand twice: in the picture, with depths, and in metres. The first is the truer across the picture.
# In depth it flattens a fist, while the second bends a flat hand, so they are mixed.
PICTURE_SHARE = np.array([1.0, 1.0, 0.4])
DEPTH_SCALE = 2.5  # The network's depths are 0.4 of their size in pixels.


@dataclass(eq=False)
class HandSighting:
    pixels: Floats  # (HAND_POINTS, 3): u, v and a depth in pixels.
    shape_m: Floats  # (HAND_POINTS, 3): the network's own estimate in metres, in the picture's axes.
    presence: float
    own_side: float  # The chance, going by its looks, that it is the hand that was looked for.

    @cached_property
    def next_crop(self) -> Crop:
        up = self.pixels[CENTRAL_KNUCKLES, :2].mean(axis=0) - self.pixels[WRIST, :2]
        crop = Crop.around(self.pixels[FRAMED, :2], up, CROP_SCALE)
        return crop._replace(middle_px=crop.middle_px + CROP_SHIFT * crop.side_px * crop.up)

    def shifted(self, shifts_px: Floats) -> "HandSighting":
        shifts_px = np.column_stack([shifts_px, np.zeros(HAND_POINTS)])
        m_per_px = self.shape_m[:, :2].std(axis=0).sum() / self.pixels[:, :2].std(axis=0).sum()
        return replace(self, pixels=self.pixels + shifts_px, shape_m=self.shape_m + m_per_px * shifts_px)

    def points(self, camera: Camera) -> Floats | None:
        """As `Observation.hands` holds them. None if too much lies past the picture's edge, where it is invented."""
        is_seen = is_inside(self.pixels[:, :2], camera)
        if is_seen.mean() < MIN_SHARE_IN_PICTURE:
            return None
        shape_m, pixels = self.shape_m - self.shape_m.mean(axis=0), self.pixels - self.pixels.mean(axis=0)
        pictured_m = pixels * (1, 1, DEPTH_SCALE) * np.linalg.norm(shape_m[:, :2]) / np.linalg.norm(pixels[:, :2])
        positions_m = (PICTURE_SHARE * pictured_m + (1 - PICTURE_SHARE) * shape_m) * TO_OUR_AXES
        confidence = np.where(is_seen, self.presence, GUESSED)
        return np.column_stack([positions_m, confidence, self.pixels[:, :2]])


class HandTracker:
    def __init__(self, side: str, bundle: bytes) -> None:
        """`side` is "l" or "r"."""
        self._side, self._network = side, Network(bundle, "hand_landmarks_detector.tflite")
        self.last: HandSighting | None = None
        self._hint: HandSighting | None = None  # Something at the wrist that deserves a better placed look.
        self._looked: HandSighting | None = None  # What the glider carries.
        self._glider, self._patience = Glider(GLIDING), Patience(LONGEST_PAUSE_S)

    def follow(self, picture: Picture, time_s: float) -> HandSighting | None:
        """Look where the hand last was. This needs no body, so it can run while the body is being found."""
        if self.last is None:
            self._looked = None
            return self._hint and self._look(picture, self._hint.next_crop)
        is_plain = is_inside(self.last.pixels[:, :2], Camera(picture.shape[1], picture.shape[0], 1.0))
        if self._looked and (shifts_px := self._glider.shifts_px(picture, time_s, is_plain)) is not None:
            return self._looked.shifted(shifts_px)
        self._looked = self._look(picture, crop := self.last.next_crop)
        self._glider.start(picture, crop, self._looked.pixels[:, :2], time_s)
        return self._looked

    def settle(self, picture: Picture, time_s: float, body: BodyView | None, followed: HandSighting | None) -> None:
        """Keep what was `followed` if the body agrees with it, and otherwise search at the wrist. Sets `last`."""
        was_seen, was_hinted, self.last, self._hint = self.last is not None, self._hint is not None, None, None
        if body is None:
            return
        needed = KEEP_PRESENCE if was_seen else NEW_PRESENCE
        if followed and self._fits(followed, body, needed, is_sure=was_seen and followed.presence > SURE_PRESENCE):
            self.last = followed
            self._patience.renew()
        elif (crop := body.hand_crop(self._side)) is None:
            self._patience.renew()  # It is looked for as soon as it comes into view.
        elif not was_hinted and self._patience.allows_try(time_s):
            self._looked, rough = None, self._look(picture, crop)
            if was_seen or self._fits(rough, body, KEEP_PRESENCE):
                seen = self._look(picture, rough.next_crop)
                self.last = seen if self._fits(seen, body, needed) else None
            elif rough.presence > HINT_PRESENCE:
                self._hint = rough

    def doubt(self, seen: HandSighting, body: BodyView) -> float:
        """How unlike this side's hand it is, by its place and its looks."""
        return _wrist_gap_m(seen, body, self._side) / MAX_WRIST_GAP_M - seen.own_side

    def _look(self, picture: Picture, crop: Crop) -> HandSighting:
        size_px = self._network.size_px
        in_crop, (presence,), (right,), shape_m = self._network.run(crop.cut(picture, size_px))
        pixels = crop.in_picture(in_crop.reshape(HAND_POINTS, 3) / size_px)
        own_side = right if self._side == "r" else 1 - right
        return HandSighting(pixels, shape_m.reshape(HAND_POINTS, 3) @ crop.axes.T, presence, own_side)

    def _fits(self, seen: HandSighting, body: BodyView, presence: float, *, is_sure: bool = False) -> bool:
        gap_m, other_gap_m = (_wrist_gap_m(seen, body, side) for side in (self._side, "lr".replace(self._side, "")))
        return bool(
            seen.presence > presence
            and gap_m < min(MAX_WRIST_GAP_M * (1 + is_sure), other_gap_m + MAX_WRIST_GAP_M / 3)
            and seen.own_side > 1 - OTHER_HAND  # Fitted as the wrong hand, its palm would face the wrong way.
            and CROP_RANGE_M[0] < seen.next_crop.side_px / body.px_per_m < CROP_RANGE_M[1]
        )


def drop_double(left: HandTracker, right: HandTracker, body: BodyView) -> None:
    """If both have found the same hand, the side that it suits less lets go."""
    if left.last and right.last:
        apart_px = np.linalg.norm((left.last.pixels - right.last.pixels)[:, :2], axis=1).mean()
        if apart_px < SAME_HAND * left.last.next_crop.side_px:
            (left if left.doubt(left.last, body) > right.doubt(right.last, body) else right).last = None


def _wrist_gap_m(seen: HandSighting, body: BodyView, side: str) -> float:
    return float(np.linalg.norm(seen.pixels[WRIST, :2] - body.pixel(f"{side}_wrist"))) / body.px_per_m
