from collections import Counter

import pytest

from capture.pace import Budget, Pace, RateMeter

PARTS, LOOK_S, STEP_S = ["l", "r", "face"], 0.01, 1 / 30


def rates_hz(body_s, pace=None, start_s=0.0):
    """Ten seconds of a 30 Hz camera that keeps its newest picture, on one core."""
    pace, looks, now_s, frame = pace or Pace(), Counter(), start_s, -1
    while now_s < start_s + 10:
        frame = max(frame + 1, int(now_s / STEP_S))
        idle_s = max(frame * STEP_S - now_s, 0.0)
        chosen = pace.choose(PARTS, frame * STEP_S, idle_s)
        looks.update(["body", *chosen])
        now_s += idle_s + body_s + LOOK_S * len(chosen)
    return {name: count / 10 for name, count in looks.items()}


@pytest.mark.parametrize("body_s", [0.01, 0.015, 0.02, 0.025])
def test_the_body_keeps_its_rate_and_the_parts_share_most_of_the_time_left(body_s):
    rates = rates_hz(body_s)
    assert rates["body"] > 0.95 * 30
    room_hz = (1 - 30 * body_s) / LOOK_S / len(PARTS)
    assert all(0.55 * room_hz < rates[part] < 1.1 * room_hz for part in PARTS)


def test_no_part_starves_on_a_machine_too_slow_for_the_body_alone():
    rates = rates_hz(0.06)
    assert rates["body"] > 0.8 / 0.06
    assert all(rates[part] > 3.5 for part in PARTS)


def test_everything_is_tracked_again_once_there_is_time():
    pace = Pace()
    rates_hz(0.06, pace)
    assert min(rates_hz(0.0, pace, start_s=10.1).values()) > 29


def test_rates_are_looks_a_second():
    meter = RateMeter()
    rates = [meter.count({"body": 1, "face": frame % 2}, frame / 20) for frame in range(50)]
    assert rates[-1] == pytest.approx({"body": 20, "face": 10})


def within(cores, body_s=0.015):
    """As `rates_hz`, with a budget. Gives the cores that were used too."""
    pace, budget, looks, now_s, used_s, frame = Pace(), Budget(cores), Counter(), 0.0, 0.0, -1
    while now_s < 20:
        frame = max(frame + 1, int(now_s / STEP_S))
        idle_s = max(frame * STEP_S - now_s, 0.0)
        chosen = pace.choose(PARTS, frame * STEP_S, idle_s)
        looks.update(["body", *chosen])
        work_s = body_s + LOOK_S * len(chosen)
        now_s, used_s = now_s + idle_s + work_s, used_s + work_s
        now_s += budget.rest_s(now_s, used_s)
    return used_s / now_s, {name: count / now_s for name, count in looks.items()}


@pytest.mark.parametrize("cores", [0.15, 0.3, 0.5, 0.7])
def test_a_budget_is_used_and_held_and_every_part_is_still_tracked(cores):
    used, rates = within(cores)
    assert used == pytest.approx(cores, rel=0.05)
    assert min(rates[part] for part in PARTS) > 1.5


def test_the_parts_give_way_to_a_budget_before_the_body_does():
    (_, ample), (_, tight) = within(4), within(0.7)
    assert tight["body"] > 29 and tight["face"] < 0.7 * ample["face"]


def test_the_smallest_budget_still_leaves_a_few_frames_a_second():
    assert within(0.01)[1]["body"] > 4
