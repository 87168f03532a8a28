"""What a check reports, and the humanoid that it looks at."""

from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from formats.x3d.figure.rest_pose import RestPose
from formats.x3d.scene.node import Node
from humanoid.arrays import Floats
from humanoid.errors import listed
from humanoid.joints import standard_name


@dataclass(frozen=True)
class Finding:
    """An error breaks the standard. A warning is allowed, but is seldom meant or troubles players."""

    line: int
    severity: Literal["error", "warning"]
    kind: str
    message: str
    cure: str


def error(node: Node, kind: str, message: str, cure: str) -> Finding:
    return Finding(node.line, "error", kind, message, cure)


def warning(node: Node, kind: str, message: str, cure: str) -> Finding:
    return Finding(node.line, "warning", kind, message, cure)


some = partial(listed, most=6)


class Subject:
    """A humanoid as it is written."""

    def __init__(self, humanoid: Node, outer: Floats) -> None:
        self.humanoid, self.rest = humanoid, RestPose(humanoid, outer)
        self.joints = list(self.rest.parents)
        parts = Node("").add(*humanoid.held("skeleton"))
        self.segments, self.sites = parts.find("HAnimSegment"), parts.find("HAnimSite")
        self.is_human = humanoid.fields.get("skeletalConfiguration", "BASIC") == "BASIC"
        self.is_version_2 = humanoid.fields.get("version", "").startswith("2")
        # The first joint that bears each of the standard's names, by its H-Anim 2 name.
        named = ((standard_name(joint.name), joint) for joint in reversed(self.joints))
        self.standard = {name: joint for name, joint in named if name}

    def length(self, first: str, second: str) -> float:
        return float(np.linalg.norm(self.rest.center(self.standard[first]) - self.rest.center(self.standard[second])))
