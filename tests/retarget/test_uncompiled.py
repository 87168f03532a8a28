"""The solver as plain Python, which a first start runs while it is being compiled."""

import subprocess
import sys
from dataclasses import replace
from itertools import islice
from typing import Annotated

import numpy as np
import pytest

from formats.take import read_observations
from hanim_live.sources.opening import DEMO_TAKE
from humanoid.arrays import Floats
from humanoid.face import EXPRESSIONS, Face
from humanoid.motion import Motion
from humanoid.skeleton import standard_skeleton
from retarget.compiled import Entry, records
from retarget.live import Retargeter
from retarget.record_views import viewed
from retarget.uncompiled import NeedsCompilingError, run_uncompiled
from retarget.vectors import Vec, put
from tests.retarget import performances as perform
from tests.retarget.hands import camera_with_hands, fingertips_together
from tests.retarget.sensors import camera, kinect


def at_a_desk():
    face = Face(np.array([0.0, 0.1, 0.0, 0.995]), np.full(len(EXPRESSIONS), 0.2))
    return [replace(seen, face=face) for seen in camera_with_hands(fingertips_together())[:12]]


def with_gaps():
    observations = kinect(perform.waving(3))[::5]
    observations[0] = observations[0].of_nobody(0.0, 0)
    observations[4].points[3:9] = np.nan
    observations[5].points[10:12, :3] = np.inf
    observations[7].points[:, :3] = 0.0
    observations[9:12] = [seen.of_nobody(seen.time_s, 0) for seen in observations[9:12]]
    return observations


PERFORMANCES = {
    "the demo": lambda: list(islice(read_observations(DEMO_TAKE), 0, 45, 3)),
    "hands and face": at_a_desk,
    "gaps and nonsense": with_gaps,
    "stairs": lambda: kinect(perform.stairs(-0.17))[20:140:4],
    "push-ups": lambda: camera(perform.push_ups())[::12],
}


@pytest.mark.parametrize("performance", PERFORMANCES.values(), ids=PERFORMANCES)
def test_compiled_code_takes_over_from_plain_python_without_a_jump(performance, monkeypatch):
    observations, figure = performance(), standard_skeleton()
    expected = Motion.from_poses(list(map(Retargeter(figure).step, observations)))
    step = Retargeter(figure).step
    with monkeypatch.context() as patch:
        patch.setattr(Entry, "__call__", lambda entry, *arguments: run_uncompiled(entry, arguments))
        poses = list(map(step, observations[:-3]))
    found = Motion.from_poses(poses + list(map(step, observations[-3:])))
    assert np.abs(found.joint_positions_m() - expected.joint_positions_m()).max() < 1e-4
    assert (found.contacts == expected.contacts).all() and (found.measured == expected.measured).all()


class Part:
    is_used: bool
    place: Vec
    count: int


class Whole:
    is_used: bool
    table: Annotated[Floats, 2, 3]
    parts: Annotated[list[Part], 2]
    spare: Part
    size: float


def test_a_record_that_is_assigned_is_copied_as_in_compiled_code():
    wholes = records(Whole, 2)
    whole = viewed(wholes)[1]
    put(whole.spare.place, Vec(1.0, 2.0, 3.0))
    whole.parts[1] = whole.spare
    put(whole.spare.place, whole.spare.place * 2.0)
    whole.parts[0].count, whole.table[1, 2], whole.size = 7, 5.0, 0.5
    assert wholes["parts"]["place"]["z"].tolist() == [[0, 0], [0, 3]] and wholes["spare"]["place"]["z"][1] == 6
    whole.spare = whole.parts[0]
    whole.parts[0].count = 8
    assert (wholes["spare"]["count"][1], wholes["table"][1, 1, 2], wholes["size"][1]) == (7, 5, 0.5)


def test_what_python_refuses_changes_nothing():
    def invert(wholes, out):
        wholes[0].spare.count, out[0] = 1, 1.0
        wholes[0].size = 1 / wholes[0].size

    wholes, out = records(Whole, 1), np.zeros(1)
    with pytest.raises(NeedsCompilingError):
        run_uncompiled(Entry(invert), (wholes, out))
    assert not any(wholes.tobytes()) and not out.any()


def test_warming_up_leaves_no_live_code_to_compile():
    """Or a first start would stand still for it."""
    script = """
from humanoid.skeleton import standard_skeleton
from retarget.compiled import Entry
from retarget.live import Retargeter, warm_up
from tests.retarget.test_uncompiled import PERFORMANCES
warm_up(hands_and_face=True)
def call(entry, *arguments):
    assert entry.signature_of(arguments) in entry.compiled.overloads, entry.function
    return entry.compiled(*arguments)
Entry.__call__ = call
for performance in PERFORMANCES.values():
    list(map(Retargeter(standard_skeleton()).step, performance()[:3]))
"""
    subprocess.run([sys.executable, "-c", script], check=True)
