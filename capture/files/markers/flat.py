"""Marker files that hold a picture's pixels and no depth, as Sports2D writes under a header that says metres."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from capture.errors import BadContentError
from capture.files.markers.centers import MarkedBody, best
from capture.files.markers.tracks import Tracks
from capture.files.skeletons.image_points import likely_camera
from capture.notes import Say
from capture.tracking import Tracking
from humanoid.arrays import Floats
from humanoid.layouts import OPENPOSE
from humanoid.observation import Observation

_SMALLEST_PX = 20.0  # A flat body that spans less is in metres.
_STAND_INS = {
    "eye": ("eye",),
    "ear": ("tragion",),
    "shoulder": ("shoulder", "acromion"),
    "elbow": ("elbow", "humeral_lateral_epicondyle"),
    "hip": ("hip", "trochanterion"),
    "knee": ("knee", "femoral_lateral_epicondyle"),
    "ankle": ("ankle", "lateral_malleolus"),
    "heel": ("calcaneus_posterior",),
    "toe": ("tarsal_distal_phalanx_2", "foot"),
}


def flat_axis(tracks: Tracks) -> int | None:
    """The axis along which no point differs from any other."""
    spans = _spans(tracks)
    return int(spans.argmin()) if spans.min() == 0 < spans.max() else None


def is_in_pixels(tracks: Tracks) -> bool:
    return flat_axis(tracks) is not None and _spans(tracks).max() > _SMALLEST_PX


def _spans(tracks: Tracks) -> Floats:
    every = np.concatenate(list(tracks.values()))
    return np.asarray(np.nanmax(every, axis=0) - np.nanmin(every, axis=0))


def in_picture(
    path: Path, subjects: list[Tracks], times_s: Floats, tracking: Tracking, say: Say
) -> Iterator[list[Observation]]:
    pixels = np.stack([_pixels(tracks) for tracks in subjects])  # (people, frames, points, 2)
    if np.nanmedian(pixels[..., 1]) < 0:
        pixels[..., 1] -= np.nanmin(pixels[..., 1]) - _SMALLEST_PX
    camera = likely_camera(path, [pixels.reshape(-1, 2)], tracking, say)
    for frame, time_s in enumerate(times_s.tolist()):
        yield [
            Observation.of(time_s, OPENPOSE, None, 1.0 * np.isfinite(own[frame, :, 0]), own[frame], camera, person)
            for person, own in enumerate(pixels)
        ] + [Observation.of(time_s, OPENPOSE, camera=camera, person=at) for at in range(len(pixels), tracking.people)]


def _pixels(tracks: Tracks) -> Floats:
    """With v growing downwards, whichever way the file has it."""
    body, kept = MarkedBody(tracks), [axis for axis in range(3) if axis != flat_axis(tracks)]
    places = {
        point: best(*(body[point[:2] + name] for name in _STAND_INS.get(point[2:], (point[2:],))))[:, kept]
        for point in OPENPOSE.points
    }
    downs = np.array([places[f"{side}_hip"][:, 1] - places[f"{side}_shoulder"][:, 1] for side in "lr"])
    if np.isnan(downs).all():
        raise BadContentError("it has pixels with no depth, and no hips or shoulders", "Export the whole body.")
    return np.stack(list(places.values()), axis=1) * (1, -1 if np.nanmean(downs) < 0 else 1)
