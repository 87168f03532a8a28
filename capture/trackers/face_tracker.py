"""Follows one face with MediaPipe's face networks: where it last was, where the body's head is, or anywhere."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from capture.native import loading_native_libraries
from capture.trackers.body_view import BodyView
from capture.trackers.inference import TO_OUR_AXES, UP, Crop, Network, anchors, member, unit
from capture.trackers.patience import Patience
from capture.trackers.stillness import UnlessStill
from humanoid import rotations
from humanoid.arrays import Floats, Picture
from humanoid.face import Face
from humanoid.observation import Camera

with loading_native_libraries():
    from google.protobuf.empty_pb2 import Empty
    from google.protobuf.unknown_fields import UnknownFieldSet

NOSE_TIP, RIGHT_EYE_CORNER, LEFT_EYE_CORNER = 1, 33, 263
CROP_SCALE = 1.5  # The mesh network was trained on crops this much larger than the face.
MIN_DETECTION_LOGIT = 0.0  # Even odds.
# To go on with a face, and to take one up. A plain one scores over 10; a masked one far less, and would come and go.
KEEP_LOGIT, NEW_LOGIT = 3.0, 8.0
HINT_LOGIT = -8.0  # A rough crop that scores this much gets a second, better placed look.
MAX_NOSE_GAP = 0.25  # From the body's nose, as a share of the crop.
STILL_LEVELS = 4.0  # A blink changes the crop by over 10 grey levels, and a slow one by 5 a picture.
# A small face's expressions change from picture to picture mostly by noise, so it is looked at less often.
SMALL_CROP_PX, SMALL_PAUSE_S, PAUSE_S = 128, 0.045, 0.022
LONGEST_PAUSE_S = 0.5  # Between searches for a face that is never found.
MIN_CROP_PX = 32  # A face that is smaller than this shows nothing that the body does not.

# The points of the mesh that the expression network reads: outline, brows, eyes, nose, lips and irises.
_EXPRESSIVE = """0 1 4 5 6 7 8 10 13 14 17 21 33 37 39 40 46 52 53 54 55 58 61 63 65 66 67 70 78 80 81 82 84 87 88 91 93
    95 103 105 107 109 127 132 133 136 144 145 146 148 149 150 152 153 154 155 157 158 159 160 161 162 163 168 172 173
    176 178 181 185 191 195 197 234 246 249 251 263 267 269 270 276 282 283 284 285 288 291 293 295 296 297 300 308 310
    311 312 314 317 318 321 323 324 332 334 336 338 356 361 362 365 373 374 375 377 378 379 380 381 382 384 385 386 387
    388 389 390 397 398 400 402 405 409 415 454 466 468 469 470 471 472 473 474 475 476 477"""
EXPRESSIVE_POINTS = [int(point) for point in _EXPRESSIVE.split()]

_ANCHORS = anchors((16, 2), (8, 6))


@dataclass(eq=False)
class FaceSighting:
    pixels: Floats  # (478, 3): u, v and a depth in pixels.
    presence_logit: float
    face: Face | None = None  # Once the expression network has been run.

    @cached_property
    def next_crop(self) -> Crop:
        across = self.pixels[LEFT_EYE_CORNER] - self.pixels[RIGHT_EYE_CORNER]
        return Crop.around(self.pixels[:, :2], np.array([across[1], -across[0]]), CROP_SCALE)


class FaceTracker:
    def __init__(self, bundle: bytes) -> None:
        self._detector = Network(bundle, "face_detector.tflite")
        self._mesh = Network(bundle, "face_landmarks_detector.tflite")
        self._expressions = Network(bundle, "face_blendshapes.tflite")
        self._rigid, self._rigid_weights, self._rigid_shape = _rigid_points(bundle)
        self._look = UnlessStill(self._run_mesh, STILL_LEVELS)
        self._detect = UnlessStill(self._run_detector, STILL_LEVELS)
        self.last: FaceSighting | None = None
        self._looked_s, self._patience = -math.inf, Patience(LONGEST_PAUSE_S)

    def follow(self, picture: Picture, time_s: float) -> FaceSighting | None:
        """Look where the face last was. This needs no body, so it can run while the body is being found."""
        if self.last is None:
            return None
        crop = self.last.next_crop
        if 0 < time_s - self._looked_s < (SMALL_PAUSE_S if crop.side_px < SMALL_CROP_PX else PAUSE_S):
            return self.last
        self._looked_s = time_s
        return self._look(picture, crop)

    def settle(self, picture: Picture, time_s: float, body: BodyView | None, followed: FaceSighting | None) -> None:
        """Keep what was `followed` if the body agrees with it, and otherwise search. Sets `last`."""
        self.last = followed if followed and _fits(followed, body, KEEP_LOGIT) else None
        if self.last:
            self._patience.renew()
            return
        area = body.head_crop() if body else _whole(picture)
        if self._patience.allows_try(time_s) and (crop := self._detect(picture, area)):
            seen = self._look(picture, crop)
            if seen.presence_logit > HINT_LOGIT:
                seen = self._look(picture, seen.next_crop)
            self.last = seen if _fits(seen, body, NEW_LOGIT) else None

    def face(self, seen: FaceSighting, camera: Camera) -> Face:
        if seen.face is None:
            (scores,) = self._expressions.run(seen.pixels[EXPRESSIVE_POINTS, :2])
            # The network's first score is for a neutral face, and it has none for the last expression, the tongue.
            seen.face = Face(self._turn(seen, camera), np.append(scores[1:], 0.0))
        return seen.face

    def _turn(self, seen: FaceSighting, camera: Camera) -> Floats:
        points = seen.pixels[self._rigid]
        middle = np.average(points, axis=0, weights=self._rigid_weights)
        in_crop = Rotation.align_vectors((points - middle) * TO_OUR_AXES, self._rigid_shape, self._rigid_weights)[0]
        # The crop shows the face as seen along the ray to it, which is not the camera's axis.
        x, y, z = camera.width_px / 2 - middle[0], middle[1] - camera.height_px / 2, camera.focal_px
        onto_ray = np.array([-y, x, 0.0, z + np.linalg.norm([x, y, z])])
        return rotations.multiply(onto_ray / np.linalg.norm(onto_ray), in_crop.as_quat())

    def _run_mesh(self, picture: Picture, crop: Crop) -> FaceSighting:
        in_crop, (presence_logit,), _ = self._mesh.run(crop.cut(picture, self._mesh.size_px))
        return FaceSighting(crop.in_picture(in_crop.reshape(-1, 3) / self._mesh.size_px), presence_logit)

    def _run_detector(self, picture: Picture, area: Crop) -> Crop | None:
        """Around the plainest face in `area`. The mesh network alone would find one on the back of a head."""
        size_px = self._detector.size_px
        guesses, logits = self._detector.run(2 * area.cut(picture, size_px) - 1)
        best = logits.argmax()
        if logits[best] < MIN_DETECTION_LOGIT:
            return None
        middle, size, *eyes = guesses.reshape(len(logits), -1, 2)[best, :4] / size_px
        in_area = np.column_stack([np.array([middle, *eyes]) + _ANCHORS[best], np.zeros(3)])
        middle_px, right_eye, left_eye = area.in_picture(in_area)[:, :2]
        across = left_eye - right_eye
        return Crop(middle_px, CROP_SCALE * size.max() * area.side_px, unit(np.array([across[1], -across[0]])))


def _whole(picture: Picture) -> Crop:
    height_px, width_px = picture.shape[:2]
    return Crop(np.array([width_px, height_px]) / 2, max(width_px, height_px), UP)


def _fits(seen: FaceSighting, body: BodyView | None, presence_logit: float) -> bool:
    nose_px, side_px = seen.pixels[NOSE_TIP, :2], seen.next_crop.side_px
    is_bodys = body is None or np.linalg.norm(nose_px - body.pixel("nose")) < MAX_NOSE_GAP * side_px
    is_plain = seen.presence_logit > presence_logit and side_px > MIN_CROP_PX
    return bool(is_bodys and is_plain)


def _rigid_points(bundle: bytes) -> tuple[list[int], Floats, Floats]:
    """The mesh's points that expressions leave in place, their weights, and their places on a face that looks along +Z.

    The bundle has them in a protocol buffer. Its field 1 is a mesh, whose field 3 lists x, y, z, u, v for each point;
    each field 2 has a point's number and weight.
    """

    def field(message: bytes, number: int) -> list[Any]:
        entries: Any = UnknownFieldSet(Empty.FromString(message))
        return [entry.data for entry in entries if entry.field_number == number]

    def floats(words: list[int]) -> Floats:
        return np.array(words, np.uint32).view(np.float32).astype(float)

    geometry = member(bundle, "geometry_pipeline_metadata_landmarks.binarypb")
    numbers = [field(entry, 1)[0] for entry in field(geometry, 2)]
    weights = floats([field(entry, 2)[0] for entry in field(geometry, 2)])
    shape = floats(field(field(geometry, 1)[0], 3)).reshape(-1, 5)[numbers, :3]
    return numbers, weights, shape - np.average(shape, axis=0, weights=weights)
