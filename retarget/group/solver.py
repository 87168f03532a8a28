"""Solves everybody in a frame as it comes: each with a solver of their own, all in one space."""

from collections.abc import Sequence
from dataclasses import replace

from humanoid.arrays import Floats
from humanoid.observation import HELD_S, Observation
from humanoid.pose import Pose
from humanoid.skeleton import DEFAULT_LOA
from retarget.group.shared_space import LEVEL
from retarget.live import Retargeter, tracker_of
from retarget.live.tracker import Tracker


class GroupSolver:
    """Give it one sensor's frames in order."""

    def __init__(self, loa: int = DEFAULT_LOA) -> None:
        self.on_stage = [0]  # The places of those in view or briefly hidden. The last to leave stay.
        self._loa = loa
        self._solvers: dict[int, Retargeter] = {}
        self._seen_s: dict[int, float] = {}
        self._sensor_m: Floats | None = None  # In the shared space.
        self._own_sensors_m: dict[int, Floats] = {}

    def step(self, everyone: Sequence[Observation]) -> list[tuple[Observation, Pose]]:
        """The first place has a pose from the start, and another from when somebody is first in it."""
        time_s, posed, is_led = everyone[0].time_s, [], False
        for place, seen in enumerate(everyone):
            if place not in self._solvers and (seen.has_person or not place):
                self._solvers[place] = Retargeter(loa=self._loa)
            if solver := self._solvers.get(place):
                seen = replace(seen, time_s=time_s)  # A file that plays is given a new clock, on its first place.
                pose = solver.step(seen)
                if pose.measured:
                    self._seen_s[place] = time_s
                if len(everyone) > 1 and place in self._seen_s:  # Until then their stage is not placed.
                    pose = self._in_shared_space(pose, place, tracker_of(solver), leads=pose.measured and not is_led)
                    is_led |= pose.measured
                posed.append((seen, pose))
        lately = [place for place, seen_s in sorted(self._seen_s.items()) if time_s - seen_s <= HELD_S]
        self.on_stage = lately or self.on_stage
        return posed

    def doubts(self, place: int) -> bool:
        """Whether the learned model expects that place's last pose to be far off."""
        return tracker_of(self._solvers[place]).is_doubted

    def _in_shared_space(self, pose: Pose, place: int, tracker: Tracker, *, leads: bool) -> Pose:
        tracker.share_stage()
        sensor_m = tracker.sensor_pose.position_m.copy()
        if self._sensor_m is None:
            self._sensor_m = sensor_m
        elif leads and tracker.is_carried:
            self._sensor_m = self._sensor_m + sensor_m - self._own_sensors_m.get(place, sensor_m)
        self._own_sensors_m[place] = sensor_m
        return replace(pose, translation_m=pose.translation_m + (self._sensor_m - sensor_m) * LEVEL)
