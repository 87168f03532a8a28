"""Optical markers, from C3D and TRC files."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from capture.errors import BadContentError
from capture.markers import c3d_file, trc_file
from capture.markers.centers import Body, add_centers
from capture.markers.labels import understand
from capture.markers.mending import mended
from capture.markers.recording import Recording, Tracks
from capture.markers.room import floor_height_m, metres_per_unit, upright
from humanoid.errors import HanimLiveError
from humanoid.layouts import MARKERS, VIEWPOINT_M
from humanoid.observation import Observation

_FORMATS = c3d_file, trc_file
_MAX_OF_A_SUBJECT = 150
_FARTHEST = 1e6  # Writers mark a gap with zeros, or with a huge number.
_TRUNK = "l_hip", "r_hip", "l_shoulder", "r_shoulder"


def is_marker_file(head: bytes) -> bool:
    return any(format.recognizes(head) for format in _FORMATS)


def read_markers(path: Path, head: bytes, people: int, say: Callable[[str], None]) -> Iterator[list[Observation]]:
    """For each frame, an observation of each of the best marked subjects, up to `people`."""
    try:
        with path.open("rb") as file:
            recording = next(format for format in _FORMATS if format.recognizes(head)).read(file)
        subjects = _subjects(recording)
        bodies = [_body(tracks, recording, say) for tracks in subjects[:people]]
    except BadContentError as error:
        raise HanimLiveError(f"Cannot read {path}: {error}. Mend it, or copy or export it again.") from error
    if not (bodies := [body for body in bodies if np.isfinite(sum(body[name] for name in _TRUNK)).any()]):
        named = [label for label in recording.labels if label and label.isprintable()]
        among = f" among {', '.join(named[:6]):.200} and so on" if named else ""
        raise HanimLiveError(
            f"{path} has no labels for a pelvis or shoulders{among}. "
            "Label the markers as a common set does, such as LASI, RASI and SACR, or with H-Anim's site names."
        )
    if len(subjects) > people:
        say(f"{path.name} has {len(subjects)} subjects. Add --people {len(subjects)} to convert them all.")
    origin_m = np.add(VIEWPOINT_M, (0.0, min(map(floor_height_m, bodies)), 0.0))
    places_m = [np.stack([body[name] for name in MARKERS.points], axis=1) - origin_m for body in bodies]
    for frame, time_s in enumerate(recording.times_s.tolist()):
        yield [
            Observation.of(time_s, MARKERS, own_m[frame], 1.0 * np.isfinite(own_m[frame, :, 0]), person=person)
            for person, own_m in enumerate(places_m)
        ] + [Observation.of(time_s, MARKERS, person=person) for person in range(len(places_m), people)]


def _subjects(recording: Recording) -> list[Tracks]:
    """Those with the most markers come first."""
    subjects: dict[str, Tracks] = {}
    for label, track in zip(understand(recording.labels), recording.points.swapaxes(0, 1), strict=True):
        reach = np.abs(track).sum(axis=1, keepdims=True)
        is_seen = (reach > 0) & (reach < _FARTHEST)
        if label and is_seen.any() and len(tracks := subjects.setdefault(label.subject, {})) < _MAX_OF_A_SUBJECT:
            name = label.name
            while ":" in name and name in tracks:  # Labels that were cut to four letters are alike in a cluster.
                name += "+"
            tracks.setdefault(name, np.where(is_seen, track, np.nan))
    has_trunk = [
        t for t in subjects.values() if len(t) > 3 and {"l_asis", "l_acromion", "l_trochanterion", *_TRUNK} & set(t)
    ]
    return sorted(has_trunk, key=len, reverse=True)


def _body(tracks: Tracks, recording: Recording, say: Callable[[str], None]) -> Body:
    to_ours = metres_per_unit(tracks, recording.unit) * upright(tracks).T
    tracks, swapped_frames = mended({name: track @ to_ours for name, track in tracks.items()}, recording.times_s)
    if swapped_frames:
        say(f"Swapped labels were put back in {swapped_frames} frames.")
    body = Body(tracks)
    if lacking := add_centers(body):
        say(f"There are no markers for the {lacking}s, so the trunk is held upright.")
    return body
