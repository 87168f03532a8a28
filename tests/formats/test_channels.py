import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from formats.channels import continuous_euler_deg
from humanoid import rotations

X, Y, Z = np.eye(3)


def turned(angles_deg, order="ZXY"):
    first, second, third = (
        rotations.about(np.eye(3)["XYZ".index(axis)], angle)
        for axis, angle in zip(order, np.radians(angles_deg).T, strict=True)
    )
    return rotations.multiply(first, rotations.multiply(second, third))


@given(
    st.lists(st.tuples(*[st.sampled_from([0, 90, -90, 180]) | st.floats(-360, 360)] * 3), min_size=1),
    st.permutations("XYZ").map("".join),
)
def test_angles_give_the_same_rotations_back(angles_deg, order):
    turns = turned(np.array(angles_deg, dtype=float), order)
    assert np.allclose(np.abs((turned(continuous_euler_deg(turns, order), order) * turns).sum(axis=1)), 1)


def test_two_full_turns_about_any_axis_count_up_without_a_jump():
    turned_deg = np.arange(0.0, 720, 5)  # This lands on 90°, where the first and last axis coincide.
    for column, axis in enumerate([Z, X, Y]):
        expected = np.outer(turned_deg, np.eye(3)[column])
        assert np.allclose(continuous_euler_deg(rotations.about(axis, np.radians(turned_deg))), expected, atol=1e-4)


def test_holding_still_where_two_axes_coincide_keeps_the_angles():
    path_deg = np.array([(20, pitch, 70) for pitch in (80, 85, 90, 90, 90, 95, 100)], dtype=float)
    assert np.allclose(continuous_euler_deg(turned(path_deg)), path_deg, atol=1e-4)


def test_a_knee_that_starts_bent_past_a_right_angle_reads_as_a_hinge():
    angles_deg = np.linspace(102, 3, 30)[:, None] * (0, 1, 0)
    assert np.abs(continuous_euler_deg(turned(angles_deg)) - angles_deg).max() < 1e-6


def test_a_knee_that_wobbles_through_a_right_angle_is_straight_again_at_zero():
    bend_deg = np.r_[np.zeros(30), np.arange(0, 121, 12), np.arange(120, 0, -3), np.zeros(60)]
    knee = rotations.about(X, np.radians(bend_deg))
    wobbling = rotations.multiply(knee, rotations.about(Z, np.radians(3)))
    assert np.abs(continuous_euler_deg(wobbling)[[0, -1]] - (3, 0, 0)).max() < 1e-6
