import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from humanoid import rotations
from humanoid.pose import Pose
from humanoid.skeleton import standard_skeleton
from retarget.transfer import Transfer
from stream.description import DescriptionError, parse_description

LEG = {"names": ["root", "l_hip", "l_knee"], "parents": [-1, 0, 1], "centers_m": [[0, 1, 0], [0, 0.9, 0], [0, 0.5, 0]]}


def test_only_the_first_of_two_joints_with_one_name_matches():
    described = parse_description(LEG | {"names": ["HumanoidRoot", "A_l_wrist", "B_l_wrist"]})
    assert described.skeleton.names[:2] == ("humanoid_root", "l_radiocarpal")
    assert described.unmatched == ("B_l_wrist",)


def test_limits_and_stiffness_that_are_only_defaults_restrict_nothing():
    limits = {"llimit": [None, [0, 0, 0], [0, 0, 0]], "ulimit": [None, [0, 0, 0], [2, 0, 0]]}
    skeleton = parse_description(LEG | limits | {"stiffness": [None, [1, 1, 1], [0, 1, 1]]}).skeleton
    assert np.isinf(skeleton.limits_rad[:2]).all()
    assert skeleton.limits_rad[2].tolist() == [[0, 0, 0], [2, 0, 0]]
    assert skeleton.stiffness.tolist() == [[0, 0, 0], [0, 0, 0], [0, 1, 1]]


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ({"names": None}, "needs the lists"),
        ({"names": []}, "names must"),
        ({"names": ["a", 2, "c"]}, "names must"),
        ({"names": ["a"] * 1001}, "names must"),
        ({"parents": [-1, 2, 1]}, "parents must"),
        ({"parents": [-1, -1, 1]}, "parents must"),
        ({"parents": []}, "parents must"),
        ({"centers_m": [[0, 1, 0], None, [0, 0, 0]]}, "centers_m must"),
        ({"centers_m": [[0, float("nan"), 0]] * 3}, "centers_m must"),
        ({"centers_m": [[0, 10**400, 0]] * 3}, "centers_m must"),
        ({"centers_m": [[0, 0, 0]] * 3}, "l_hip and l_knee have the same centre"),
        ({"stiffness": "stiff"}, "stiffness must"),
    ],
)
def test_a_faulty_description_is_refused_with_the_field(fault, words):
    with pytest.raises(DescriptionError, match=words):
        parse_description(LEG | fault)


@given(st.data())
def test_any_figure_that_is_accepted_gets_finite_poses(data):
    source = standard_skeleton(1)
    coordinate = st.sampled_from([0, 0.5, -1, 1000])
    centers = data.draw(st.lists(st.lists(coordinate, min_size=3, max_size=3), min_size=1, max_size=18))
    count = len(centers)
    fields = {"names": list(source.names[:count]), "parents": list(source.parents[:count]), "centers_m": centers}
    try:
        skeleton = parse_description(fields).skeleton
    except DescriptionError:
        return
    pose = Transfer(skeleton).step(Pose(0.0, source, np.ones(3), rotations.identity(18)))
    assert np.isfinite(pose.rotations).all() and np.isfinite(pose.translation_m).all()
