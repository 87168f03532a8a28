"""A figure's poses over time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from humanoid import rotations
from humanoid.arrays import Bools, Floats
from humanoid.face import EXPRESSIONS
from humanoid.marks import Marks, resampled_marks
from humanoid.pose import Pose
from humanoid.skeleton import Skeleton


@dataclass(slots=True, eq=False)
class Motion:
    """The fields of `Pose`, stacked. Times increase strictly, though not always evenly."""

    skeleton: Skeleton
    times_s: Floats  # (frames,)
    translations_m: Floats  # (frames, 3)
    rotations: Floats  # (frames, joints, 4)
    contacts: Bools  # (frames, contacts)
    measured: Bools  # (frames,)
    expressions: Floats | None = None  # (frames, 52)
    marks: Marks | None = None  # Only a motion that was solved from observations has them.

    @classmethod
    def from_poses(cls, poses: Sequence[Pose]) -> "Motion":
        """Stack poses of one figure, on the last one's skeleton."""
        neutral, has_face = np.zeros(len(EXPRESSIONS)), any(pose.expressions is not None for pose in poses)
        return cls(
            poses[-1].skeleton,
            np.array([pose.time_s for pose in poses]),
            np.array([pose.translation_m for pose in poses]),
            np.array([pose.rotations for pose in poses]),
            np.array([pose.contacts for pose in poses]),
            np.array([pose.measured for pose in poses]),
            np.array([neutral if p.expressions is None else p.expressions for p in poses]) if has_face else None,
        )

    def __len__(self) -> int:
        return len(self.times_s)

    def __iter__(self) -> Iterator[Pose]:
        return map(self.pose, range(len(self)))

    def pose(self, frame: int) -> Pose:
        contacts = tuple(self.contacts[frame].tolist())
        time_s, measured = float(self.times_s[frame]), bool(self.measured[frame])
        travel_m, face = self.translations_m[frame], None if self.expressions is None else self.expressions[frame]
        return Pose(time_s, self.skeleton, travel_m, self.rotations[frame], contacts, measured, face)

    def joint_positions_m(self) -> Floats:
        """World positions, (frames, joints, 3)."""
        return self.skeleton.place(self.translations_m, self.rotations)[0]

    def sampled_at(self, times_s: Floats) -> "Motion":
        """The motion at other times, holding the first and last pose outside its span."""
        position = np.interp(times_s, self.times_s, np.arange(len(self)))
        before, nearest = position.astype(int), np.rint(position).astype(int)
        after, share = np.minimum(before + 1, len(self) - 1), (position - before)[:, None]
        travel_m = (1 - share) * self.translations_m[before] + share * self.translations_m[after]
        turns = np.empty((len(times_s), *self.rotations.shape[1:]))
        for joint in range(turns.shape[1]):  # One joint at a time keeps temporaries small on long takes.
            turns[:, joint] = rotations.slerp(self.rotations[before, joint], self.rotations[after, joint], share[:, 0])
        face = self.expressions
        face = None if face is None else (1 - share) * face[before] + share * face[after]
        marks = None if self.marks is None else resampled_marks(self.marks, nearest)
        return Motion(
            self.skeleton, times_s, travel_m, turns, self.contacts[nearest], self.measured[nearest], face, marks
        )
