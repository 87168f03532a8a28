"""Tells, picture by picture, where the cuts are and what the camera does between them."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from capture.shots.background import Flow, Glance
from capture.shots.changes import FLASH, Change, Changes, Thumbnail
from capture.shots.movement import FEWEST_POINTS, Movement
from capture.shots.outlines import bust_outline_px, outline_px, size_px
from capture.shots.turning import NO_TURN, Turn, vector_of
from humanoid import rotations
from humanoid.arrays import Floats, Picture
from humanoid.observation import HELD_S, Camera, Shot

# A cut changes the picture this many times more than usual: where the scene is lost, and where only a body leaps.
SUDDEN_SCENE, SUDDEN_BODY = 1.6, 2.5
LEAST_SCENE_CHANGE, LEAST_BODY_CHANGE, NO_CHANGE = 0.02, 0.001, 0.002
UNRELATED = 0.5  # A correlation between pictures that have no points to follow.
FLASH_S = 0.09  # A picture that may be a flash is taken for one for this long.
LEAP_IN_SIZES, FASTEST_IN_SIZES_S = 0.4, 8.0  # The sizes are about 20 cm.
IN_PEOPLE_SHARE = 0.35  # Before an unchanged background, this much of a cut's change is where bodies were or are.
PUNCH_IN = 1.08  # No lens zooms this far between two pictures, from rest.


class ShotWatcher:
    """Give it one camera's pictures in order."""

    def __init__(self) -> None:
        self.shot = Shot()
        self.is_in_doubt = False  # Whether the last picture is either a flash or the start of another shot.
        self._lens: Camera | None = None
        self._movement: Movement | None = None
        self._pose, self._time_s, self._doubted_s = NO_TURN, -math.inf, math.inf
        self._bodies_px: Sequence[Floats] = ()
        self._outlines_px, self._outlined_s = list[Floats](), -math.inf

    def zoomed(self, lens: Camera) -> Camera:
        return lens if self._pose.zoom == 1 else replace(lens, focal_px=lens.focal_px * self._pose.zoom)

    def see(
        self,
        picture: Picture,
        time_s: float,
        lens: Camera,
        bodies_px: Sequence[Floats],
        faces_px: Sequence[Floats] = (),
    ) -> bool:
        """Whether a new shot begins here. `bodies_px` are MediaPipe's landmarks of everybody who was found.

        After a cut they are not to be trusted, so the caller looks afresh and gives this picture again.
        """
        glance = Glance(picture)
        if bodies_px or time_s - self._outlined_s > HELD_S:  # Whoever the tracker has just lost is still there.
            self._outlines_px, self._outlined_s = [*map(outline_px, bodies_px)], time_s
        glance.cover([*self._outlines_px, *map(bust_outline_px, () if bodies_px else faces_px)])
        thumbnail = Thumbnail(glance)
        if self._movement is None:
            self._movement, self._changes = Movement(glance, time_s, lens.focal_px * glance.scale), Changes(thumbnail)
            self._has_scene = not thumbnail.is_blank
        elif lens != self._lens:
            return self._cut()
        elif thumbnail.is_blank:
            return False
        else:
            flow, change = self._movement.look(glance, time_s), self._changes.of(thumbnail)
            if self._has_scene and self._is_break(flow, change, time_s, lens, bodies_px):
                self._doubted_s = min(self._doubted_s, time_s)
                self.is_in_doubt = change.is_flash and time_s - self._doubted_s < FLASH_S
                return not self.is_in_doubt and self._cut()
            self._changes.add(thumbnail, change)
            self._movement.advance(glance, flow, time_s, has_changed=change.in_background > NO_CHANGE)
            self._has_scene = True
            self._report(self._movement)
        self._lens, self._time_s, self._bodies_px = lens, time_s, bodies_px
        self.is_in_doubt, self._doubted_s = False, math.inf
        return False

    def _is_break(self, flow: Flow, change: Change, time_s: float, lens: Camera, bodies_px: Sequence[Floats]) -> bool:
        assert self._movement
        is_lost = not len(flow.which) and (flow.sought >= 2 * FEWEST_POINTS or change.correlation < UNRELATED)
        if is_lost and change.amount > SUDDEN_SCENE * change.usual + LEAST_SCENE_CHANGE:
            return True
        if change.amount < SUDDEN_BODY * change.usual + LEAST_BODY_CHANGE:
            return False
        pose = self._movement.pose_with(flow)
        turn = Turn(pose.matrix @ self._pose.matrix.T, pose.zoom / self._pose.zoom)
        if not 1 / PUNCH_IN < turn.zoom < PUNCH_IN:
            return True
        # A flash, a flare or a bump can blind the tracker for a moment, or send it to somebody else.
        is_same_view = pose is self._pose and len(flow.which) > 0
        if not self._bodies_px or (is_same_view and change.share_in_people < IN_PEOPLE_SHARE):
            return False
        if not bodies_px:
            return pose is self._pose and 1 / FLASH < change.brightening < FLASH
        leap = min(_leap_in_sizes(*pair, turn, self.zoomed(lens)) for pair in product(self._bodies_px, bodies_px))
        return leap > LEAP_IN_SIZES + FASTEST_IN_SIZES_S * (time_s - self._time_s)

    def _cut(self) -> bool:
        self.shot, self._movement, self._pose = Shot(self.shot.number + 1), None, NO_TURN
        self._outlined_s, self.is_in_doubt = -math.inf, False
        return True

    def _report(self, movement: Movement) -> None:
        turn = self.shot.turn
        if movement.pose is not self._pose:
            self._pose = movement.pose
            # Backwards, from now to the shot's start, and in our axes, whose Y and Z are the other way.
            x, y, z, w = rotations.from_vector(vector_of(self._pose.matrix) * (-1, 1, 1)).tolist()
            turn = x, y, z, w
        self.shot = Shot(self.shot.number, turn, movement.is_moving, movement.travels)


def _leap_in_sizes(before_px: Floats, now_px: Floats, turn: Turn, camera: Camera) -> float:
    """How far the landmarks that were in the picture are, on average, from where the camera's turn puts them."""
    middle_px = np.array([camera.width_px, camera.height_px]) / 2
    is_seen = (np.abs(before_px - middle_px) < middle_px).all(axis=1)
    misses_px = np.hypot(*(now_px - middle_px - turn.moved_px(before_px - middle_px, camera.focal_px)).T)
    return float(misses_px @ is_seen / max(is_seen.sum(), 1)) / size_px(before_px)
