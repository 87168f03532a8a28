"""Gives H-Anim's names to a figure whose joints have another rig's, such as Mixamo's."""

import numpy as np

from formats.x3d.figure.rest_pose import RestPose
from humanoid.mapper import Tree, match_joints
from humanoid.mapper.names import limbs_by_name


def rename_foreign_joints(rest: RestPose) -> list[str]:
    """Returns a note if any was renamed."""
    joints = list(rest.parents)
    index_of = {None: -1} | {joint: index for index, joint in enumerate(joints)}
    names = tuple(joint.name or joint.label for joint in joints)
    parents = tuple(index_of[rest.parents[joint]] for joint in joints)
    tree = Tree(names, parents, np.array([[rest.center(joint)] for joint in joints]))
    if not limbs_by_name(tree).keys() - rest.standard_joints().keys() or "humanoid_root" in rest.standard_joints():
        return []
    matched, _ = match_joints(tree)
    for name, index in matched.items():
        joints[index].fields["name"] = name
    return [f"{len(matched)} joints had another rig's names, and were given H-Anim's."]
