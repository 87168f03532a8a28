from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from humanoid import rotations
from humanoid.mannequin import PHYSIQUES, Fitting, Look, Physique, build_mannequin, skeleton_of
from humanoid.mannequin.look import HAIR_STYLES
from humanoid.skeleton import standard_skeleton


def built(skeleton, physique=PHYSIQUES["average"], **options):
    return build_mannequin(Fitting(skeleton, physique), skeleton.names, **options)


def carried(surface, skeleton, joint):
    return surface.weights[:, skeleton.names.index(joint)] > 0.6


def posed_m(surface, skeleton, turns):
    local = rotations.identity(len(skeleton.names))
    for joint, (axis, angle_rad) in turns.items():
        local[skeleton.names.index(joint)] = rotations.about(axis, angle_rad)
    places_m, world = skeleton.place(np.zeros(3), local)
    moved_m = places_m + rotations.rotate(world, surface.points_m[:, None] - skeleton.centers_m)
    return (surface.weights[..., None] * moved_m).sum(axis=1)


@pytest.mark.parametrize(("loa", "body"), list(enumerate(PHYSIQUES)))
@pytest.mark.parametrize(("height_m", "is_rigid"), [(1.2, False), (2.0, True)])
def test_it_stands_on_the_floor_at_its_height_and_every_point_is_carried(loa, body, height_m, is_rigid):
    surface = built(skeleton_of(PHYSIQUES[body], loa, height_m), PHYSIQUES[body], is_rigid=is_rigid)
    low_m, high_m = surface.points_m.min(axis=0), surface.points_m.max(axis=0)
    assert (low_m[1], high_m[1], low_m[0]) == pytest.approx((0, height_m, -high_m[0]), abs=0.003)
    assert surface.weights.sum(axis=1) == pytest.approx(1)
    assert (surface.weights > 0).sum(axis=1).max() <= 4


def test_the_average_physique_is_the_standard_skeleton():
    assert skeleton_of(Physique(), 4, 1.6).centers_m == pytest.approx(standard_skeleton(4, 1.6).centers_m)


@pytest.mark.parametrize("is_rigid", [False, True])
def test_every_finger_and_face_joint_carries_a_part(is_rigid):
    skeleton = standard_skeleton(3)
    joints = [name for name in skeleton.names if ("carp" in name and "phalangeal" in name) or "eye" in name]
    assert len(joints) == 28 + 6
    surface = built(skeleton, is_rigid=is_rigid)
    assert all(carried(surface, skeleton, joint).any() for joint in [*joints, "temporomandibular"])


@settings(max_examples=4)
@given(st.floats(-0.08, 0.08))
def test_the_upper_arm_reaches_the_elbow_whatever_its_length(longer_m):
    skeleton = standard_skeleton(1)
    centers_m = skeleton.centers_m.copy()
    centers_m[[skeleton.names.index(name) for name in ("l_elbow", "l_radiocarpal")], 1] -= longer_m
    skeleton = replace(skeleton, centers_m=centers_m)
    surface = built(skeleton)
    lowest_m = surface.points_m[carried(surface, skeleton, "l_shoulder"), 1].min()
    assert 0 < lowest_m - skeleton.center_m("l_elbow")[1] < 0.03


@pytest.mark.parametrize(
    ("joint", "axis", "angle_rad", "least_m"),
    [
        ("l_elbow", (1, 0, 0), -2.5, 0.03),
        ("l_hip", (1, 0, 0), -2.2, 0.065),
        ("l_knee", (1, 0, 0), 2.6, 0.043),
    ],
)
def test_a_deep_bend_leaves_flesh_on_every_side_of_the_joint(joint, axis, angle_rad, least_m):
    skeleton = standard_skeleton()
    offsets_m = posed_m(built(skeleton), skeleton, {joint: (axis, angle_rad)}) - skeleton.center_m(joint)
    distances_m = np.linalg.norm(offsets_m, axis=1)
    directions = np.random.default_rng(0).normal(size=(200, 3))
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    is_flesh = (distances_m > least_m) & (distances_m < 2 * least_m)
    assert ((offsets_m / distances_m[:, None])[is_flesh] @ directions.T).max(axis=0).min() > np.cos(0.4)


@pytest.mark.parametrize(
    ("axis", "angle_rad"), [((0, 0, 1), 2.8), ((1, 0, 0), -2.8), ((0, 1, 0), 2.4), ((0.6, 0.6, 0.53), 2.1)]
)
def test_a_raised_or_twisted_arm_is_not_pinched_at_the_shoulder(axis, angle_rad):
    skeleton, axis = standard_skeleton(), np.array(axis) / np.linalg.norm(axis)
    offsets_m = posed_m(built(skeleton), skeleton, {"l_shoulder": (axis, angle_rad)}) - skeleton.center_m("l_shoulder")
    along_arm_m = rotations.rotate(
        rotations.about(axis, -angle_rad), offsets_m[np.linalg.norm(offsets_m, axis=1) < 0.07]
    )
    for below_m in 0.01, 0.04:
        across_m = along_arm_m[np.abs(along_arm_m[:, 1] + below_m) < 0.012]
        assert np.ptp(across_m[:, [0, 2]], axis=0).min() > 0.085


def test_the_face_has_52_expressions_and_the_left_ones_are_on_its_left():
    surface = built(standard_skeleton())
    assert len(surface.expressions) == 52
    for name, moves_m in surface.expressions.items():
        sizes_m = np.linalg.norm(moves_m, axis=1)
        assert sizes_m.max() > 0.002, name
        assert surface.points_m[sizes_m > 0, 1].min() > 1.49, name
        if name.endswith("Left") and name not in ("jawLeft", "mouthLeft"):
            assert np.average(surface.points_m[:, 0], weights=sizes_m) > 0.005, name
            twin_m = surface.expressions[name.replace("Left", "Right")]
            assert twin_m.sum(axis=0) * (-1, 1, 1) == pytest.approx(moves_m.sum(axis=0), abs=1e-6), name


@pytest.mark.parametrize("style", HAIR_STYLES)
def test_each_hair_style_has_its_colour_and_keeps_the_height(style):
    surface = built(standard_skeleton(), look=Look(style, hair_color="00ff00"))
    hair_m = surface.points_m[(surface.colors[:, [0, 2]] == 0).all(axis=1) & (surface.points_m[:, 2] < 0)]
    assert bool(len(hair_m)) == (style != "none")
    assert style == "none" or hair_m[:, 1].max() == pytest.approx(1.75, abs=0.002)


def iris_in_sight_mm2(**weights):
    """How much of the left iris is the first thing that rays from the front meet."""
    surface = built(standard_skeleton(), look=Look(eye_color="0000ff"))
    points_m = surface.points_m + sum(weight * surface.expressions[name] for name, weight in weights.items())
    x, y = np.meshgrid(np.arange(0.02, 0.07, 0.001), np.arange(1.59, 1.635, 0.001))
    near = surface.triangles[(np.abs(points_m[surface.triangles] - (0.045, 1.612, 0.09)) < 0.04).all(axis=(1, 2))]
    flat = np.concatenate([points_m[near, :2], np.ones((len(near), 3, 1))], axis=-1)
    near, flat = (rows[np.linalg.det(flat) > 1e-12] for rows in (near, flat))
    shares = np.column_stack([x.ravel(), y.ravel(), np.ones(x.size)]) @ np.linalg.inv(flat)
    depths_m = np.where((shares >= -1e-9).all(axis=-1), (shares * points_m[near, 2][:, None]).sum(axis=-1), -1)
    return (surface.colors[near[depths_m.argmax(axis=0)], 0] == 0).any(axis=1).sum()


def test_lowered_eyes_stay_open_and_a_blink_shuts_them():
    assert iris_in_sight_mm2(eyeLookDownLeft=0.8, eyeBlinkLeft=0.45) > 0.5 * iris_in_sight_mm2(eyeBlinkLeft=0) > 200
    assert iris_in_sight_mm2(eyeBlinkLeft=1) == 0
