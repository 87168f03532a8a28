"""The newest picture from a browser's camera, used as a `CameraFeed` is."""

import io
from contextlib import suppress

import numpy as np
from PIL import Image

from capture.native import loading_native_libraries
from capture.network.phones import PHONES
from capture.sources import phone_number
from capture.video.camera_feed import CameraFeed, Snapshot
from humanoid.errors import HanimLiveError

with loading_native_libraries():
    import cv2

SIDES_PX = 32, 4096


class PhoneFeed:
    def __init__(self, number: int) -> None:
        if number not in PHONES:
            raise HanimLiveError("A phone sends its pictures to a server. Run: hanim-live live phone --host 0.0.0.0")
        self.phone = PHONES[number]

    def take(self, timeout_s: float) -> Snapshot | None:
        """Only a picture that is taken is decoded, and only once its size is known to be harmless."""
        if (parcel := self.phone.take(timeout_s)) is None:
            return None
        with suppress(OSError, ValueError, SyntaxError, Image.DecompressionBombError, cv2.error):
            size_px = Image.open(io.BytesIO(parcel.jpeg), formats=["JPEG"]).size
            if SIDES_PX[0] <= min(size_px) <= max(size_px) <= SIDES_PX[1]:
                picture = cv2.imdecode(np.frombuffer(parcel.jpeg, np.uint8), cv2.IMREAD_COLOR)
                if picture is not None:
                    self.phone.problem = None
                    return Snapshot(np.asarray(picture, np.uint8), parcel.captured_at_s, parcel.up)
        self.phone.problem = "A picture is damaged, or its sides are not {} to {} pixels.".format(*SIDES_PX)
        return None

    def close(self) -> None:
        self.phone.seen = None


Feed = CameraFeed | PhoneFeed


def open_feed(source: int | str) -> Feed:
    return PhoneFeed(number) if (number := phone_number(source)) else CameraFeed(source)
