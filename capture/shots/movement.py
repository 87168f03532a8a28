"""How a camera moves during one shot. Pixels are a `Glance`'s."""

import math

import numpy as np

from capture.native import loading_native_libraries
from capture.shots.background import Flow, Glance, Key
from capture.shots.turning import NO_TURN, NOISE_PX, Turn, fit_turn, matrix_of, turn_beside_travel_rad, vector_of
from humanoid.arrays import Floats

with loading_native_libraries():
    import cv2

HELD_S = 1.0
MOVED_PX = 0.5  # An eighth of a degree. A camera that stays within this is still.
UNCHANGED_PX = 0.08  # A smaller change is noise, even in a camera that has only just stopped.
FEWEST_POINTS, FOUND_SHARE = 8, 0.25
STAYING_SHARE = 0.25  # When a camera turns, every point moves. If this many stay, it is the others that move.
AGREEING_SHARE, SPREAD_SHARE = 0.6, 0.25  # To start moving, so many points must agree, over so much of the picture.
PARALLAX_SHARE, BENT_SHARE = 0.2, 0.06  # So many points miss the turn, by more than a lens's distortion explains.
LEAST_ZOOM, SLOWEST_ZOOM_PER_S = 0.03, 0.025
UNEVEN_SHARE, UNEVENNESS = 0.12, 0.04  # A zoom is held to a stricter test, since a false one would last.
ZOOM_RANGE = 0.2, 30.0
KEY_REACH_PX, KEY_KEPT_SHARE = 12.0, 0.6
MOVING_KEY_S, STILL_KEY_S, SHORTEST_KEY_S = 0.7, 5.0, 0.3
CORRECTING_S = 0.15


class Movement:
    def __init__(self, glance: Glance, time_s: float, focal_px: float) -> None:
        self.pose = NO_TURN  # Since the shot began. It is replaced only when the camera moves.
        self._focal_px, self._time_s = focal_px, time_s
        self._moved_s = self._travelled_s = self._zoomed_s = -math.inf
        self._rest = NO_TURN  # The pose in which it was last found to have moved.
        self._owed_rad = np.zeros(3)  # What parallax added to the turn, and has yet to be taken out.
        self._take_key(glance)

    def _take_key(self, glance: Glance) -> None:
        self._key, self._key_s, self._key_pose = Key(glance), self._time_s, self.pose
        self._last_px, self._speed_px_s = self._key.points_px, np.zeros(2)

    @property
    def is_moving(self) -> bool:
        return self._time_s - self._moved_s < HELD_S

    @property
    def travels(self) -> bool:
        return self.is_moving and self._time_s - self._travelled_s < HELD_S

    def look(self, glance: Glance, time_s: float) -> Flow:
        """Changes nothing, so that the caller can first decide whether the picture belongs to this shot."""
        key = self._key
        if not self.is_moving and _stays(flow := key.flow_to(glance, key.points_px, is_near=True), of_sought=True):
            return flow
        flow = key.flow_to(glance, self._last_px + self._speed_px_s * min(time_s - self._time_s, 0.2))
        if flow.sought >= FEWEST_POINTS and len(flow.which) < KEY_KEPT_SHARE * flow.sought:  # A bump, perhaps.
            flow = max(flow, key.flow_to(glance, key.points_px + key.shift_px(glance)), key=lambda it: len(it.which))
        return flow if _is_one_scene(flow) else Flow(flow.from_px[:0], flow.to_px[:0], flow.which[:0], flow.sought)

    def pose_with(self, flow: Flow) -> Turn:
        """About what `advance` would make of it."""
        if not len(flow.which) or _stays(flow):
            return self.pose
        turn, _ = self._fit(flow)
        return Turn(turn.matrix @ self._key_pose.matrix, turn.zoom * self._key_pose.zoom)

    def advance(self, glance: Glance, flow: Flow, time_s: float, *, has_changed: bool) -> None:
        """`has_changed` is whether the background differs from that of the picture before."""
        was_moving, step_s, self._time_s = self.is_moving, max(time_s - self._time_s, 1e-3), time_s
        age_s = time_s - self._key_s
        is_spent = len(flow.which) < max(KEY_KEPT_SHARE * len(self._key.points_px), FEWEST_POINTS)
        if not len(flow.which):
            if was_moving and has_changed:
                self._moved_s = self._travelled_s = time_s
        elif was_moving or not _stays(flow):
            turn, misses_px = self._fit(flow)
            if was_moving or (self._apart_px(turn, NO_TURN) > MOVED_PX and _agrees(flow, misses_px, glance)):
                return self._move(glance, flow, turn, misses_px, step_s, is_spent=is_spent)
        if was_moving or age_s > (SHORTEST_KEY_S if is_spent else STILL_KEY_S):
            self._take_key(glance)

    def _move(
        self, glance: Glance, flow: Flow, turn: Turn, misses_px: Floats, step_s: float, *, is_spent: bool
    ) -> None:
        time_s, focal_px, age_s = self._time_s, self._focal_px * self._key_pose.zoom, self._time_s - self._key_s
        moves_px = flow.to_px - self._last_px[flow.which]
        self._speed_px_s = np.median(moves_px, axis=0) / step_s
        self._last_px = self._last_px + self._speed_px_s * step_s
        self._last_px[flow.which] = flow.to_px
        reach_px = float(np.median(np.hypot(*(flow.to_px - flow.from_px).T)))
        has_parallax = (misses_px > MOVED_PX + BENT_SHARE * reach_px).mean() > PARALLAX_SHARE
        if has_parallax and reach_px > MOVED_PX:
            self._travelled_s = time_s

        growth = abs(math.log(max(turn.zoom, 1e-3)))
        is_quick = growth > SLOWEST_ZOOM_PER_S * age_s
        if is_quick and time_s - self._zoomed_s < SHORTEST_KEY_S and not self.travels:
            self._zoomed_s = time_s
        elif is_quick and growth > LEAST_ZOOM:
            # Walking towards things enlarges them too, but the nearer ones faster.
            if self.travels or (misses_px > NOISE_PX + UNEVENNESS * reach_px).mean() > UNEVEN_SHARE:
                self._travelled_s = time_s
            else:
                self._zoomed_s = time_s
        is_zoom = self._zoomed_s > self._key_s and not self.travels
        zoom = self._key_pose.zoom * (turn.zoom if is_zoom else 1.0)

        paid_rad = self._owed_rad * min(step_s / CORRECTING_S, 1.0)  # A little at a time, so that no frame jumps.
        self._owed_rad = self._owed_rad - paid_rad
        self._key_pose = self._key_pose._replace(matrix=matrix_of(paid_rad) @ self._key_pose.matrix)
        pose = Turn(turn.matrix @ self._key_pose.matrix, float(np.clip(zoom, *ZOOM_RANGE)))
        if self._apart_px(pose, self._rest) > MOVED_PX or (is_quick and reach_px > MOVED_PX):
            self._rest, self._moved_s = pose, time_s
        if self.is_moving and self._apart_px(pose, self.pose) > UNCHANGED_PX:
            self.pose = pose
        if is_spent or reach_px > KEY_REACH_PX or age_s > MOVING_KEY_S or not self.is_moving:
            if self.travels:
                self._owed_rad += turn_beside_travel_rad(flow.from_px, flow.to_px, focal_px, turn)
            speed_px_s = self._speed_px_s
            self._take_key(glance)
            if self.is_moving:
                self._key_pose, self._speed_px_s = pose, speed_px_s

    def _fit(self, flow: Flow) -> tuple[Turn, Floats]:
        moves_px = flow.to_px - flow.from_px
        usual_px = np.zeros(2) if _stays(flow) else np.median(moves_px, axis=0)
        apart_px = np.hypot(*(moves_px - usual_px).T)
        weights = 1 / (
            1 + (apart_px / (np.partition(apart_px, len(apart_px) // 4)[len(apart_px) // 4] + MOVED_PX)) ** 2
        )
        return fit_turn(flow.from_px, flow.to_px, self._focal_px * self._key_pose.zoom, weights**2)

    def _apart_px(self, one: Turn, other: Turn) -> float:
        angle_rad = math.hypot(*vector_of(one.matrix @ other.matrix.T))
        return self._focal_px * (angle_rad * one.zoom + abs(math.log(one.zoom / other.zoom)) / 2)


def _stays(flow: Flow, *, of_sought: bool = False) -> bool:
    staying = np.count_nonzero(np.hypot(*(flow.to_px - flow.from_px).T) < MOVED_PX / 2)
    return bool(staying >= max(STAYING_SHARE * (flow.sought if of_sought else len(flow.which)), FEWEST_POINTS / 2))


def _is_one_scene(flow: Flow) -> bool:
    """Between unrelated pictures some windows match by chance, but neighbours then move differently."""
    if len(flow.which) < max(FEWEST_POINTS, FOUND_SHARE * flow.sought):
        return _stays(flow, of_sought=True)
    _, is_near = cv2.estimateAffine2D(flow.from_px, flow.to_px, ransacReprojThreshold=3, maxIters=50, refineIters=0)
    return is_near is not None and int(is_near.sum()) >= max(FEWEST_POINTS, FOUND_SHARE * flow.sought)


def _agrees(flow: Flow, misses_px: Floats, glance: Glance) -> bool:
    """Whether it is the whole scene that has moved, and not one thing in front of a bare wall."""
    reach_px = np.median(np.hypot(*(flow.to_px - flow.from_px).T))
    agreeing_px = flow.to_px[misses_px < MOVED_PX + 0.5 * reach_px].astype(np.float32)
    if len(agreeing_px) < max(AGREEING_SHARE * len(misses_px), FEWEST_POINTS):
        return False
    return bool(cv2.contourArea(cv2.convexHull(agreeing_px)) > SPREAD_SHARE * glance.grey.size)
