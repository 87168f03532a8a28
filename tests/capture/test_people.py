import numpy as np
import pytest

from capture.bodies import SensorBody, SensorFrame
from capture.people.performer import follow_performer
from capture.people.places import Cast, Places
from humanoid.layouts import KINECT_V2
from tests.sensor_files import person

IDS = {
    "steady": lambda who, slot, n: who,
    "absent": lambda who, slot, n: None,
    "the detector's order": lambda who, slot, n: slot,
    "new every frame": lambda who, slot, n: (who, n),
    "swapped as they cross": lambda who, slot, n: who if n < 46 else 1 - who,
}


def crossing(identity, hidden=()):
    """Twins pass 0.3 m apart with 15 mm of noise, listed in a random order. The second is the farther."""
    random = np.random.default_rng(1)
    for n in range(90):
        order = [who for who in random.permutation(2) if not (who and n in hidden)]
        places = person(x=-1.5 + n / 30), person(x=1.5 - n / 30, distance=2.8)
        bodies = [
            SensorBody.of(identity(who, slot, n), places[who] + random.normal(0, 0.015, (25, 3)))
            for slot, who in enumerate(order)
        ]
        yield SensorFrame(n / 30, KINECT_V2, bodies)


def distance_m(seen):
    return round(-seen.positions_m[:, 2].mean(), 1) if seen.has_person else 0


@pytest.mark.parametrize("hidden", [(), range(38, 56)])
@pytest.mark.parametrize("ids", IDS)
def test_twins_who_cross_keep_their_places(ids, hidden):
    frames = list(map(Cast(3).observe, crossing(IDS[ids], hidden)))
    assert [list(map(distance_m, everyone)) for everyone in frames] == [
        [2.5, 2.8 * (n not in hidden), 0] for n in range(90)
    ]
    assert [seen.person for seen in frames[0]] == [0, 1, 2]


@pytest.mark.parametrize("ids", IDS)
def test_a_files_lone_performer_is_kept_through_a_crossing(ids):
    assert set(map(distance_m, follow_performer(crossing(IDS[ids])))) == {2.5}


@pytest.mark.parametrize("unit", [1e-3, 1, 400])
def test_places_are_kept_in_a_picture_of_any_size(unit):
    places, first = Places(2), None
    for frame in crossing(IDS["steady"], range(42, 49)):
        chosen = places.assign(
            frame.time_s, [unit * b.positions_m[:, :2] / -b.positions_m[:, 2:] for b in frame.bodies]
        )
        who = [None if at is None else frame.bodies[at].identity for at in chosen]
        first = first or who
        assert all(now in (then, None) for now, then in zip(who, first, strict=True))
        assert who.count(None) == 2 - len(frame.bodies)


def followed_m(bodies_in, frames):
    cast = Cast(1)
    seen = (
        SensorFrame(n / 30, KINECT_V2, [SensorBody.of(None, points) for points in bodies_in(n)]) for n in range(frames)
    )
    return [distance_m(cast.observe(frame)[0]) for frame in seen]


def test_a_passer_by_does_not_fill_in_for_a_performer_who_is_hidden_or_away():
    def bodies_in(n):
        return [person()] * (not 40 <= n < 130) + [person(x=2 - n / 30, distance=1.5)] * (10 <= n < 125)

    assert followed_m(bodies_in, 150) == [2.5] * 40 + [0] * 90 + [2.5] * 20


def test_a_bystander_who_stays_takes_over_two_seconds_after_the_performer_left_but_a_chair_does_not():
    def bodies_in(n):
        return [person()] * (n < 30) + [person(x=1, distance=3), person(x=-1 + 0.1 * np.sin(n / 9), distance=3.5)]

    found_m = followed_m(bodies_in, 120)
    assert found_m[:88] == [2.5] * 30 + [0] * 58
    assert found_m[92:] == [3.5] * 28


def test_a_bystander_in_a_file_takes_over_once_the_performer_has_gone_for_good():
    def frame(n):
        other = person(x=1.5, distance=3.5)
        other[4:12, 1] += 0.3 * np.sin(n / 5)
        return SensorFrame(
            n / 30, KINECT_V2, [SensorBody.of(1, person())] * (n < 200) + [SensorBody.of(2, other)] * (n > 190)
        )

    found_m = list(map(distance_m, follow_performer(map(frame, range(340)))))
    assert found_m[:255] == [2.5] * 200 + [0] * 55
    assert set(found_m[265:]) == {3.5}
