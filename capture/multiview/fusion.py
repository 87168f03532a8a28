"""Observations in three dimensions, from several views."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from capture.calibration.camera import CalibratedCamera
from capture.multiview.agreement import agreeing
from capture.multiview.timing import delays_s
from capture.multiview.triangulation import Points, triangulate, unswapped
from capture.multiview.view import Sights, View, all_at, eyes_m
from humanoid.arrays import Floats
from humanoid.errors import HanimLiveError
from humanoid.layouts import TRIANGULATED, VIEWPOINT_M
from humanoid.observation import GUESSED, Observation

MAX_OFFSET_S = 10.0
MAX_FRAMES = 2_000_000
_BATCH_FRAMES = 200
_SURE_LOOSENESS = 4.0  # Up to this, a point has full confidence: half of the cameras, at a fair angle.
_ONE_VIEW = 0.5  # The confidence of a point whose depth is one tracker's guess.


class Fusion:
    """Give it times in order. Whoever faces the first camera faces +Z, and the origin is where the cameras look."""

    def __init__(self, cameras: Sequence[CalibratedCamera]) -> None:
        self.axes = _level_axes(cameras)
        self.origin_m = _looked_at_m(cameras) + (0.0, 0.0, VIEWPOINT_M[2]) @ self.axes
        self._hips_away_m: dict[str, float] = {}

    def observe(self, views: Sequence[View], times_s: Floats) -> Iterator[Observation]:
        eyes, layout = eyes_m(views), views[0].layout
        sights = unswapped(eyes, all_at(views, times_s), layout)
        points = triangulate(eyes, sights)
        confidence = np.clip((_SURE_LOOSENESS / points.looseness) ** 0.25, GUESSED, 1.0)
        for frame, time_s in enumerate(times_s.tolist()):
            self._add_lone_points(views, sights, points, confidence, frame)
            places_m = (points.places_m[frame] - self.origin_m) @ self.axes.T
            is_seen = np.isfinite(places_m[:, 0])
            yield Observation.of(time_s, TRIANGULATED[layout], places_m, np.where(is_seen, confidence[frame], 0.0))

    def _add_lone_points(
        self, views: Sequence[View], sights: Sights, points: Points, confidence: Floats, frame: int
    ) -> None:
        """A point that one camera alone sees is put on its ray, at the depth that this camera's tracker guessed."""
        places_m = points.places_m[frame]
        is_met = np.isfinite(places_m[:, 0])
        for view, rays, weights, nearer_m in zip(views, *(part[:, frame] for part in sights), strict=True):
            eye_m, is_clear = view.camera.position_m, (weights > 0.25) & np.isfinite(nearer_m)
            if (shared := is_met & is_clear).any():
                away_m = np.linalg.norm(places_m[shared] - eye_m, axis=1) + nearer_m[shared]
                self._hips_away_m[view.camera.name] = float(away_m.mean())
            if (lone := is_clear & ~is_met).any() and view.camera.name in self._hips_away_m:
                places_m[lone] = eye_m + rays[lone] * (self._hips_away_m[view.camera.name] - nearer_m[lone, None])
                confidence[frame, lone] = _ONE_VIEW


def _looked_at_m(cameras: Sequence[CalibratedCamera]) -> Floats:
    """Where their axes come closest. For parallel ones, a few metres ahead."""
    eyes, ahead = np.array([camera.position_m for camera in cameras]), np.array([c.rotation[2] for c in cameras])
    across = np.eye(3) - 0.99 * ahead[:, :, None] * ahead[:, None]
    return np.asarray(np.linalg.solve(across.sum(axis=0), np.einsum("vij,vj->i", across, eyes + 3 * ahead)), float)


def _level_axes(cameras: Sequence[CalibratedCamera]) -> Floats:
    """Rows X, Y and Z in the room. The vertical is a first guess, which the solver puts right if it must."""
    rights, ups = [], []
    for camera in cameras:
        right, up = camera.rotation[0], -camera.rotation[1]
        for _ in range(camera.quarter_turns):
            right, up = up, -right
        rights.append(right)
        ups.append(up)
    # Cameras are often pitched and seldom rolled, so up is square to their sideways axes.
    up = np.linalg.solve(np.transpose(rights) @ rights + 0.1 * np.eye(3), np.mean(ups, axis=0) + 1e-9)
    up /= np.linalg.norm(up)
    is_first_cameras_room = np.allclose(cameras[0].rotation, np.eye(3), atol=1e-3)
    if np.abs(up).max() > np.cos(np.radians(20)) and not is_first_cameras_room:  # Calibrated with a board on the floor.
        up = np.round(up)
    right = rights[0] - up * (rights[0] @ up)
    right /= np.linalg.norm(right)
    return np.array([right, up, np.cross(right, up)])


def synchronised(views: Sequence[View], say: Callable[[str], None]) -> list[View]:
    """Recorded views that agree, on one clock. HanimLiveError if no two do."""
    for view in views:
        if not view.sights.weights.any():
            say(f"Camera {view.camera.name} never sees anybody, and is left out.")
    if len(views := [view for view in views if view.sights.weights.any()]) < 2:
        raise HanimLiveError("Fewer than two cameras see anybody. Convert the one that does without --cameras.")
    delays = delays_s(views, MAX_OFFSET_S)
    kept, notes = agreeing([view.delayed(delay_s) for view, delay_s in zip(views, delays, strict=True)])
    for note in notes:
        say(note)
    if notes:
        views = [views[view] for view in kept]
        delays = delays_s(views, MAX_OFFSET_S)
    starts = ", ".join(f"{view.camera.name} {delay_s:+.3f} s" for view, delay_s in zip(views, delays, strict=True))
    say(f"The cameras started at {starts}.")
    return [view.delayed(delay_s) for view, delay_s in zip(views, delays, strict=True)]


def shared_times_s(views: Sequence[View]) -> Floats:
    """The first view's frames, continued at its pace, for as long as two cameras ran."""
    start_s, end_s = sorted(view.times_s[0] for view in views)[1], sorted(view.times_s[-1] for view in views)[-2]
    own_s = views[0].times_s
    step_s = float(np.median(np.diff(own_s))) if len(own_s) > 1 else 1.0
    if not 0 <= end_s - start_s + step_s < MAX_FRAMES * step_s:
        raise HanimLiveError(f"The recordings share no time, or over {MAX_FRAMES:,} frames. Cut them to one take.")
    earlier_s = np.arange(own_s[0] - step_s, start_s - step_s / 2, -step_s)[::-1]
    times_s: Floats = np.concatenate([earlier_s, own_s, np.arange(own_s[-1] + step_s, end_s + step_s / 2, step_s)])
    return np.compress((times_s >= start_s - step_s / 2) & (times_s <= end_s + step_s / 2), times_s)


def fused(fusion: Fusion, views: Sequence[View]) -> Iterator[Observation]:
    """Every frame of synchronised views, at times from zero."""
    times_s = shared_times_s(views)
    for start in range(0, len(times_s), _BATCH_FRAMES):
        for observation in fusion.observe(views, times_s[start : start + _BATCH_FRAMES]):
            observation.time_s -= float(times_s[0])
            yield observation
