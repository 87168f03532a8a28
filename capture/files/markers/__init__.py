"""Optical markers, from C3D and TRC files."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np

from capture.errors import BadContentError
from capture.files.markers import c3d_file, trc_file
from capture.files.markers.centers import MarkedBody, add_centers, best
from capture.files.markers.flat import flat_axis, in_picture, is_in_pixels
from capture.files.markers.labels import EITHER_SIDE, is_modelled, understand
from capture.files.markers.mending import mended
from capture.files.markers.room import floor_height_m, metres_per_unit, upright
from capture.files.markers.tracks import MarkerTracks, Tracks
from capture.notes import Say, counted, say_people_left_out
from capture.tracking import Tracking
from humanoid.errors import HanimLiveError, listed
from humanoid.layouts import MARKERS, VIEWPOINT_M
from humanoid.observation import Observation

_HEAD_BYTES = 1 << 16
_MAX_OF_A_SUBJECT = 150
_FEWEST_OF_A_SUBJECT = 3
_FARTHEST = 1e6  # Writers mark a gap with zeros, or with a huge number.
_TRUNK = "l_hip", "r_hip", "l_shoulder", "r_shoulder"
_ANCHORS = "hip", "asis", "trochanterion", "shoulder", "acromion", "elbow", "humeral_lateral_epicondyle"
_LIMBS = {"arm": ("elbow", "wrist"), "leg": ("knee", "ankle")}
_MAP_CURE = "List the labels with --save-map FILE, name them there, and give that as --map."


def is_marker_file(head: bytes) -> bool:
    return c3d_file.recognizes(head) or trc_file.recognizes(head)


def label_meanings(path: Path, given: Mapping[str, str]) -> dict[str, str]:
    """Each of a file's labels with what it is taken for, or "": the form to save and edit."""
    labels = _recording(path).labels
    meanings = zip(labels, understand(labels, given), strict=True)
    return {label: meaning.name.partition(":")[0] if meaning else "" for label, meaning in meanings if label}


def read_markers(path: Path, tracking: Tracking, say: Say) -> Iterator[list[Observation]]:
    """For each frame, an observation of each of the best marked subjects, up to `tracking.people`."""
    recording, people = _recording(path), tracking.people
    try:
        subjects = _subjects(recording, dict(tracking.marker_names), say)
        if subjects and is_in_pixels(subjects[0]):
            say_people_left_out(say, len(subjects), people)
            if tracking.up:
                raise HanimLiveError(f"{path} holds pixels, whose up is found from the body. Leave out --up.")
            yield from in_picture(path, subjects[:people], recording.times_s, tracking, say)
            return
        bodies = [_body(tracks, recording, say, tracking.up) for tracks in subjects[:people]]
    except BadContentError as error:
        raise error.refusal(path) from error
    if not (bodies := [body for body in bodies if np.isfinite(sum(body[name] for name in _TRUNK)).any()]):
        raise _no_body(path, recording)
    say_people_left_out(say, len(subjects), people)
    origin_m = np.add(VIEWPOINT_M, (0.0, min(map(floor_height_m, bodies)), 0.0))
    places_m = [np.stack([body[name] for name in MARKERS.points], axis=1) - origin_m for body in bodies]
    for frame, time_s in enumerate(recording.times_s.tolist()):
        yield [
            Observation.of(time_s, MARKERS, own_m[frame], 1.0 * np.isfinite(own_m[frame, :, 0]), person=person)
            for person, own_m in enumerate(places_m)
        ] + [Observation.of(time_s, MARKERS, person=person) for person in range(len(places_m), people)]


def _recording(path: Path) -> MarkerTracks:
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
        file.seek(0)
        try:
            return (c3d_file.read if c3d_file.recognizes(head) else trc_file.read)(file)
        except BadContentError as error:
            raise error.refusal(path) from error


def _no_body(path: Path, recording: MarkerTracks) -> HanimLiveError:
    if not np.nan_to_num(recording.points).any():
        return HanimLiveError(f"No marker is seen in any frame of {path}. Reconstruct and label it, then export it.")
    among = f" among {listed(named)}" if (named := list(filter(None, recording.labels))) else ""
    return HanimLiveError(f"{path} has no labels for a pelvis or an arm{among}. {_MAP_CURE}")


def _subjects(recording: MarkerTracks, given: Mapping[str, str], say: Say) -> list[Tracks]:
    """Those with the most markers come first."""
    subjects: dict[str, Tracks] = {}
    meanings, unused = understand(recording.labels, given), []
    _check_map(recording.labels, given, say)
    for written, label, track in zip(recording.labels, meanings, recording.points.swapaxes(0, 1), strict=True):
        reach = np.abs(track).sum(axis=1, keepdims=True)
        if not (is_seen := (reach > 0) & (reach < _FARTHEST)).any():
            continue
        if label and len(tracks := subjects.setdefault(label.subject, {})) < _MAX_OF_A_SUBJECT:
            name = label.name
            while ":" in name and name in tracks:  # Labels that were cut to four letters are alike in a cluster.
                name += "+"
            if name not in tracks or written in given:
                tracks[name] = np.where(is_seen, track, np.nan)
        elif not (written in given or written in recording.computed or is_modelled(written)):
            unused.append(written or "*")
    subjects = {subject: _with_sides(tracks, say) for subject, tracks in subjects.items()}
    found = [t for t in subjects.values() if len(t) >= _FEWEST_OF_A_SUBJECT and any(n[2:] in _ANCHORS for n in t)]
    if found and unused:
        say(f"{counted(len(unused), 'marker')} not known and left out: {listed(unused)}. --map can name them.")
    return sorted(found, key=len, reverse=True)


def _with_sides(tracks: Tracks, say: Say) -> Tracks:
    """An arm whose labels have no side gets the one that it is on."""
    if not (arm := [track for name, track in tracks.items() if name.startswith(EITHER_SIDE)]):
        return tracks
    body = MarkedBody(tracks)
    pairs = "acromion", "asis", "psis", "hip"
    outwards = best(*((arm[0] - body.middle(pair)) * body.across(pair) for pair in pairs))
    side = "left" if np.nansum(outwards) > 0 else "right"
    say(f"Its arm's labels have no side, so it is taken to be the {side}. --map can say otherwise.")
    return {name.replace(EITHER_SIDE, f"{side[0]}_"): track for name, track in tracks.items()}


def _check_map(labels: list[str], given: Mapping[str, str], say: Say) -> None:
    own = {form.lower() for label in labels for form in (label, label.rpartition(":")[2])}
    if strangers := [label for label in given if label.lower() not in own]:
        if len(strangers) == len(given):
            raise BadContentError(f"it has none of the map's labels, such as {listed(strangers[:1])}", _MAP_CURE)
        say(f"It lacks these labels of the map: {listed(strangers)}.")


def _body(tracks: Tracks, recording: MarkerTracks, say: Say, up: str | None) -> MarkedBody:
    if flat_axis(tracks) is not None:
        say("Its markers have no depth, so the figure moves in one plane.")
    unit_m = metres_per_unit(tracks, recording.unit, say)
    to_ours = unit_m * upright(tracks, unit_m, say, up).T
    tracks = mended({name: track @ to_ours for name, track in tracks.items()}, recording.times_s, say)
    body = MarkedBody(tracks)
    if lacking := add_centers(body):
        say(f"There are no markers for the {lacking}, so the trunk is held upright.")
    for limb, joints in _LIMBS.items():
        sides = [side for side in ("left", "right") if all(np.isnan(body[f"{side[0]}_{j}"]).all() for j in joints)]
        if sides:
            which = f"{limb}s, so they rest" if len(sides) > 1 else f"{sides[0]} {limb}, so it rests"
            say(f"There are too few markers for the {which}.")
    return body
