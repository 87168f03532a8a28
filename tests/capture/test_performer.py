import numpy as np
import pytest

from capture.bodies import SensorBody, SensorFrame
from capture.people.performer import LOOKAHEAD_FRAMES, follow_performer
from humanoid.layouts import KINECT_V2
from tests.sensor_files import person

ARM = [KINECT_V2.points.index(f"l_{name}") for name in ("elbow", "wrist", "hand", "hand_tip", "thumb")]


def waving(identity, frame, x=0.0, distance=2.5):
    points = person(x=x, distance=distance)
    points[ARM, 1] += 0.3 * np.sin(frame / 5)
    return SensorBody.of(identity, points)


def followed_distances_m(bodies_in, frames):
    """How far away the followed body is in each frame; 0 for nobody. The sensor's order of bodies keeps changing."""
    seen = (SensorFrame(n / 30, KINECT_V2, bodies_in(n)[:: (-1) ** n]) for n in range(frames))
    return [-found.positions_m[0, 2] if found.has_person else 0 for found in follow_performer(seen)]


def test_a_nearer_passer_by_who_is_there_first_does_not_take_over():
    def bodies_in(n):
        return [waving("passer-by", n, 1 - n / 20, 1.5)] * (n < 40) + [waving("performer", n)] * (n >= 5)

    assert followed_distances_m(bodies_in, 200) == [0] * 5 + [2.5] * 195


def test_a_chair_taken_for_a_person_is_not_followed_even_after_the_performer_leaves():
    def bodies_in(n):
        return [SensorBody.of("chair", person(x=0.3, distance=2.2))] + [waving("performer", n)] * (n < 350)

    assert followed_distances_m(bodies_in, 400) == [2.5] * 350 + [0] * 50


def test_a_stranger_does_not_fill_a_gap_in_the_performers_tracking():
    def bodies_in(n):
        return [waving("stranger", n, 0, 1.5) if 20 <= n < 50 else waving("performer", n)]

    assert followed_distances_m(bodies_in, 70) == [2.5] * 20 + [0] * 30 + [2.5] * 20


@pytest.mark.parametrize("overlap", [0, 2])
def test_the_performer_is_picked_up_under_a_new_id(overlap):
    def bodies_in(n):
        newcomer = [waving("newcomer", n, 0.2, 1.5)] * (n >= 320)
        return (
            [waving("old", n)] * (n < 320 + overlap) + newcomer * (n >= 320 + overlap) + [waving("new", n)] * (n >= 320)
        )

    assert followed_distances_m(bodies_in, 400) == [2.5] * 400


def test_frames_are_streamed():
    frames = (SensorFrame(n / 30, KINECT_V2, [waving(1, n)]) for n in range(10 * LOOKAHEAD_FRAMES))
    next(follow_performer(frames))
    assert next(frames).time_s == LOOKAHEAD_FRAMES / 30
