"""Mends a video's tracking with what its later frames show: who the performer is, and where they were before.

The video is read a second time only where something has to be mended.
"""

import math
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import cached_property, partial
from itertools import groupby, starmap, tee
from typing import NamedTuple, cast

import numpy as np

from capture.bodies import SensorFrame
from capture.frame import Frame
from capture.native import loading_native_libraries
from capture.people.performer import performers, pictured_body, slopes_of
from capture.people.sightings import Person
from capture.trackers.backwards import BackwardsTracker
from capture.trackers.body_finder import BodyFinder
from capture.trackers.parts import PartsTracker
from capture.tracking import Tracking
from capture.video.file import VideoFile
from capture.video.picture_folder import PictureFolder
from humanoid.arrays import Picture
from humanoid.observation import Observation

with loading_native_libraries():
    import cv2

FEWEST_SIGHTINGS = 4
BACKWARDS_FRAMES = 300  # How far somebody is tracked back from where they were found.
KEPT_SIDE_PX, KEPT_QUALITY = 1920, 95  # Of the pictures that are held meanwhile.


class Tracked(NamedTuple):
    frame: Frame  # Without its picture.
    present: Mapping[Person, Observation]


class _Draft(NamedTuple):
    frame: Frame
    everybody: list[Observation]
    lacks_parts: bool = False  # Whether its bodies are others than those whose hands and faces were tracked.


class Hindsight:
    def __init__(self, reopen: Callable[[], VideoFile | PictureFolder], finder: BodyFinder, tracking: Tracking) -> None:
        self._reopen, self._finder, self._tracking = reopen, finder, tracking
        self._resources, self._read_s = ExitStack(), -math.inf

    def mended(self, tracked: Iterable[Tracked]) -> Iterator[Frame]:
        drafts_of = self._recast if self._tracking.people == 1 else partial(starmap, _as_draft)
        with self._resources:
            for _, shot in groupby(tracked, lambda each: each.frame.observation.shot.number):
                yield from self._filled(drafts_of(shot))

    def _recast(self, shot: Iterator[Tracked]) -> Iterator[_Draft]:
        """With the main performer in the one place."""
        first, ahead, behind = tee(shot, 3)
        camera = next(first).frame.observation.camera
        del first  # It would hold on to every frame.
        assert camera
        sightings = Counter[Person]()  # Counted ahead of the frames that are given.

        def counted(tracked: Tracked) -> SensorFrame:
            sightings.update(tracked.present.keys())
            return _as_bodies(tracked)

        chosen = performers(map(counted, ahead), slopes_of(self._tracking.follow, camera), is_pictured=True)
        for (frame, present), (_, body, bystanders) in zip(behind, chosen, strict=True):
            seen, everybody = frame.observation, [*present.values()]
            owner = next((person for person, its in present.items() if its is seen), None)
            if (who := cast(Person, body.identity) if body else owner) and _is_phantom(who, sightings):
                frame, everybody = replace(frame, observation=seen.of_nobody(seen.time_s, 0)), []
            elif body:
                self._finder.settle_on(performer := cast(Person, body.identity))
                if performer is not owner:
                    yield _Draft(replace(frame, observation=present[performer]), everybody, lacks_parts=True)
                    continue
            elif owner in bystanders:
                frame = replace(frame, observation=seen.of_nobody(seen.time_s, 0))
            yield _Draft(frame, everybody)

    def _filled(self, drafts: Iterable[_Draft]) -> Iterator[Frame]:
        """Frames with an empty place wait, in case somebody is found for it."""
        waiting = deque[_Draft]()
        for draft in drafts:
            if waiting and any(map(_comes, waiting[-1].frame.everyone, draft.frame.everyone)):
                yield from self._tracked_back(list(waiting), draft.frame)
                waiting.clear()
            waiting.append(draft)
            while len(waiting) > BACKWARDS_FRAMES * (not all(map(_has_body, draft.frame.everyone))):
                yield self._finished(waiting.popleft(), self._picture_at)
        yield from (self._finished(draft, self._picture_at) for draft in waiting)

    def _tracked_back(self, drafts: list[_Draft], found: Frame) -> Iterator[Frame]:
        times_s = [draft.frame.observation.time_s for draft in drafts]
        kept = {time_s: _Kept(picture) for time_s in times_s if (picture := self._picture_at(time_s)) is not None}
        for place, sighting in enumerate(found.everyone):
            if not _comes(drafts[-1].frame.everyone[place], sighting):
                continue
            tracker = BackwardsTracker(self._finder.networks, sighting)
            for at, (frame, everybody, _) in reversed(list(enumerate(drafts))):
                everyone = list(frame.everyone)
                if _has_body(everyone[place]) or times_s[at] not in kept:
                    break
                if (earlier := tracker.step(kept[times_s[at]].picture(), everyone[place], everybody)) is None:
                    break
                everyone[place] = earlier
                mended = replace(frame, observation=everyone[0], others=tuple(everyone[1:]))
                drafts[at] = _Draft(mended, [*everybody, earlier], lacks_parts=True)
        for draft in drafts:
            yield self._finished(draft, lambda time_s: kept[time_s].picture() if time_s in kept else None)

    def _finished(self, draft: _Draft, picture_at: Callable[[float], Picture | None]) -> Frame:
        frame, time_s = draft.frame, draft.frame.observation.time_s
        wants_parts = draft.lacks_parts and (self._tracking.hands or self._tracking.face)
        if wants_parts and (picture := picture_at(time_s)) is not None:
            frame = frame.with_each(lambda seen: replace(seen, hands=(None, None), face=None))
            self._parts.begin(picture, time_s, None)
            self._parts.finish(picture, list(frame.everyone), sees_anybody=True)
        return frame

    @cached_property
    def _parts(self) -> PartsTracker:
        return self._resources.enter_context(closing(PartsTracker(self._tracking)))

    @cached_property
    def _video(self) -> tuple[VideoFile | PictureFolder, Iterator[float]]:
        video = self._resources.enter_context(closing(self._reopen()))
        return video, video.times_s()

    def _picture_at(self, time_s: float) -> Picture | None:
        """Times must rise. There is none in a gap or a damaged frame."""
        video, times_s = self._video
        while self._read_s < time_s:
            self._read_s = next(times_s, math.inf)
        return video.picture() if self._read_s == time_s else None


class _Kept:
    """A picture that takes little memory."""

    def __init__(self, picture: Picture) -> None:
        self._size_px, scale = picture.shape[1::-1], min(KEPT_SIDE_PX / max(picture.shape), 1.0)
        small = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        self._jpeg = cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, KEPT_QUALITY])[1]

    def picture(self) -> Picture:
        return np.asarray(
            cv2.resize(cast(Picture, cv2.imdecode(self._jpeg, cv2.IMREAD_COLOR)), self._size_px), np.uint8
        )


def _as_draft(frame: Frame, present: Mapping[Person, Observation]) -> _Draft:
    return _Draft(frame, [*present.values()])


def _as_bodies(tracked: Tracked) -> SensorFrame:
    seen = tracked.frame.observation
    assert seen.camera
    bodies = [pictured_body(person, it.pixels, it.confidence, seen.camera) for person, it in tracked.present.items()]
    return SensorFrame(seen.time_s, seen.layout, bodies)


def _is_phantom(person: Person, sightings: Counter[Person]) -> bool:
    """Such as a head at the picture's edge that is taken, for a moment, for a whole small body."""
    return sightings[person] < FEWEST_SIGHTINGS and 4 * sightings[person] < max(sightings.values())


def _has_body(seen: Observation) -> bool:
    return bool(seen.confidence.any())


def _comes(before: Observation, after: Observation) -> bool:
    return _has_body(after) and not _has_body(before)
