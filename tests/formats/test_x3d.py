from dataclasses import replace

import numpy as np
import pytest
from lxml import etree

from formats.x3d.writing import write_x3d
from humanoid import rotations
from humanoid.motion import Motion
from humanoid.skeleton import standard_skeleton


def tumbling(loa=2, frames=40):
    """Every joint but the thumbs' turns up to 300° about an axis of its own, on a lopsided skeleton that travels."""
    random = np.random.default_rng(1)
    skeleton = standard_skeleton(loa, 1.6)
    skeleton = replace(skeleton, centers_m=skeleton.centers_m + random.normal(0, 0.002, skeleton.centers_m.shape))
    axes = random.normal(size=(len(skeleton.names), 3))
    angles = np.outer(np.linspace(0, 5.2, frames), [not name.endswith("_1") for name in skeleton.names])
    turns = rotations.about(axes / np.linalg.norm(axes, axis=1, keepdims=True), angles)
    times_s = 10 + np.arange(frames) / 25
    travel_m = np.outer(times_s - 9, [0.5, 0.1, -1.0])
    return Motion(skeleton, times_s, travel_m, turns, np.zeros((frames, 2), bool), np.ones(frames, bool))


@pytest.fixture(scope="module")
def schema(shared):
    return etree.XMLSchema(file=str(shared / "standard/schema/x3d-4.0.xsd"))


@pytest.mark.parametrize(("loa", "frames"), [(0, 5), (1, 5), (2, 5), (2, 1), (3, 5), (4, 5)])
def test_the_file_is_valid_x3d_4(schema, tmp_path, loa, frames):
    write_x3d(tumbling(loa, frames), tmp_path / "take.x3d")
    assert schema.validate(etree.parse(tmp_path / "take.x3d")), schema.error_log


def test_the_humanoid_lists_every_joint_and_the_motion_has_a_value_for_each_channel(tmp_path):
    write_x3d(tumbling(), tmp_path / "take.x3d")
    humanoid = etree.parse(tmp_path / "take.x3d").find(".//HAnimHumanoid")
    assert humanoid.xpath("HAnimJoint/@USE") == humanoid.xpath(".//HAnimJoint/@DEF")
    motion = humanoid.find("HAnimMotion")
    channels = sum(word.isalpha() for word in motion.get("channels").split())
    assert channels == 3 + 3 * len(motion.get("joints").split())
    assert len(motion.get("values").split()) == 40 * channels
