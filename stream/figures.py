"""The figure that the server shows, and the fitting of poses to it or to a viewer's own. No I/O."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from humanoid.arrays import Floats
from humanoid.displacers import Displacers
from humanoid.face_joints import with_face_joints
from humanoid.followers import Follower, with_followers
from humanoid.pose import Pose
from humanoid.skeleton import Skeleton
from stream.description import Description
from stream.protocol import PoseMessage, hello_message

# Gives what moves one performer's poses, in order, onto a skeleton.
Transferrer = Callable[[Skeleton], Callable[[Pose], Pose]]


@dataclass(frozen=True, eq=False)
class ServedFigure:
    name: str
    skeleton: Skeleton
    x3d: bytes
    textures: Mapping[str, bytes] = field(default_factory=dict)  # By the file name that `x3d` gives them.
    unmatched: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    displacers: Displacers = field(default_factory=Displacers)
    followers: tuple[Follower, ...] = ()
    sources: Mapping[str, bytes] = field(default_factory=dict)  # What it was made from, if `x3d` does not hold it all.
    t_pose: Floats | None = None  # (joints, 4): the rotations that give a VRM character's own.

    @property
    def files(self) -> Mapping[str, bytes]:
        """Those from which it can be read again, by safe names. The figure's own comes first."""
        return self.sources or {"figure.x3d": self.x3d, **self.textures}


class PoseFitting:
    """A skeleton's greeting, and poses on that skeleton, each made once however many viewers want it."""

    def __init__(self, hello: str, figure: ServedFigure | Description, transferrer: Transferrer) -> None:
        self.hello, self._skeleton, self._followers = hello, (skeleton := figure.skeleton), figure.followers
        self._transfers = defaultdict(lambda: transferrer(skeleton), {1: transferrer(skeleton)})  # By person.
        self._last: dict[int, tuple[PoseMessage, PoseMessage]] = {}

    def fit(self, message: PoseMessage) -> PoseMessage:
        person, pose = message.person, message.pose
        if person not in self._last or self._last[person][0] is not message:
            pose = pose if pose.skeleton is self._skeleton else self._transfers[person](pose)
            self._last[person] = message, replace(message, pose=with_followers(with_face_joints(pose), self._followers))
        return self._last[person][1]


class Figures:
    def __init__(self, built_in: ServedFigure, transferrer: Transferrer) -> None:
        self.built_in, self.transferrer = built_in, transferrer
        self.on_switch: Callable[[ServedFigure | None], None] = lambda _: None  # None stands for the built-in one.
        self.switch(built_in)

    def switch(self, figure: ServedFigure) -> None:
        digest = hashlib.sha256(figure.x3d)
        for texture in figure.textures.values():
            digest.update(texture)
        about = {
            "id": digest.hexdigest()[:16],
            "name": figure.name,
            "built_in": figure is self.built_in,
            "notes": figure.notes,
        }
        hello = hello_message(figure.skeleton, figure.unmatched, figure.displacers, about)
        self.current, self.fitting = figure, PoseFitting(hello, figure, self.transferrer)
        self.on_switch(None if figure is self.built_in else figure)

    def fitting_for(self, described: Description) -> PoseFitting:
        hello = hello_message(described.skeleton, described.unmatched, described.displacers)
        return PoseFitting(hello, described, self.transferrer)
