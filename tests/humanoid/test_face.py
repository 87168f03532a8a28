from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from humanoid import rotations
from humanoid.displacers import displacer_weights, mapped, match_displacers, parse_face_map
from humanoid.errors import HanimLiveError
from humanoid.expression_names import mix_named
from humanoid.face import EXPRESSIONS
from humanoid.face_joints import with_face_joints
from humanoid.pose import Pose
from humanoid.skeleton import standard_skeleton

SKELETON = standard_skeleton(3)


def pulling(skeleton=SKELETON, **weights):
    expressions = np.array([weights.get(name, 0.0) for name in EXPRESSIONS])
    return Pose(0.0, skeleton, np.zeros(3), rotations.identity(len(skeleton.names)), expressions=expressions)


def forward(pose, joint):
    return rotations.rotate(with_face_joints(pose).rotations[SKELETON.names.index(joint)], np.array([0.0, 0.0, 1.0]))


def test_face_joints_turn_the_way_that_the_expression_says():
    pose = pulling(eyeLookOutLeft=1, eyeLookInRight=1, eyeBlinkLeft=1, jawOpen=1, browOuterUpRight=1)
    assert forward(pose, "l_eyeball_joint")[0] > 0.3 and forward(pose, "r_eyeball_joint")[0] > 0.3
    assert forward(pose, "l_eyelid_joint")[1] < -0.6 and forward(pose, "r_eyelid_joint")[1] == 0
    assert forward(pose, "temporomandibular")[1] < -0.25
    assert forward(pose, "r_eyebrow_joint")[1] > 0.1


def test_face_joints_keep_within_a_figures_limits():
    tight = replace(SKELETON, limits_rad=np.tile([[-0.1], [0.1]], (len(SKELETON.names), 1, 3)))
    assert forward(pulling(tight, jawOpen=1), "temporomandibular")[1] == pytest.approx(-np.sin(0.1))


@given(st.dictionaries(st.sampled_from(EXPRESSIONS), st.floats(0, 1)))
def test_mirrored_expressions_give_mirrored_joints(weights):
    pose = pulling(**weights)
    assert with_face_joints(pose.mirrored()).rotations == pytest.approx(with_face_joints(pose).mirrored().rotations)


@pytest.mark.parametrize("spell", [str, str.upper, str.lower, "hanim_{}_action".format, "blendShape1.{}".format])
def test_every_arkit_name_matches_itself_in_any_case_and_with_any_prefix(spell):
    assert [mix_named(spell(name)) for name in EXPRESSIONS] == [{name: 1} for name in EXPRESSIONS]


@pytest.mark.parametrize(
    ("name", "mix"),
    [
        ("eyeBlink_L", {"eyeBlinkLeft": 1}),
        ("Mouth Smile", {"mouthSmileLeft": 0.5, "mouthSmileRight": 0.5}),
        ("AU01", {"browInnerUp": 1}),
        ("Joe_AU12R", {"mouthSmileRight": 1}),
        ("au_45_left_blink", {"eyeBlinkLeft": 1}),
        ("JawDrop", {"jawOpen": 1}),
        ("FAP3", {"jawOpen": 1}),
        ("fap_20", {"eyeBlinkRight": 1, "eyeWideRight": -1}),
        ("raise_l_cornerlip_o", {"mouthSmileLeft": 1, "mouthFrownLeft": -1}),
        ("l_eyebrow_raiser_action", {"browOuterUpLeft": 1}),
        *((name, None) for name in ("", "AU99", "l_jaw_feature", "Joe_skull_tip_raiser_action", "Left_cheek")),
    ],
)
def test_other_names_match(name, mix):
    assert mix_named(name) == mix


def test_a_displacer_leaves_alone_what_a_joint_shows():
    found = match_displacers(["AU45", "jawOpen", "tail"], ["l_eyelid_joint", "temporomandibular"], {})
    assert (found.mixes, found.unmatched) == ({"AU45": {"eyeBlinkRight": 0.5}, "jawOpen": {}}, ("tail",))


def test_a_face_maps_own_entry_beats_a_pattern_and_weights_stay_in_range():
    chosen = mapped(["Lip", "Chin", "Hair"], parse_face_map({"*i*": {"JAWOPEN": 3}, "hair": None}))
    assert chosen == {"Lip": {"jawOpen": 3}, "Chin": {"jawOpen": 3}, "Hair": {}}
    assert [displacer_weights(chosen["Lip"], pulling(jawOpen=w).expressions) for w in (0.25, 0.5)] == [0.75, 1]


@pytest.mark.parametrize("fields", [[], {"a": 1}, {"a": "wink"}, {"a": {"jawOpen": "1"}}, {"a": {"jawOpen": np.nan}}])
def test_a_faulty_face_map_is_refused(fields):
    with pytest.raises(HanimLiveError):
        parse_face_map(fields)
